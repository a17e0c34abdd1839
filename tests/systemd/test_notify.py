import os
import socket
import uuid

import pytest

from hamkeep.systemd.notify import notify, watchdog_seconds


@pytest.mark.parametrize("abstract", [False, True])
def test_message_reaches_the_socket(tmp_path, monkeypatch, abstract):
    monkeypatch.chdir(tmp_path)
    name = uuid.uuid4().hex
    monkeypatch.setenv("NOTIFY_SOCKET", f"@{name}" if abstract else name)
    notify("nobody listens yet")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{name}" if abstract else name)
        notify("READY=1")
        assert systemd.recv(100, socket.MSG_DONTWAIT) == b"READY=1"


def test_watchdog_is_for_the_named_process_only(monkeypatch):
    monkeypatch.delenv("WATCHDOG_USEC", raising=False)
    assert watchdog_seconds() is None
    monkeypatch.setenv("WATCHDOG_USEC", "2500000")
    monkeypatch.setenv("WATCHDOG_PID", str(os.getpid()))
    assert watchdog_seconds() == 2.5
    monkeypatch.setenv("WATCHDOG_PID", str(os.getppid()))
    assert watchdog_seconds() is None
