"""What hamkeep knows about an account, as plain values. Times are seconds since the epoch."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.scoring.verdict import Reason, Verdict

if TYPE_CHECKING:
    from hamkeep.trainer.checks.near_duplicates import Sketch

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY

INBOX = "INBOX"

Clock = Callable[[], float]

# `all` is a view of other folders, such as Gmail's All Mail.
Role = Literal[
    "filtered", "ordinary", "archive", "all", "junk", "honeypot", "unsure", "trash", "sent"
]
# Where a message last was, Trash apart. `unclear`: in and out of Junk, in an unknown order.
Place = Literal["delivered", "filed", "junk", "unsure", "unclear"]
# `new` came into a filtered folder under hamkeep's eyes; `provider` was junked by another filter.
Origin = Literal["new", "history", "provider", "own"]
# The last thing the user said about a message. `kept`: answered or flagged.
Correction = Literal["junked", "trapped", "rescued", "kept", "taken_back"]
# What the model made of a move that was one of a great many at once, and so may be a slip.
MassMove = Literal["unchecked", "agreed", "unsure", "disputed", "no_model"]
# What a message adds to its sender's history. `found_in_junk`: nobody saw who put it there.
Fate = Literal["kept", "rescued", "junked", "mass_junked", "found_in_junk"]
# `pending`: to be judged, or in Junk to be considered for rescue. `unscored`: waiting for a model.
# `held`: it would have been moved, but moving was off.
Stage = Literal["pending", "unscored", "held", "done"]
MoveKind = Literal["spam", "preview", "unsure", "undo", "bulk_undo", "rescue", "undo_rescue"]
# `sent`: the server said OK. `arrived`: seen in the target. `removing`: the source is being
# flagged \Deleted by hamkeep, which is the only ground for expunging it.
MoveStep = Literal["intended", "sent", "arrived", "removing", "done", "abandoned"]
IncidentKind = Literal[
    "disconnected",
    "login_rejected",
    "throttled",
    "refused",
    "fault",
    "folder_refused",
    "unjudged",
    "second_filter",
    "unreadable",
    "move_refused",
    "brake",
    "vanishing",
    "trash_unreliable",
    "model_rejected",
    "training_failed",
    "report_failed",
]
# While one of these lasts, the account has no working connection and nothing is filtered.
# `refused`: the server or its folders do not allow what is needed. `fault`: a bug in hamkeep.
OUTAGES: tuple[IncidentKind, ...] = (
    "disconnected",
    "login_rejected",
    "throttled",
    "refused",
    "fault",
)


class FolderStatus(NamedTuple):
    """A folder's counters. While they stand still, so does the folder."""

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
    # Read anew, so that what it holds says nothing about moves.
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


class BeforeMove(NamedTuple):
    """A message as it was until it last went into Junk or out of it, for undoing a slip."""

    until: float
    place: Place | None
    correction: Correction | None
    corrected_at: float | None
    mass_move: MassMove | None


class Record(NamedTuple):
    """One message, whichever folders hold it."""

    # Which message it is. None of this changes.
    id: int
    fingerprint: bytes
    size: int
    received_at: float
    first_seen: float
    sender: str = ""
    subject: str = ""
    message_id: str = ""
    postmarks: str = ""

    # Who sent it. `rules/sender_history.py` explains the group.
    sender_name: str = ""
    sender_group: str | None = None
    route: Route = Route()

    # Where it is, and what the user did with it. `rules/transitions.py` decides these.
    origin: Origin = "history"
    place: Place | None = None
    read: bool = False
    # It is read only because hamkeep marked it so.
    marked_read: bool = False
    flagged: bool = False
    marked_junk: bool = False
    # When the user opened it in Junk: a sign that a move was checked.
    checked_at: float | None = None
    deleted_at: float | None = None
    trashed: bool = False
    correction: Correction | None = None
    corrected_at: float | None = None
    mass_move: MassMove | None = None
    before_move: BeforeMove | None = None
    # Follows from the fields above. It is stored so that a sender's history is quick to read.
    fate: Fate | None = None

    # What hamkeep made of it on arrival. `filtering/` writes these.
    stage: Stage = "done"
    judged_at: float | None = None
    score: float | None = None
    threshold: float | None = None
    verdict: str | None = None  # A value of `Verdict`.
    reason: str | None = None  # A value of `Reason`.
    dry_run: bool = False
    # When hamkeep moved it to Junk.
    moved_at: float | None = None
    # When hamkeep rescued it from Junk, where another filter had put it.
    returned_at: float | None = None
    # The known sender whose name it bears, on an address that is not theirs.
    namesake: str | None = None

    @property
    def protected(self) -> bool:
        """Whether it must stay where it is, whatever it looks like."""
        vouched_for = self.correction in ("rescued", "kept", "taken_back")
        return vouched_for or self.origin == "own" or self.place == "unclear"

    @property
    def is_read_and_kept(self) -> bool:
        """Filing a message counts as reading it."""
        is_read = self.place == "filed" or (self.place == "delivered" and bool(self.read))
        return is_read and self.deleted_at is None and not self.marked_junk

    @property
    def called_spam(self) -> bool:
        return self.verdict == Verdict.SPAM

    @property
    def reason_in_words(self) -> str | None:
        return None if self.reason is None else Reason(self.reason).words


class PastMessage(NamedTuple):
    """As much of a record as its sender's history needs."""

    sender: str
    fate: Fate
    route: Route
    received_at: float
    correction: Correction | None = None
    corrected_at: float | None = None
    # The model called it spam, on arrival or at the last training.
    looks_like_spam: bool = False


class LearnedBoundary(NamedTuple):
    """Where the mailbox's own servers end, and how many messages had been seen by then."""

    boundary_json: str
    messages: int
    at: float


class HeldOutScore(NamedTuple):
    message: int
    score: float
    # The score contradicts a label that was only presumed.
    doubted: bool = False


class Move(NamedTuple):
    """A line of the journal."""

    id: int
    message: int
    kind: MoveKind
    source: str
    uidvalidity: int
    uid: int
    target: str
    at: float
    step: MoveStep = "intended"


class Incident(NamedTuple):
    """Something the user should hear of. It lasts until `ended_at`."""

    id: int
    kind: IncidentKind
    text: str
    began_at: float
    ended_at: float | None


class LastPoll(NamedTuple):
    number: int
    at: float | None


class DailyDownload(NamedTuple):
    day: float  # Counted from the epoch.
    size: int


class TrainingInputs(NamedTuple):
    """What a training had to go on. When these change, another one falls due."""

    at: float
    correction_count: int
    history_complete: bool
    settings: str


class Vote(NamedTuple):
    """That the user of an account junked a message, as the other accounts get to know it."""

    owner: str
    # A hash of its sender.
    party: int
    body: "Sketch"


class MailUnderWay(NamedTuple):
    """A report or notice, from just before it is sent until its sending has been recorded."""

    message_id: str
    kind: str
    start: float
    end: float
