"""What is known of a message, whichever folders hold it."""

from typing import Literal, NamedTuple

from hamkeep.trainer.checks.forgery import Route
from hamkeep.trainer.scoring.verdict import Reason, Verdict

# Where a message last was, Trash apart. `unclear`: in and out of Junk, in an unknown order.
Place = Literal["delivered", "filed", "junk", "unsure", "unclear"]
# `new` arrived in a filtered folder since the first start. `provider`: junked by another filter.
Origin = Literal["new", "history", "provider", "own"]
# The last thing the user said about a message. `kept`: answered or flagged.
Correction = Literal["junked", "trapped", "rescued", "kept", "taken_back"]
# What the model made of a move that was one of a great many at once, and so may be a slip.
MassMove = Literal["unchecked", "agreed", "unsure", "disputed", "no_model"]
# What a message adds to its sender's history. `found_in_junk`: nobody saw who put it there.
Fate = Literal["kept", "rescued", "junked", "mass_junked", "found_in_junk"]
GOOD_FATES: tuple[Fate, ...] = ("kept", "rescued")
JUNKED_FATES: tuple[Fate, ...] = ("junked", "mass_junked")
# `pending`: to be judged, or in Junk to be considered for rescue. `unscored`: waiting for a model.
# `held`: it would have been moved, but moving was off.
Stage = Literal["pending", "unscored", "held", "done"]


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
