"""Finding the spam among mail that is only presumed good."""

from collections import Counter

import numpy as np

from hamkeep.trainer.features.keys import Floats, Mask
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.examples import LabelSource

_REGULAR_SENDER_MESSAGES = 3
_MOST_HAM_DOUBTED = 0.8  # Some good mail must be left to learn from.


def spam_quantile(dataset: Dataset, scores: Floats, share: float) -> float:
    """The score below which this share of the spam lies.

    Once hamkeep runs, the user junks only what it missed, which scores low. So its own catches
    may raise the result. They never lower it.
    """
    judged = dataset.is_spam & dataset.is_measured
    with_catches = judged | dataset.is_spam & dataset.is_from(LabelSource.OWN_VERDICT)
    return float(max(np.quantile(scores[each], share) for each in (judged, with_catches)))


def kept_spam(dataset: Dataset, scores: Floats) -> Mask:
    """The highest-scoring presumed ham, as much of it as is likely to be spam that nobody moved.

    Three quarters of any spam score above the spam's lower quartile, and next to no good mail
    does. So there is about a third more than is seen there.
    """
    suspects = np.flatnonzero(_open_to_doubt(dataset) & (scores > 0))
    likely = np.sum(scores[suspects] > spam_quantile(dataset, scores, 0.25)) / 0.75
    most = _MOST_HAM_DOUBTED * np.sum(~dataset.is_spam & dataset.is_user_label)
    count = int(min(likely, most))
    is_kept_spam = np.zeros(len(dataset), bool)
    is_kept_spam[suspects[np.argsort(-scores[suspects], kind="stable")[:count]]] = True
    return is_kept_spam


def _open_to_doubt(dataset: Dataset) -> Mask:
    """Not mail from a domain that the user often keeps and has never junked, however it reads."""
    kept = Counter(dataset.sender_domain[~dataset.is_spam])
    regulars = {domain for domain, count in kept.items() if count >= _REGULAR_SENDER_MESSAGES}
    regulars -= set(dataset.sender_domain[dataset.is_spam])
    is_irregular = np.array([domain not in regulars for domain in dataset.sender_domain], bool)
    return np.asarray(~dataset.is_spam & dataset.is_from(LabelSource.PRESUMED) & is_irregular)
