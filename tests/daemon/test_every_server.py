"""The same job on every server: real ones, and providers that are played."""

import pytest

from hamkeep.daemon.runtime.supervisor import Supervisor
from tests.support.user import WAYS_TO_MOVE
from tests.support.waiting import wait_until

pytestmark = pytest.mark.servers


def catch_up(scene):
    """Twice, since a server may show new mail only at the second asking."""
    return scene.run().run()


def count_moves(scene):
    with scene.state() as state:
        assert state.store.journal.open() == []
        assert state.store.incidents.all_lasting() == []
        return len(state.store.messages.moved())


def test_spam_is_moved_and_corrections_are_learned(scene, caplog):
    user, junk = scene.user, scene.junk
    ham, missed = user.deliver_all([scene.mail.ham(), scene.mail.ham()])
    kept_in_junk, *rescued = spams = user.deliver_all([scene.spam() for _ in range(4)])
    before = user.snapshot()
    after = catch_up(scene).user.snapshot()
    assert after["INBOX"] == before["INBOX"][: -len(spams)]
    assert set(after[junk]) == {*before[junk], *before["INBOX"][-len(spams) :]}
    assert scene.corrections() == []

    for raw, way in zip(rescued, WAYS_TO_MOVE, strict=True):
        user.move(raw, junk, "INBOX", by=way)
    user.read(ham)
    user.move(missed, "INBOX", junk)
    catch_up(scene)
    assert [user.where(raw) for raw in rescued] == [["INBOX"]] * 3
    assert [scene.label(raw) for raw in rescued] == ["ham confirmed"] * 3
    assert (scene.label(ham), scene.label(missed)) == ("ham presumed", "spam confirmed")
    assert (user.where(kept_in_junk), count_moves(scene)) == ([junk], 4)
    assert not [record for record in caplog.records if record.levelname != "INFO"]


def test_renumbering_invents_no_correction(scene):
    user, junk = scene.user, scene.junk
    rescued, moved = user.deliver_all([scene.spam(), scene.spam()])
    catch_up(scene).user.move(rescued, junk, "INBOX")
    catch_up(scene)
    new = scene.deliver(scene.spam())
    for folder in ["INBOX"] * user.server.can_renumber_inbox + [junk]:
        before = user.uidvalidity(folder)
        user.change_uidvalidity(folder)
        assert user.uidvalidity(folder) != before
    assert catch_up(scene).corrections() == ["rescued"]
    assert [user.where(raw) for raw in (rescued, moved, new)] == [["INBOX"], [junk], [junk]]
    assert count_moves(scene) == 3


def test_idle_hears_of_new_mail_before_and_after_a_restart(scene):
    def is_filtered_soon():
        spam = scene.deliver(scene.spam())
        wait_until(lambda: (record := scene.record(spam)) and record.moved_at)
        return scene.user.where(spam) == [scene.junk]

    scene.configure(poll_seconds=3600)
    with Supervisor(scene.config):
        assert is_filtered_soon()
        assert is_filtered_soon()
        scene.user.server.restart()
        assert is_filtered_soon()
    assert scene.corrections() == []
