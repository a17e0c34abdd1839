"""One account's settings, stored state and model. Nothing here talks to a server."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.config.locks import LockBusy, locked
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.records import Copy, Record
from hamkeep.daemon.store import Store
from hamkeep.daemon.store.database import explain_failure
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.serialization import unpack
from hamkeep.trainer.scoring.model import Model

Clock = Callable[[], float]
DATABASE = "state.sqlite"
DAEMON_LOCK = "daemon.lock"


class AccountState:
    def __init__(self, config: Config, account: Account, store: Store, clock: Clock) -> None:
        self.config = config
        self.account = account
        self.store = store
        self.clock = clock
        self.log = account_log(account)
        self.folder = config.state_folder(account)
        self.model_path = self.folder / "model.npz"
        self.previous_model_path = self.folder / "previous-model.npz"
        self._model: Model | None = None
        self._model_file: tuple[int, int] | None = None

    def mailbox_lock(self) -> AbstractContextManager[None]:
        """The right to change the mailbox and its picture, which one process has at a time."""
        return locked(self.folder / "turn.lock")

    def usable_model(self) -> Model | None:
        """The model on disk now; None if there is none, or it is damaged and awaits retraining."""
        try:
            status = self.model_path.stat()
        except FileNotFoundError:
            self._model = self._model_file = None
            return None
        if self._model_file != (status.st_ino, status.st_mtime_ns):
            self._model, self._model_file = None, (status.st_ino, status.st_mtime_ns)
            try:
                self._model = Model.load(self.model_path)
            except HamkeepError as error:
                self.log.warning("%s Nothing is moved until a new model is trained.", error)
        return self._model

    def required_model(self) -> Model:
        model = self.usable_model()
        if model is None:
            raise HamkeepError(
                f"{self.account.name} has no model yet. `hamkeep run --once` learns from the "
                "mailbox, and `hamkeep status` says what is missing."
            )
        return model

    def stored_message(self, message: int) -> Message | None:
        packed = self.store.extracts.get(message)
        try:
            return None if packed is None else unpack(packed)
        except HamkeepError as error:
            self.log.warning("passing over #%d: %s", message, error)
            return None

    def filtered_copies(self, record: Record) -> list[Copy]:
        copies = self.store.copies.of(record.id)
        return [copy for copy in copies if copy.role == "filtered" and not copy.deleted]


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
        with closing(Store(folder / DATABASE)) as store:
            yield AccountState(config, account, store, clock)
    except BrokenPipeError:
        raise
    except (sqlite3.Error, OSError) as error:
        raise explain_failure(error, folder / DATABASE) from error


@contextmanager
def daemon_lock(folder: Path) -> Iterator[None]:
    """`folder` is an account's state folder."""
    with ExitStack() as stack:
        try:
            # The patience outlasts a `status` that is testing the lock.
            stack.enter_context(locked(folder / DAEMON_LOCK, patience=0.5))
        except LockBusy:
            raise HamkeepError(
                f"another hamkeep is already running for {folder.name}. "
                "`hamkeep status` shows what it is doing."
            ) from None
        yield
