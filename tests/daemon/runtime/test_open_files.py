"""Many accounts take the daemon past 1,024 open files."""

import resource
import subprocess

import pytest

from tests.support.command import EXECUTABLE
from tests.support.waiting import wait_until

CROWDED = 'ulimit -Sn 1024; for n in {3..1017}; do eval "exec $n</dev/null"; done; exec "$0" run'


def test_it_filters_when_the_first_thousand_descriptors_are_taken(trained, cleanup):
    if 0 <= resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("this machine allows too few open files")
    command = ["bash", "-c", CROWDED, EXECUTABLE]
    daemon = subprocess.Popen(command, env=trained.hamkeep.env, stderr=subprocess.PIPE)
    cleanup.callback(daemon.kill)
    for _ in range(2):
        spam = trained.deliver(trained.spam())
        wait_until(lambda spam=spam: trained.user.where(spam) == ["Junk"])
    daemon.terminate()
    assert b"ERROR" not in daemon.communicate()[1]
