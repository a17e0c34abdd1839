"""A server's folders, the copies of messages in them, and what a poll finds."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

INBOX = "INBOX"

# `all` is a view of other folders, such as Gmail's All Mail.
Role = Literal[
    "filtered", "ordinary", "archive", "all", "junk", "honeypot", "unsure", "trash", "sent"
]


class FolderStatus(NamedTuple):
    """A folder's counters. If none has changed, no message has come or gone."""

    uidvalidity: int
    uidnext: int
    messages: int
    modseq: int | None

    def following(self, earlier: "FolderStatus") -> "FolderStatus":
        """Where a server omits UIDNEXT it is worked out from the last UID, and so could fall."""
        return self._replace(uidnext=max(self.uidnext, earlier.uidnext))


class Flags(NamedTuple):
    seen: bool
    flagged: bool  # or answered
    deleted: bool
    marked_junk: bool = False  # by a keyword such as $Junk


class MessageInfo(NamedTuple):
    """What a server tells of a message without sending it."""

    received_at: float
    size: int
    flags: Flags
    # When it was put into its folder, if the server says (RFC 8514).
    saved_at: float | None = None


class Folder(NamedTuple):
    name: str
    role: Role
    status: FolderStatus
    polled_at: float = 0
    # When a message was last found to have come and gone before it could be identified.
    gap_at: float = 0


class UidGap(NamedTuple):
    """UIDs that a server gave out without showing their messages."""

    first: int
    last: int
    found_at: float


class LateMail(NamedTuple):
    """What may still show up in a folder. The server itself counts `missing` such messages."""

    gaps: tuple[UidGap, ...] = ()
    missing: int = 0
    # Since when any have been missing.
    since: float | None = None


@dataclass(frozen=True)
class Change:
    """What a poll found in one folder."""

    folder: str
    role: Role
    status: FolderStatus
    # The folder is new or renumbered, so what is found in it is no sign of a move.
    from_scratch: bool = False
    found: dict[int, MessageInfo] = field(default_factory=dict)
    flags: dict[int, Flags] = field(default_factory=dict)
    vanished: list[int] = field(default_factory=list)
    # The UIDs given out since the poll before, and how many of them are gone again.
    issued: range = range(0)
    unseen: int = 0


class Copy(NamedTuple):
    """One UID in one folder. It has no `message` until its content has been identified."""

    folder: str
    uid: int
    role: Role
    received_at: float
    size: int
    seen: bool
    flagged: bool
    deleted: bool
    marked_junk: bool
    # The number of the poll that found it.
    poll: int
    found_at: float
    # When its folder was last seen without it.
    absent_at: float
    # It came since the poll before, so its being here can be a move by the user.
    arrived: bool
    # It can have been delivered here just now.
    fresh: bool
    # There are signs that the user moved it here before hamkeep had seen it anywhere.
    perhaps_moved: bool = False
    message: int | None = None
    attempts: int = 0
    retry_at: float = 0

    @property
    def flags(self) -> Flags:
        return Flags(
            bool(self.seen), bool(self.flagged), bool(self.deleted), bool(self.marked_junk)
        )
