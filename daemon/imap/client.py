"""The IMAP commands that hamkeep uses, with imapclient's traps kept inside.

Nothing here can issue a bare EXPUNGE or CLOSE, and reading sets no flag.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from imapclient import IMAPClient, exceptions, imap_utf7
from imapclient.datetime_util import parse_to_datetime

from hamkeep.config.text import printable
from hamkeep.daemon.imap.connection import hang_up
from hamkeep.daemon.imap.errors import CommandRefused, translate_errors
from hamkeep.daemon.imap.idle import wait_for_news
from hamkeep.daemon.imap.selection import Selection
from hamkeep.daemon.records import Flags, MessageInfo
from hamkeep.daemon.rules.folder_roles import ListedFolder

# Keeps a command under the 8 KB that servers must accept.
UIDS_PER_COMMAND = 500
# Keeps a SEARCH reply under the longest line that imaplib accepts.
_UIDS_PER_SEARCH = 50_000


class Client:
    """Commands on messages act on the open folder."""

    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._selection = Selection(client)
        self.mark, self.open = self._selection.mark, self._selection.open
        self.uid_at = self._selection.uid_at
        with translate_errors("read the server's capabilities"):
            self.can_move: bool = client.has_capability("MOVE")
            self.can_expunge_one: bool = client.has_capability("UIDPLUS")
            self._tells_save_dates: bool = client.has_capability("SAVEDATE")
            self._foreign_prefixes = self._read_foreign_prefixes()

    @property
    def selected(self) -> str | None:
        return self._selection.folder

    @property
    def can_idle(self) -> bool:
        return self._selection.can_idle

    @property
    def omits_uidnext(self) -> bool:
        return self._selection.omits_uidnext

    def _read_foreign_prefixes(self) -> tuple[str, ...]:
        if not self._client.has_capability("NAMESPACE"):
            return ()
        spaces = self._client.namespace()
        return tuple(name for name, _ in (*(spaces.other or ()), *(spaces.shared or ())) if name)

    def close(self, *, politely: bool) -> None:
        if politely:
            with suppress(OSError, exceptions.IMAPClientError):
                self._client.logout()
        hang_up(self._client)

    def folders(self) -> list[ListedFolder]:
        """Less any whose name is not valid, which would make imapclient fail the whole list."""
        self._client.folder_encode = False
        try:
            with translate_errors("list the folders"):
                listing = self._client.list_folders()
        finally:
            self._client.folder_encode = True
        return [
            ListedFolder(
                name=name,
                delimiter=(delimiter or b"").decode(),
                attributes=frozenset(flag.decode().lower() for flag in flags),
                foreign=name.startswith(self._foreign_prefixes),
            )
            for flags, delimiter, encoded in listing
            if (name := _folder_name(encoded))
        ]

    def create(self, folder: str) -> None:
        with translate_errors(f"create {printable(folder)}"):
            self._client.create_folder(folder)
            self._client.subscribe_folder(folder)

    def uids_between(self, first: int, last: int, count: int) -> list[int]:
        """The UIDs from `first` to `last` in the open folder, which holds `count` messages."""
        if first > last or count == 0:
            return []
        cuts = []
        if last - first > _UIDS_PER_SEARCH:
            positions = range(_UIDS_PER_SEARCH, count, _UIDS_PER_SEARCH)
            cuts = [uid for uid in map(self.uid_at, positions) if first < uid <= last]
        return [
            uid
            for start, stop in pairwise([first, *cuts, last + 1])
            for uid in self._search(["UID", f"{start}:{stop - 1}"])
            if start <= uid < stop
        ]

    def uids_changed_since(self, modseq: int, first: int, last: int) -> list[int]:
        return self._search(["UID", f"{first}:{last}", "MODSEQ", modseq + 1])

    def _search(self, criteria: Sequence[str | int]) -> list[int]:
        with translate_errors("search a folder"):
            return sorted(self._client.search(criteria))

    def message_info(
        self, uids: Sequence[int], default_date: float, *, with_save_dates: bool = False
    ) -> dict[int, MessageInfo]:
        saved = ["SAVEDATE"] if with_save_dates and self._tells_save_dates else []
        return {
            uid: MessageInfo(
                date.timestamp() if (date := item.get(b"INTERNALDATE")) else default_date,
                item.get(b"RFC822.SIZE") or 0,
                _flags(item),
                parse_to_datetime(at, False).timestamp() if (at := item.get(b"SAVEDATE")) else None,
            )
            for uid, item in self._fetch(uids, "FLAGS", "INTERNALDATE", "RFC822.SIZE", *saved)
        }

    def flags(self, uids: Sequence[int]) -> dict[int, Flags]:
        return {uid: _flags(item) for uid, item in self._fetch(uids, "FLAGS")}

    def headers(self, uids: Sequence[int], limit: int) -> dict[int, bytes]:
        return self._section(uids, "HEADER", limit)

    def beginnings(self, uids: Sequence[int], limit: int) -> dict[int, bytes]:
        """The first `limit` bytes of each message."""
        return self._section(uids, "", limit)

    def _section(self, uids: Sequence[int], section: str, limit: int) -> dict[int, bytes]:
        return {
            uid: value
            for uid, item in self._fetch(uids, f"BODY.PEEK[{section}]<0.{limit}>")
            for key, value in item.items()
            if key.startswith(b"BODY[") and isinstance(value, bytes)
        }

    def _fetch(self, uids: Sequence[int], *items: str) -> Iterator[tuple[int, dict[bytes, Any]]]:
        for start in range(0, len(uids), UIDS_PER_COMMAND):
            yield from self._selection.fetch(uids[start : start + UIDS_PER_COMMAND], items).items()

    def move_or_copy(self, uids: Sequence[int], target: str) -> None:
        with translate_errors(f"move mail to {printable(target)}"):
            (self._client.move if self.can_move else self._client.copy)(uids, target)

    def remove(self, uids: Sequence[int]) -> None:
        """Flag \\Deleted, and expunge where the server can do so to these messages alone."""
        with translate_errors("remove the original of a moved message"):
            self._client.add_flags(uids, [b"\\Deleted"], silent=True)
            if self.can_expunge_one:
                self._client.uid_expunge(uids)

    def set_read(self, uids: Sequence[int], read: bool) -> None:
        change = self._client.add_flags if read else self._client.remove_flags
        with translate_errors("mark a moved message"):
            change(uids, [b"\\Seen"], silent=True)

    def append(self, folder: str, raw: bytes) -> None:
        with translate_errors(f"put a message into {printable(folder)}"):
            self._client.append(folder, raw)

    def idle(self, seconds: float, interrupt: int) -> None:
        try:
            wait_for_news(self._client, seconds, interrupt)
        except CommandRefused:
            self._selection.can_idle = False


def _flags(item: dict[bytes, Any]) -> Flags:
    names = {flag.lower() for flag in item.get(b"FLAGS") or () if isinstance(flag, bytes)}
    flagged = not names.isdisjoint((b"\\flagged", b"\\answered"))
    return Flags(b"\\seen" in names, flagged, b"\\deleted" in names)


def _folder_name(encoded: bytes | str | None) -> str | None:
    try:
        return imap_utf7.decode(encoded) if encoded else None
    except UnicodeError:
        return None
