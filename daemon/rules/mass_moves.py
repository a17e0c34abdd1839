"""Moves of a great many messages at once, which may be slips of the hand. Pure.

Such a move counts only where the model agrees with it, and moving the mail back undoes it.
"""

from collections.abc import Sequence

from hamkeep.daemon.records import DAY, MINUTE, WEEK, BeforeMove, MassMove, Record

MASS_SIZE = 50
MASS_SECONDS = 2 * MINUTE
# To learn good mail as spam is the costly mistake, so fewer messages make a mass of those.
_MASS_SIZE_OF_KEPT_MAIL = 10
_SETTLED_SECONDS = 2 * DAY
_UNDO_SECONDS = WEEK


def mass_moves_among(corrected: Sequence[Record]) -> list[Record]:
    """Of the corrections made within `MASS_SECONDS`, those that belong to a mass move."""
    rescued = [record for record in corrected if record.correction == "rescued"]
    junked = [record for record in corrected if record.correction == "junked"]
    kept = [record for record in junked if _was_long_kept(record)]
    if len(junked) <= MASS_SIZE:
        junked = kept if len(kept) > _MASS_SIZE_OF_KEPT_MAIL else []
    return junked + (rescued if len(rescued) > MASS_SIZE else [])


def check_mass_move(record: Record, score: float, threshold: float, was_learned: bool) -> MassMove:
    """What the model, which has not learned the move, makes of one message's part in it."""
    if record.place != "junk":
        return "agreed" if score < 0 else "disputed" if score > threshold else "unsure"
    # Mail that was learned as good changes sides only if the model would move it by itself.
    needed = threshold if was_learned or _was_long_kept(record) else 0
    return "agreed" if score > needed else "disputed" if score < 0 else "unsure"


def believed(record: Record) -> Record:
    """The record that labels and histories go by: without a mass move that does not count."""
    if record.mass_move in (None, "agreed", "no_model"):
        return record
    before = record.before_move
    # Mail that hamkeep moved and the user took back must not pass for spam on the model's word.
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


def _was_long_kept(record: Record) -> bool:
    before = record.before_move
    if before is None or before.until - record.received_at < _SETTLED_SECONDS:
        return False
    return bool(record.read) or before.place == "filed"
