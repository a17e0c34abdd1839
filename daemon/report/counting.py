"""From what happened to each message to the figures of a span of time. Pure."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from hamkeep.daemon.records.messages import Record
from hamkeep.trainer.metrics import Confusion
from hamkeep.trainer.scoring.verdict import KNOWN_SENDER


class Outcome(Enum):
    CAUGHT = auto()
    WRONGLY_MOVED = auto()
    MISSED = auto()
    LEFT = auto()
    # The rest say nothing of whether the verdict was right, so the confusion matrix omits them.
    TAKEN_BACK = auto()
    HELD = auto()
    UNDECIDED = auto()


@dataclass(frozen=True)
class Tally:
    """The new mail that was judged after `start`, up to `end`, as it stands now."""

    start: float
    end: float
    confusion: Confusion
    # Of the true positives, those that nobody has looked at.
    unchecked: int
    # Of the true negatives, those that could as well be spam, and those deleted unread among them.
    maybe_missed: int
    deleted_unread: int
    # Of the false negatives, those that only `learn_from_trash` takes for spam.
    presumed_missed: int
    taken_back: int
    held: int
    undecided: int
    # How many of the positives are a dry run's, and were not really moved.
    dry_run: int
    last_corrected_at: float

    @property
    def moved(self) -> int:
        """In a dry run, what would have been."""
        return self.confusion.called_spam + self.taken_back

    @property
    def judged(self) -> int:
        return self.confusion.total + self.taken_back + self.held + self.undecided


def tally(
    records: Iterable[Record], start: float, end: float, *, learn_from_trash: bool = False
) -> Tally:
    cases = [
        (record, outcome_of(record, learn_from_trash=learn_from_trash))
        for record in records
        if record.origin == "new" and record.judged_at and start < record.judged_at <= end
    ]
    counts = Counter(outcome for _, outcome in cases)
    positives = (Outcome.CAUGHT, Outcome.WRONGLY_MOVED)
    return Tally(
        start,
        end,
        Confusion(*(counts[o] for o in (*positives, Outcome.MISSED, Outcome.LEFT))),
        unchecked=sum(o is Outcome.CAUGHT and not is_checked(r) for r, o in cases),
        maybe_missed=sum(o is Outcome.LEFT and _may_be_spam(r) for r, o in cases),
        deleted_unread=sum(o is Outcome.LEFT and _deleted_unread(r) for r, o in cases),
        presumed_missed=sum(
            o is Outcome.MISSED and r.place != "junk" and _deleted_unread(r) for r, o in cases
        ),
        taken_back=counts[Outcome.TAKEN_BACK],
        held=counts[Outcome.HELD],
        undecided=counts[Outcome.UNDECIDED],
        dry_run=sum(o in positives and r.moved_at is None for r, o in cases),
        last_corrected_at=max((record.corrected_at or 0 for record, _ in cases), default=0),
    )


def outcome_of(record: Record, *, learn_from_trash: bool = False) -> Outcome:
    """The last thing that the user did decides."""
    if record.correction == "taken_back":
        return Outcome.TAKEN_BACK
    moved, called_spam = record.moved_at is not None, record.called_spam
    acted = moved or would_have_moved(record)
    if record.correction in ("rescued", "kept"):
        return Outcome.WRONGLY_MOVED if acted else Outcome.LEFT
    if record.place in ("unsure", "unclear"):
        return Outcome.UNDECIDED
    binned = learn_from_trash and record.trashed and _deleted_unread(record)
    if record.place == "junk" or binned:
        # Mail that was left at first and moved by a later `preview --apply` counts as missed.
        return Outcome.CAUGHT if acted and called_spam else Outcome.MISSED
    if moved:
        return Outcome.WRONGLY_MOVED
    if acted:
        # A dry run leaves nothing to rescue, so mail that the user keeps is taken for good.
        return Outcome.WRONGLY_MOVED if record.is_read_and_kept else Outcome.CAUGHT
    return Outcome.HELD if called_spam else Outcome.LEFT


def would_have_moved(record: Record) -> bool:
    return bool(record.dry_run) and record.called_spam and record.moved_at is None


def is_checked(record: Record) -> bool:
    return record.checked_at is not None or record.correction is not None


def _may_be_spam(left: Record) -> bool:
    """People delete or ignore spam instead of junking it, and some open it first."""
    is_vouched_for = left.reason in KNOWN_SENDER and not left.marked_junk
    in_doubt = _deleted_unread(left) or not (left.is_read_and_kept or is_vouched_for)
    return left.correction is None and in_doubt


def _deleted_unread(record: Record) -> bool:
    return record.deleted_at is not None and not record.read and record.correction is None
