"""Finding out how to learn from a dataset, and how well that does on mail not learned."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer.features.keys import Floats, Indexes, Mask
from hamkeep.trainer.training import label_noise
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.fitting import Fit, ModelKind, fit

FOLDS = 5


def grouped_folds(is_spam: Mask, domains: NDArray[np.object_], folds: int = FOLDS) -> Indexes:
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


# With plenty of mail, two thirds of it teach nearly as much as four fifths, in half the time.
_PLENTY, _FOLDS_WITH_PLENTY = 4000, 3
# A simpler model cannot learn wrong labels by heart. With 85% of the spam labelled as ham, the
# ranking error after cleaning was 0.5%, against 13% at the usual strength.
_CLEANING_REGULARISATION = 6
_CLEANING_ROUNDS = 3


@dataclass(frozen=True)
class Recipe:
    dataset: Dataset
    kind: ModelKind
    believed: Mask
    """The examples to learn from."""
    regularisation: float = 1

    def fit(self, without: Indexes | None = None) -> Fit:
        learned = self.believed.copy()
        if without is not None:
            learned[without] = False
        part = self.dataset if learned.all() else self.dataset.rows(learned)
        return fit(part, self.kind, self.regularisation)

    def score_new_senders(self) -> Floats:
        """Every example's score from a model that has not learned its sender's domain."""
        folds = _FOLDS_WITH_PLENTY if len(self.dataset) >= _PLENTY else FOLDS
        fold_of = grouped_folds(self.dataset.is_spam, self.dataset.sender_domain, folds)
        return self._held_out(np.arange(len(self.dataset)), fold_of)

    def score_new_messages(self, chosen: Indexes) -> Floats:
        """These examples' scores from models that have learned the rest of their senders' mail."""
        return self._held_out(chosen, np.random.default_rng(0).permutation(len(chosen)) % FOLDS)

    def _held_out(self, chosen: Indexes, fold_of: Indexes) -> Floats:
        scores = np.zeros(len(chosen))
        for fold in np.unique(fold_of):
            held = chosen[fold_of == fold]
            scores[fold_of == fold] = self.fit(without=held).score(self.dataset.rows(held))
        return scores


def validate(dataset: Dataset, kind: ModelKind) -> tuple[Recipe, Floats]:
    """The recipe and its held-out scores. It leaves out stray spam, if there is much of it."""
    recipe = Recipe(dataset, kind, np.ones(len(dataset), bool))
    scores = recipe.score_new_senders()
    if label_noise.has_much_mislabelled_ham(dataset, scores):
        recipe = replace(recipe, regularisation=_CLEANING_REGULARISATION)
        scores = recipe.score_new_senders()
        for _ in range(_CLEANING_ROUNDS):
            recipe = replace(recipe, believed=~label_noise.leaning_to_spam(dataset, scores))
            scores = recipe.score_new_senders()
    return recipe, scores
