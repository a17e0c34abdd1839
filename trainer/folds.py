"""Splitting a dataset so that a model is tried on senders that it has not learned."""

from collections.abc import Callable

import numpy as np

from hamkeep.trainer.dataset import Dataset
from hamkeep.trainer.keys import Floats, Indexes

FOLDS = 5

# Takes the part to learn from, and returns what scores the rest.
Learner = Callable[[Dataset], Callable[[Dataset], Floats]]


def grouped_folds(dataset: Dataset, folds: int = FOLDS) -> Indexes:
    """The fold of each example. Ham and spam are each spread evenly, a sender's domain at a time.

    A domain too large for one fold runs on into the next, so that every fold gets both classes
    even when all mail comes from one domain.
    """
    fold_of = np.zeros(len(dataset), np.intp)
    _, domains = np.unique(dataset.sender_domain, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(len(dataset))[domains]
    for label in (False, True):
        members = np.flatnonzero(dataset.is_spam == label)
        members = members[np.argsort(shuffled[members], kind="stable")]
        fold_of[members] = np.arange(len(members)) * folds // len(members)
    return fold_of
