"""What the user can do to an account beside the daemon: undo, preview, pause and forget."""

import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.locks import is_locked
from hamkeep.config.schema import Config
from hamkeep.config.text import printable
from hamkeep.daemon.account import DAEMON_LOCK, DATABASE, MAILBOX_LOCK, AccountState, daemon_lock
from hamkeep.daemon.filtering.assessment import assess
from hamkeep.daemon.filtering.overrides import OverrideLookup
from hamkeep.daemon.filtering.rescue import good_in_junk, rescuable
from hamkeep.daemon.records.folders import INBOX, Copy
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.moves import MoveKind
from hamkeep.daemon.rules.fingerprint import fingerprint
from hamkeep.daemon.runtime.rehearsal import scratch_folders
from hamkeep.daemon.session import Session
from hamkeep.daemon.store.spam_pool import SpamPool
from hamkeep.daemon.sync.poller import Scope

# The copies to move, the kind of move and the target folder.
Way = tuple[list[Copy], MoveKind, str]

_MOST_MATCHES = 200
_LONGEST_QUERY = 1000
_OWN_FILES = (f"{DATABASE}*", "*model.n*", DAEMON_LOCK, MAILBOX_LOCK, "oauth.*")


def search(state: AccountState, query: str) -> list[Record]:
    """By the number that hamkeep shows, by Message-ID, or by a part of the subject or sender."""
    query = printable(query, _LONGEST_QUERY)
    messages, number = state.store.messages, query.removeprefix("#")
    if re.fullmatch("[0-9]{1,15}", number):
        record = messages.find(int(number))
        return [record] if record else []
    by_id = messages.with_message_id(f"<{query.strip('<>')}>")
    return by_id or messages.matching(query, _MOST_MATCHES)


def record_of(state: AccountState, raw: bytes) -> Record | None:
    return state.store.messages.with_fingerprint(fingerprint(raw))


def in_filtered_folders(state: AccountState) -> list[Record]:
    return state.store.messages.in_folders("filtered")


def move_refusal(state: AccountState) -> str | None:
    """What the server said, if it is refusing to move mail."""
    incident = state.store.incidents.lasting("move_refused")
    return incident.text if incident else None


def undoable(state: AccountState, since: float = 0, limit: int = -1) -> list[Record]:
    """Hamkeep's moves and rescues that still stand, newest first."""
    messages = state.store.messages
    moved = [record for record in messages.moved(since, limit) if record.place == "junk"]
    # Providers purge Junk, so a rescued message that the user has read goes back only by name.
    moved += [r for r in messages.returned(since, limit) if r.place != "junk" and not r.read]
    standing = [r for r in moved if r.correction is None and copies_to_take_back(state, r)]
    return sorted(standing, key=lambda record: (last_moved_at(record), record.id), reverse=True)


def last_moved_at(record: Record) -> float:
    return max(record.moved_at or 0, record.returned_at or 0)


def copies_to_take_back(state: AccountState, record: Record) -> list[Copy]:
    """Its copies in Junk; of a message that hamkeep rescued, those in the inbox."""
    if record.place == "junk":
        return state.store.copies.in_role(record.id, "junk")
    return state.store.copies.in_role(record.id, "filtered") if record.returned_at else []


def take_back(session: Session, records: Sequence[Record], *, in_bulk: bool) -> list[Record]:
    """Return messages to the folders they came from. Returns those that are now there."""
    state = session.state

    def way_back(record: Record) -> Way:
        folders, copies = session.poller.folders, copies_to_take_back(state, record)
        if record.place != "junk":
            return copies, "undo_rescue", folders.junk
        home = state.store.journal.home_of(record.id) or INBOX
        return copies, "bulk_undo" if in_bulk else "undo", home if home in folders.roles else INBOX

    return _move_across(session, records, way_back)


def second_opinions(state: AccountState, records: Sequence[Record]) -> list[Record]:
    """The records with the verdict of a model that had not seen them. Nothing is saved."""
    found = assess(records, state.store, state.usable_model(), OverrideLookup(state))
    return [each.record for each in found]


def preview(state: AccountState) -> list[Record]:
    """What would be moved of the mail in the filtered folders, the least certain first."""
    judged = second_opinions(state, in_filtered_folders(state))
    return sorted((r for r in judged if r.called_spam), key=lambda r: r.score or 0)


def preview_rescues(state: AccountState) -> list[Record]:
    """What would be rescued of the mail that is already in Junk."""
    return rescuable(state, good_in_junk(state)) if state.account.rescue else []


def apply_preview(session: Session, records: Sequence[Record]) -> list[Record]:
    """Move the spam to Junk, and rescue what is in Junk. Returns those that were moved."""
    store, previewed = session.state.store, {record.id: record for record in records}

    def way(record: Record) -> Way:
        judged = previewed[record.id]
        # For the report's list of close calls. Its verdict on arrival stands.
        scored = record._replace(score=judged.score, threshold=judged.threshold)
        if record.place == "junk":
            store.messages.update(record, scored._replace(reason=judged.reason))
            return store.copies.in_role(record.id, "junk")[:1], "rescue", INBOX
        store.messages.update(record, scored)
        copies = [] if record.protected else store.copies.in_role(record.id, "filtered")
        return copies, "preview", session.poller.folders.junk

    return _move_across(session, records, way)


def _move_across(
    session: Session, records: Sequence[Record], way_of: Callable[[Record], Way]
) -> list[Record]:
    """Move messages into Junk or out of it, but for any that the user has moved meanwhile."""
    state, was_in_junk = session.state, {record.id: record.place == "junk" for record in records}
    with state.mailbox_lock():
        session.catch_up(Scope.ALL)
        moves = []
        with state.store.transaction():
            for record in _current(state, records):
                if (record.place == "junk") == was_in_junk[record.id]:
                    moves += session.mover.intend(*way_of(record))
        session.carry_out(moves)
    taken = {move.message for move in moves}
    now = _current(state, records)
    return [r for r in now if r.id in taken and (r.place == "junk") != was_in_junk[r.id]]


def set_paused(state: AccountState, paused: bool) -> None:
    # Waiting for the lock means that no move is under way once this returns.
    with state.mailbox_lock():
        state.store.metadata.paused = paused
        if not paused:
            state.store.incidents.end("brake", state.clock())


def stored_accounts(config: Config) -> dict[str, Path]:
    """The state folders by name, those of accounts that have left the config included."""
    found = {path.parent.name: path.parent for path in config.state_dir.glob(f"*/{DATABASE}")}
    return found | {account.name: config.state_folder(account) for account in config.accounts}


def forget(folder: Path) -> None:
    """Only hamkeep's own files go, in case the folder holds others."""
    for scratch in scratch_folders(folder):
        shutil.rmtree(scratch, ignore_errors=True)
    if not folder.exists():
        return
    if is_locked(folder / DAEMON_LOCK):
        raise HamkeepError(f"hamkeep is running for {folder.name}. Stop it first.")
    with daemon_lock(folder):
        SpamPool(folder.parent).withdraw(folder.name)
        for path in [path for pattern in _OWN_FILES for path in folder.glob(pattern)]:
            path.unlink(missing_ok=True)
        # Version 0.1 left these, with a model or tokens in them, if it was killed while writing.
        for draft in folder.glob(".writing-*"):
            shutil.rmtree(draft, ignore_errors=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _current(state: AccountState, records: Sequence[Record]) -> list[Record]:
    return [state.store.messages.get(record.id) for record in records]
