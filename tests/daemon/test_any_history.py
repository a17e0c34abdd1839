"""Any mix of deliveries, moves, purges, renumberings, renamings, slips and restarts."""

import tempfile
from collections import Counter
from contextlib import ExitStack, suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from hamkeep.cli.demo.mail import MadeUpMail
from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.rules.mass_moves import MASS_SECONDS, MASS_SIZE
from tests.daemon.scene import Scene
from tests.support.command import Hamkeep
from tests.support.proxy import FaultProxy
from tests.support.user import WAYS_TO_MOVE

picks = st.integers(0, 20)


class Household(RuleBasedStateMachine):
    """Keeps its own account of what the user did, and holds hamkeep to it after each pass."""

    def __init__(self, server):
        super().__init__()
        self.stack = ExitStack()
        hamkeep = Hamkeep(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.proxy = self.stack.enter_context(FaultProxy(server))
        self.user = server.new_user(["Junk", "Trash", "Kept"])
        self.stack.callback(self.user.disconnect)
        self.scene = Scene(hamkeep, self.user, MadeUpMail())
        self.scene.configure({"port": self.proxy.port})
        self.scene.fill(ham=MASS_SIZE + 1, spam=30).run()
        self.kept = "Kept"
        self.in_play = []
        self.existing = {*self.scene.old_ham, *self.scene.old_spam}
        self.put_by_user = {}
        self.ever_done = {}
        # Where hamkeep last saw each message, while it can still tell what has happened since.
        self.seen_in = {}

    def teardown(self):
        try:
            self.run_and_check()
        finally:
            self.stack.close()

    def folders(self):
        return {s.raw: folder for folder, held in self.user.snapshot().items() for s in held}

    @rule(is_spam=st.booleans(), folder=st.sampled_from(["INBOX", "INBOX", "INBOX", "Junk"]))
    def deliver(self, is_spam, folder):
        raw = self.scene.deliver(self.scene.spam() if is_spam else self.scene.mail.ham(), folder)
        self.in_play.append(raw)
        self.existing.add(raw)

    @precondition(lambda self: self.in_play)
    @rule(
        pick=picks,
        to=st.sampled_from(["INBOX", "Junk", "Trash", None]),
        by=st.sampled_from(WAYS_TO_MOVE),
    )
    def move(self, pick, to, by):
        raw, target = self.in_play[pick % len(self.in_play)], to or self.kept
        source = self.folders()[raw]
        if source == target:
            return
        self.user.move(raw, source, target, by=by)
        if self.scene.record(raw) and self.scene.record(raw).stage == "done":
            self.put_by_user[raw] = target
        done = self.ever_done.setdefault(raw, set())
        if target == "Junk":
            done.add("junked")
        if source == "Junk":
            done.add("rescued")

    @precondition(lambda self: self.in_play)
    @rule(pick=picks)
    def delete(self, pick):
        raw = self.in_play[pick % len(self.in_play)]
        self.user.delete(raw, self.folders()[raw])
        self.forget({raw})

    @rule()
    def purge_junk(self):
        purged = {stored.raw for stored in self.user.messages("Junk").values()}
        self.user.purge("Junk")
        self.forget(purged)

    def forget(self, gone):
        self.existing -= gone
        self.in_play = [raw for raw in self.in_play if raw not in gone]

    @rule(folder=st.sampled_from(["INBOX", "Junk"]))
    def renumber(self, folder):
        self.user.change_uidvalidity(folder)
        self.seen_in.clear()

    @rule()
    def rename(self):
        old, self.kept = self.kept, self.kept + "2"
        self.user.rename_folder(old, self.kept)
        self.put_by_user = {r: self.kept if f == old else f for r, f in self.put_by_user.items()}
        self.seen_in.clear()

    @rule(whole_folder=st.booleans())
    def slip_and_undo(self, whole_folder):
        self.run_and_check()
        before = self.scene.what_was_learned()
        self.scene.ahead += MASS_SECONDS
        if whole_folder:
            self.user.rename_folder(self.kept, f"Junk/{self.kept}")
            self.scene.run().user.rename_folder(f"Junk/{self.kept}", self.kept)
        else:
            self.user.create_folder("Junk/Slip")
            self.scene.drag_all("INBOX", "Junk/Slip").drag_all("Junk/Slip", "INBOX")
            self.user.delete_folder("Junk/Slip")
        assert self.scene.run().what_was_learned() == before, "a slip outlasted its undoing"

    @rule(step=st.integers(5, 30), after=st.booleans())
    def crash(self, step, after):
        self.proxy.drop_at("", nth=step, after=after)
        with suppress(HamkeepError):
            self.scene.run()
        self.proxy.heal()
        self.seen_in.clear()

    @rule()
    def run_and_check(self):
        self.scene.run()
        held = Counter(stored.raw for held in self.user.snapshot().values() for stored in held)
        assert held == Counter(self.existing), "mail was lost or doubled"
        folders = self.folders()
        for raw in self.in_play:
            record, folder = self.scene.record(raw), folders[raw]
            assert self.put_by_user.get(raw, folder) == folder, "the user's move was overturned"
            correction = record and record.correction
            assert correction in {None, *self.ever_done.get(raw, ())}, "a correction was invented"
            crossing = (self.seen_in.get(raw), folder)
            if crossing in (("Junk", "INBOX"), ("Junk", self.kept)):
                assert self.scene.label(raw) == "ham confirmed"
            if crossing in (("INBOX", "Junk"), (self.kept, "Junk")):
                assert self.scene.label(raw) == "spam confirmed"
        self.seen_in = folders


def test_nothing_is_lost_or_invented_and_the_user_wins(dovecot):
    run_state_machine_as_test(
        lambda: Household(dovecot), settings=settings(max_examples=8, stateful_step_count=25)
    )
