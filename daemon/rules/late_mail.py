"""Keeping track of mail that a server has announced and not shown yet. Pure.

A UID that was given out and cannot be found may have been skipped, may have been deleted again, or
may be a message that shows up later, as on Microsoft 365. So each gap is searched again for a time.
"""

from collections.abc import Collection, Sequence

from hamkeep.daemon.records.folders import LateMail, UidGap
from hamkeep.daemon.records.times import DAY, HOUR

_SEARCHED_FOR = HOUR
# A count of messages that stays too high for this long is taken to be the server's mistake.
_COUNT_BELIEVED_FOR = DAY
_MOST_GAPS = 100


def gaps_in(issued: range, shown: Collection[int], now: float) -> list[UidGap]:
    gaps, first = [], issued.start
    for uid in [*sorted(uid for uid in shown if uid in issued), issued.stop]:
        if uid > first:
            gaps.append(UidGap(first, uid - 1, now))
        first = uid + 1
    return gaps


def is_in_gap(uid: int, gaps: Sequence[UidGap]) -> bool:
    return any(gap.first <= uid <= gap.last for gap in gaps)


def after_search(
    before: LateMail,
    new_gaps: Sequence[UidGap],
    listed: Collection[int],
    *,
    withheld: int,
    surplus: int,
    now: float,
) -> LateMail:
    """What is still awaited once the old gaps have been searched again.

    listed: the UIDs that a search has just found in the old gaps.
    withheld: how many messages the server lists, and will not describe.
    surplus: how much more its count of messages has grown than the messages shown explain.
    """
    is_believed = before.since is None or now - before.since < _COUNT_BELIEVED_FOR
    missing = max(withheld, before.missing * is_believed + surplus)
    kept = [
        gap
        for gap in before.gaps
        if missing
        or now - gap.found_at < _SEARCHED_FOR
        or any(is_in_gap(uid, [gap]) for uid in listed)
    ]
    gaps = [*kept, *new_gaps]
    if len(gaps) > _MOST_GAPS:
        # Searching a wider range costs a little more, where forgetting a gap could lose a message.
        merged = gaps[:-_MOST_GAPS]
        gaps = [merged[-1]._replace(first=merged[0].first), *gaps[-_MOST_GAPS:]]
    return LateMail(tuple(gaps), missing, (before.since or now) if missing else None)
