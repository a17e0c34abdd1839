"""Choosing the two opinions' thresholds from held-out scores.

A target of one good message in a thousand lies beyond what most mailboxes can measure, and the
highest "good" scores are often spam that nobody moved. So the first threshold starts from the two
medians, which neither fault disturbs, and what is seen of good mail can only raise it.
docs/classifier.md has the measurement behind each constant.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from hamkeep.trainer.features.keys import Floats
from hamkeep.trainer.training.cross_validation import HeldOut, Recipe
from hamkeep.trainer.training.label_noise import spam_quantile

# At this share of the way from the median good message to the median spam, the usual loss is met.
_USUAL_LOSS, _USUAL_FRACTION = 0.001, 0.6
_FRACTION_PER_TENFOLD = 0.2
# Over the root of the number of good messages: the fewer there are, the less their median shows.
_SAFETY_MARGIN = 3.5
# The share of strangers' good mail that each threshold must spare by itself.
_SPARED_BY_FIRST, _SPARED_BY_SECOND = 0.55, 0.998
# The share of spam that may be given up to bring the second threshold up to zero.
_SPAM_WORTH_SAFETY = 0.005
# These only keep extreme settings from giving a useless threshold.
_LEAST_THRESHOLD, _LEAST_LOSS, _LEAST_SPAM_SHARE = 0.05, 0.00001, 0.02


@dataclass(frozen=True)
class Targets:
    precision: float
    ham_loss: float
    spam_share: float
    """Of the mail that the filter gets to see."""

    @property
    def allowed_loss(self) -> float:
        """The share of good mail that may be moved under the stricter of the two targets."""
        share = min(max(self.spam_share, _LEAST_SPAM_SHARE), 1 - _LEAST_SPAM_SHARE)
        for_precision = (1 - self.precision) / self.precision * share / (1 - share)
        return max(min(self.ham_loss, for_precision), _LEAST_LOSS)


@dataclass(frozen=True)
class FirstScores:
    """What the first opinion made of mail that it had not learned."""

    ham: Floats
    at_risk: list[float]
    """Each good sender's highest score, unless the second opinion spares it.

    One counts for each sender, as a sender is trusted after one rescue.
    """
    typical_spam: float
    strangers: Floats
    kept_spam: int
    """How much presumed good mail was set aside as spam, and so is not in `ham`."""


def choose_thresholds(recipe: Recipe, held_out: HeldOut, targets: Targets) -> tuple[float, float]:
    """For the first opinion, and for the second."""
    dataset, scores = recipe.dataset, held_out.first
    suspected_spam = dataset.is_measured & dataset.is_spam & (scores > 0)
    second = _second_threshold(held_out.strangers_second, held_out.second[suspected_spam])

    ham = dataset.is_user_label & ~dataset.is_spam & ~recipe.is_kept_spam
    at_risk = np.flatnonzero(ham & (held_out.second > second))
    rising = at_risk[scores[at_risk].argsort()]
    highest_of_sender = dict(zip(dataset.sender[rising], scores[rising].tolist(), strict=True))
    first_scores = FirstScores(
        ham=scores[ham],
        at_risk=list(highest_of_sender.values()),
        typical_spam=spam_quantile(dataset, scores, 0.5),
        strangers=held_out.strangers_first,
        kept_spam=int(recipe.is_kept_spam.sum()),
    )
    return first_threshold(first_scores, targets.allowed_loss), second


def first_threshold(scores: FirstScores, loss: float) -> float:
    """The score above which about `loss` of the good mail lies."""
    typical_ham, count = float(np.median(scores.ham)), len(scores.ham)
    fraction = _USUAL_FRACTION + _FRACTION_PER_TENFOLD * math.log10(_USUAL_LOSS / loss)
    expected = typical_ham + fraction * max(scores.typical_spam - typical_ham, 0)
    expected += _SAFETY_MARGIN / math.sqrt(count)

    # The amount of kept spam is an estimate, which may be two standard deviations short.
    excused = _losses_by_chance(count, loss) + round(2 * math.sqrt(scores.kept_spam))
    highest = max(sorted(scores.at_risk, reverse=True)[excused:], default=0)
    # A few rescued messages that outscore most spam must not stop all filtering.
    for_own_mail = min(highest, scores.typical_spam)

    for_strangers = float(np.quantile(scores.strangers, _SPARED_BY_FIRST))
    return max(expected, for_own_mail, for_strangers, _LEAST_THRESHOLD)


def _second_threshold(strangers: Floats, spam: Floats) -> float:
    """Above nearly all of strangers' mail, and up to zero if that costs next to no spam."""
    affordable = min(np.quantile(spam, _SPAM_WORTH_SAFETY), 0) if len(spam) else 0
    return float(max(np.quantile(strangers, _SPARED_BY_SECOND), affordable))


def _losses_by_chance(messages: int, loss: float) -> int:
    """How many messages may be seen above a threshold that does keep to `loss`."""
    return max(int(bdtr(np.arange(messages + 1), messages, loss).searchsorted(0.9)), 1)
