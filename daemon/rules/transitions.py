"""What a change in the mailbox says about a message. Pure: each function returns the new record.

`others` are always the message's other copies, in any folder.
"""

from collections.abc import Sequence

from hamkeep.daemon.records import MINUTE, Copy, Correction, Move, Place, Record, Role

# No person junks unread mail this soon after it came: it was their mail client's own filter.
CLIENT_FILTER_SECONDS = 3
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
    if archived and record.place == "delivered":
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
            record = record._replace(place="delivered", checked_at=move.at)
            return _corrected(record, "rescued", move.at)
        case "bulk_undo":
            return _corrected(record._replace(place="delivered"), "taken_back", move.at)


def _first_sighting(record: Record, copy: Copy) -> Record:
    record = record._replace(place=_place_of(copy), read=copy.seen)
    if copy.role == "filtered" and copy.fresh:
        return record._replace(origin="new", stage="pending")
    if copy.role == "trash":
        return record._replace(trashed=True, deleted_at=copy.found_at)
    if record.place != "junk":
        return record
    record = record._replace(flagged=copy.flagged)
    if copy.role == "honeypot":
        return _corrected(record, "trapped", copy.found_at)
    if copy.role == "junk" and copy.arrived and not copy.fresh:
        return _corrected(record, "junked", copy.found_at)
    # Whether it was flagged before or after it was junked, nobody can tell.
    return record._replace(origin="provider", place="unclear" if copy.flagged else "junk")


def _seen_in_all_mail(record: Record, copy: Copy, others: Sequence[Copy]) -> Record:
    """On Gmail, mail archived straight from Spam shows nowhere else."""
    just_left_junk = record.place == "junk" and _just_deleted(record, copy)
    if copy.arrived and just_left_junk and not _real(others):
        return _moved_by_user(record, copy, ())
    return record


def _found_again(record: Record, copy: Copy, real: Sequence[Copy]) -> Record:
    """Found in a folder read from scratch, which shows where it is but not who put it there."""
    seen_leaving = _just_deleted(record, copy) and not real
    record = record._replace(deleted_at=None)
    if _is_set_aside(copy) == (record.place in _SET_ASIDE):
        return record
    if seen_leaving and record.correction is None:
        return _moved_by_user(record, copy, ())
    explained = record.correction is not None or record.moved_at is not None
    if real and explained:
        return record
    return record._replace(place="unclear" if real or not _is_set_aside(copy) else _place_of(copy))


def _is_client_filter(record: Record, copy: Copy, watching_since: float) -> bool:
    return (
        copy.role == "junk"
        and not (copy.seen or record.read)
        and (record.origin, record.place, record.correction) == ("new", "delivered", None)
        and watching_since <= record.first_seen
        and copy.found_at - record.first_seen <= CLIENT_FILTER_SECONDS
    )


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
        and copy.look > lost.look
        and now - copy.found_at < APPEND_AND_DELETE_SECONDS
        and lost.role not in ("trash", "all")
        and _is_set_aside(lost) == (record.place in _SET_ASIDE) != _is_set_aside(copy)
    )


def _moved_by_user(record: Record, copy: Copy, real: Sequence[Copy]) -> Record:
    was, now = record.place, copy.found_at
    record = record._replace(deleted_at=None, trashed=False)
    if _place_of(copy) == "junk":
        if was == "junk":
            return record
        correction: Correction = "trapped" if copy.role == "honeypot" else "junked"
        # The flags it came with are older than the move.
        record = record._replace(place="junk", flagged=record.flagged or copy.flagged)
        return _corrected(record._replace(read=record.read or copy.seen), correction, now)
    if copy.role == "unsure":
        return record._replace(place="unsure", stage="done")
    place: Place = "delivered" if copy.role == "filtered" else "filed"
    if was not in _SET_ASIDE:
        # With its first copy still in place, this one can be the work of a server-side rule.
        return record if real and was == "delivered" else record._replace(place=place)
    if _may_predate_junk(record, copy, real):
        return record._replace(place="unclear") if copy.role == "filtered" else record
    return _corrected(record._replace(place=place, checked_at=now), "rescued", now)


def _may_predate_junk(record: Record, copy: Copy, real: Sequence[Copy]) -> bool:
    """Still in Junk, and `copy` can be from before that: a server-side rule's, or a backup."""
    set_aside_at = record.corrected_at or record.first_seen
    return copy.absent_at < set_aside_at and any(map(_is_set_aside, real))


def _corrected(record: Record, correction: Correction, now: float) -> Record:
    return record._replace(correction=correction, corrected_at=now, in_bulk=False, stage="done")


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
    """The copies that the user would say the message is."""
    return [copy for copy in copies if not copy.deleted and copy.role not in ("all", "trash")]


def _place_of(copy: Copy) -> Place:
    return _PLACE_OF_ROLE.get(copy.role, "delivered")


def _is_set_aside(copy: Copy) -> bool:
    return _place_of(copy) in _SET_ASIDE
