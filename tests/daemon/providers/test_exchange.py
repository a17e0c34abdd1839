"""What Microsoft's servers do beyond the habits that the common suite meets."""

import time

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account
from hamkeep.daemon.rules.folder_roles import ListedFolder, assign_roles
from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.daemon.scene import Scene
from tests.support.exchange import NOT_MAIL, error_notice
from tests.support.user import SEEN
from tests.support.waiting import wait_until

on_exchange = pytest.mark.servers("exchange")
DOWNLOAD = r"UID FETCH .*BODY\.PEEK\[\]"


@on_exchange
def test_gaps_in_uids_are_no_rescues(scene):
    spams = []
    for _ in range(3):
        scene.deliver(scene.spam(), scene.junk)
        spams.append(scene.deliver(scene.spam()))
        scene.run().run()
    assert [scene.user.where(raw) for raw in spams] == [[scene.junk]] * 3


@on_exchange
def test_a_pass_waits_as_long_as_it_is_told_and_resumes(hamkeep, user, mail, caplog):
    scene = Scene(hamkeep, user, mail).fill()
    refused = user.server.throttle(1200, DOWNLOAD, nth=2)
    scene.run()
    assert len(refused) == caplog.text.count("asks for a pause") == 1
    assert "cannot read" not in caplog.text
    with scene.state() as state:
        summary = state.usable_model().summary
        assert (summary.ham, summary.spam, state.store.incidents.all_lasting()) == (60, 40, [])


@on_exchange
def test_the_daemon_keeps_quiet_for_five_minutes_and_says_so(scene):
    front = scene.user.server.front
    scene.configure(poll_seconds=0.1)
    with Supervisor(scene.config):
        refused = scene.user.server.throttle(299_910, "LIST")
        wait_until(lambda: refused)
        (problem,) = wait_until(lambda: scene.status()["problems"])
        time.sleep(0.3)
    front.faults.pop()
    assert (len(refused), problem["kind"]) == (1, "throttled")


@on_exchange
def test_error_notices_are_not_learned_wherever_they_are(scene):
    scene.user.create_folder("Unheard-of")
    notice = scene.deliver(error_notice(7), "Unheard-of", flags=[SEEN])
    assert scene.run().record(notice) is None
    with scene.state() as state:
        assert state.store.folders.all().keys().isdisjoint(NOT_MAIL)
        assert state.store.incidents.since(0) == []


def test_a_stranger_cannot_pass_for_an_error_notice(trained):
    subject = "Retrieval using the IMAP4 protocol failed for the following message: 7"
    assert trained.record(trained.left_alone(trained.mail.ham(subject=subject))).verdict


@pytest.mark.parametrize(
    ("names", "read"),
    [
        ("Kalender,Kalender/Feiertage,Kontakte,Aufgaben,Synchronisierungsprobleme/Konflikte", ""),
        ("Calendrier,Contacts/Skype,Tâches,Problèmes de synchronisation,Travail", "Travail"),
        ("予定表/日本の休日,連絡先,タスク,同期の問題/競合", ""),
        ("Contacts,Notes,Work/Calendar", "Contacts,Notes,Work/Calendar"),
    ],
)
def test_folders_that_are_not_mail_are_known_in_many_languages(names, read):
    listed = [ListedFolder(name) for name in ["INBOX", "Junk", *names.split(",")]]
    account = Account(username="me@example.org", host="example.org", password_file="/unused")
    assert ",".join(assign_roles(listed, account).named("ordinary")) == read


@pytest.mark.parametrize("command", ["LOGIN", "NAMESPACE", "EXAMINE"])
def test_a_mailbox_that_does_not_open_after_the_login_is_explained(blank, start_proxy, command):
    proxy = start_proxy(blank.user.server)
    blank.configure({"port": proxy.port})
    proxy.refuse_at(command, "BAD User is authenticated but not connected.")
    with pytest.raises(HamkeepError, match=r"hamkeep login.*IMAP is enabled"):
        blank.run()
