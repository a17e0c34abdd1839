"""One connection to an account, and the order of the work done over it.

The path of a message: `lookout` finds a new UID, `intake` reads it, `meaning` says that it is new
mail, `judge` gives the verdict, and `mover` takes it to Junk.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.mover import Mover
from hamkeep.daemon.filtering.retries import Refusals
from hamkeep.daemon.filtering.verdicts import Judge
from hamkeep.daemon.formatting import describe
from hamkeep.daemon.imap.client import Mailbox
from hamkeep.daemon.imap.connection import connect
from hamkeep.daemon.records import Move, Record
from hamkeep.daemon.sync.fetcher import Intake
from hamkeep.daemon.sync.poller import Depth, Lookout
from hamkeep.daemon.sync.recorder import Ledger


class Session:
    """Its callers hold `state.turn()`, as other commands may be working on the account too."""

    def __init__(
        self, state: AccountState, mailbox: Mailbox, *, dry_run: bool, pulse: Callable[[], None]
    ) -> None:
        self.state = state
        self.mailbox = mailbox
        self._pulse = pulse
        self._dry_run = dry_run
        self._refusals = Refusals(state)
        ledger = Ledger(state)
        self.lookout = Lookout(
            state, mailbox, ledger, pulse, may_create=not (dry_run or state.account.dry_run)
        )
        self.mover = Mover(state, mailbox, ledger, self._refusals)
        self._intake = Intake(state, mailbox, ledger)
        self._judge = Judge(state, dry_run=dry_run)

    def step(self) -> bool:
        """Do the most urgent bounded piece of work. Returns whether there was any."""
        self._pulse()
        if self.state.store.copies.urgent_left(self.state.clock()):
            return self._take_arrivals()
        if self._filter() or self._take_arrivals() or self.take_history():
            return True
        self._refusals.clear_if_over()
        return False

    def catch_up(self, depth: Depth) -> None:
        """Take in every change that a look finds, and judge nothing."""
        self.lookout.look(depth)
        while self._take_arrivals():
            self._pulse()
        self._settle()

    def take_history(self) -> bool:
        took = self._intake.take_history()
        if took and self.state.store.copies.history_left() == 0:
            self.state.log.info("has read the mail that was already there")
        return took

    def carry_out(self, moves: Sequence[Move]) -> None:
        """Make moves that are in the journal, and see them land."""
        self.mover.send(moves)
        # All folders, so that a copy found in one of them later is known to be younger.
        self.lookout.look(Depth.POLL)
        while self.state.store.copies.urgent_left(self.state.clock()):
            self._take_arrivals()
        self._settle()

    def _take_arrivals(self) -> bool:
        self._settle()
        return self._intake.take_arrivals()

    def _settle(self) -> None:
        if self.mover.settle(may_write=not self._dry_run):
            self.lookout.look(Depth.GLANCE)

    def _filter(self) -> bool:
        self._settle()
        judged = self._judge.judge_pending(but=self._refusals.postponed)
        if not judged:
            return False
        moves = []
        with self.state.store.transaction():
            for before, after in judged:
                intended = self._intend(after) if after.stage == "pending" else []
                if after.stage == "pending" and not intended:
                    after = after._replace(stage="done")
                self.state.store.messages.update(before, after)
                moves += intended
                if after.stage == "held":
                    self.state.log.info("would move %s (%s)", describe(after), after.reason)
        if moves:
            self.carry_out(moves)
        return True

    def _intend(self, record: Record) -> list[Move]:
        layout = self.lookout.layout
        if record.verdict == "spam":
            return self.mover.intend(self.state.filtered_copies(record), "spam", layout.junk)
        if record.verdict == "unsure" and layout.unsure:
            if self.state.required_model().summary.suspects_strangers:
                return []
            return self.mover.intend(self.state.filtered_copies(record), "unsure", layout.unsure)
        return []


@contextmanager
def open_session(
    state: AccountState, *, dry_run: bool = False, pulse: Callable[[], None] = lambda: None
) -> Iterator[Session]:
    """`pulse` is called between pieces of work, and may raise to stop it."""
    mailbox = Mailbox(connect(state.account, state.folder))
    in_order = False
    try:
        yield Session(state, mailbox, dry_run=dry_run, pulse=pulse)
        in_order = True
    finally:
        mailbox.close(politely=in_order)
