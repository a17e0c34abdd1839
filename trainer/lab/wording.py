"""Figures as a reader sees them."""

from collections.abc import Sequence

from hamkeep.trainer.figures import Interval


def percent(share: float | None) -> str:
    """With enough digits that a share near 0 or 1 never looks perfect."""
    if share is None:
        return "n/a"
    gap = min(share, 1 - share)
    if gap <= 0:
        return f"{share:.0%}"
    digits = next((digits for digits in range(1, 6) if round(gap * 10 ** (digits + 2)) >= 10), 6)
    return f"{share:.{digits}%}"


def plain_percent(share: float) -> str:
    """For a round number, such as a setting."""
    return f"{round(share * 100, 6):g}%"


def span(interval: Interval | None) -> str:
    return "" if interval is None else f"{percent(interval.low)} to {percent(interval.high)}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
