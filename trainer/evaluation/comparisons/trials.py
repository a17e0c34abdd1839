"""Trying one variant of the classifier on the folds, so that variants can be compared."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

import numpy as np

from hamkeep.config.schema import Config
from hamkeep.trainer.evaluation.curves import missed_at, ranking_error
from hamkeep.trainer.evaluation.splits import Split
from hamkeep.trainer.features.keys import Floats
from hamkeep.trainer.training.dataset import VOCABULARY_SIZE, Dataset, build_dataset
from hamkeep.trainer.training.fitting import ModelKind, fit

_HALVINGS = 4
_LEAST_OF_A_CLASS = 5

Difference = Literal["better", "worse", "unclear"]
# Takes the part to learn from, and returns what scores the rest.
Learner = Callable[[Dataset], Callable[[Dataset], Floats]]


@dataclass(frozen=True)
class Fold:
    learned: Dataset
    held: Dataset

    @classmethod
    def of(cls, split: Split) -> "Fold":
        # Good mail adds its words to the spelling list, which held-out mail must not do.
        # So it is labelled as spam while the features are built.
        held = [replace(entry.example, is_spam=True) for entry in split.held]
        both = build_dataset([*(entry.example for entry in split.learned), *held])
        is_held = np.arange(len(both)) >= len(split.learned)
        labels = np.array([entry.example.is_spam for entry in split.held])
        return cls(both.rows(~is_held), replace(both.rows(is_held), is_spam=labels))

    def select(self, without_families: Collection[str], vocabulary_size: int) -> "Fold":
        """With the features that the learned part alone chooses."""
        learned = self.learned.select(without_families, vocabulary_size)
        columns = self.held.keys.searchsorted(learned.keys)
        held = replace(self.held, matrix=self.held.matrix[:, columns], keys=learned.keys)
        return Fold(learned, held)

    def thinned(self, step: int) -> "Fold":
        """Learning from a random 1 in `step` of each class. Larger samples contain the smaller."""
        order = np.random.default_rng(0).permutation(len(self.learned))
        is_spam = self.learned.is_spam[order]
        kept = np.concatenate([order[is_spam][::step], order[~is_spam][::step]])
        return Fold(self.learned.rows(np.sort(kept)), self.held)


@dataclass(frozen=True)
class Trial:
    name: str
    messages: int
    """How many were learned from, in an average fold."""
    ranking_error: float
    ranking_error_by_fold: list[float]
    errors: int
    """Counted at a score of zero, not at the stricter threshold that moves mail."""
    error_rate: float
    missed_at_limit: float
    """The share of spam missed at each fold's best threshold within `max_ham_loss`."""

    def against(self, other: "Trial") -> Difference:
        """A difference counts only if every fold shows it."""
        gaps = np.subtract(self.ranking_error_by_fold, other.ranking_error_by_fold)
        return "better" if all(gaps < 0) else "worse" if all(gaps > 0) else "unclear"


def linear(kind: ModelKind, regularisation: float = 1.0) -> Learner:
    return lambda dataset: fit(dataset, kind, regularisation).score


@dataclass(frozen=True)
class Comparison:
    """The same folds for every trial. What a trial does not name is as configured."""

    folds: Sequence[Fold]
    config: Config

    def trial(
        self,
        name: str,
        learn: Learner | None = None,
        *,
        without_families: Collection[str] | None = None,
        vocabulary_size: int = VOCABULARY_SIZE,
    ) -> Trial:
        if without_families is None:
            without_families = self.config.model.without_families
        folds = [fold.select(without_families, vocabulary_size) for fold in self.folds]
        learn = learn or linear(self.config.model.kind)
        results = [(fold.held.is_spam, _held_scores(fold, learn)) for fold in folds]
        by_fold = [ranking_error(*result) for result in results]
        errors = sum(int(np.sum((scores > 0) != is_spam)) for is_spam, scores in results)
        missed = sum(missed_at(self.config.max_ham_loss, *result) for result in results)
        labels = np.concatenate([is_spam for is_spam, _ in results])
        return Trial(
            name,
            messages=round(fmean(len(fold.learned) for fold in folds)),
            ranking_error=fmean(by_fold),
            ranking_error_by_fold=by_fold,
            errors=errors,
            error_rate=errors / len(labels),
            missed_at_limit=missed / int(labels.sum()),
        )

    def growing(self) -> list["Comparison"]:
        """Comparisons that learn from twice as much mail each, ending with all of it."""
        scarcest = min(np.bincount(fold.learned.is_spam).min() for fold in self.folds)
        steps = [2**halvings for halvings in range(_HALVINGS, -1, -1)]
        return [
            replace(self, folds=[fold.thinned(step) for fold in self.folds])
            for step in steps
            if scarcest // step >= _LEAST_OF_A_CLASS
        ]

    def on_own_training(self) -> "Comparison":
        """Each model is tried on the very mail that it learned."""
        return replace(self, folds=[Fold(fold.learned, fold.learned) for fold in self.folds])


def _held_scores(fold: Fold, learn: Learner) -> Floats:
    if not len(fold.learned.keys):  # The only family in use has no features in this mail.
        return np.zeros(len(fold.held))
    return learn(fold.learned)(fold.held)
