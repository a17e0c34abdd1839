"""The demo's throwaway account, with a mail client that plays its user."""

import secrets
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from imapclient import IMAPClient

from hamkeep.cli.demo.server import EmbeddedServer
from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.imap.connection import connect
from hamkeep.daemon.records.folders import INBOX
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.rules.fingerprint import fingerprint

JUNK = "Junk"
_ADDRESS = "me@example.org"
_PATIENCE_SECONDS = 120


class Stage:
    def __init__(self, state: AccountState, client: IMAPClient) -> None:
        self.state = state
        self._client = client

    def put(self, folder: str, raw: bytes, *, read: bool = False) -> None:
        self._client.append(folder, raw, ["\\Seen"] if read else [])

    def deliver(self, messages: Sequence[bytes]) -> list[Record]:
        """Returns their records once the daemon has dealt with them."""
        for raw in messages:
            self.put(INBOX, raw)
        return [self.wait_for(raw, _is_at_rest) for raw in messages]

    def deliver_to_junk(self, raw: bytes) -> Record:
        """As the provider's own filter would."""
        self.put(JUNK, raw)
        return self.wait_for(raw, _is_at_rest)

    def drag(self, raw: bytes, source: str, target: str) -> None:
        """Read the message and move it. Returns once the daemon has noticed."""
        record = self.wait_for(raw, _is_at_rest)
        uids = [c.uid for c in self.state.store.copies.of(record.id) if c.folder == source]
        self._client.select_folder(source)
        self._client.add_flags(uids, ["\\Seen"])
        self._client.move(uids, target)
        self.wait_for(raw, lambda record: record.correction is not None)

    def wait_for(self, raw: bytes, condition: Callable[[Record], bool]) -> Record:
        for _ in _patiently():
            record = self.state.store.messages.with_fingerprint(fingerprint(raw))
            if record is not None and condition(record):
                break
        assert record is not None
        return record

    def wait_for_model(self) -> None:
        for _ in _patiently():
            if waiting_for := self.state.store.metadata.waiting_for:
                raise HamkeepError(f"the demo's mail is too little: it lacks {waiting_for}.")
            if self.state.usable_model():
                return


@contextmanager
def open_stage() -> Iterator[Stage]:
    with tempfile.TemporaryDirectory(prefix="hamkeep-demo-") as scratch, EmbeddedServer() as server:
        password_file = Path(scratch, "password")
        password_file.write_text(secrets.token_hex())
        server.add_user(_ADDRESS, password_file.read_text())
        account = Account(
            name="demo",
            username=_ADDRESS,
            host=server.host,
            port=server.port,
            security="none",
            password_file=password_file,
        )
        config = Config(accounts=(account,), state_dir=Path(scratch), poll_seconds=0.3)
        with open_account(config, account) as state:
            client = connect(account, state.folder)
            with closing(client.socket()):
                client.create_folder(JUNK)
                yield Stage(state, client)


def _is_at_rest(record: Record) -> bool:
    """Judged, and not on its way between two folders."""
    return record.stage == "done" and record.deleted_at is None


def _patiently() -> Iterator[None]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.02)
    raise HamkeepError("the demo's daemon has stalled.")
