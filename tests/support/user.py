"""A person with a mail client."""

import re
import socket
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from imapclient import IMAPClient

SEEN, FLAGGED, ANSWERED, DELETED = r"\Seen", r"\Flagged", r"\Answered", r"\Deleted"
WAYS_TO_MOVE = ("move", "copy", "append")
USUAL_FOLDERS = ("Junk", "Trash", "Sent", "Drafts", "Archive")


def appendable(raw):
    """Less what strict servers refuse in real mail: NULs, and header lines that are no fields."""
    header, gap, body = re.sub(rb"\r\n?", b"\n", raw.replace(b"\0", b"")).partition(b"\n\n")
    fields = re.findall(rb"^[!-9;-~]+:.*(?:\n[ \t].*)*", header, re.MULTILINE)
    return b"\n".join(fields) + gap + body


class Stored(NamedTuple):
    raw: bytes
    flags: frozenset[str]
    date: datetime


class User:
    """Acts on one account. A message is named by its bytes, as `deliver` returns them."""

    def __init__(self, server, username, password):
        self.server = server
        self.username = username
        self.password = password

    def account(self, **settings):
        """This user's entry for `Hamkeep.configure`. Pass `port=proxy.port` to go by a proxy."""
        return {
            "name": self.username.partition("@")[0],
            "host": self.server.host,
            "port": self.server.port,
            "security": self.server.security,
            **({"ca_file": self.server.ca_file} if self.server.ca_file else {}),
            "username": self.username,
            "password": self.password,
            **settings,
        }

    def connect(self):
        """A new logged-in client, for the caller to close."""
        server = self.server
        client = IMAPClient(
            server.host,
            server.port,
            ssl=server.security == "tls",
            ssl_context=server.ssl_context,
            timeout=60,
        )
        # imaplib sends an APPEND in pieces, each of which would wait 40 ms for an ACK.
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if server.security == "starttls":
            client.starttls(server.ssl_context)
        client.normalise_times = False
        client.login(self.username, self.password)
        return client

    @cached_property
    def imap(self):
        """The user's own connection, opened at first use."""
        return self.connect()

    def disconnect(self):
        if client := self.__dict__.pop("imap", None):
            with suppress(OSError):
                client.shutdown()

    def deliver(self, raw, folder="INBOX", **details):
        """Add a message and return it as the server holds it, with CRLF line ends."""
        return self.deliver_all([raw], folder, **details)[0]

    def deliver_all(self, messages, folder="INBOX", *, flags=(), date=None):
        messages = [re.sub(rb"\r\n|\r|\n", b"\r\n", raw) for raw in messages]
        for raw in messages:
            self.imap.append(folder, raw, flags, date or datetime.now(UTC))
        return messages

    def move(self, raw, source, target, *, by="move"):
        """Move by MOVE, by COPY and delete, or by APPEND and delete: see `WAYS_TO_MOVE`."""
        uid, stored = self._select(raw, source)
        if by == "move" and not self.server.has_move:
            by = "copy"
        if by == "move":
            self.imap.move([uid], target)
            return
        if by == "copy":
            self.imap.copy([uid], target)
        elif by == "append":
            self.imap.append(target, stored.raw, sorted(stored.flags), stored.date)
        else:
            raise ValueError(f"{by!r} is not one of {WAYS_TO_MOVE}")
        self._erase([uid])

    def move_all(self, source, target):
        self.imap.select_folder(source)
        if uids := self.imap.search():
            self.imap.move(uids, target)

    def copy(self, raw, source, target):
        uid, _ = self._select(raw, source)
        self.imap.copy([uid], target)

    def flag(self, raw, folder="INBOX", flag=FLAGGED):
        uid, _ = self._select(raw, folder)
        self.imap.add_flags([uid], [flag])

    def unflag(self, raw, folder="INBOX", flag=FLAGGED):
        uid, _ = self._select(raw, folder)
        self.imap.remove_flags([uid], [flag])

    def read(self, raw, folder="INBOX"):
        self.flag(raw, folder, SEEN)

    def delete(self, raw, folder="INBOX"):
        """Erase one message for good."""
        uid, _ = self._select(raw, folder)
        self._erase([uid])

    def purge(self, folder):
        self.imap.select_folder(folder)
        if uids := self.imap.search():
            self._erase(uids)

    def create_folder(self, name):
        self.imap.create_folder(name)

    def rename_folder(self, old, new):
        self._leave_folder()
        self.imap.rename_folder(old, new)

    def delete_folder(self, name):
        self._leave_folder()
        self.imap.delete_folder(name)

    def change_uidvalidity(self, folder="INBOX"):
        """Keep the folder's mail, but number it afresh, so that old UIDs name other messages."""
        self.server.renumber(self, folder)

    def uidvalidity(self, folder="INBOX"):
        return self.imap.select_folder(folder, readonly=True)[b"UIDVALIDITY"]

    def folders(self):
        listing = self.imap.list_folders()
        return sorted(name for flags, _, name in listing if rb"\Noselect" not in flags)

    def count(self, folder="INBOX"):
        return self.imap.select_folder(folder, readonly=True)[b"EXISTS"]

    def messages(self, folder="INBOX"):
        """The folder's messages by UID, in order. Looking sets no flag."""
        self.imap.select_folder(folder, readonly=True)
        return self._fetch_all()

    def snapshot(self):
        """Every folder's list of `Stored` messages."""
        return {folder: list(self.messages(folder).values()) for folder in self.folders()}

    def where(self, raw):
        """The folders that hold the message, once for each copy."""
        folders = self.snapshot().items()
        return [folder for folder, held in folders for stored in held if stored.raw == raw]

    def _fetch_all(self):
        uids = sorted(self.imap.search())
        found = {}
        for start in range(0, len(uids), 500):
            found |= self.imap.fetch(
                uids[start : start + 500], ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"]
            )
        return {
            uid: Stored(
                data[b"BODY[]"],
                frozenset(flag.decode() for flag in data[b"FLAGS"]) - {r"\Recent"},
                data[b"INTERNALDATE"],
            )
            for uid, data in sorted(found.items())
            if data.get(b"BODY[]") is not None  # Another client may move mail meanwhile.
        }

    def _select(self, raw, folder):
        self.imap.select_folder(folder)
        held = self._fetch_all().items()
        found = next(((uid, stored) for uid, stored in held if stored.raw == raw), None)
        if found is None:
            raise LookupError(f"the message is not in {folder}")
        return found

    def _erase(self, uids):
        self.imap.add_flags(uids, [DELETED], silent=True)
        # Not `uid_expunge`: a server that is set to hide UIDPLUS still obeys the command.
        self.imap.expunge(uids)

    def _leave_folder(self):
        self.imap.select_folder("INBOX", readonly=True)
