"""Finding out how to learn from a dataset, and how well that does on mail not learned."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer.features.keys import Floats, Indexes, Mask
from hamkeep.trainer.training import label_noise
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.fitting import Fit, ModelKind, fit
from hamkeep.trainer.training.strangers import Strangers, is_outside_ham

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


# With plenty of mail, fewer folds give nearly the same scores in half the time.
_PLENTY, _FOLDS_WITH_PLENTY = 4000, 3
_MOST_ROUNDS = 4
# Held-out scores are worked out again while the kept spam that is newly found is more than this
# share of the labelled spam.
_WORTH_A_ROUND = 0.1


class HeldOut(NamedTuple):
    """Scores from models that had not learned the messages."""

    first: Floats
    second: Floats
    strangers_first: Floats
    strangers_second: Floats


@dataclass(frozen=True)
class Recipe:
    dataset: Dataset
    kind: ModelKind
    strangers: Strangers
    is_kept_spam: Mask
    """Presumed good mail that is set aside: it is neither learned nor measured."""

    def fit(self) -> tuple[Fit, Fit]:
        """The first opinion and the second."""
        return self._fit(np.ones(len(self.dataset), bool), self.strangers)

    def score_new_senders(self) -> HeldOut:
        """Every example's score from a model that has not learned its sender's domain."""
        folds = _FOLDS_WITH_PLENTY if len(self.dataset) >= _PLENTY else FOLDS
        fold_of = grouped_folds(self.dataset.is_spam, self.dataset.sender_domain, folds)
        return self._held_out(np.arange(len(self.dataset)), fold_of, folds)

    def score_new_messages(self, chosen: Indexes) -> HeldOut:
        """These examples' scores from models that have learned the rest of their senders' mail."""
        fold_of = np.random.default_rng(0).permutation(len(chosen)) % FOLDS
        return self._held_out(chosen, fold_of, FOLDS)

    def _fit(self, rows: Mask, strangers: Strangers) -> tuple[Fit, Fit]:
        # Other people's good mail would crowd out the user's own, so only the second learns it.
        learned = rows & ~self.is_kept_spam & ~is_outside_ham(self.dataset)
        part = self.dataset if learned.all() else self.dataset.rows(learned)
        first = fit(part, self.kind)
        return first, strangers.fit(part, first)

    def _held_out(self, chosen: Indexes, fold_of: Indexes, folds: int) -> HeldOut:
        first, second = np.zeros((2, len(self.dataset)))
        strangers_first, strangers_second = [], []
        for fold in range(folds):
            held = chosen[fold_of == fold]
            learned, held_strangers = self.strangers.split(fold, folds)
            first_fit, second_fit = self._fit(~np.isin(np.arange(len(first)), held), learned)
            part = self.dataset.rows(held)
            first[held], second[held] = first_fit.score(part), second_fit.score(part)
            strangers_first += [held_strangers.score(first_fit)]
            strangers_second += [held_strangers.score_dressed(self.dataset, second_fit)]
        return HeldOut(
            first[chosen], second[chosen], *map(np.concatenate, (strangers_first, strangers_second))
        )


def validate(dataset: Dataset, kind: ModelKind) -> tuple[Recipe, HeldOut]:
    """The recipe and its held-out scores.

    Setting kept spam aside makes the next model better at finding the rest, so this may repeat.
    """
    recipe = Recipe(dataset, kind, Strangers.for_mailbox(dataset), np.zeros(len(dataset), bool))
    for _ in range(_MOST_ROUNDS):
        held_out = recipe.score_new_senders()
        is_kept_spam = label_noise.kept_spam(dataset, held_out.first)
        newly_found = np.sum(is_kept_spam & ~recipe.is_kept_spam)
        recipe = replace(recipe, is_kept_spam=is_kept_spam)
        if newly_found <= _WORTH_A_ROUND * dataset.is_spam.sum():
            break
    return recipe, held_out
