"""From examples to a model with its threshold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc

from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.dataset import Dataset, build_dataset
from hamkeep.trainer.examples import MIN_HAM, MIN_SPAM, Basis, Example, NotEnoughMail
from hamkeep.trainer.fitting import fit
from hamkeep.trainer.folds import grouped_folds, held_out_scores
from hamkeep.trainer.model import Model
from hamkeep.trainer.threshold import choose_threshold


@dataclass(frozen=True)
class Training:
    model: Model
    held_out: list[float]
    """Each example's score from a model that had not seen it."""
    doubted: list[int]
    """The presumed labels that the model doubts, by index."""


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
    own_ham, own_spam = dataset.is_judge & ~dataset.is_spam, dataset.is_judge & dataset.is_spam
    if own_ham.sum() < MIN_HAM or own_spam.sum() < MIN_SPAM:
        raise NotEnoughMail(int(own_ham.sum()), int(own_spam.sum()))
    dataset = dataset.select(settings.without_families)
    scores = held_out_scores(
        dataset, lambda part: fit(part, settings.kind).score, grouped_folds(dataset)
    )
    choice = choose_threshold(
        scores[own_ham],
        scores[own_spam],
        target_precision=target_precision,
        max_ham_loss=max_ham_loss,
        inbox_spam_share=inbox_spam_share,
    )
    final = fit(dataset, settings.kind)
    model = Model(
        dataset.keys,
        final.scales.astype(np.float32),
        final.weights.astype(np.float32),
        dataset.lexicon,
        final.bias,
        choice.threshold,
        choice.unsure_above,
        choice.summary,
    )
    disputed = np.where(
        dataset.is_spam, scores < np.median(scores[own_ham]), scores > choice.threshold
    )
    doubted = np.flatnonzero(disputed & (dataset.basis == Basis.PRESUMED))
    return Training(model, scores.tolist(), doubted.tolist())


def clearly_worse(training: Training, current: Model, unseen: Mapping[int, Example]) -> str | None:
    """Why the new model should not replace `current`, if chance cannot explain its mistakes."""
    truth = np.array([example.is_spam for example in unseen.values()], bool)
    old = np.array(current.score_all(example.message for example in unseen.values()))
    new = np.array([training.held_out[index] for index in unseen])
    old_wrong, new_wrong = (
        (old > current.threshold) != truth,
        (new > training.model.threshold) != truth,
    )
    for among, what in ((~truth, "move {} recent good messages"), (truth, "miss {} recent spams")):
        worse, better = (new_wrong & ~old_wrong)[among].sum(), (old_wrong & ~new_wrong)[among].sum()
        if worse and bdtrc(worse - 1, worse + better, 0.5) < 0.01:
            mistakes = what.format(new_wrong[among].sum())
            return f"it would {mistakes}, against {old_wrong[among].sum()} now"
    return None
