"""Many accounts take the daemon past 1,024 open files."""

import resource
import subprocess

import pytest

from tests.support.command import EXECUTABLE
from tests.support.waiting import wait_until

CROWDED = 'ulimit -Sn 1024; for n in {3..1020}; do eval "exec $n</dev/null"; done; exec "$@"'


def test_it_waits_for_mail_when_a_thousand_descriptors_are_taken(blank, cleanup, tmp_path):
    if 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("this machine allows too few open files")
    blank.configure(poll_seconds=0.1)
    log = tmp_path / "log"
    command = ["bash", "-c", CROWDED, "bash", EXECUTABLE, "run", "--verbose"]
    stderr = cleanup.enter_context(log.open("w"))
    daemon = cleanup.enter_context(subprocess.Popen(command, env=blank.hamkeep.env, stderr=stderr))
    cleanup.callback(daemon.kill)
    wait_until(lambda: log.read_text().count("polled") > 5 or "ERROR" in log.read_text())
    assert "ERROR" not in log.read_text()
