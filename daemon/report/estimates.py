"""Precision, recall and F1 of a week, with intervals that allow for mail nobody has checked. Pure.

hamkeep learns of a mistake only when the user corrects it, so the plain ratios are the best case.
The low end of an interval takes the unchecked mail for mistakes.
"""

from typing import NamedTuple

from hamkeep.daemon.report.counting import Tally
from hamkeep.trainer.metrics import Interval, wilson

# A figure is unverified if more than this share of the mail behind it is in doubt.
_TOLERATED_DOUBT = 0.1


class Estimate(NamedTuple):
    """`value` and `interval` are None if there are no cases."""

    value: float | None
    interval: Interval | None
    unverified: bool


def precision(week: Tally) -> Estimate:
    seen = week.confusion
    return Estimate(
        seen.precision,
        _from_worst_to_best(
            wilson(seen.true_positives - week.unchecked, seen.called_spam), seen.precision_interval
        ),
        week.unchecked > _TOLERATED_DOUBT * seen.called_spam,
    )


def recall(week: Tally) -> Estimate:
    """Unchecked moves count as spam here. Doubt about them shows in the precision."""
    seen = week.confusion
    caught = seen.true_positives
    return Estimate(
        seen.recall,
        _from_worst_to_best(
            wilson(caught, seen.spam + week.maybe_missed) if seen.spam else None,
            wilson(caught, seen.spam - week.presumed_missed) or Interval(0, 1),
        ),
        0 < _TOLERATED_DOUBT * seen.spam < week.deleted_unread + week.presumed_missed,
    )


def f1(week: Tally) -> Estimate:
    """F1 rises with the share TP / (TP + FP + FN), so that share's interval carries over."""
    seen = week.confusion
    cases = seen.called_spam + seen.false_negatives
    ends = _from_worst_to_best(
        wilson(seen.true_positives - week.unchecked, cases + week.maybe_missed) if cases else None,
        wilson(seen.true_positives, cases - week.presumed_missed) or Interval(0, 1),
    )
    return Estimate(
        seen.f_beta(),
        Interval(*(2 * end / (1 + end) for end in ends)) if ends else None,
        precision(week).unverified or recall(week).unverified,
    )


def _from_worst_to_best(worst: Interval | None, best: Interval | None) -> Interval | None:
    return Interval(worst.low, best.high) if worst and best else None
