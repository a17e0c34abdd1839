"""One connection to an account, and the order of the work done over it.

The path of a message: the poller finds a new UID, the fetcher downloads it, the recorder notes that
it is new mail, the filter gives the verdict, and the mover takes it to Junk.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.filtering.mover import Mover
from hamkeep.daemon.filtering.retries import MoveRetries
from hamkeep.daemon.filtering.standby import Standby
from hamkeep.daemon.filtering.verdicts import Filter, Judged
from hamkeep.daemon.formatting import describe
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.connection import connect
from hamkeep.daemon.learning.mass_moves import check_mass_moves
from hamkeep.daemon.learning.offering import Offering
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.rules.sender_history import with_fate
from hamkeep.daemon.sync.fetcher import Fetcher
from hamkeep.daemon.sync.poller import Poller, Scope
from hamkeep.daemon.sync.recorder import Recorder
from hamkeep.trainer.scoring.verdict import Verdict

_SOON_SECONDS = 60


class Session:
    """Callers hold the mailbox lock, as other commands may be working on the account too."""

    def __init__(
        self, state: AccountState, client: Client, *, dry_run: bool, heartbeat: Callable[[], None]
    ) -> None:
        self.state = state
        self.client = client
        self._heartbeat = heartbeat
        self._dry_run = dry_run
        account, store, log, clock = state.account, state.store, state.log, state.clock
        history = state.config.history_messages
        recorder = Recorder(store, log, now=clock(), history_messages=history)
        self._retries = MoveRetries(store.incidents, log, clock)
        self._standby = Standby(store, log, clock)
        self.poller = Poller(
            account,
            store,
            client,
            recorder,
            log,
            clock,
            heartbeat,
            history_messages=history,
            may_create=not dry_run,
        )
        self.mover = Mover(
            store,
            client,
            recorder,
            self._retries,
            self._standby,
            log,
            clock,
            mark_spam_read=account.mark_spam_read,
        )
        self._fetcher = Fetcher(
            store, client, recorder, log, clock, own_addresses=account.own_addresses
        )
        self.retry_new_mail = self._fetcher.retry_new_mail
        self._filter = Filter(state, dry_run=dry_run)
        self._offering = Offering(state)

    def step(self) -> bool:
        """Do the most urgent bounded piece of work. Returns whether there was any."""
        self._heartbeat()
        if self.state.store.copies.urgent_left(self.state.clock(), but_large=True):
            return self._take_arrivals()
        if self._filter_pending() or self._take_arrivals() or self.take_history():
            return True
        self._retries.clear_if_over()
        self._standby.check()
        self._offering.update()
        return self._filter.reconsider_unread_mail() or self._filter.prepare_some()

    def expects_work_soon(self) -> bool:
        """Whether something is about to fall due that the server will not announce again."""
        store, soon = self.state.store, self.state.clock() - _SOON_SECONDS
        is_late = any((late.since or 0) > soon for late in store.metadata.late_mail.values())
        is_moving = any(move.at > soon for move in store.journal.open())
        return is_late or is_moving or self._standby.has_waiting_mail

    def catch_up(self, scope: Scope) -> None:
        """Take in every change that a poll finds, and judge nothing."""
        self.poller.poll(scope)
        while self._take_arrivals():
            self._heartbeat()
        self._settle()

    def take_history(self) -> bool:
        took = self._fetcher.take_history()
        check_mass_moves(self.state.store)
        if took and self.state.store.copies.history_left() == 0:
            self.state.log.info("has read the mail that was already there")
        return took

    def carry_out(self, moves: Sequence[Move]) -> None:
        """Make moves that are in the journal, and see them land."""
        self.mover.send(moves)
        # Poll all folders now, so that a copy found in one later is known to date from after
        # the move, and can count as the user's rescue.
        self.poller.poll(Scope.ALL)
        while self.state.store.copies.urgent_left(self.state.clock()):
            self._take_arrivals()
        self._settle()
        self._standby.check()

    def _take_arrivals(self) -> bool:
        self._settle()
        took = self._fetcher.take_arrivals()
        check_mass_moves(self.state.store)
        return took

    def _settle(self) -> None:
        if self.mover.settle(may_write=not self._dry_run):
            self.poller.poll(Scope.WATCHED)

    def _filter_pending(self) -> bool:
        self._settle()
        judged = self._filter.judge_pending(but=self._retries.postponed | self._standby.postponed())
        for part in self._standby.in_parts(judged) if judged else ():
            self._act_on(part)
        return bool(judged)

    def _act_on(self, judged: Sequence[Judged]) -> None:
        moves = []
        with self.state.store.transaction():
            for before, after in judged:
                intended = self._intend(after) if after.stage == "pending" else []
                if after.stage == "pending" and not intended:
                    after = after._replace(stage="done")
                self.state.store.messages.update(before, with_fate(after))
                moves += intended
                self._log_verdict(after)
                if after.stage == "held":
                    verb = "rescue" if after.place == "junk" else "move"
                    why = after.reason_in_words
                    self.state.log.info("would %s %s (%s)", verb, describe(after), why)
        if moves:
            self.carry_out(moves)

    def _log_verdict(self, record: Record) -> None:
        if self.state.log.isEnabledFor(logging.DEBUG):
            score = "none" if record.score is None else f"{record.score:+.2f}"
            why = record.reason_in_words
            self.state.log.debug("judged %s: score %s, %s", describe(record), score, why)

    def _intend(self, record: Record) -> list[Move]:
        folders = self.poller.folders
        if record.place == "junk":
            in_junk = self.state.store.copies.in_role(record.id, "junk")
            return self.mover.intend(in_junk[:1], "rescue", INBOX)
        if record.called_spam:
            return self.mover.intend(
                self.state.store.copies.in_role(record.id, "filtered"), "spam", folders.junk
            )
        if record.verdict == Verdict.UNSURE and folders.unsure:
            return self.mover.intend(
                self.state.store.copies.in_role(record.id, "filtered"), "unsure", folders.unsure
            )
        return []


@contextmanager
def open_session(
    state: AccountState, *, dry_run: bool = False, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Session]:
    """`heartbeat` is called between pieces of work, and may raise to stop it."""
    client = Client(connect(state.account, state.folder))
    in_order = False
    try:
        yield Session(state, client, dry_run=dry_run, heartbeat=heartbeat)
        in_order = True
    finally:
        client.close(politely=in_order)
