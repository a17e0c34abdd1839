"""A big inbox is not opened again for each change in it."""

import pytest

from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.support.user import FLAGGED
from tests.support.waiting import wait_until

OPENING_THE_INBOX = '(EXAMINE|SELECT) "?INBOX'


@pytest.fixture(autouse=True)
def every_folder_is_big(monkeypatch):
    monkeypatch.setattr("hamkeep.daemon.imap.selection.BIG_FOLDER", 1)


@pytest.fixture
def run_daemon(cleanup):
    def start(scene, proxy):
        scene.configure({"port": proxy.port}, poll_seconds=0.2)
        cleanup.enter_context(Supervisor(scene.config))
        wait_until(lambda: proxy.count("IDLE"))

    return start


def correct(scene, raw, source, target, correction):
    scene.user.move(raw, source, target)
    wait_until(lambda: scene.record(raw).correction == correction)


def wait_for_move(scene):
    spam = scene.deliver(scene.spam())
    wait_until(lambda: (record := scene.record(spam)) and record.moved_at)
    assert scene.user.where(spam) == ["Junk"]
    return spam


def test_changes_are_found_without_opening_it_again(trained, line, run_daemon):
    run_daemon(trained, line)
    line.reset_counts()
    for _ in range(2):
        ham = trained.deliver(trained.mail.ham())
        wait_until(lambda ham=ham: (record := trained.record(ham)) and record.verdict)
        trained.user.flag(ham, flag=FLAGGED)
        wait_until(lambda ham=ham: trained.record(ham).correction == "kept")
    # A change in the middle of a count is met by opening it.
    assert line.count(OPENING_THE_INBOX) <= 1


def test_spam_is_moved_and_rescued_on_each_server(scene, proxy, run_daemon):
    run_daemon(scene, proxy)
    for _ in range(2):
        correct(scene, wait_for_move(scene), "Junk", "INBOX", "rescued")
    assert proxy.peak_connections == 1


@pytest.mark.parametrize("lagging", ["UIDNEXT", "MESSAGES"])
def test_a_status_that_lags_hides_no_mail(trained, line, run_daemon, lagging):
    run_daemon(trained, line)
    stale = trained.user.imap.folder_status("INBOX", [lagging])[lagging.encode()]
    line.rewrite(rf"(STATUS INBOX .*{lagging}) \d+".encode(), rf"\1 {stale}".encode())
    ham = trained.deliver(trained.mail.ham())
    wait_until(lambda: (record := trained.record(ham)) and record.verdict)
    trained.user.delete(ham)
    wait_until(lambda: trained.record(ham).deleted_at)
    assert line.count(OPENING_THE_INBOX) > 1


def test_a_refused_status_hides_no_mail(trained, line, run_daemon):
    run_daemon(trained, line)
    refusal = line.refuse_at('STATUS "?INBOX', times=999)
    ham = trained.deliver(trained.mail.ham())
    wait_until(lambda: (record := trained.record(ham)) and record.verdict)
    assert refusal.fired
