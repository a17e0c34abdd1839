"""Telling systemd how the service is doing, as sd_notify(3) describes."""

import contextlib
import os
import socket


def notify(text: str) -> None:
    """Does nothing outside systemd, and never fails or stalls the caller."""
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    if address.startswith("@"):
        address = "\0" + address[1:]
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.settimeout(1)
        channel.sendto(text.encode(errors="replace"), address)


def watchdog_seconds() -> float | None:
    """How long systemd waits for a WATCHDOG=1 from this process before it restarts it."""
    microseconds = os.environ.get("WATCHDOG_USEC", "")
    is_ours = os.environ.get("WATCHDOG_PID") in (None, str(os.getpid()))
    if not is_ours or not microseconds.isdecimal():
        return None
    return int(microseconds) / 1e6 or None
