"""The IMAP commands that hamkeep uses, with imapclient's traps kept inside.

Nothing here can issue a bare EXPUNGE or CLOSE, and reading sets no flag.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from imapclient import IMAPClient, imap_utf7
from imapclient.datetime_util import parse_to_datetime

from hamkeep.config.text import printable
from hamkeep.daemon.folders import Listed
from hamkeep.daemon.idle import wait_for_news
from hamkeep.daemon.imap_errors import Refused, talking
from hamkeep.daemon.line import Line
from hamkeep.daemon.records import INBOX, Flags, Mark, Stamp
from hamkeep.daemon.second_line import SecondLine

# Keeps a command under the 8 KB that servers must accept.
UIDS_PER_COMMAND = 500
# Keeps a SEARCH reply under the longest line that imaplib accepts.
_UIDS_PER_SEARCH = 50_000


class Mailbox:
    """Commands on messages act on the folder that was last opened or entered."""

    def __init__(self, client: IMAPClient, second: SecondLine | None = None) -> None:
        self._first = self._line = Line(client)
        self._second = second
        with talking("read the server's capabilities"):
            self.can_move: bool = client.has_capability("MOVE")
            self.can_expunge_one: bool = client.has_capability("UIDPLUS")
            self._tells_save_dates: bool = client.has_capability("SAVEDATE")
            self._foreign_prefixes = self._read_foreign_prefixes()

    @property
    def can_idle(self) -> bool:
        return self._first.can_idle

    @property
    def omits_uidnext(self) -> bool:
        return self._line.omits_uidnext

    @property
    def _client(self) -> IMAPClient:
        return self._line.client

    @property
    def _lines(self) -> list[Line]:
        borrowed = self._second and self._second.line
        return [self._first, borrowed] if borrowed else [self._first]

    def _read_foreign_prefixes(self) -> tuple[str, ...]:
        if not self._client.has_capability("NAMESPACE"):
            return ()
        spaces = self._client.namespace()
        return tuple(name for name, _ in (*(spaces.other or ()), *(spaces.shared or ())) if name)

    def close(self, *, politely: bool) -> None:
        if self._second:
            self._second.close(politely=politely)
        self._first.close(politely=politely)

    def give_way(self) -> None:
        """Hang up the second connection, if another process needs it."""
        if self._second:
            self._line = self._first
            self._second.give_way()

    def folders(self) -> list[Listed]:
        """Less any whose name is not valid, which would make imapclient fail the whole list."""
        self._client.folder_encode = False
        try:
            with talking("list the folders"):
                listing = self._client.list_folders()
        finally:
            self._client.folder_encode = True
        return [
            Listed(
                name=name,
                delimiter=(delimiter or b"").decode(),
                attributes=frozenset(flag.decode().lower() for flag in flags),
                foreign=name.startswith(self._foreign_prefixes),
            )
            for flags, delimiter, encoded in listing
            if (name := _folder_name(encoded))
        ]

    def create(self, folder: str) -> None:
        with talking(f"create {printable(folder)}"):
            self._client.create_folder(folder)
            self._client.subscribe_folder(folder)

    def mark(self, folder: str) -> Mark:
        """The folder's counters. Asking by the second connection keeps that alive."""
        return (self._holding(folder) or self._lines[-1]).mark(folder)

    def enter(self, folder: str) -> bool:
        """Turn to the folder if it is open already. Returns whether it is."""
        line = self._holding(folder)
        self._line = line or self._line
        return line is not None

    def open(self, folder: str, *, writable: bool = False) -> Mark:
        self._line = self._first if folder == INBOX else self._holding(folder) or self._spare()
        return self._line.open(folder, writable=writable)

    def _holding(self, folder: str) -> Line | None:
        return next((line for line in self._lines if line.selected == folder), None)

    def _spare(self) -> Line:
        stays_in_inbox = self._first.selected == INBOX and self._first.holds_big_folder
        return (self._second.borrow() if self._second and stays_in_inbox else None) or self._first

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

    def uid_at(self, position: int) -> int:
        return self._line.uid_at(position)

    def uids_changed_since(self, modseq: int, first: int, last: int) -> list[int]:
        return self._search(["UID", f"{first}:{last}", "MODSEQ", modseq + 1])

    def _search(self, criteria: Sequence[str | int]) -> list[int]:
        with talking("search a folder"):
            return sorted(self._client.search(criteria))

    def stamps(
        self, uids: Sequence[int], default_date: float, *, with_save_dates: bool = False
    ) -> dict[int, Stamp]:
        saved = ["SAVEDATE"] if with_save_dates and self._tells_save_dates else []
        return {
            uid: Stamp(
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
            yield from self._line.fetch(uids[start : start + UIDS_PER_COMMAND], items).items()

    def move_or_copy(self, uids: Sequence[int], target: str) -> None:
        if watching := self._holding(target):
            # Whether a move has landed must not rest on the server's telling of it unasked.
            watching.distrust()
        with talking(f"move mail to {printable(target)}"):
            (self._client.move if self.can_move else self._client.copy)(uids, target)

    def remove(self, uids: Sequence[int]) -> None:
        """Flag \\Deleted, and expunge where the server can do so to these messages alone."""
        with talking("remove the original of a moved message"):
            self._client.add_flags(uids, [b"\\Deleted"], silent=True)
            if self.can_expunge_one:
                self._client.uid_expunge(uids)

    def set_read(self, uids: Sequence[int], read: bool) -> None:
        change = self._client.add_flags if read else self._client.remove_flags
        with talking("mark a moved message"):
            change(uids, [b"\\Seen"], silent=True)

    def append(self, folder: str, raw: bytes) -> None:
        with talking(f"put a message into {printable(folder)}"):
            self._client.append(folder, raw)

    def idle(self, seconds: float, interrupt: int) -> None:
        meanwhile = self.give_way if len(self._lines) > 1 else None
        try:
            wait_for_news(self._first.client, seconds, interrupt, meanwhile)
        except Refused:
            self._first.can_idle = False


def _flags(item: dict[bytes, Any]) -> Flags:
    names = {flag.lower() for flag in item.get(b"FLAGS") or () if isinstance(flag, bytes)}
    flagged = not names.isdisjoint((b"\\flagged", b"\\answered"))
    return Flags(b"\\seen" in names, flagged, b"\\deleted" in names)


def _folder_name(encoded: bytes | str | None) -> str | None:
    try:
        return imap_utf7.decode(encoded) if encoded else None
    except UnicodeError:
        return None
