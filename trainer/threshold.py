"""Choosing the threshold from held-out scores."""

from dataclasses import dataclass

import numpy as np

from hamkeep.trainer.keys import Floats
from hamkeep.trainer.model import Summary


@dataclass(frozen=True)
class Choice:
    threshold: float
    unsure_above: float
    summary: Summary


def choose_threshold(
    ham: Floats,
    spam: Floats,
    *,
    target_precision: float,
    max_ham_loss: float,
    inbox_spam_share: float | None = None,
) -> Choice:
    """`ham` and `spam` are held-out scores."""
    low, high = float(np.median(ham)), float(np.median(spam))
    share = len(spam) / (len(ham) + len(spam)) if inbox_spam_share is None else inbox_spam_share
    allowed = min(max_ham_loss, max((1 - target_precision) * share, max_ham_loss / 4))
    way = 0.74 + 1.2 / np.sqrt(len(ham)) + 0.06 * np.log(0.001 / max(allowed, 1e-6))
    threshold = low + float(way) * (high - low)
    recall, ham_loss = float(np.mean(spam > threshold)), float(np.mean(ham > threshold))
    moved = share * recall + (1 - share) * ham_loss
    precision = share * recall / moved if moved else 1.0
    met = precision >= target_precision and ham_loss <= max_ham_loss
    summary = Summary(
        len(ham), len(spam), precision, recall, ham_loss, target_precision, max_ham_loss, met
    )
    return Choice(threshold, min(threshold, (low + high) / 2), summary)
