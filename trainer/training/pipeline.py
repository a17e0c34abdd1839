"""From examples to a model with its threshold."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hamkeep.config.errors import UsageError
from hamkeep.config.families import FAMILIES
from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.features.keys import Floats, Indexes, Mask
from hamkeep.trainer.mail.trust_boundary import TrustBoundary
from hamkeep.trainer.scoring.model import Model, Summary
from hamkeep.trainer.scoring.second_opinion import SecondOpinion
from hamkeep.trainer.scoring.weighting import TEXT, groups_of
from hamkeep.trainer.training.cross_validation import Recipe, validate
from hamkeep.trainer.training.dataset import Dataset, build_dataset
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM, Example, LabelSource, NotEnoughMail
from hamkeep.trainer.training.threshold import Targets, choose_thresholds


@dataclass(frozen=True)
class Training:
    model: Model
    held_out: list[float]
    """Each example's score from a model that had not seen it."""
    doubted: list[int]
    """The presumed labels that the model doubts, by index."""
    recipe: Recipe

    def score_as_new(self, chosen: Indexes) -> Floats:
        """These examples' scores from models that have learned the rest of their senders' mail."""
        held_out, model = self.recipe.score_new_messages(chosen), self.model
        return model.second_opinion.combine(held_out.first, held_out.second, model.threshold)


def train(
    examples: Iterable[Example],
    *,
    target_precision: float,
    max_ham_loss: float,
    settings: ModelSettings,
    inbox_spam_share: float | None = None,
    boundary: TrustBoundary | None = None,
) -> Training:
    """Without a `boundary`, it is learned from the examples."""
    return train_on(
        build_dataset(examples, boundary),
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
    ham, spam = dataset.is_measured & ~dataset.is_spam, dataset.is_measured & dataset.is_spam
    if ham.sum() < MIN_HAM or spam.sum() < MIN_SPAM:
        raise NotEnoughMail(int(ham.sum()), int(spam.sum()))
    if inbox_spam_share is None:
        inbox_spam_share = float(spam.sum() / dataset.is_measured.sum())
    targets = Targets(target_precision, max_ham_loss, inbox_spam_share)

    recipe, held_out = validate(_with_usable_features(dataset, settings), settings.kind)
    first, second = recipe.fit()
    threshold, second_threshold = choose_thresholds(recipe, held_out, targets)
    opinion = SecondOpinion(second.weights.astype(np.float32), second_threshold)
    scores = opinion.combine(held_out.first, held_out.second, threshold)
    is_moved = scores > threshold
    is_spared = (held_out.first > threshold) & ~is_moved
    is_lost = is_moved & ~recipe.is_kept_spam
    summary = _summary(
        is_lost[ham], is_moved[spam], is_spared[spam], targets, dataset.needs_shared_spam
    )
    scales, weights = first.scales.astype(np.float32), first.weights.astype(np.float32)
    model = Model(
        first.keys, scales, weights, dataset.lexicon, threshold, opinion, summary, dataset.boundary
    )
    is_disputed = np.where(dataset.is_spam, scores < -threshold, is_moved)
    doubted = np.flatnonzero(is_disputed & dataset.is_from(LabelSource.PRESUMED))
    return Training(model, scores.tolist(), doubted.tolist(), recipe)


def _with_usable_features(dataset: Dataset, settings: ModelSettings) -> Dataset:
    if set(settings.without_families) >= set(FAMILIES):
        raise UsageError("model.without_families leaves no features. Take a family off the list.")
    if dataset.needs_shared_spam:
        # Outside the text, what most of either class shares may only tell the accounts apart.
        sizes = np.bincount(dataset.is_spam)[:, None]
        is_common = (dataset.feature_counts() > sizes / 2).any(axis=0)
        dataset = dataset.columns(~is_common | (groups_of(dataset.keys) == TEXT))
    return dataset.select(settings.without_families)


def _summary(
    ham_moved: Mask, spam_moved: Mask, spam_spared: Mask, targets: Targets, spam_is_shared: bool
) -> Summary:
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
        spam_spared=float(spam_spared.mean()),
        spam_is_shared=spam_is_shared,
    )
