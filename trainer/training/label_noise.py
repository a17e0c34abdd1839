"""Finding the spam among mail that is only presumed good."""

import math
from collections import Counter

import numpy as np

from hamkeep.trainer.features.keys import Floats, Mask
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.examples import LabelSource

_REGULAR_SENDER_MESSAGES = 3
# With a fifth of the spam labelled as ham, cleaning did harm: it takes out spam-like good mail too.
# With half of it, cleaning took the spam missed from 51% to 14%.
_MUCH, _MUCH_BESIDE_LABELLED_SPAM = 10, 0.35
_MOST_HAM_DOUBTED = 0.8


def typical_spam_score(dataset: Dataset, scores: Floats) -> float:
    """The median. Once hamkeep runs, the user junks only what it missed, which scores low.

    Its own catches then hold the median up. They never pull it down.
    """
    judged = dataset.is_spam & dataset.is_user_label
    with_own = dataset.is_spam & (dataset.basis != LabelSource.OUTSIDE)
    return float(max(np.median(scores[judged]), np.median(scores[with_own])))


def mislabelled_ham(dataset: Dataset, scores: Floats, deviations: float = 0) -> Mask:
    """The highest-scoring presumed ham, as much of it as is likely to be spam.

    Half of any spam scores above the median spam, and next to no good mail does, so there is about
    twice as much as is seen there. `deviations` adds so many standard deviations of that estimate.
    """
    is_open = _open_to_doubt(dataset)
    likely = 2 * np.sum(is_open & (scores > max(typical_spam_score(dataset, scores), 0)))
    return _highest(dataset, scores, is_open, round(likely + deviations * math.sqrt(likely)))


def has_much_mislabelled_ham(dataset: Dataset, scores: Floats) -> bool:
    """So much that the model learns it as good mail. A little does no harm."""
    much = max(_MUCH, _MUCH_BESIDE_LABELLED_SPAM * dataset.is_spam.sum())
    return bool(mislabelled_ham(dataset, scores).sum() >= much)


def leaning_to_spam(dataset: Dataset, scores: Floats) -> Mask:
    """The presumed ham that is not to be believed in an inbox with much stray spam."""
    is_open = _open_to_doubt(dataset)
    return _highest(dataset, scores, is_open, int(np.sum(is_open & (scores > 0))))


def _highest(dataset: Dataset, scores: Floats, among: Mask, count: int) -> Mask:
    count = min(count, int(_MOST_HAM_DOUBTED * np.sum(~dataset.is_spam & dataset.is_user_label)))
    candidates = np.flatnonzero(among)
    chosen = np.zeros(len(dataset), bool)
    chosen[candidates[np.argsort(-scores[candidates], kind="stable")[:count]]] = True
    return chosen


def _open_to_doubt(dataset: Dataset) -> Mask:
    """Not mail from a domain that the user often keeps and has never junked, however it reads."""
    kept = Counter(dataset.sender_domain[~dataset.is_spam])
    regulars = {domain for domain, count in kept.items() if count >= _REGULAR_SENDER_MESSAGES}
    regulars -= set(dataset.sender_domain[dataset.is_spam])
    is_irregular = np.array([domain not in regulars for domain in dataset.sender_domain], bool)
    return np.asarray(~dataset.is_spam & (dataset.basis == LabelSource.PRESUMED) & is_irregular)
