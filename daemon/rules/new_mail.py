"""Which messages found in a filtered folder or in Junk can have been delivered there. Pure."""

from collections.abc import Sequence

from hamkeep.daemon.records import DAY, MINUTE, Change, Role

# Mail that is older than this when it turns up was moved or imported by the user.
OLD_MAIL_SECONDS = 2 * DAY
_CLOCK_SLACK = MINUTE
# Nobody finds a message in Junk and takes it out faster.
_QUICKEST_RESCUE = 3


def fresh_uids(
    change: Change, last_look: float | None, now: float, same_look: Sequence[Change]
) -> set[int]:
    if change.role not in ("filtered", "junk") or last_look is None:
        return set()
    margin = _CLOCK_SLACK if change.from_scratch else OLD_MAIL_SECONDS
    recent = {uid for uid, info in change.found.items() if info.received_at >= last_look - margin}
    if change.role == "filtered":
        return recent - _perhaps_rescued(change, last_look, now, same_look)
    if _passed_unseen("filtered", change, same_look):
        # Read and junked by the user before hamkeep saw it in the inbox.
        return {uid for uid in recent if not change.found[uid].flags.seen}
    return recent


def _passed_unseen(role: Role, beside: Change, same_look: Sequence[Change]) -> int:
    """How many messages came and went in folders of that role since the look before."""
    return sum(
        other.unseen
        for other in same_look
        # Some servers draw all folders' UIDs from one counter, and so always show gaps.
        if other.role == role and not any(uid in other.issued for uid in beside.found)
    )


def _perhaps_rescued(
    change: Change, last_look: float, now: float, same_look: Sequence[Change]
) -> set[int]:
    """If something went through Junk unseen, the user may have taken it out and put it here."""
    passed_through = _passed_unseen("junk", change, same_look)
    if not passed_through:
        return set()
    suspects = set()
    newest = last_look - _CLOCK_SLACK
    for uid, info in sorted(change.found.items()):
        came_late = (info.saved_at or now) - info.received_at >= _QUICKEST_RESCUE
        if info.saved_at is None:
            out_of_order = info.received_at < newest
            came_late = out_of_order or (came_late and len(change.found) <= passed_through)
        if came_late or info.flags.seen:
            suspects.add(uid)
        newest = max(newest, info.received_at)
    return suspects
