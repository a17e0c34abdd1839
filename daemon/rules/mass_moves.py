"""Moves of a great many messages at once, which may be slips of the hand. Pure.

Such a move counts only where the model agrees with it, and moving the mail back undoes it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from hamkeep.daemon.records.messages import BeforeMove, MassMove, Record
from hamkeep.daemon.records.times import DAY, MINUTE, WEEK

MASS_SIZE = 50
MASS_SECONDS = 2 * MINUTE
# A smaller move counts as a mass move too, if something else suggests that it is a slip.
_SMALL_MASS_SIZE = 10
# A slip takes along mail of several senders and subjects. One campaign is moved on purpose.
_KINDS_IN_A_SLIP = 3
# Halfway to typical good mail. Next to no spam scores this low.
CLEARLY_GOOD = -0.5
_CLEARLY_SPAM = -CLEARLY_GOOD
_SETTLED_SECONDS = 2 * DAY
_UNDO_SECONDS = WEEK


def mass_moves_among(
    corrected: Sequence[Record], scores_of: Callable[[Sequence[Record]], Mapping[int, float]]
) -> list[Record]:
    """Of the corrections made within `MASS_SECONDS`, those that belong to a mass move."""
    masses = []
    for correction in ("junked", "rescued"):
        moved = [record for record in corrected if record.correction == correction]
        if len(moved) <= _SMALL_MASS_SIZE:
            continue
        if len(moved) > MASS_SIZE or _looks_like_a_slip(moved, scores_of(moved)):
            masses += moved
        elif correction == "junked":
            kept = [record for record in moved if _was_long_kept(record)]
            masses += kept if len(kept) > _SMALL_MASS_SIZE else []
    return masses


def check_mass_move(
    moved: Sequence[Record], scores: Mapping[int, float], threshold: float, learned: Collection[int]
) -> dict[int, MassMove]:
    """What the model, which has not learned the move, makes of each message's part in it."""
    is_slip = _looks_like_a_slip(moved, scores)

    def check(record: Record, score: float) -> MassMove:
        # Where something speaks against the move, the model must be sure of it.
        is_doubtful = is_slip or record.id in learned
        if record.place != "junk":
            needed = CLEARLY_GOOD if is_doubtful else 0
            return "agreed" if score < needed else "disputed" if score > threshold else "unsure"
        needed = threshold if is_doubtful or _was_long_kept(record) else 0
        return "agreed" if score > needed else "disputed" if score < 0 else "unsure"

    return {record.id: check(record, scores[record.id]) for record in moved if record.id in scores}


def believed(record: Record) -> Record:
    """The record as labels and histories see it: a mass move in doubt is left out."""
    if record.mass_move in (None, "agreed", "no_model"):
        return record
    before = record.before_move
    # If the user took back what hamkeep had moved, ignoring that would teach the model its mistake.
    overrules_hamkeep = record.place != "junk" and record.moved_at is not None
    if record.mass_move != "unsure" and before and before.place and not overrules_hamkeep:
        return believed(undone(record, before))
    return record._replace(place="unclear", correction=None)


def remembering(record: Record, now: float) -> Record:
    """Call before the message goes into Junk or out of it."""
    before = BeforeMove(now, record.place, record.correction, record.corrected_at, record.mass_move)
    return record._replace(before_move=before, mass_move=None)


def slip_to_undo(record: Record, now: float) -> BeforeMove | None:
    """The state to go back to, if moving the message back now would undo a mass move."""
    before = record.before_move
    return before if record.mass_move and before and now - before.until < _UNDO_SECONDS else None


def undone(record: Record, before: BeforeMove) -> Record:
    return record._replace(
        place=before.place,
        correction=before.correction,
        corrected_at=before.corrected_at,
        mass_move=before.mass_move,
        before_move=None,
    )


def _looks_like_a_slip(moved: Sequence[Record], scores: Mapping[int, float]) -> bool:
    """Whether the move took along much assorted mail that clearly belongs where it was."""
    misplaced = [r for r in moved if r.id in scores and _is_misplaced(r, scores[r.id])]
    kinds = min(len({r.sender for r in misplaced}), len({r.subject for r in misplaced}))
    return len(misplaced) > min(_SMALL_MASS_SIZE, len(moved) / 2) and kinds >= _KINDS_IN_A_SLIP


def _is_misplaced(record: Record, score: float) -> bool:
    if record.place == "junk":
        return score < CLEARLY_GOOD
    # What hamkeep moved by mistake has a high score too, and the user is right to take it back.
    return score > _CLEARLY_SPAM and record.moved_at is None


def _was_long_kept(record: Record) -> bool:
    before = record.before_move
    if before is None or before.until - record.received_at < _SETTLED_SECONDS:
        return False
    return bool(record.read) or before.place == "filed"
