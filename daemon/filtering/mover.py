"""Moving mail through the journal, so that a crash at any step loses and doubles nothing.

A move counts once the message has been identified by its content in the target folder. COPYUID is
never relied on: some servers omit it and some get it wrong.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from logging import Logger

from hamkeep.config.text import printable
from hamkeep.daemon.filtering.read_marks import update_read_marks
from hamkeep.daemon.filtering.retries import MoveRetries
from hamkeep.daemon.filtering.standby import Standby
from hamkeep.daemon.formatting import describe
from hamkeep.daemon.imap.client import UIDS_PER_COMMAND, Client
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.folders import Copy, Folder, LateMail
from hamkeep.daemon.records.moves import Move, MoveKind
from hamkeep.daemon.records.times import MINUTE, Clock
from hamkeep.daemon.rules import transitions
from hamkeep.daemon.store import Store
from hamkeep.daemon.sync.recorder import Recorder

_LATE_COPY_SECONDS = 2 * MINUTE
# These moves go ahead even if the user has flagged the message meanwhile.
_TAKING_BACK = ("undo", "bulk_undo", "rescue", "undo_rescue")


class Mover:
    def __init__(
        self,
        store: Store,
        client: Client,
        recorder: Recorder,
        retries: MoveRetries,
        standby: Standby,
        log: Logger,
        clock: Clock,
        *,
        mark_spam_read: bool,
    ) -> None:
        self._store = store
        self._log = log
        self._clock = clock
        self._mark_spam_read = mark_spam_read
        self._client = client
        self._recorder = recorder
        self._retries = retries
        self._standby = standby

    def intend(self, copies: Sequence[Copy], kind: MoveKind, target: str) -> list[Move]:
        """Write the moves down. They must be committed before `send`."""
        moves, now = [], self._clock()
        for copy in copies:
            if copy.message is not None:
                uidvalidity = self._store.folders.uidvalidity(copy.folder)
                move = Move(0, copy.message, kind, copy.folder, uidvalidity, copy.uid, target, now)
                moves.append(self._store.journal.add(move))
        return moves

    def send(self, moves: Sequence[Move]) -> None:
        """Ask the server. A poll and `settle` must follow, whether or not this succeeds."""
        self._in_source(moves, self._send_batch)

    def _send_batch(self, batch: list[Move]) -> None:
        # The user may have got there first.
        flags = self._client.flags([move.uid for move in batch])
        wanted = [
            move
            for move in batch
            if (now := flags.get(move.uid))
            and not now.deleted
            and (move.kind in _TAKING_BACK or not now.flagged)
        ]
        with self._store.transaction():
            for move in set(batch) - set(wanted):
                self._give_up(move)
        new_uids = []
        if wanted:
            new_uids = self._client.move_or_copy([move.uid for move in wanted], batch[0].target)
            with self._store.transaction():
                self._store.journal.advance(wanted, "sent")
        self._standby.note_request(batch, len(wanted), new_uids)

    def settle(self, *, may_write: bool) -> bool:
        """Finish or close the open moves by the last poll. Returns whether the server changed."""
        moves = self._store.journal.open()
        if not moves:
            return False
        folders = self._store.folders.all()
        unread = {name: self._store.copies.unidentified(name) for name in folders}
        incomplete = set(filter(self._has_more_to_show, {move.target for move in moves}))
        leftovers, landed = [], []
        with self._store.transaction():
            for move in moves:
                date = self._store.messages.get(move.message).received_at
                source_known = move.source in folders and (
                    folders[move.source].status.uidvalidity == move.uidvalidity
                )
                if (
                    date in unread.get(move.target, ())
                    or move.target in incomplete
                    or (not source_known and any(date in dates for dates in unread.values()))
                ):
                    continue
                source = self._source(move, source_known)
                if move.step in ("intended", "sent"):
                    self._close_unseen(move, source, folders.get(move.target))
                elif source is not None and self._may_remove(move, source):
                    uidvalidity = folders[source.folder].status.uidvalidity
                    leftovers.append(move._replace(uid=source.uid, uidvalidity=uidvalidity))
                else:
                    landed.append(move)
        if not may_write:
            return False
        self._finish(landed)
        postponed = self._retries.postponed
        leftovers = [move for move in leftovers if move.message not in postponed]
        self._in_source(leftovers, self._remove_originals)
        return bool(leftovers)

    def _has_more_to_show(self, folder: str) -> bool:
        """Some servers give a moved message a new date, and some show it late."""
        since = self._store.metadata.late_mail.get(folder, LateMail()).since
        is_late = since is not None and self._clock() - since < _LATE_COPY_SECONDS
        return is_late or self._store.copies.has_untried_arrivals(folder)

    def _source(self, move: Move, uid_holds: bool) -> Copy | None:
        copies = self._store.copies.of(move.message)
        in_source = (copy for copy in copies if copy.folder == move.source)
        return next((copy for copy in in_source if copy.uid == move.uid or not uid_holds), None)

    def _close_unseen(self, move: Move, source: Copy | None, target: Folder | None) -> None:
        """The message is not in the target: it never went, or has left again already."""
        record = self._store.messages.get(move.message)
        passed_through = target is not None and target.gap_at >= move.at
        if source is None and passed_through:
            moved = transitions.after_own_move(record, move)
            self._recorder.save(record, moved._replace(deleted_at=record.deleted_at))
            self._store.journal.advance([move], "done")
        elif move.step == "sent" and self._clock() - move.at < _LATE_COPY_SECONDS:
            return
        elif move.step == "sent" or passed_through:
            # The server may have made the copy after all, and each new try could add another.
            self._give_up(move)
            target_name = printable(move.target)
            self._log.warning("did not find %s in %s", describe(record), target_name)
        else:
            self._store.journal.advance([move], "abandoned")

    def _give_up(self, move: Move) -> None:
        """Abandon the move, and do not judge the message again."""
        self._store.journal.advance([move], "abandoned")
        record = self._store.messages.get(move.message)
        self._recorder.save(record, record._replace(stage="done"))

    def _may_remove(self, move: Move, source: Copy) -> bool:
        """Only if the copy is still in the target, and the user has not touched the original."""
        copies = self._store.copies.of(move.message)
        safe = any(copy.folder == move.target and not copy.deleted for copy in copies)
        if source.deleted:
            return safe and move.step == "removing" and self._client.can_expunge_one
        vouched_for = self._store.messages.get(move.message).protected
        return safe and (move.kind in _TAKING_BACK or not vouched_for)

    def _remove_originals(self, batch: list[Move]) -> None:
        with self._store.transaction():
            self._store.journal.advance(batch, "removing")
        self._client.remove([move.uid for move in batch])
        self._finish(batch)

    def _finish(self, moves: Sequence[Move]) -> None:
        for batch in _batches(moves):
            try:
                update_read_marks(self._store, self._client, batch, self._mark_spam_read)
            except CommandRefused as error:
                self._log.warning("%s", error)
        with self._store.transaction():
            self._store.journal.advance(moves, "done")
        for move in moves:
            record = self._store.messages.get(move.message)
            why = (
                f" ({record.reason_in_words})" if move.kind in ("spam", "unsure", "rescue") else ""
            )
            self._log.info("moved %s to %s%s", describe(record), printable(move.target), why)

    def _in_source(self, moves: Sequence[Move], act: Callable[[list[Move]], None]) -> None:
        """Act on each batch with its source open, if its UIDs still mean what they did."""
        for batch in _batches(moves, self._retries.suspects):
            try:
                status = self._client.open(batch[0].source, writable=True)
                if status.uidvalidity == batch[0].uidvalidity:
                    act(batch)
            except CommandRefused as error:
                self._retries.note(batch, error)


def _batches(moves: Sequence[Move], alone: Collection[int] = ()) -> list[list[Move]]:
    def route(move: Move) -> tuple[str, int, str, str, int]:
        apart = move.message if move.message in alone else 0
        return move.source, move.uidvalidity, move.target, move.kind, apart

    groups = [list(group) for _, group in groupby(sorted(moves, key=route), route)]
    return [
        group[start : start + UIDS_PER_COMMAND]
        for group in groups
        for start in range(0, len(group), UIDS_PER_COMMAND)
    ]
