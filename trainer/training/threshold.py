"""Choosing the threshold from held-out scores.

A target of one good message in a thousand lies beyond what most mailboxes can measure, and the
highest "good" scores are often spam that nobody moved. So the threshold starts from the two
medians, which neither fault disturbs, and the tail of the good scores can only raise it.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from hamkeep.trainer.features.keys import Floats, Mask
from hamkeep.trainer.training.dataset import Dataset

# At this share of the way from the ham median to the spam median, about one good message in a
# thousand is lost. On the in-order stream, 0.65 moved 5 and missed 54; 0.8 moved 0 and missed 143.
_USUAL_LOSS, _USUAL_FRACTION = 0.001, 0.725
_FRACTION_PER_TENFOLD = 0.13
_LEAST_LOSS = 0.00001
# A small mailbox has yet to see most kinds of good mail. A new kind scores around zero, whatever
# the medians are.
_SMALL_MAILBOX, _SMALL_MAILBOX_FRACTION, _SMALL_MAILBOX_FLOOR = 200, 0.07, 0.55
# Good mail that is outnumbered is learned less well. At 80% spam, this took its loss from 0.23% to
# 0.1%.
_SPAM_MAJORITY_FRACTION = 0.2
_LEAST_THRESHOLD = 0.05
_FEW = 0.1
# Where spam is rarer than this, precision is pursued no further: it would stop all filtering.
_LEAST_SPAM_SHARE = 0.02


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
class HeldOut:
    """The scores of the user's mail, from models that had not learned it."""

    ham: Floats
    worst_of_each_sender: list[float]
    """Only these count in the tail: after one rescue, the sender is known."""
    narrowness: float
    """From 0, for good mail from many sources, to 1 for a single one."""
    spam: Floats
    typical_spam: float


def choose_threshold(held_out: HeldOut, targets: Targets) -> float:
    ham, spam, typical_spam = held_out.ham, held_out.spam, held_out.typical_spam
    typical_ham = float(np.median(ham))
    gap = max(typical_spam - typical_ham, 0)
    smallness = min(_SMALL_MAILBOX / len(ham), 1)
    spam_majority = max(len(spam) / (len(spam) + len(ham)) - 0.5, 0)
    fraction = (
        _USUAL_FRACTION
        + _SMALL_MAILBOX_FRACTION * smallness
        + _SPAM_MAJORITY_FRACTION * spam_majority
    )
    usual = max(typical_ham + fraction * gap, _SMALL_MAILBOX_FLOOR * math.sqrt(smallness))
    usual += held_out.narrowness * max(spam.max() - usual, 0)
    for_targets = usual + gap * _FRACTION_PER_TENFOLD * math.log10(
        _USUAL_LOSS / targets.allowed_loss
    )
    by_chance = _losses_by_chance(len(ham), targets.allowed_loss)
    beyond_chance = sorted(held_out.worst_of_each_sender, reverse=True)[by_chance:]
    # A few rescued messages that outscore most spam must not stop all filtering. Their senders are
    # trusted by now.
    highest_of_use = max(typical_spam, np.quantile(ham, 1 - _FEW))
    for_tail = min(max(beyond_chance, default=0), highest_of_use)
    return float(max(for_targets, for_tail, _LEAST_THRESHOLD))


def _losses_by_chance(messages: int, loss: float) -> int:
    """How many messages may be seen above a threshold that does keep to `loss`."""
    return max(int(bdtr(np.arange(messages + 1), messages, loss).searchsorted(0.9)), 1)


# The share of sources that send a common kind of good mail. A smaller one costs ordinary small
# mailboxes their recall. `bench.accuracy narrow` measures the gain.
_COMMON_KIND = 1 / 3
_NEARLY_ALL = 0.9


def narrowness(dataset: Dataset, ham: Mask, spam: Mask) -> float:
    """The chance that the sources after the first have all missed a common kind of good mail."""
    domains = set(dataset.sender_domain[ham & ~dataset.is_list_mail])
    # Behind a web form, or a forwarder that rewrites From, the sender says nothing of the source.
    if np.mean([domain in domains for domain in dataset.sender_domain[spam]]) >= _NEARLY_ALL:
        return 0
    # Lists look alike, whoever writes to them, so together they are one source.
    sources = len(domains) + bool(np.any(ham & dataset.is_list_mail))
    return (1 - _COMMON_KIND) ** max(sources - 1, 0)
