"""Trouble outside a move: the daemon recovers by itself, or says what to do."""

import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from hamkeep.daemon.imap import connection
from hamkeep.daemon.records.times import DAY, HOUR, MINUTE
from hamkeep.daemon.runtime.outages import retry_delay
from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.daemon.scene import Scene
from tests.support.command import EXECUTABLE
from tests.support.waiting import wait_until


def is_filtered_soon(scene):
    spam = scene.deliver(scene.spam())
    return wait_until(lambda: scene.user.where(spam) == ["Junk"])


def test_a_wrong_password_is_tried_once_and_holds_up_no_other_account(trained, line, dovecot):
    wrong = dovecot.new_user().account(port=line.port, password="not-the-s3cret")
    trained.hamkeep.configure(wrong, trained.user, poll_seconds=0.1)
    daemon = trained.hamkeep.start()
    daemon.wait_for_log("rejected the login")
    assert is_filtered_soon(trained)
    assert line.logins == 1
    assert "s3cret" not in daemon.log
    assert "rejected the login" in trained.hamkeep.run("status", status=1).stdout


def test_a_failed_pass_shows_in_status(blank):
    blank.configure({"password": "wrong"})
    assert blank.hamkeep.run("run", "--once", status=1).stderr.count("\n") == 1
    assert "rejected the login" in blank.status()["problems"][0]["text"]


def test_retries_grow_rarer():
    for error, most in ((OSError(), 5 * MINUTE), (connection.LoginRejected(), 6 * HOUR)):
        delays = [retry_delay(failures, error) for failures in range(2000)]
        assert all(earlier <= later for earlier, later in pairwise(delays))
        assert delays[-1] == most


def test_it_outlives_a_server_restart(hamkeep, mail, start_dovecot):
    server = start_dovecot()
    scene = Scene(hamkeep, server.new_user(), mail).fill().run()
    daemon = hamkeep.start()
    daemon.wait_for_log("connected")
    server.stop()
    daemon.wait_for_log("next try in 1 s")
    server.start()
    assert is_filtered_soon(scene)
    assert daemon.log.count("next try") < 6
    assert "Traceback" not in daemon.log


def test_a_silent_connection_is_replaced(trained, line, monkeypatch):
    """As after a suspend, or when a router has forgotten the connection."""
    monkeypatch.setattr(connection, "TIMEOUT", connection.SocketTimeout(connect=5, read=1))
    trained.configure({"port": line.port}, poll_seconds=0.3)
    with Supervisor(trained.config):
        wait_until(lambda: line.count("IDLE"))
        line.silence_all()
        assert is_filtered_soon(trained)
    assert line.peak_connections <= 2


def test_polls_go_on_when_the_clock_is_set_back(trained, line, monkeypatch):
    class YesterdaysClock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) - timedelta(days=1)

    trained.configure({"port": line.port}, poll_seconds=0.2)
    with Supervisor(trained.config) as supervisor:
        wait_until(lambda: line.count("LIST") > 1)
        for module in ("apscheduler.schedulers.base", "apscheduler.triggers.interval"):
            monkeypatch.setattr(f"{module}.datetime", YesterdaysClock)
        monkeypatch.setattr("hamkeep.daemon.runtime.supervisor.datetime", YesterdaysClock)
        line.reset_counts()
        wait_until(lambda: supervisor.follow_clock() or line.count("LIST") > 3, timeout=10)


def test_news_before_the_idle_prompt_is_survived(trained, line):
    fault = line.inject_at("IDLE", "* 61 EXISTS")
    with Supervisor(trained.config):
        wait_until(lambda: fault.fired)
        assert is_filtered_soon(trained)


def test_a_server_that_always_has_news_causes_no_spin(trained, line):
    line.rewrite(rb"\A\+ idling\r\n", b"+ idling\r\n* OK Still here\r\n")
    with Supervisor(trained.config):
        wait_until(lambda: line.count("IDLE") > 4)
        assert is_filtered_soon(trained)
    assert line.count("IDLE") < 40


def test_sigterm_does_not_wait_for_a_silent_server(trained, line):
    fault = line.silence_at("EXAMINE")
    trained.deliver(trained.mail.ham())
    daemon = trained.hamkeep.start()
    daemon.wait_until(lambda: fault.fired)
    assert daemon.stop() == 0


def test_a_killed_training_is_reported_while_filtering_goes_on(trained):
    trained.configure(target_precision=0.98)
    daemon = trained.hamkeep.start()
    tasks = Path(f"/proc/{daemon.process.pid}/task")
    children = daemon.wait_until(lambda: "".join(p.read_text() for p in tasks.glob("*/children")))
    os.kill(int(children), signal.SIGKILL)
    daemon.wait_for_log("killed by signal 9")
    assert is_filtered_soon(trained)
    assert trained.status()["problems"][0]["kind"] == "training_failed"


def test_a_damaged_model_is_trained_anew(trained):
    spam = trained.deliver(trained.spam())
    with trained.state() as state:
        state.store.models.path.write_bytes(state.store.models.path.read_bytes()[:1000])
    assert "trained on" in trained.hamkeep.run("run", "--once").stderr
    assert trained.user.where(spam) == ["Junk"]


@pytest.mark.parametrize("arguments", [["run"], ["run", "--once"], ["status"]])
def test_a_damaged_database_stops_with_the_remedy(blank, arguments):
    (database,) = blank.run().hamkeep.state_dir.glob("*/state.sqlite")
    database.write_bytes(b"not a database" * 500)
    assert "is damaged" in blank.hamkeep.run(*arguments, status=1).stderr


def test_state_from_a_newer_release_is_left_alone(blank):
    (database,) = blank.run().hamkeep.state_dir.glob("*/state.sqlite")
    with closing(sqlite3.connect(database)) as newer:
        newer.execute("PRAGMA user_version = 99")
    assert "Upgrade hamkeep" in blank.hamkeep.run("run", "--once", status=1).stderr


def test_a_full_disk_moves_nothing_and_loses_nothing(trained):
    spam = trained.deliver(trained.spam())
    result = subprocess.run(
        [EXECUTABLE, "run", "--once"],
        env=trained.hamkeep.env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "disk has room" in result.stderr
    assert trained.user.where(spam) == ["INBOX"]
    assert trained.run().user.where(spam) == ["Junk"]


def test_a_flood_of_spam_is_filtered(trained):
    for _ in range(150):
        trained.deliver(trained.spam())
    assert trained.run().user.count() == len(trained.old_ham)


def test_a_broken_model_is_braked_until_it_is_replaced(trained):
    with trained.state() as state:
        replace(state.usable_model(), threshold=-100).save(state.store.models.path)
    for _ in range(100):
        trained.deliver(trained.mail.ham())
    assert trained.run().user.count("Junk") == len(trained.old_spam)
    status = trained.status()
    assert status["mode"] == "braked"
    assert "hamkeep train" in status["problems"][0]["text"]
    trained.ahead += DAY
    trained.run()
    trained.moved_spam()
    assert trained.user.count("Junk") == len(trained.old_spam) + 1


def test_mail_that_routinely_vanishes_is_pointed_out(trained):
    for _ in range(45):
        trained.deliver(trained.mail.ham())
    assert trained.run().status()["problems"] == []
    trained.user.purge("INBOX")
    assert "POP3" in trained.run().status()["problems"][0]["text"]


def test_stored_extracts_are_bounded_in_age(trained):
    trained.configure(keep_days=30)
    trained.ahead += 31 * DAY
    with trained.run().state() as state:
        assert state.store.messages.with_extracts() == []
        assert state.usable_model() is not None
