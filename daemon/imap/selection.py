"""The folder that a connection has open, and reading a folder's counters cheaply."""

import time
from collections.abc import Sequence
from typing import Any

from imapclient import IMAPClient, exceptions

from hamkeep.config.text import printable
from hamkeep.daemon.imap.errors import CommandRefused, translate_errors
from hamkeep.daemon.records import INBOX, FolderStatus

# Opening a folder costs a server time in proportion to its size: Dovecot needs 5 ms for a Maildir
# of this many messages, and 100 ms for one of 200,000.
BIG_FOLDER = 10_000
_NEWS = {"EXISTS", "EXPUNGE", "FETCH"}
# Not every server tells of every change.
_TRUST_SILENCE_SECONDS = 300


class Selection:
    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self.folder: str | None = None
        self.omits_uidnext = False
        self._mark = FolderStatus(0, 0, 0, None)
        self._trusted_until = 0.0
        self._may_have_missed_news = False
        with translate_errors("read the server's capabilities"):
            self.can_idle: bool = client.has_capability("IDLE")
            self._counts_changes: bool = client.has_capability("CONDSTORE")
            if self._counts_changes and client.has_capability("ENABLE"):
                client.enable("CONDSTORE")

    def open(self, folder: str, *, writable: bool = False) -> FolderStatus:
        self.folder = None
        with translate_errors(f"open {printable(folder)}"):
            try:
                reply = self._client.select_folder(folder, readonly=not writable)
            except exceptions.IMAPClientReadOnlyError:
                # imaplib refuses every further command until a folder is opened read-only.
                self._client.select_folder(folder, readonly=True)
                raise
        self.folder = folder
        self._forget_news()
        count = reply.get(b"EXISTS", 0)
        if b"UIDNEXT" not in reply:
            self.omits_uidnext = True
            reply[b"UIDNEXT"] = self.uid_at(count) + 1 if count else 1
        self._mark = self._read_mark(reply, count)
        # Only the inbox cannot be deleted. Asking for news of a folder that was deleted and made
        # anew has Dovecot 2.3 corrupt the new one's index, which on mdbox loses mail.
        is_watched = folder == INBOX and not writable
        self._trusted_until = time.monotonic() + _TRUST_SILENCE_SECONDS if is_watched else 0
        return self._mark

    def mark(self, folder: str) -> FolderStatus:
        """The folder's counters now. The inbox is left open, and the open one may be reopened."""
        if folder != self.folder:
            # The inbox is opened for IDLE anyway, and Dovecot takes as long to give its STATUS.
            return self.open(folder) if folder == INBOX else self._status(folder)
        if self.can_idle and time.monotonic() < self._trusted_until:
            is_big = self._mark.messages >= BIG_FOLDER
            if is_big or not self._may_have_missed_news:
                with translate_errors("check for news"):
                    self._client.noop()
                if not self._has_news():
                    return self._mark
            if is_big and not self.omits_uidnext and self._recount(folder):
                return self._mark
        return self.open(folder)

    def _recount(self, folder: str) -> bool:
        """Update the counters without opening the folder again. Returns whether that worked.

        RFC 9051 (6.3.11) has servers answer STATUS for the open folder, but older ones may refuse
        or lag. So the answer counts only if it fits the last message that this connection sees.
        """
        try:
            with translate_errors("check for news"):
                last = max(self._client.search(["UID", "*"]), default=0)
            position = self.fetch([last], ["UID"]).get(last, {}).get(b"SEQ") if last else 0
            self._forget_news()
            mark = self._status(folder)
        except CommandRefused:
            return False
        old, self._mark = self._mark, mark
        return (
            (mark.uidvalidity, mark.messages) == (old.uidvalidity, position)
            and mark.uidnext >= max(last + 1, old.uidnext)
            and (mark.modseq or 0) >= (old.modseq or 0)
        )

    def _status(self, folder: str) -> FolderStatus:
        items = ["UIDVALIDITY", "UIDNEXT", "MESSAGES"] + ["HIGHESTMODSEQ"] * self._counts_changes
        with translate_errors(f"check {printable(folder)}"):
            status = self._client.folder_status(folder, items)
        return self._read_mark(status, status.get(b"MESSAGES", 0))

    def _read_mark(self, reply: dict[bytes, Any], count: int) -> FolderStatus:
        modseq = reply.get(b"HIGHESTMODSEQ") if self._counts_changes else None
        return FolderStatus(
            reply.get(b"UIDVALIDITY", 0), reply.get(b"UIDNEXT", 0), count, modseq or None
        )

    def _has_news(self) -> bool:
        told = self._client._imap.untagged_responses
        return self._may_have_missed_news or not _NEWS.isdisjoint(told)

    def _forget_news(self) -> None:
        self._client._imap.untagged_responses.clear()
        self._may_have_missed_news = False

    def fetch(self, uids: Sequence[int], items: Sequence[str]) -> dict[int, dict[bytes, Any]]:
        # imapclient drops news of other messages' flags.
        self._may_have_missed_news |= self._counts_changes
        with translate_errors("read messages"):
            return dict(self._client.fetch(list(uids), items))

    def uid_at(self, position: int) -> int:
        """By FETCH, since some servers take the positions in a UID SEARCH for UIDs."""
        self._client.use_uid = False
        try:
            reply = self.fetch([position], ["UID"])
        finally:
            self._client.use_uid = True
        if b"UID" not in reply.get(position, ()):
            raise CommandRefused("a message was expunged while its folder was being read")
        return int(reply[position][b"UID"])
