"""From examples to a model with its threshold."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hamkeep.config.errors import UsageError
from hamkeep.config.schema import ModelSettings
from hamkeep.trainer import doubts
from hamkeep.trainer.comparison import why_worse
from hamkeep.trainer.dataset import Dataset, build_dataset
from hamkeep.trainer.examples import MIN_HAM, MIN_SPAM, Basis, Example, NotEnoughMail
from hamkeep.trainer.fitting import ModelKind, fit
from hamkeep.trainer.folds import FOLDS, grouped_folds, held_out_scores
from hamkeep.trainer.keys import Flags, Floats, Indexes
from hamkeep.trainer.kinds import FAMILIES
from hamkeep.trainer.model import Model, Summary
from hamkeep.trainer.threshold import Targets, choose_threshold

_CLEANING_ROUNDS = 2
# With plenty of mail, two thirds of it teach nearly as much as four fifths, in half the time.
_PLENTY, _FOLDS_WITH_PLENTY = 4000, 3


@dataclass(frozen=True)
class Training:
    model: Model
    held_out: list[float]
    """Each example's score from a model that had not seen it."""
    doubted: list[int]
    """The presumed labels that the model doubts, by index."""
    retry: Callable[[Indexes], Floats]
    """Scores these examples anew, with models that know all other mail from their senders."""


def train(
    examples: Iterable[Example],
    *,
    target_precision: float,
    max_ham_loss: float,
    settings: ModelSettings,
    inbox_spam_share: float | None = None,
) -> Training:
    return train_on(
        build_dataset(examples),
        target_precision=target_precision,
        max_ham_loss=max_ham_loss,
        settings=settings,
        inbox_spam_share=inbox_spam_share,
    )


def train_on(
    dataset: Dataset,
    *,
    target_precision: float,
    max_ham_loss: float,
    settings: ModelSettings,
    inbox_spam_share: float | None = None,
) -> Training:
    ham, spam = dataset.is_judge & ~dataset.is_spam, dataset.is_judge & dataset.is_spam
    if ham.sum() < MIN_HAM or spam.sum() < MIN_SPAM:
        raise NotEnoughMail(int(ham.sum()), int(spam.sum()))
    if set(settings.without_families) >= set(FAMILIES):
        raise UsageError("model.without_families leaves no features. Take a family off the list.")
    dataset = dataset.select(settings.without_families)
    scores, believed = _cross_validate(dataset, settings.kind)
    if inbox_spam_share is None:
        inbox_spam_share = float(spam.sum() / dataset.is_judge.sum())
    targets = Targets(target_precision, max_ham_loss, inbox_spam_share)

    threshold = _threshold(dataset, scores, believed, targets)
    is_moved = scores > threshold
    is_lost = is_moved & believed & ~doubts.stray_spam(dataset, scores)
    final = fit(dataset if believed.all() else dataset.rows(believed), settings.kind)
    model = Model(
        dataset.keys,
        final.scales.astype(np.float32),
        final.weights.astype(np.float32),
        dataset.lexicon,
        threshold,
        _summary(is_lost[ham], is_moved[spam], targets),
    )
    is_disputed = np.where(dataset.is_spam, scores < -threshold, is_moved)
    doubted = np.flatnonzero(is_disputed & (dataset.basis == Basis.PRESUMED))
    return Training(
        model, scores.tolist(), doubted.tolist(), partial(_retry, dataset, believed, settings.kind)
    )


def _cross_validate(dataset: Dataset, kind: ModelKind) -> tuple[Floats, Flags]:
    """Held-out scores, and which examples to learn from."""
    fold_of = grouped_folds(dataset, FOLDS if len(dataset) < _PLENTY else _FOLDS_WITH_PLENTY)

    def scores_from(believed: Flags, regularisation: float = 1) -> Floats:
        return held_out_scores(
            dataset, lambda part: fit(part, kind, regularisation).score, fold_of, believed
        )

    believed = np.ones(len(dataset), bool)
    scores = scores_from(believed)
    if not doubts.has_much_stray_spam(dataset, scores):
        return scores, believed
    # A simpler model cannot learn the wrong labels by heart, so it finds far more of them.
    scores = scores_from(believed, regularisation=10)
    for _ in range(_CLEANING_ROUNDS):
        believed = ~doubts.leaning_to_spam(dataset, scores)
        scores = scores_from(believed)
    return scores, believed


def _threshold(dataset: Dataset, scores: Floats, believed: Flags, targets: Targets) -> float:
    ham = dataset.is_judge & ~dataset.is_spam & believed
    ham &= ~doubts.stray_spam(dataset, scores, deviations=2)
    # Where much of the presumed ham was spam, what is left of its tail still is.
    tail = ham if believed.all() else ham & (dataset.basis == Basis.CONFIRMED)
    worst = _worst_of_each_sender(dataset.sender[tail], scores[tail])
    return choose_threshold(scores[ham], worst, doubts.typical_spam_score(dataset, scores), targets)


def _retry(dataset: Dataset, believed: Flags, kind: ModelKind, chosen: Indexes) -> Floats:
    scores = np.zeros(len(chosen))
    for part in np.array_split(np.random.default_rng(0).permutation(len(chosen)), FOLDS):
        learned = believed.copy()
        learned[chosen[part]] = False
        scores[part] = fit(dataset.rows(learned), kind).score(dataset.rows(chosen[part]))
    return scores


def _worst_of_each_sender(senders: NDArray[np.object_], scores: Floats) -> Floats:
    order = scores.argsort()
    return np.array(list(dict(zip(senders[order], scores[order], strict=True)).values()))


def _summary(ham_moved: Flags, spam_moved: Flags, targets: Targets) -> Summary:
    recall, ham_loss = float(spam_moved.mean()), float(ham_moved.mean())
    caught, lost = targets.spam_share * recall, (1 - targets.spam_share) * ham_loss
    precision = caught / (caught + lost) if lost else 1.0
    return Summary(
        len(ham_moved),
        len(spam_moved),
        precision,
        recall,
        ham_loss,
        targets.precision,
        targets.ham_loss,
        targets_met=precision >= targets.precision and ham_loss <= targets.ham_loss,
    )


def clearly_worse(training: Training, current: Model, unseen: Mapping[int, Example]) -> str | None:
    """Why the new model should not replace `current`, if it should not.

    `unseen` holds, by their index in the training, recent examples that `current` never learned.
    """
    indexes = np.fromiter(unseen, np.intp)
    is_spam = np.array([example.is_spam for example in unseen.values()], bool)
    old_scores = np.array(current.score_all(example.message for example in unseen.values()))
    worse = partial(why_worse, is_spam, old_scores > current.threshold)
    threshold = training.model.threshold
    # Held-out scores treat every sender as new, which `current` need not. They can only acquit.
    return worse(np.take(training.held_out, indexes) > threshold) and worse(
        training.retry(indexes) > threshold
    )
