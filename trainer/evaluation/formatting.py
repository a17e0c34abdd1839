"""Figures as a reader sees them."""

from collections.abc import Sequence

from hamkeep.trainer.metrics import Interval, percent


def fine_percent(share: float) -> str:
    """For ranking errors, which differ by thousandths of a per cent."""
    return percent(share, decimals=3)


def plain_percent(share: float) -> str:
    """For a round number, such as a setting."""
    return f"{round(share * 100, 6):g}%"


def span(interval: Interval | None) -> str:
    return "" if interval is None else f"{percent(interval.low)} to {percent(interval.high)}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
