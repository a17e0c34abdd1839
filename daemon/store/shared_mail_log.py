"""The record of mails that belong to no one account's database, such as the keeper's summary."""

import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from hamkeep.config.files import write_file
from hamkeep.config.locks import locked
from hamkeep.daemon.store.metadata import MailUnderWay


class SharedMailLog:
    """Has the members of `Metadata` that concern mail. Change it only while holding `lock`."""

    def __init__(self, state_dir: Path) -> None:
        # No account's name begins with a dot.
        self._path = state_dir / ".mail-log.json"

    def lock(self) -> AbstractContextManager[None]:
        return locked(self._path.with_suffix(".lock"))

    @property
    def mail_under_way(self) -> MailUnderWay | None:
        fields = self._read().get("mail_under_way")
        return MailUnderWay(*fields) if fields else None

    @mail_under_way.setter
    def mail_under_way(self, mail: MailUnderWay | None) -> None:
        self._write("mail_under_way", mail)

    def mailings_sent(self, kind: str) -> list[float]:
        ends: list[float] = self._read().get(f"{kind}_sent", [])
        return ends

    def set_mailings_sent(self, kind: str, ends: list[float]) -> None:
        self._write(f"{kind}_sent", ends)

    def _read(self) -> dict[str, Any]:
        """A lost or damaged file costs one repeated mail, and must not stop the filtering."""
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _write(self, key: str, value: object) -> None:
        write_file(self._path, json.dumps(self._read() | {key: value}))
