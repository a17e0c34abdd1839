"""Which messages found in a filtered folder can be new mail. Pure."""

from collections.abc import Sequence

from hamkeep.daemon.records import DAY, MINUTE
from hamkeep.daemon.survey import Change

# Mail that is older than this when it turns up was moved or imported by the user.
OLD_MAIL_SECONDS = 2 * DAY
_CLOCK_SLACK = MINUTE


def fresh_uids(change: Change, last_look: float | None, same_look: Sequence[Change]) -> set[int]:
    if change.role != "filtered" or last_look is None:
        return set()
    margin = _CLOCK_SLACK if change.from_scratch else OLD_MAIL_SECONDS
    recent = {uid for uid, stamp in change.found.items() if stamp.received_at >= last_look - margin}
    return recent - _perhaps_rescued(change, last_look, same_look)


def _perhaps_rescued(change: Change, last_look: float, same_look: Sequence[Change]) -> set[int]:
    """If something went through Junk unseen, the user may have taken it out and put it here."""
    passed_through = sum(
        junk.unseen
        for junk in same_look
        # Some servers draw all folders' UIDs from one counter, and so always show gaps.
        if junk.role == "junk" and not any(uid in junk.issued for uid in change.found)
    )
    if len(change.found) <= passed_through:
        return set(change.found)
    suspects = set()
    newest = last_look - _CLOCK_SLACK
    for uid, stamp in sorted(change.found.items()):
        if passed_through and (stamp.flags.seen or stamp.received_at < newest):
            suspects.add(uid)
        newest = max(newest, stamp.received_at)
    return suspects
