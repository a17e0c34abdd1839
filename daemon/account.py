"""One account's settings, stored state and model. Nothing here talks to a server."""

import errno
import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.locks import LockBusy, locked
from hamkeep.config.schema import Account, Config
from hamkeep.config.sender_lists import LiveLists, SenderLists
from hamkeep.daemon.records.times import Clock
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.database import explain_failure
from hamkeep.trainer.scoring.model import Model

DATABASE = "state.sqlite"
DAEMON_LOCK = "daemon.lock"
MAILBOX_LOCK = "turn.lock"


class AccountState:
    def __init__(self, config: Config, account: Account, store: Store, clock: Clock) -> None:
        self.config = config.for_account(account)
        self.account = account
        self.store = store
        self.clock = clock
        self.log = account_log(account)
        self.folder = config.state_folder(account)
        self._lists = LiveLists(config, account)

    def sender_lists(self) -> SenderLists:
        """`allow` and `block` as the config file has them now. Cheap enough for each message."""
        return self._lists.current()

    def mailbox_lock(self) -> AbstractContextManager[None]:
        """Held by the one process that is changing the mailbox, or what is stored of it."""
        return locked(self.folder / MAILBOX_LOCK)

    def is_dry_run(self, requested: bool) -> bool:
        """Whether the daemon must leave the mailbox as it is. `requested`: by --dry-run."""
        return requested or self.account.dry_run

    @property
    def learns_from_trash(self) -> bool:
        return self.account.learn_from_trash and not self.store.incidents.lasting(
            "trash_unreliable"
        )

    def usable_model(self) -> Model | None:
        return self.store.models.current()

    def required_model(self) -> Model:
        model = self.usable_model()
        if model is None:
            raise HamkeepError(
                f"{self.account.name} has no model yet. `hamkeep run --once` learns from the "
                "mailbox, and `hamkeep status` says what is missing."
            )
        return model


def account_log(account: Account) -> logging.Logger:
    return logging.getLogger("hamkeep").getChild(account.name)


def make_folder(config: Config, account: Account) -> Path:
    folder = config.state_folder(account)
    try:
        config.state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise explain_failure(error, folder / DATABASE) from error
    return folder


@contextmanager
def open_account(
    config: Config, account: Account, clock: Clock = time.time
) -> Iterator[AccountState]:
    """A full disk or a damaged database inside this block becomes a message for the user."""
    folder = make_folder(config, account)
    try:
        with closing(Store(folder / DATABASE, account_log(account))) as store:
            yield AccountState(config, account, store, clock)
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        if isinstance(error, OSError) and not _concerns(error, config.state_dir):
            raise HamkeepError(f"{account.name}: {error}") from error
        raise explain_failure(error, folder / DATABASE) from error


def _concerns(error: OSError, state_dir: Path) -> bool:
    if error.filename is None:  # A failed write names no file.
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return Path(str(error.filename)).is_relative_to(state_dir)


@contextmanager
def daemon_lock(folder: Path) -> Iterator[None]:
    """Held by the one daemon of the account whose state is in `folder`."""
    with ExitStack() as stack:
        try:
            # `hamkeep status` takes the lock for an instant to test it, so wait a little.
            stack.enter_context(locked(folder / DAEMON_LOCK, patience=0.5))
        except LockBusy:
            raise HamkeepError(
                f"another hamkeep is already running for {folder.name}. "
                "`hamkeep status` shows what it is doing."
            ) from None
        yield
