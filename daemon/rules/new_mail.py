"""Which messages found in a filtered folder or in Junk were delivered there. Pure.

The user can move a message between two polls, before hamkeep has seen it. All that is left of that
is a gap in the UIDs of the folder it came from. A gap is a guess, since some servers skip UIDs: it
may keep hamkeep from moving a message, and never teaches it anything.
"""

from collections.abc import Sequence

from hamkeep.daemon.records.folders import Change, MessageInfo, Role
from hamkeep.daemon.records.times import DAY, MINUTE

# Mail that is older than this when it turns up was moved or imported by the user.
OLD_MAIL_SECONDS = 2 * DAY
_CLOCK_SLACK = MINUTE
# Nobody finds a message and moves it faster.
_QUICKEST_MOVE = 3


def fresh_uids(change: Change, last_poll: float | None) -> set[int]:
    """The messages that are recent enough to have been delivered since the last poll."""
    if change.role not in ("filtered", "junk") or last_poll is None:
        return set()
    margin = _CLOCK_SLACK if change.from_scratch else OLD_MAIL_SECONDS
    return {uid for uid, info in change.found.items() if info.received_at >= last_poll - margin}


def perhaps_moved_uids(
    change: Change, same_poll: Sequence[Change], last_poll: float, now: float
) -> set[int]:
    """The messages that the user may have taken out of Junk, or put into it, unseen."""
    # A server-side rule can deliver to any folder, from where the user junks it.
    sources: tuple[Role, ...] = ("filtered", "ordinary") if change.role == "junk" else ("junk",)
    gapped = [other for other in same_poll if other.role in sources and _has_own_gap(other, change)]
    if not gapped:
        return set()
    read = {uid for uid, info in change.found.items() if info.flags.seen}
    source_got_mail = any(other.found for other in gapped)
    if source_got_mail and change.unseen:
        return read  # With gaps all round, this is a server that skips UIDs.
    gaps = sum(other.unseen for other in gapped)
    all_fit_the_gaps = len(change.found) <= gaps
    if change.role == "junk":
        # To leave a message in Junk only repeats the provider's choice, so a weak sign is enough.
        return read | {
            uid
            for uid, info in change.found.items()
            if all_fit_the_gaps or info.saved_at is None or _came_late(info, now)
        }
    return read | _late_arrivals(change, last_poll, now, all_fit_the_gaps and not source_got_mail)


def _has_own_gap(source: Change, target: Change) -> bool:
    # Some servers draw all folders' UIDs from one counter, so one folder's mail is another's gap.
    fills_gap = any(uid in source.issued and uid not in source.found for uid in target.found)
    return source.unseen > 0 and not fills_gap


def _late_arrivals(change: Change, last_poll: float, now: float, may_guess: bool) -> set[int]:
    """The messages that reached this folder well after they reached the server."""
    late, newest = set(), last_poll - _CLOCK_SLACK
    for uid, info in sorted(change.found.items()):
        if info.saved_at is None:
            is_late = info.received_at < newest or (may_guess and _came_late(info, now))
        else:
            is_late = _came_late(info, now)
        if is_late:
            late.add(uid)
        newest = max(newest, info.received_at)
    return late


def _came_late(info: MessageInfo, now: float) -> bool:
    return (info.saved_at or now) - info.received_at >= _QUICKEST_MOVE
