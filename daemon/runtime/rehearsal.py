"""The daemon's own polls, tried on a scratch state, to see whether they work on this server."""

import glob
import logging
import os
import tempfile
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import NamedTuple

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config
from hamkeep.config.text import printable
from hamkeep.daemon.account import open_account
from hamkeep.daemon.imap.client import Client
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.session import Session
from hamkeep.daemon.store import Store
from hamkeep.daemon.sync.poller import Scope

_MESSAGES_A_FOLDER = 5
_MOST_WARNINGS = 10_000


class Rehearsal(NamedTuple):
    folders: int
    # What the daemon would have logged, such as a message or a folder that cannot be read.
    warnings: list[str]


def rehearse(config: Config, account: Account, client: Client) -> Rehearsal:
    """Changes nothing on the server. Raises whatever would keep the daemon from filtering."""
    log, logged = logging.Logger("rehearsal", logging.WARNING), BufferingHandler(_MOST_WARNINGS)
    log.addHandler(logged)
    with _scratch_folder(config.state_dir, account.name) as scratch:
        settings = {"state_dir": Path(scratch), "history_messages": _MESSAGES_A_FOLDER}
        with open_account(config.model_copy(update=settings), account) as state:
            state.log = log
            session = Session(state, client, dry_run=True, heartbeat=lambda: None)
            session.catch_up(Scope.FULL)
            while session.take_history():
                pass
            # Servers answer a search for changed flags differently when it finds none.
            for modseq_shift in (-1, 1):
                for name in (INBOX, session.poller.folders.junk):
                    _pretend_change(state.store, name, modseq_shift)
                session.catch_up(Scope.WATCHED)
            if client.can_idle:
                session.poller.inbox_is_as_seen()
                client.idle(0)
            _check_outcome(state.store)
            folders = len(state.store.folders.all())
    return Rehearsal(folders, list(dict.fromkeys(each.getMessage() for each in logged.buffer)))


def scratch_folders(state_folder: Path) -> list[Path]:
    """Those that a killed rehearsal of this account has left. They hold extracts of its mail."""
    return list(state_folder.parent.glob(f"{glob.escape(_scratch_prefix(state_folder.name))}*"))


def _scratch_prefix(name: str) -> str:
    return f".rehearsal={name}="  # No name has a = in it.


def _scratch_folder(state_dir: Path, name: str) -> tempfile.TemporaryDirectory[str]:
    """Beside the real state if possible, as a container may have no other place to write."""
    try:
        parent = state_dir if os.access(state_dir, os.W_OK) else None
        return tempfile.TemporaryDirectory(prefix=_scratch_prefix(name), dir=parent)
    except OSError as error:
        raise HamkeepError(
            f"cannot try a poll, for want of a folder to write in ({error.strerror}). "
            f"Create {state_dir}, writable by this user."
        ) from None


def _pretend_change(store: Store, name: str, modseq_shift: int) -> None:
    """Make the next poll look for a new message, a missing one, and changed flags."""
    if folder := store.folders.all().get(name):
        status = folder.status
        for uid in store.copies.uids_below(name, status.uidnext, 1):
            if copy := store.copies.get(name, uid):
                store.copies.remove(copy)
            status = status._replace(uidnext=uid)
        modseq = status.modseq and max(1, status.modseq + modseq_shift)
        store.folders.save(folder._replace(status=status._replace(modseq=modseq)))


def _check_outcome(store: Store) -> None:
    if refusal := store.incidents.lasting("folder_refused"):
        raise CommandRefused(refusal.text)
    for name, folder in store.folders.all().items():
        if folder.role == "filtered" and folder.status.messages:
            uids = store.copies.uids_below(name, folder.status.uidnext, _MESSAGES_A_FOLDER)
            if not any((copy := store.copies.get(name, uid)) and copy.message for uid in uids):
                raise CommandRefused(
                    f"the server sends none of the newest messages in {printable(name)}, "
                    "so new mail would not be judged"
                )
