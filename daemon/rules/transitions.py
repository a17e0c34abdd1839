"""What a change in the mailbox says about a message. Pure: each function returns the new record.

A sighting is a copy of the message turning up in a folder, and a loss is one disappearing.
`others` are always the message's other copies, in any folder.
"""

from collections.abc import Sequence

from hamkeep.daemon.records.folders import Copy, Role
from hamkeep.daemon.records.messages import BeforeMove, Correction, Place, Record
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.records.times import MINUTE
from hamkeep.daemon.rules.mass_moves import remembering, slip_to_undo, undone

# No person junks unread mail this soon after it came: it was their mail client's own filter.
CLIENT_FILTER_SECONDS = 3
# A filter that junks a rescued message again may do so only at the client's next check for mail.
_SENT_BACK_SECONDS = MINUTE
# A client that moves by APPEND deletes the original well within this time.
APPEND_AND_DELETE_SECONDS = 2 * MINUTE

_PLACE_OF_ROLE: dict[Role, Place] = {
    "junk": "junk",
    "honeypot": "junk",
    "unsure": "unsure",
    "archive": "filed",
}
_SET_ASIDE: tuple[Place, ...] = ("junk", "unsure")


def after_sighting(
    record: Record, copy: Copy, others: Sequence[Copy], watching_since: float
) -> Record:
    """The message turned up as `copy`, and not by hamkeep's doing."""
    if record.origin == "own":
        return record
    if record.place is None:
        record = _first_sighting(record, copy)
    elif copy.role == "trash":
        record = _deleted(record._replace(trashed=True), _real(others), copy.found_at)
    elif copy.role == "all":
        record = _seen_in_all_mail(record, copy, others)
    elif not copy.arrived:
        record = _found_again(record, copy, _real(others))
    elif _is_client_filter(record, copy, watching_since):
        record = record._replace(origin="provider", place="junk", stage="done", deleted_at=None)
    elif not _may_be_second_delivery(record, copy, _real(others)):
        record = _moved_by_user(record, copy, _real(others))
    record = after_flags(record, copy, copy.found_at)
    return after_loss(record, copy, others, copy.found_at) if copy.deleted else record


def after_flags(record: Record, copy: Copy, now: float, *, was_flagged: bool = False) -> Record:
    if record.origin == "own":
        return record
    if was_flagged and not copy.flagged:
        record = record._replace(flagged=False)
    record = record._replace(marked_junk=copy.marked_junk)
    if copy.seen and not record.read:
        checked_at = now if record.place == "junk" else record.checked_at
        record = record._replace(read=True, checked_at=checked_at)
    if copy.flagged and not record.flagged:
        record = record._replace(flagged=True)
        if record.correction != "rescued":
            record = _corrected(record, "kept", now)
    return record


def after_loss(record: Record, lost: Copy, others: Sequence[Copy], now: float) -> Record:
    """`lost` was expunged or flagged \\Deleted. By itself that corrects nothing."""
    left = [copy for copy in others if not copy.deleted and copy.role != "trash"]
    if not left:
        return _deleted(record, left, now)
    real = _real(left)
    appended = [copy for copy in real if _is_other_half_of_move(record, lost, copy, now)]
    if appended:
        return _moved_by_user(record, appended[-1], ())
    if record.place == "unclear" and len({_place_of(copy) for copy in real}) == 1:
        return record._replace(place=_place_of(real[0]))
    archived = lost.role == "filtered" and all(copy.role != "filtered" for copy in left)
    # Gmail keeps deleted mail in All Mail, so unread mail that is only there may well be spam.
    if archived and record.place == "delivered" and (real or record.read):
        return record._replace(place="filed", stage="done")
    return record


def after_own_move(record: Record, move: Move) -> Record:
    """One of hamkeep's own moves has landed."""
    record = record._replace(stage="done", deleted_at=None)
    match move.kind:
        case "spam" | "preview":
            return record._replace(place="junk", moved_at=move.at)
        case "unsure":
            return record._replace(place="unsure")
        case "undo":
            return _corrected(record._replace(place="delivered"), "rescued", move.at)
        case "bulk_undo":
            return _corrected(record._replace(place="delivered"), "taken_back", move.at)
        case "rescue":
            return record._replace(place="delivered", returned_at=move.at)
        case "undo_rescue":
            return record._replace(place="junk")


def _first_sighting(record: Record, copy: Copy) -> Record:
    found = record._replace(place=_place_of(copy), read=copy.seen)
    if copy.role == "filtered" and copy.fresh and not copy.perhaps_moved:
        return found._replace(origin="new", stage="pending")
    if copy.role == "trash":
        return found._replace(trashed=True, deleted_at=copy.found_at)
    if found.place != "junk":
        return found
    found = found._replace(flagged=copy.flagged)
    if copy.role == "honeypot":
        return _corrected(found, "trapped", copy.found_at)
    moved = remembering(found._replace(place=None), copy.found_at)._replace(place="junk")
    if copy.arrived and not copy.fresh:
        return _corrected(moved, "junked", copy.found_at)
    if copy.flagged:
        # Whether it was flagged before or after it was junked, nobody can tell.
        return found._replace(place="unclear")
    if copy.fresh:
        may_be_users = copy.perhaps_moved or copy.seen
        return found._replace(origin="provider", stage="done" if may_be_users else "pending")
    # After the first start, old mail comes with its folder, which the user dragged below Junk.
    return moved._replace(mass_move="unchecked") if copy.absent_at else found


def _seen_in_all_mail(record: Record, copy: Copy, others: Sequence[Copy]) -> Record:
    """On Gmail, mail archived straight from Spam shows nowhere else."""
    just_left_junk = record.place == "junk" and _just_deleted(record, copy)
    if copy.arrived and just_left_junk and not _real(others):
        return _moved_by_user(record, copy, ())
    return record


def _found_again(record: Record, copy: Copy, real: Sequence[Copy]) -> Record:
    """Found in a folder read from scratch, which shows where it is but not who put it there."""
    seen_leaving = _just_deleted(record, copy) and not real
    record = record._replace(deleted_at=None, trashed=False)
    if _is_set_aside(copy) == (record.place in _SET_ASIDE):
        return record
    if seen_leaving and record.correction is None:
        return _moved_by_user(record, copy, ())
    if real:
        explained = record.correction is not None or record.moved_at is not None
        return record if explained else record._replace(place="unclear")
    if before := slip_to_undo(record, copy.found_at):
        return _slip_undone(record, before, copy)
    if copy.role in ("unsure", "honeypot"):
        return record._replace(place=_place_of(copy))
    # Its folder was dragged below Junk or out of it, which is a mass move, however small it is.
    dragged = remembering(record, copy.found_at)
    if copy.role == "junk":
        return dragged._replace(place="junk", mass_move="unchecked")
    # Or Junk was renamed, and a new one made. So this is never taken for a rescue.
    return dragged._replace(place="unclear", mass_move="unsure")


def _is_client_filter(record: Record, copy: Copy, watching_since: float) -> bool:
    untouched = not (copy.seen or record.read or record.correction)
    if not (untouched and copy.role == "junk" and record.place == "delivered"):
        return False
    if record.returned_at is not None:
        return copy.found_at - record.returned_at <= _SENT_BACK_SECONDS
    was_watched = record.origin == "new" and watching_since <= record.first_seen
    return was_watched and copy.found_at - record.first_seen <= CLIENT_FILTER_SECONDS


def _may_be_second_delivery(record: Record, copy: Copy, real: Sequence[Copy]) -> bool:
    """The same bytes under a new date, while the first copy has not budged.

    If it is an APPEND by the user's client, the original will go, and `after_loss` takes it up.
    """
    known_dates = {record.received_at, *(other.received_at for other in real)}
    if copy.seen or copy.received_at in known_dates or _just_deleted(record, copy):
        return False
    if copy.role == "junk":
        return record.protected
    return copy.role == "filtered" and record.place in _SET_ASIDE


def _is_other_half_of_move(record: Record, lost: Copy, copy: Copy, now: float) -> bool:
    return (
        bool(copy.arrived)
        and copy.poll > lost.poll
        and now - copy.found_at < APPEND_AND_DELETE_SECONDS
        and lost.role not in ("trash", "all")
        and _is_set_aside(lost) == (record.place in _SET_ASIDE) != _is_set_aside(copy)
    )


def _moved_by_user(record: Record, copy: Copy, real: Sequence[Copy]) -> Record:
    was = record.place
    record = record._replace(deleted_at=None, trashed=False)
    if _place_of(copy) == "junk":
        if was == "junk":
            return record
        # The flags it came with are older than the move.
        flagged, read = record.flagged or copy.flagged, record.read or copy.seen
        correction: Correction = "trapped" if copy.role == "honeypot" else "junked"
        return _crossed(record._replace(flagged=flagged, read=read), copy, "junk", correction)
    if copy.role == "unsure":
        return record._replace(place="unsure", stage="done")
    place: Place = "delivered" if copy.role == "filtered" else "filed"
    if was not in _SET_ASIDE:
        # With its first copy still in place, this one can be the work of a server-side rule.
        return record if real and was == "delivered" else record._replace(place=place)
    if _may_predate_junk(record, copy, real):
        return record._replace(place="unclear") if copy.role == "filtered" else record
    return _crossed(record, copy, place, "rescued")


def _crossed(record: Record, copy: Copy, place: Place, correction: Correction) -> Record:
    """The user moved it into Junk or out of it: a correction, unless that undoes a mass move."""
    if record.place != "unclear" and (before := slip_to_undo(record, copy.found_at)):
        return _slip_undone(record, before, copy)
    moved = remembering(record, copy.found_at)._replace(place=place)
    return moved._replace(correction=correction, corrected_at=copy.found_at, stage="done")


def _slip_undone(record: Record, before: BeforeMove, copy: Copy) -> Record:
    # Mail in an ordinary folder may have been filed or delivered there, so keep what was known.
    is_as_before = before.place == "unclear" or (before.place, copy.role) == ("filed", "ordinary")
    return undone(record, before)._replace(place=before.place if is_as_before else _place_of(copy))


def _may_predate_junk(record: Record, copy: Copy, real: Sequence[Copy]) -> bool:
    """Whether the message is still in Junk, and `copy` may be older than its move there.

    Such a copy is a backup or the work of a server-side rule, and no rescue.
    """
    set_aside_at = record.corrected_at or record.first_seen
    return copy.absent_at < set_aside_at and any(map(_is_set_aside, real))


def _corrected(record: Record, correction: Correction, now: float) -> Record:
    return record._replace(correction=correction, corrected_at=now, mass_move=None, stage="done")


def _deleted(record: Record, left: Sequence[Copy], now: float) -> Record:
    if left or record.deleted_at is not None:
        return record
    return record._replace(deleted_at=now, stage="done")


def _just_deleted(record: Record, copy: Copy) -> bool:
    return (
        record.deleted_at is not None
        and not record.trashed
        and copy.found_at - record.deleted_at < APPEND_AND_DELETE_SECONDS
    )


def _real(copies: Sequence[Copy]) -> list[Copy]:
    """Without those that are deleted, in Trash, or in a view such as All Mail."""
    return [copy for copy in copies if not copy.deleted and copy.role not in ("all", "trash")]


def _place_of(copy: Copy) -> Place:
    return _PLACE_OF_ROLE.get(copy.role, "delivered")


def _is_set_aside(copy: Copy) -> bool:
    return _place_of(copy) in _SET_ASIDE
