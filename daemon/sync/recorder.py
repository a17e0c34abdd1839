"""Writing what was seen into the store, with what `rules/transitions.py` makes of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from logging import Logger

from hamkeep.daemon.formatting import CORRECTIONS, count, describe
from hamkeep.daemon.records.folders import Change, Copy, Flags, Folder
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.rules import transitions
from hamkeep.daemon.rules.mass_moves import MASS_SECONDS, mass_moves_among
from hamkeep.daemon.rules.new_mail import fresh_uids, perhaps_moved_uids
from hamkeep.daemon.rules.sender_history import with_fate
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.metadata import LastPoll
from hamkeep.daemon.store.scores import unbiased_scores


class Recorder:
    def __init__(self, store: Store, log: Logger, *, now: float, history_messages: int) -> None:
        self._store = store
        self._log = log
        self._watching_since = now
        self._has_new_corrections = False
        self._history_messages = history_messages

    def record_login(self, host: str | None, username: str) -> None:
        """If the config now names another mailbox, the stored UIDs mean nothing there."""
        store = self._store
        if store.metadata.login != [host, username]:
            with store.transaction():
                store.journal.advance(store.journal.open(), "abandoned")
                for name in store.folders.all():
                    store.folders.drop(name)
                store.metadata.login = [host, username]

    def record_poll(
        self, polled: Sequence[str], changes: Sequence[Change], gone: Sequence[str], now: float
    ) -> None:
        store = self._store
        with store.transaction():
            number, last_poll = store.metadata.last_poll
            poll = number + 1
            store.metadata.last_poll = LastPoll(poll, now)
            for name in gone:
                store.folders.drop(name)
            before = {name: folder.polled_at for name, folder in store.folders.all().items()}
            changes = [self._count_early_losses(change) for change in changes]
            for change in changes:
                self._record_folder(change, now)
                since = last_poll and min(last_poll, now)
                fresh = fresh_uids(change, since)
                moved = perhaps_moved_uids(change, changes, since or now, now) & fresh
                absent_at = before.get(change.folder, min(before.values(), default=0))
                self._queue(change, fresh, moved, poll, absent_at, now)
            store.folders.note_poll(polled, now)

    def record_sighting(self, copy: Copy, record: Record) -> None:
        """`copy` has been identified. Call within a transaction."""
        store = self._store
        others = store.copies.of(record.id)
        store.copies.update(copy, copy._replace(message=record.id))
        move = store.journal.awaited(record.id, copy.folder) if record.place else None
        if move is None:
            after = transitions.after_sighting(record, copy, others, self._watching_since)
        else:
            store.journal.advance([move], "arrived")
            after = transitions.after_own_move(record, move)
            after = transitions.after_flags(after, copy, copy.found_at)
        self.save(record, after)

    def record_mass_moves(self, now: float) -> None:
        """Call within the transaction that recorded a batch of sightings."""
        if self._has_new_corrections:
            self._has_new_corrections = False
            corrected = self._store.messages.corrected(now - MASS_SECONDS)
            for record in mass_moves_among(corrected, partial(unbiased_scores, self._store)):
                self.save(record, record._replace(mass_move=record.mass_move or "unchecked"))

    def save(self, before: Record, after: Record) -> None:
        self._store.messages.update(before, with_fate(after))
        is_history = before.place is None and after.correction != "junked"
        if is_history or _users_word(before) == _users_word(after):
            return
        self._has_new_corrections = True
        self._store.metadata.correction_count += 1
        if after.correction and (after.corrected_at or 0) > (before.corrected_at or 0):
            self._log.info("%s: %s", CORRECTIONS[after.correction], describe(after))

    def _count_early_losses(self, change: Change) -> Change:
        """A message that left the folder before it was downloaded counts as unseen too."""
        lost = (self._store.copies.get(change.folder, uid) for uid in change.vanished)
        unread = sum(copy is not None and copy.message is None for copy in lost)
        return replace(change, unseen=change.unseen + unread)

    def _record_folder(self, change: Change, now: float) -> None:
        store = self._store
        if change.from_scratch:
            store.folders.drop(change.folder)
        gap_at = now if change.unseen else 0
        store.folders.save(Folder(change.folder, change.role, change.status, now, gap_at))
        for uid in change.vanished:
            if copy := store.copies.get(change.folder, uid):
                self._record_loss(copy, now)
        for uid, flags in change.flags.items():
            if copy := store.copies.get(change.folder, uid):
                self._record_flags(copy, flags, now)

    def _queue(
        self,
        change: Change,
        fresh: set[int],
        moved: set[int],
        poll: int,
        absent_at: float,
        now: float,
    ) -> None:
        if moved and change.role == "filtered":
            spared = count(len(moved), "new message")
            self._log.info("leaving %s alone: perhaps you have just rescued it from Junk", spared)
        newest = set(sorted(change.found)[-self._history_messages :])
        for uid in sorted(newest | fresh):
            received_at, size, flags, _ = change.found[uid]
            copy = Copy(
                change.folder,
                uid,
                change.role,
                received_at,
                size,
                *flags,
                poll=poll,
                found_at=now,
                absent_at=absent_at,
                arrived=not change.from_scratch,
                fresh=uid in fresh,
                perhaps_moved=uid in moved,
            )
            self._store.copies.add(copy)

    def _record_loss(self, copy: Copy, now: float) -> None:
        self._store.copies.remove(copy)
        if copy.message is not None and not copy.deleted:
            record = self._store.messages.get(copy.message)
            others = self._store.copies.of(record.id)
            self.save(record, transitions.after_loss(record, copy, others, now))

    def _record_flags(self, before: Copy, flags: Flags, now: float) -> None:
        copy = before._replace(**flags._asdict())
        self._store.copies.update(before, copy)
        if copy.message is None:
            return
        record = self._store.messages.get(copy.message)
        others = [other for other in self._store.copies.of(record.id) if other != copy]
        after = transitions.after_flags(record, copy, now, was_flagged=before.flagged)
        if copy.deleted and not before.deleted:
            after = transitions.after_loss(after, copy, others, now)
        elif before.deleted and not copy.deleted:
            revived = copy._replace(arrived=True, found_at=now, absent_at=now)
            after = transitions.after_sighting(after, revived, others, self._watching_since)
        self.save(record, after)


def _users_word(record: Record) -> tuple[object, ...]:
    return record.correction, record.corrected_at, record.before_move
