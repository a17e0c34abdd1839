"""The four counts of a filter's verdicts, and the ratios that follow from them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    """Holds the true value 95 times in 100, if the messages are independent."""

    low: float
    high: float


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def percent(share: float | None, decimals: int = 2) -> str:
    """Always as many decimals, so that columns line up. Only none is 0% and only all is 100%."""
    if share is None:
        return "n/a"
    step = 10 ** -(decimals + 2)
    shown = min(max(share, step), 1 - step) if 0 < share < 1 else share
    return f"{shown:.{decimals}%}"


def wilson(part: float, whole: float) -> Interval | None:
    """Wilson's score interval, which stays sound at the shares near 0 and 1 that a filter has."""
    if not whole:
        return None

    def lower_end(count: float) -> float:
        reach = _Z * sqrt(count * (whole - count) / whole + _Z**2 / 4)
        return (count + _Z**2 / 2 - reach) / (whole + _Z**2) if count else 0.0

    return Interval(lower_end(part), 1 - lower_end(whole - part))


@dataclass(frozen=True, slots=True)
class Confusion:
    """A positive is a message called spam. A ratio with no cases is None, as is its interval."""

    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    @classmethod
    def of(cls, is_spam: Iterable[bool], called_spam: Iterable[bool]) -> "Confusion":
        seen = Counter(zip(is_spam, called_spam, strict=True))
        return cls(seen[True, True], seen[False, True], seen[True, False], seen[False, False])

    @property
    def spam(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def ham(self) -> int:
        return self.false_positives + self.true_negatives

    @property
    def called_spam(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def total(self) -> int:
        return self.spam + self.ham

    @property
    def precision(self) -> float | None:
        return ratio(self.true_positives, self.called_spam)

    @property
    def precision_interval(self) -> Interval | None:
        return wilson(self.true_positives, self.called_spam)

    @property
    def recall(self) -> float | None:
        return ratio(self.true_positives, self.spam)

    @property
    def recall_interval(self) -> Interval | None:
        return wilson(self.true_positives, self.spam)

    @property
    def ham_loss(self) -> float | None:
        return ratio(self.false_positives, self.ham)

    @property
    def ham_loss_interval(self) -> Interval | None:
        return wilson(self.false_positives, self.ham)

    @property
    def accuracy(self) -> float | None:
        return ratio(self.true_positives + self.true_negatives, self.total)

    @property
    def accuracy_interval(self) -> Interval | None:
        return wilson(self.true_positives + self.true_negatives, self.total)

    @property
    def all_ham_accuracy(self) -> float | None:
        """The accuracy of a filter that does nothing."""
        return ratio(self.ham, self.total)

    @property
    def all_ham_accuracy_interval(self) -> Interval | None:
        return wilson(self.ham, self.total)

    def f_beta(self, beta: float = 1.0) -> float | None:
        """F1 by default. A `beta` below 1 favours precision."""
        caught = (1 + beta**2) * self.true_positives
        return ratio(caught, caught + self._weighted_errors(beta))

    def f_beta_interval(self, beta: float = 1.0) -> Interval | None:
        """F1 rises with the plain share TP / (TP + FP + FN), so Wilson's interval carries over.

        For another beta, errors are counted in units of the costlier kind, which errs on the
        wide side.
        """
        cost = max(beta**2, 1)
        ends = wilson(self.true_positives, self.true_positives + self._weighted_errors(beta) / cost)
        if ends is None:
            return None
        return Interval(*(end / (end + (1 - end) * cost / (1 + beta**2)) for end in ends))

    def _weighted_errors(self, beta: float) -> float:
        return beta**2 * self.false_negatives + self.false_positives
