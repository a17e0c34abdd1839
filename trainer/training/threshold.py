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
# The share of strangers' good mail that the second opinion must spare.
_SPARED_BY_SECOND = 0.995
# A second opinion that objects to this share of the user's own good mail cannot be relied on.
_UNRELIABLE_SHARE = 0.02
# The first threshold is then so many times a typical stranger's score, within a price in spam.
_STRANGERS_FACTOR, _MOST_SPAM_GIVEN_UP = 2.5, 0.25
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
    kept_spam: int
    """How much presumed good mail was set aside as spam, and so is not in `ham`."""


def choose_thresholds(recipe: Recipe, held_out: HeldOut, targets: Targets) -> tuple[float, float]:
    """For the first opinion, and for the second."""
    dataset, scores = recipe.dataset, held_out.first
    second = _second_threshold(held_out)
    ham = dataset.is_user_label & ~dataset.is_spam & ~recipe.is_kept_spam
    at_risk = np.flatnonzero(ham & (held_out.second > second))
    rising = at_risk[scores[at_risk].argsort()]
    highest_of_sender = dict(zip(dataset.sender[rising], scores[rising].tolist(), strict=True))
    first_scores = FirstScores(
        ham=scores[ham],
        at_risk=list(highest_of_sender.values()),
        typical_spam=spam_quantile(dataset, scores, 0.5),
        kept_spam=int(recipe.is_kept_spam.sum()),
    )
    for_strangers = min(
        _threshold_for_strangers(held_out, float(np.mean(held_out.second[ham] > second))),
        spam_quantile(dataset, scores, _MOST_SPAM_GIVEN_UP),
    )
    return max(first_threshold(first_scores, targets.allowed_loss), for_strangers), second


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
    return max(expected, for_own_mail, _LEAST_THRESHOLD)


def _second_threshold(held_out: HeldOut) -> float:
    return max(float(np.quantile(held_out.strangers_second, _SPARED_BY_SECOND)), 0)


def _threshold_for_strangers(held_out: HeldOut, own_mail_not_spared: float) -> float:
    """The less the second opinion can be relied on to spare strangers, the more the first must.

    The second never learns the user's good mail, so that mail tests it as a real stranger's would.
    """
    doubt = min(own_mail_not_spared / _UNRELIABLE_SHARE, 1)
    return float(np.median(held_out.strangers_first)) * (1 + doubt * (_STRANGERS_FACTOR - 1))


def _losses_by_chance(messages: int, loss: float) -> int:
    """How many messages may be seen above a threshold that does keep to `loss`."""
    return max(int(bdtr(np.arange(messages + 1), messages, loss).searchsorted(0.9)), 1)
