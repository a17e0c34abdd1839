"""The IMAP commands that hamkeep uses, with the traps of servers and of imapclient kept inside.

Nothing here can issue a bare EXPUNGE or CLOSE, and reading sets no flag.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from imapclient import exceptions

from hamkeep.config.text import printable
from hamkeep.daemon.imap import replies
from hamkeep.daemon.imap.connection import hang_up
from hamkeep.daemon.imap.errors import CommandRefused, CommandUnsupported, translate_errors
from hamkeep.daemon.imap.extensions import Extensions
from hamkeep.daemon.imap.folders import Folders
from hamkeep.daemon.imap.protocol import Connection
from hamkeep.daemon.imap.replies import Fetched
from hamkeep.daemon.imap.selection import Selection
from hamkeep.daemon.imap.structure import Leaf, leaves_of
from hamkeep.daemon.records.folders import Flags, MessageInfo

# Keeps a command under the 8 KB that servers must accept.
UIDS_PER_COMMAND = 500
# Keeps a SEARCH reply under the longest line that imaplib accepts.
_UIDS_PER_SEARCH = 50_000
# Enough to single out several messages that the server will not describe, by halving the request.
_MOST_REFUSALS = 40
_PIECE = re.compile(rb"BODY\[\](?:<(\d{1,20})>)?")


class Client:
    """Commands on messages act on the open folder."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.extensions = Extensions(connection)
        self._selection = Selection(connection, self.extensions)
        self.status, self.open = self._selection.status, self._selection.open
        self.uid_at = self._selection.uid_at
        folders = Folders(connection, self.extensions)
        self.folders, self.create, self.append = folders.all, folders.create, folders.append
        self.rights, self.is_full = folders.rights, folders.is_full

    @property
    def selected(self) -> str | None:
        return self._selection.folder

    @property
    def can_idle(self) -> bool:
        return "IDLE" in self.extensions

    @property
    def can_expunge_one(self) -> bool:
        return "UIDPLUS" in self.extensions

    @property
    def omits_uidnext(self) -> bool:
        return self._selection.omits_uidnext

    def close(self, *, politely: bool) -> None:
        if politely:
            with suppress(OSError, exceptions.IMAPClientError):
                self._connection.logout()
        hang_up(self._connection)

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
            for uid in sorted(self._selection.search(f"UID {start}:{stop - 1}"))
            if start <= uid < stop
        ]

    def uids_changed_since(self, modseq: int, first: int, last: int) -> list[int] | None:
        """None if the server cannot tell after all."""
        try:
            return sorted(self._selection.search(f"UID {first}:{last} MODSEQ {modseq + 1}"))
        except CommandRefused as error:
            self.extensions.give_up("CONDSTORE", error)
            return None

    def message_info(
        self, uids: Sequence[int], default_date: float, *, with_save_dates: bool = False
    ) -> dict[int, MessageInfo]:
        """Less the messages that the server leaves out or refuses."""
        items = ["FLAGS", "INTERNALDATE", "RFC822.SIZE"]
        found: dict[int, Fetched] | None = None
        if with_save_dates and "SAVEDATE" in self.extensions:
            try:
                found = dict(self._fetch(uids, *items, "SAVEDATE"))
            except CommandRefused as error:
                self.extensions.give_up("SAVEDATE", error)
        if found is None:
            found = dict(self._fetch_around_refusals(uids, *items))
        return {
            uid: MessageInfo(
                replies.timestamp(item.get(b"INTERNALDATE")) or default_date,
                size if isinstance(size := item.get(b"RFC822.SIZE"), int) else 0,
                _flags(item),
                replies.timestamp(item.get(b"SAVEDATE")),
            )
            for uid, item in found.items()
            # A reply with nothing but flags is news of a change, and not the answer.
            if b"INTERNALDATE" in item or b"RFC822.SIZE" in item
        }

    def available_flags(self, uids: Sequence[int]) -> dict[int, Flags]:
        """Less the messages that the server leaves out or refuses."""
        found = self._fetch_around_refusals(uids, "FLAGS")
        return {uid: _flags(item) for uid, item in found if b"FLAGS" in item}

    def flags(self, uids: Sequence[int]) -> dict[int, Flags]:
        """Of all the messages that are still there."""
        flags = {uid: _flags(item) for uid, item in self._fetch(uids, "FLAGS") if b"FLAGS" in item}
        left_out = [uid for uid in uids if uid not in flags]
        if left_out:
            flags |= self.available_flags(left_out)
            listed = self._selection.search(f"UID {min(left_out)}:{max(left_out)}")
            if withheld := listed.intersection(left_out) - flags.keys():
                raise CommandRefused(f"the server lists message {min(withheld)} but withholds it")
        return flags

    def headers(self, uids: Sequence[int], limit: int) -> dict[int, bytes]:
        return self._section(uids, "HEADER", limit)

    def messages(self, uids: Sequence[int], limit: int | None = None) -> dict[int, bytes]:
        """Each whole, or else its first `limit` bytes."""
        return self._section(uids, "", limit)

    def _section(self, uids: Sequence[int], section: str, limit: int | None) -> dict[int, bytes]:
        partial = f"<0.{limit}>" if limit else ""
        try:
            found = list(self._fetch(uids, f"BODY.PEEK[{section}]{partial}"))
        except CommandUnsupported:
            if not partial:
                raise
            return self._section(uids, section, None)
        return {
            uid: value
            for uid, item in found
            for key, value in item.items()
            if key.startswith(b"BODY[") and isinstance(value, bytes)
        }

    def leaves(self, uids: Sequence[int]) -> dict[int, list[Leaf]]:
        found = self._fetch(uids, "BODYSTRUCTURE")
        return {uid: leaves_of(item.get(b"BODYSTRUCTURE")) for uid, item in found}

    def ranges(self, uid: int, ranges: Sequence[range]) -> dict[int, bytes]:
        """Pieces of one message, by the offset that the server gives for each."""
        items = [f"BODY.PEEK[]<{each.start}.{len(each)}>" for each in ranges]
        return {
            int(match[1] or 0): value
            for _, item in self._fetch([uid], *items)
            for key, value in item.items()
            if (match := _PIECE.fullmatch(key)) and isinstance(value, bytes)
        }

    def _fetch(self, uids: Sequence[int], *items: str) -> Iterator[tuple[int, Fetched]]:
        for batch in _batches(uids):
            yield from self._selection.fetch(batch, items).items()

    def _fetch_around_refusals(
        self, uids: Sequence[int], *items: str
    ) -> Iterator[tuple[int, Fetched]]:
        """Servers refuse a whole request for the sake of one damaged message in it."""
        waiting, refusals = _batches(uids), 0
        while waiting and refusals < _MOST_REFUSALS:
            batch = waiting.pop()
            try:
                yield from self._selection.fetch(batch, items).items()
            except CommandRefused:
                refusals += 1
                if half := len(batch) // 2:
                    waiting += [batch[:half], batch[half:]]

    def move_or_copy(self, uids: Sequence[int], target: str) -> list[int]:
        """Returns the UIDs that the copies got, if the server tells. Some servers are wrong."""
        if "MOVE" in self.extensions:
            try:
                return self._transfer("UID MOVE", uids, target)
            except CommandUnsupported as error:
                self.extensions.give_up("MOVE", error)
        return self._transfer("UID COPY", uids, target)

    def _transfer(self, command: str, uids: Sequence[int], target: str) -> list[int]:
        with translate_errors(f"move mail to {printable(target)}"):
            messages, name = ",".join(map(str, uids)), self._connection.quote(target)
            reply = self._connection.request(command, messages, name, keep=("COPYUID",))
        return replies.copied_uids(reply["COPYUID"])

    def remove(self, uids: Sequence[int]) -> None:
        """Flag \\Deleted, and expunge where the server can do so to these messages alone."""
        action = "remove the original of a moved message"
        with translate_errors(action):
            self._connection.add_flags(uids, [b"\\Deleted"], silent=True)
        if self.can_expunge_one:
            try:
                with translate_errors(action):
                    self._connection.uid_expunge(uids)
            except CommandUnsupported as error:
                self.extensions.give_up("UIDPLUS", error)

    def set_read(self, uids: Sequence[int], read: bool) -> None:
        change = self._connection.add_flags if read else self._connection.remove_flags
        with translate_errors("mark a moved message"):
            change(uids, [b"\\Seen"], silent=True)

    def idle(self, seconds: float, *interrupts: int) -> None:
        """Until the server speaks or a descriptor is readable. The next poll finds what is new."""
        try:
            with translate_errors("wait for new mail"):
                self._connection.wait_for_news(seconds, *interrupts)
        except CommandRefused as error:
            self.extensions.give_up("IDLE", error)


def _batches(uids: Sequence[int]) -> list[Sequence[int]]:
    return [uids[at : at + UIDS_PER_COMMAND] for at in range(0, len(uids), UIDS_PER_COMMAND)]


def _flags(item: Fetched) -> Flags:
    names = {flag.lower() for flag in item.get(b"FLAGS") or () if isinstance(flag, bytes)}
    flagged = not names.isdisjoint((b"\\flagged", b"\\answered"))
    marked_junk = not names.isdisjoint((b"$junk", b"junk"))
    return Flags(b"\\seen" in names, flagged, b"\\deleted" in names, marked_junk)
