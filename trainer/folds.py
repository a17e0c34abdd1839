"""Splitting mail so that a model is tried on senders that it has not learned."""

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer.keys import Flags, Indexes

FOLDS = 5


def grouped_folds(is_spam: Flags, domains: NDArray[np.object_], folds: int = FOLDS) -> Indexes:
    """The fold of each example. Ham and spam are each spread evenly, a sender's domain at a time.

    A domain too large for one fold runs on into the next, so that every fold gets both classes
    even when all mail comes from one domain.
    """
    fold_of = np.zeros(len(is_spam), np.intp)
    _, numbers = np.unique(domains, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(len(is_spam))[numbers]
    for label in (False, True):
        members = np.flatnonzero(is_spam == label)
        members = members[np.argsort(shuffled[members], kind="stable")]
        fold_of[members] = np.arange(len(members)) * folds // len(members)
    return fold_of
