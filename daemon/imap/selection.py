"""The folder that a connection has open: reading its counters cheaply, searching and fetching."""

import time
from collections.abc import Sequence

from hamkeep.config.text import printable
from hamkeep.daemon.imap import replies
from hamkeep.daemon.imap.errors import CommandRefused, CommandUnsupported, translate_errors
from hamkeep.daemon.imap.extensions import Extensions
from hamkeep.daemon.imap.protocol import Connection
from hamkeep.daemon.imap.replies import Fetched
from hamkeep.daemon.records.folders import INBOX, FolderStatus

# Opening a folder costs a server time in proportion to its size: Dovecot needs 5 ms for a Maildir
# of this many messages, and 100 ms for one of 200,000.
BIG_FOLDER = 10_000
# Not every server tells of every change, so the inbox is opened again this often.
_TRUST_SILENCE_SECONDS = 300


class Selection:
    def __init__(self, connection: Connection, extensions: Extensions) -> None:
        self._connection = connection
        self._extensions = extensions
        self.folder: str | None = None
        self.omits_uidnext = False
        # Courier, which is also known by a missing UIDNEXT, does not save the UIDs that it gives to
        # new mail in a folder opened read-only. The next COPY then takes one for another message.
        self._must_select = b"Courier" in (connection.welcome or b"")
        self._status = FolderStatus(0, 0, 0, None)
        self._trusted_until = 0.0
        self._may_have_missed_news = False
        if "CONDSTORE" in extensions and "ENABLE" in extensions:
            try:
                with translate_errors("switch on CONDSTORE"):
                    connection.request("ENABLE", "CONDSTORE")
            except CommandRefused as error:
                extensions.give_up("CONDSTORE", error)

    def open(self, folder: str, *, writable: bool = False) -> FolderStatus:
        self.folder, self._may_have_missed_news = None, False
        with translate_errors(f"open {printable(folder)}"):
            reply = self._connection.open(folder, writable=writable or self._must_select)
            if not (reply["UIDNEXT"] or writable or self._must_select):
                self._must_select = True
                reply = self._connection.open(folder, writable=True)
            count = replies.last_number(reply["EXISTS"])
            if count is None:
                raise ValueError("it does not say how many messages there are")
        if writable and reply["READ-ONLY"]:
            raise CommandRefused(
                f"the server refused to open {printable(folder)}: the folder is read-only"
            )
        uidvalidity, uidnext, modseq = (
            replies.last_number(reply[code]) for code in ("UIDVALIDITY", "UIDNEXT", "HIGHESTMODSEQ")
        )
        if not uidnext:
            self.omits_uidnext = True
            uidnext = self.uid_at(count) + 1 if count else 1
        self.folder = folder
        self._status = FolderStatus(uidvalidity or 0, uidnext, count, self._usable(modseq))
        # Only the inbox cannot be deleted. Asking for news of a folder that was deleted and made
        # anew has Dovecot 2.3 corrupt the new one's index, which on mdbox loses mail.
        is_watched = folder == INBOX and not writable
        self._trusted_until = time.monotonic() + _TRUST_SILENCE_SECONDS if is_watched else 0
        return self._status

    def status(self, folder: str) -> FolderStatus:
        """The folder's counters now. Any folder may be open afterwards; the inbox will be."""
        try:
            # The inbox is opened for IDLE anyway, and Dovecot takes as long to give its STATUS.
            if folder not in (self.folder, INBOX):
                return self._ask_status(folder)
            if folder == self.folder and self._is_status_current(folder):
                return self._status
        except CommandRefused:
            pass  # These are short cuts, and opening the folder tells the same.
        return self.open(folder)

    def _is_status_current(self, folder: str) -> bool:
        if "IDLE" not in self._extensions or time.monotonic() >= self._trusted_until:
            return False
        is_big = self._status.messages >= BIG_FOLDER
        if is_big or not (self._may_have_missed_news or self._connection.has_news()):
            with translate_errors("check for news"):
                self._connection.request("NOOP")
            if not (self._may_have_missed_news or self._connection.has_news()):
                return True
        return is_big and not self.omits_uidnext and self._recount(folder)

    def _recount(self, folder: str) -> bool:
        """Update the counters without opening the folder again. Returns whether that worked.

        RFC 9051 (6.3.11) has servers answer STATUS for the open folder, but older ones may refuse
        or lag. So the answer counts only if it fits the last message that this connection sees.
        """
        last = max(self.search("UID *"), default=0)
        position = self.fetch([last], ["UID"]).get(last, {}).get(b"SEQ") if last else 0
        self._connection.forget_news()
        self._may_have_missed_news = False
        status = self._ask_status(folder)
        old, self._status = self._status, status
        return (
            (status.uidvalidity, status.messages) == (old.uidvalidity, position)
            and status.uidnext >= max(last + 1, old.uidnext)
            and (status.modseq or 0) >= (old.modseq or 0)
        )

    def _ask_status(self, folder: str) -> FolderStatus:
        counts_changes = "CONDSTORE" in self._extensions
        items = f"(UIDVALIDITY UIDNEXT MESSAGES{' HIGHESTMODSEQ' * counts_changes})"
        try:
            with translate_errors(f"check {printable(folder)}"):
                name = self._connection.quote(folder)
                reply = self._connection.request("STATUS", name, items, keep=("STATUS",))
        except CommandUnsupported as error:
            if counts_changes:
                self._extensions.give_up("CONDSTORE", error)
            raise
        told = replies.status_counters(reply["STATUS"])
        if not (told.get("UIDNEXT") and told.keys() >= {"UIDVALIDITY", "MESSAGES"}):
            raise CommandRefused(f"the server left out a counter of {printable(folder)}")
        modseq = self._usable(told.get("HIGHESTMODSEQ"))
        return FolderStatus(told["UIDVALIDITY"], told["UIDNEXT"], told["MESSAGES"], modseq)

    def _usable(self, modseq: int | None) -> int | None:
        # RFC 4551 allowed a 64th bit, which SQLite cannot store.
        return modseq if modseq and modseq < 2**63 and "CONDSTORE" in self._extensions else None

    def search(self, criteria: str) -> set[int]:
        with translate_errors("search a folder"):
            reply = self._connection.request("UID SEARCH", criteria, keep=("SEARCH", "ESEARCH"))
            return replies.search_results(reply["SEARCH"], reply["ESEARCH"])

    def fetch(self, uids: Sequence[int], items: Sequence[str]) -> dict[int, Fetched]:
        """By UID. The server may leave messages out."""
        wanted = set(uids)
        found = self._fetch("UID FETCH", ",".join(map(str, uids)), items) if uids else []
        return {item[b"UID"]: item for item in found if item.get(b"UID") in wanted}

    def uid_at(self, position: int) -> int:
        """By FETCH, since some servers take the positions in a UID SEARCH for UIDs."""
        for item in self._fetch("FETCH", str(position), ["UID"]):
            if item[b"SEQ"] == position and b"UID" in item:
                return int(item[b"UID"])
        raise CommandRefused("a message was expunged while its folder was being read")

    def _fetch(self, command: str, messages: str, items: Sequence[str]) -> list[Fetched]:
        # News of other messages' flags looks like part of the answer, and is dropped with it.
        self._may_have_missed_news |= "CONDSTORE" in self._extensions
        with translate_errors("read messages"):
            wanted = f"({' '.join(items)})"
            reply = self._connection.request(command, messages, wanted, keep=("FETCH",))
        # A server may spread one message over several replies, and name its UID in only one.
        merged: list[Fetched] = []
        latest: dict[int, Fetched] = {}
        for item in replies.fetched_messages(reply["FETCH"]):
            earlier = latest.get(item[b"SEQ"])
            if earlier and len({earlier.get(b"UID"), item.get(b"UID")} - {None}) < 2:
                earlier.update(item)
            else:
                latest[item[b"SEQ"]] = item
                merged.append(item)
        return merged
