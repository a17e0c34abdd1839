"""What the user can do to an account beside the daemon: undo, preview, pause and forget."""

import re
from collections.abc import Sequence
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.locks import is_locked
from hamkeep.config.schema import Config
from hamkeep.config.text import printable
from hamkeep.daemon.account import DAEMON_LOCK, DATABASE, AccountState, daemon_lock
from hamkeep.daemon.filtering.overrides import OverrideLookup
from hamkeep.daemon.filtering.verdicts import verdicts_on
from hamkeep.daemon.records import INBOX, Copy, MoveKind, Record
from hamkeep.daemon.rules.fingerprint import fingerprint
from hamkeep.daemon.session import Session
from hamkeep.daemon.sync.poller import Scope

_MOST_MATCHES = 200
_LONGEST_QUERY = 1000
_OWN_FILES = (f"{DATABASE}*", "*model.n*", DAEMON_LOCK, "turn.lock", "oauth.*")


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
    return state.store.messages.in_filtered_folders()


def move_refusal(state: AccountState) -> str | None:
    """What the server said, if it is refusing to move mail."""
    incident = state.store.incidents.lasting("move_refused")
    return incident.text if incident else None


def undoable(state: AccountState, since: float = 0, limit: int = -1) -> list[Record]:
    """Hamkeep's moves that still stand, newest first."""
    moved = state.store.messages.moved(since, limit)
    return [record for record in moved if record.correction is None and in_junk(state, record)]


def in_junk(state: AccountState, record: Record) -> list[Copy]:
    return state.store.copies.in_role(record.id, "junk") if record.place == "junk" else []


def take_back(session: Session, records: Sequence[Record], *, in_bulk: bool) -> list[Record]:
    """Return messages to the folders they came from. Returns those that are now there."""
    state = session.state
    kind: MoveKind = "bulk_undo" if in_bulk else "undo"
    with state.mailbox_lock():
        session.catch_up(Scope.ALL)
        moves = []
        with state.store.transaction():
            for record in _current(state, records):
                home = state.store.journal.home_of(record.id)
                target = home if home and home in session.poller.layout.roles else INBOX
                moves += session.mover.intend(in_junk(state, record), kind, target)
        session.carry_out(moves)
    taken = {move.message for move in moves}
    return [r for r in _current(state, records) if r.id in taken and r.place == "delivered"]


def second_opinions(state: AccountState, records: Sequence[Record]) -> list[Record]:
    """The records with the verdict of a model that had not seen them. Nothing is saved."""
    return verdicts_on(records, state, state.required_model(), OverrideLookup(state))


def preview(state: AccountState) -> list[Record]:
    """What would be moved of the mail in the filtered folders, the least certain first."""
    judged = second_opinions(state, in_filtered_folders(state))
    return sorted((r for r in judged if r.called_spam), key=lambda r: r.score or 0)


def apply_preview(session: Session, records: Sequence[Record]) -> list[Record]:
    """Move them to Junk. Returns those that are now there."""
    state = session.state
    with state.mailbox_lock():
        session.catch_up(Scope.ALL)
        moves = []
        with state.store.transaction():
            for record, judged in zip(_current(state, records), records, strict=True):
                if not record.protected:
                    # For the report's list of close calls. Its verdict on arrival stands.
                    scored = record._replace(score=judged.score, threshold=judged.threshold)
                    state.store.messages.update(record, scored)
                    copies = state.store.copies.in_role(record.id, "filtered")
                    moves += session.mover.intend(copies, "preview", session.poller.layout.junk)
        session.carry_out(moves)
    return [record for record in _current(state, records) if record.place == "junk"]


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
    if not folder.exists():
        return
    if is_locked(folder / DAEMON_LOCK):
        raise HamkeepError(f"hamkeep is running for {folder.name}. Stop it first.")
    with daemon_lock(folder):
        for path in [path for pattern in _OWN_FILES for path in folder.glob(pattern)]:
            path.unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def _current(state: AccountState, records: Sequence[Record]) -> list[Record]:
    return [state.store.messages.get(record.id) for record in records]
