"""Servers differ, and each difference is handled."""

import pytest

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.records.times import DAY
from hamkeep.daemon.runtime.supervisor import Supervisor
from hamkeep.daemon.session import open_session
from hamkeep.daemon.sync.poller import Scope
from hamkeep.trainer.mail.message import MAX_MESSAGE_BYTES
from tests.daemon.scene import Scene
from tests.support.user import SEEN
from tests.support.waiting import wait_until


def filters_and_learns(scene):
    raw = scene.fill().run().moved_spam()
    scene.user.move(raw, scene.junk, "INBOX", by="copy")
    good = scene.left_alone()
    scene.user.read(good)
    assert (scene.run().label(raw), scene.label(good)) == ("ham confirmed", "ham presumed")


def test_an_old_server_with_a_prefix_and_no_extensions(hamkeep, mail, start_dovecot):
    server = start_dovecot(capabilities="IMAP4rev1 UIDPLUS", prefix="INBOX.", special_use={})
    scene = Scene(hamkeep, server.new_user(), mail)
    filters_and_learns(scene)
    scene.configure(poll_seconds=0.3)
    daemon = hamkeep.start()
    daemon.wait_for_log("connected")
    spam = scene.deliver(scene.spam())
    daemon.wait_until(lambda: scene.user.where(spam) == ["INBOX.Junk"])


@pytest.mark.parametrize(
    ("name", "special_use"),
    [("Courrier indésirable", {}), ("Ausgesondert", {"Junk": "Ausgesondert"})],
)
def test_junk_under_another_name(hamkeep, mail, start_dovecot, name, special_use):
    scene = Scene(hamkeep, start_dovecot(special_use=special_use).new_user([name]), mail)
    scene.junk = name
    filters_and_learns(scene)


def test_a_missing_junk_folder_is_named_and_not_created(hamkeep, pymap):
    user = pymap.new_user(["Rubbish"])
    hamkeep.configure(user)
    assert "found no Junk folder" in hamkeep.run("run", "--once", status=1).stderr
    hamkeep.configure(user.account(folders={"junk": "Rubish"}))
    assert "Did you mean 'Rubbish'?" in hamkeep.run("run", "--once", status=1).stderr
    assert user.folders() == ["INBOX", "Rubbish"]


def test_gmail_shows_everything_in_all_mail_too(hamkeep, mail, start_dovecot):
    everything, spam_folder = "[Gmail]/All Mail", "[Gmail]/Spam"
    server = start_dovecot(special_use={"Junk": spam_folder, "All": everything})
    scene = Scene(hamkeep, server.new_user([spam_folder, everything]), mail)
    scene.junk = spam_folder
    user = scene.fill().run().user
    spam, unread, archived = (scene.deliver(r) for r in (scene.spam(), mail.ham(), mail.ham()))
    for raw in (spam, unread, archived):
        user.copy(raw, "INBOX", everything)
    sent = scene.deliver(mail.ham(sender=user.username), everything, flags=[SEEN])
    scene.run()
    user.delete(spam, everything)
    user.read(archived)
    scene.run()
    user.delete(archived)
    user.delete(unread)
    assert scene.run().user.where(spam) == [spam_folder]
    assert [scene.label(raw) for raw in (unread, archived, sent)] == [None, "ham presumed", None]
    assert scene.corrections() == []
    user.move(spam, spam_folder, everything)
    assert scene.run().label(spam) == "ham confirmed"


@pytest.mark.parametrize("folder", ["INBOX", "Junk"])
def test_renumbering_invents_no_correction_and_downloads_nothing_again(trained, line, folder):
    rescued, moved = trained.moved_spam(), trained.moved_spam()
    trained.user.move(rescued, "Junk", "INBOX")
    trained.run()
    new = trained.deliver(trained.spam())
    trained.user.change_uidvalidity(folder)
    line.reset_counts()
    assert trained.run().corrections() == ["rescued"]
    where = trained.user.where
    assert (where(rescued), where(moved), where(new)) == (["INBOX"], ["Junk"], ["Junk"])
    (download,) = [command for command in line.commands if "BODY.PEEK[]" in command]
    assert "," not in download


def test_renaming_junk_rescues_nothing(trained):
    trained.user.rename_folder("Junk", "Old stuff")
    trained.junk = "Old stuff"
    trained.run().moved_spam()
    assert trained.corrections() == []
    assert trained.label(trained.old_spam[0]) == "spam presumed"


@pytest.mark.parametrize("first_scope", list(Scope))
def test_renaming_junk_and_making_a_new_one_rescues_nothing(trained, first_scope):
    with trained.state() as state, open_session(state) as session:
        session.catch_up(Scope.ALL)
        trained.user.rename_folder("Junk", "Filed away")
        trained.user.create_folder("Junk")
        session.catch_up(first_scope)
    trained.run().moved_spam()
    assert trained.corrections() == []
    assert not any((trained.label(raw) or "").startswith("ham") for raw in trained.old_spam)


def test_only_the_inbox_is_asked_for_news(trained, line):
    """Dovecot loses mail when asked so about a folder that has been deleted and made anew."""
    with trained.state() as state, open_session(state) as session:
        for folder, asked in (("Junk", 0), ("INBOX", 1)):
            session.client.open(folder)
            session.client.status(folder)
            assert line.count("NOOP") == asked


def test_a_message_that_leaves_as_it_is_read_is_not_called_unreadable(trained, line, caplog):
    ham = trained.deliver(trained.mail.ham())
    line.call_at(r"UID FETCH .*BODY", lambda: trained.user.move(ham, "INBOX", "Archive"))
    assert trained.run().run().label(ham) == "ham presumed"
    assert "cannot read" not in caplog.text


def test_of_a_big_message_only_the_start_is_downloaded(trained, line):
    spam = trained.deliver(trained.spam() + (b"A" * 76 + b"\r\n") * 200_000)
    line.reset_counts()
    log = trained.hamkeep.run("run", "--once").stderr
    assert line.bytes_to_client < 1.1 * MAX_MESSAGE_BYTES < len(spam)
    assert "in part" in log
    assert trained.record(spam).verdict is not None


def test_a_folder_that_cannot_be_opened_is_passed_over(trained, line):
    line.refuse_at('(STATUS|EXAMINE) "Archive"', times=99)
    trained.moved_spam()


def test_an_old_copy_in_a_folder_that_was_refused_is_no_rescue(trained, line):
    line.refuse_at('(STATUS|EXAMINE) "Archive"', times=99)
    spam = trained.deliver(trained.spam(), "Junk")
    trained.user.copy(spam, "Junk", "Archive")  # As a rule on the server would.
    trained.run().run()
    line.heal()
    assert trained.run().corrections() == []


def test_a_server_without_uidnext(trained, line):
    line.rewrite(rb"\* OK \[UIDNEXT \d+\]", b"* OK")
    for _ in range(2):
        trained.moved_spam()
    assert trained.corrections() == []


def test_a_poll_costs_the_same_however_big_the_mailbox(trained, line):
    def cost_of_a_rescue():
        trained.user.move(trained.moved_spam(), "Junk", "INBOX")
        line.reset_counts()
        trained.run()
        assert line.count(r".*BODY\.PEEK\[\]") == 0
        return len(line.commands), line.bytes_to_client

    commands, volume = cost_of_a_rescue()
    more = [trained.mail.ham() for _ in range(600)]
    trained.user.server.fill(trained.user, "INBOX", more, newest=trained.date(9 * DAY))
    trained.run()
    assert cost_of_a_rescue() == (commands, pytest.approx(volume, rel=0.2))


def test_an_invalid_folder_name_stops_nothing(trained, line):
    line.inject_at("LIST", '* LIST () "/" "R&D"', times=99)
    trained.moved_spam()


def test_a_server_that_refuses_idle_is_polled(trained, line):
    line.refuse_at("IDLE", times=99)
    trained.configure({"port": line.port}, poll_seconds=0.2)
    with Supervisor(trained.config):
        wait_until(lambda: line.count("IDLE"))
        spam = trained.deliver(trained.spam())
        wait_until(lambda: trained.user.where(spam) == ["Junk"])
    assert (line.logins, line.count("IDLE")) == (1, 1)


def test_junk_that_was_deleted_into_trash_gets_no_more_spam(trained):
    trained.user.rename_folder("Junk", "Trash/Junk")
    with pytest.raises(HamkeepError, match="found no Junk folder"):
        trained.run()


def test_another_mailbox_under_the_same_name_is_read_afresh(trained, line, dovecot):
    line.rewrite(rb"UIDVALIDITY \d+", b"UIDVALIDITY 7")
    name = trained.run().config.accounts[0].name
    trained.user = dovecot.new_user()
    trained.configure({"port": line.port, "name": name})
    trained.run().moved_spam()
    assert trained.corrections() == []
