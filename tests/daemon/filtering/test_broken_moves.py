"""Whatever happens in the middle of a move, each message exists once and is counted once."""

from contextlib import suppress

import pytest

from hamkeep.config.errors import HamkeepError
from tests.daemon.scene import Scene
from tests.support.user import DELETED

MOVE, UIDPLUS = rb" MOVE\b", rb" UIDPLUS\b"


def moves_counted(scene):
    with scene.state() as state:
        assert state.store.journal.open() == []
        return len(state.store.messages.moved())


def commands_of_a_move(scene, proxy):
    scene.deliver(scene.spam())
    proxy.reset_counts()
    scene.run()
    return list(proxy.commands)


@pytest.mark.parametrize("with_move", [True, False], ids=["move", "copy"])
@pytest.mark.parametrize("fault", ["drop before", "drop after", "refuse"])
def test_a_fault_at_every_step(trained, line, with_move, fault):
    """A dropped connection ends the pass as a kill does: nothing more is sent or written."""
    if not with_move:
        line.rewrite(MOVE, b"")
    bystander = trained.deliver(trained.mail.ham(), flags=[DELETED])
    commands = commands_of_a_move(trained, line)
    first = max(i for i, command in enumerate(commands) if "BODY.PEEK[]" in command)
    for step in range(first, len(commands) - 1):
        trained.deliver(trained.spam())
        before = trained.user.snapshot()
        if fault == "refuse":
            line.refuse_at("", nth=step + 1)
        else:
            line.drop_at("", nth=step + 1, after=fault == "drop after")
        with suppress(HamkeepError):
            trained.run()
        line.faults.clear()
        after = trained.run().user.snapshot()
        assert after["INBOX"] == before["INBOX"][:-1], commands[step]
        assert after["Junk"] == [*before["Junk"], before["INBOX"][-1]], commands[step]
    assert moves_counted(trained) == len(commands) - first
    assert trained.corrections() == []
    assert trained.user.where(bystander) == ["INBOX"]
    assert line.count("EXPUNGE|CLOSE") == 0


@pytest.mark.parametrize("command", ["UID COPY", "UID STORE", "UID EXPUNGE"])
def test_a_real_kill_in_the_middle(trained, line, command):
    line.rewrite(MOVE, b"")
    spam = trained.deliver(trained.spam())
    started = []
    kill = line.call_at(command, lambda: started[0].kill(), after=True, drop=True)
    started.append(trained.hamkeep.start())
    started[0].process.wait(30)
    assert trained.run().user.where(spam) == ["Junk"]
    assert (kill.fired, moves_counted(trained)) == (1, 1)


def test_without_move_and_uidplus_nothing_is_expunged(trained, line):
    line.rewrite(MOVE, b"")
    line.rewrite(UIDPLUS, b"")
    spam = trained.deliver(trained.spam())
    snapshot = trained.run().run().user.snapshot()
    assert (snapshot["INBOX"][-1].raw, snapshot["INBOX"][-1].flags) == (spam, {DELETED})
    assert (snapshot["Junk"][-1].raw, snapshot["Junk"][-1].flags) == (spam, set())
    assert line.count(".*EXPUNGE|CLOSE") == 0
    assert moves_counted(trained) == 1


def test_the_original_stays_if_the_copy_cannot_be_found(trained, line):
    line.rewrite(MOVE, b"")
    line.refuse_at("UID COPY", "OK but nothing was copied")
    spam = trained.deliver(trained.spam())
    assert trained.run().run().user.where(spam) == ["INBOX"]
    assert (line.count("UID COPY"), line.count("UID STORE")) == (1, 0)


def test_the_original_stays_if_junk_is_purged_before_the_move_is_finished(trained, line):
    line.rewrite(MOVE, b"")
    line.drop_at("UID STORE")
    spam = trained.deliver(trained.spam())
    with pytest.raises(HamkeepError):
        trained.run()
    trained.user.purge("Junk")
    assert trained.run().user.where(spam) == ["INBOX"]


def test_an_original_that_the_user_flagged_deleted_is_not_expunged(trained, line):
    line.rewrite(MOVE, b"")
    line.drop_at("UID COPY", after=True)
    spam = trained.deliver(trained.spam())
    with pytest.raises(HamkeepError):
        trained.run()
    trained.user.flag(spam, flag=DELETED)
    assert trained.run().user.where(spam) == ["INBOX", "Junk"]


def test_a_rescue_before_the_move_was_confirmed_holds(trained, line):
    line.drop_at("UID MOVE", after=True)
    spam = trained.deliver(trained.spam())
    with pytest.raises(HamkeepError):
        trained.run()
    trained.user.move(spam, "Junk", "INBOX")
    assert trained.run().user.where(spam) == ["INBOX"]
    assert (trained.label(spam), moves_counted(trained)) == ("ham confirmed", 1)


@pytest.mark.parametrize("renumbered", ["INBOX", "Junk"])
def test_a_move_is_finished_across_a_renumbering(trained, line, renumbered):
    line.rewrite(MOVE, b"")
    line.drop_at("UID COPY", after=True)
    spam = trained.deliver(trained.spam())
    with pytest.raises(HamkeepError):
        trained.run()
    trained.user.change_uidvalidity(renumbered)
    assert trained.run().user.where(spam) == ["Junk"]
    assert trained.user.count() == len(trained.old_ham)


@pytest.mark.parametrize("act", ["flag", "file"])
def test_the_user_wins_a_race_with_the_move(trained, line, act):
    spam = trained.deliver(trained.spam())
    user = trained.user
    line.rewrite(rb" CONDSTORE\b", b"")
    actions = {"flag": lambda: user.flag(spam), "file": lambda: user.move(spam, "INBOX", "Archive")}
    line.call_at("SELECT", actions[act])
    assert trained.run().run().user.where(spam) == ["INBOX" if act == "flag" else "Archive"]
    assert moves_counted(trained) == 0
    assert "rescued" not in trained.corrections()


def test_a_wrong_copyuid_misleads_nothing(trained, line):
    line.rewrite(rb"\[COPYUID (\d+) \S+ \S+\]", rb"[COPYUID \1 1 1]")
    trained.user.move(trained.moved_spam(), "Junk", "INBOX")
    assert trained.run().corrections() == ["rescued"]
    assert trained.label(trained.old_spam[0]) == "spam presumed"


def test_a_full_mailbox_is_reported_and_filtered_once_there_is_room(trained, line):
    line.refuse_at("UID MOVE", "NO [OVERQUOTA] Quota exceeded")
    spam = trained.deliver(trained.spam())
    error = trained.hamkeep.run("run", "--once", status=1).stderr
    assert "Quota exceeded" in error
    assert "make room" in trained.status()["problems"][0]["text"]
    assert line.count("UID MOVE") == 1
    assert trained.run().user.where(spam) == ["Junk"]
    assert trained.status()["problems"] == []


def test_one_message_too_big_for_the_quota_holds_up_no_other(hamkeep, mail, start_dovecot):
    server = start_dovecot(quota="storage=1M", capabilities="IMAP4rev1 UIDPLUS")
    scene = Scene(hamkeep, server.new_user(), mail).fill().run()
    scene.configure(block=["bulk.example"])
    big = scene.deliver(mail.spam(sender="a@bulk.example") + (b"x" * 70 + b"\r\n") * 8000)
    small = scene.deliver(scene.spam())
    with pytest.raises(HamkeepError, match="Quota exceeded"):
        scene.run()
    assert (scene.user.where(big), scene.user.where(small)) == (["INBOX"], ["Junk"])
