"""An account that is no longer filtered says so by mail, where there is a way."""

import socket

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.account import DATABASE
from hamkeep.daemon.imap.connection import LoginRejected
from hamkeep.daemon.runtime.jobs import REPORT, JobProcess
from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.report.weeks import read, text_of
from tests.support.waiting import wait_until

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data")


def fail(scene, times=1):
    for _ in range(times):
        with pytest.raises(HamkeepError):
            scene.run()


def with_own_login(postbox):
    postbox.username, postbox.secret = "relay@example.org", "other"
    return postbox.settings | {"username": postbox.username, "password_command": "echo other"}


def test_a_rejected_password_is_mailed_once(blank, postbox):
    blank.configure({"password": "outdated"}, report={"smtp": with_own_login(postbox)})
    fail(blank, times=2)
    (envelope,) = postbox.received
    assert read(envelope.content)["Subject"].endswith("Filtering stopped: hamkeep cannot log in")
    assert "outdated" not in text_of(envelope.content)


def test_a_password_that_smtp_rejects_too_is_tried_there_once(blank, postbox):
    blank.configure({"password": "outdated"}, report={"smtp": postbox.settings})
    fail(blank)
    fail(blank.at(weeks=2))
    assert (postbox.logins, postbox.received) == (1, [])


def test_the_resident_daemon_tells_of_a_server_that_is_down_for_a_day(blank, postbox, cleanup):
    not_listening = cleanup.enter_context(socket.socket())
    not_listening.bind(("127.0.0.1", 0))
    blank.configure({"port": not_listening.getsockname()[1]}, report={"smtp": postbox.settings})
    fail(blank)
    assert postbox.received == []
    with Supervisor(blank.at(days=1, hours=2).config, clock=blank.clock):
        wait_until(lambda: postbox.received, "the notice")
    assert "the server is out of reach" in read(postbox.received[0].content)["Subject"]


def test_the_daemon_learns_from_its_child_that_a_login_was_rejected(blank, postbox):
    postbox.secret = "another"
    blank.configure(report={"smtp": postbox.settings})
    config = blank.run().at(weeks=1, hours=1).config
    with pytest.raises(LoginRejected, match="535"):
        JobProcess(REPORT, config, config.accounts[0], blank.clock()).outcome()


def test_a_damaged_state_is_mailed_once(blank):
    blank.run()
    (blank.config.state_folder(blank.config.accounts[0]) / DATABASE).write_bytes(b"x" * 5000)
    fail(blank, times=2)
    (notice,) = blank.own_mail()
    assert "is damaged" in " ".join(text_of(notice).split())
