"""From examples to a model with its threshold."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hamkeep.config.errors import UsageError
from hamkeep.config.families import FAMILIES
from hamkeep.config.schema import ModelSettings
from hamkeep.trainer.features.keys import Floats, Mask
from hamkeep.trainer.mail.trust_boundary import TrustBoundary
from hamkeep.trainer.scoring.model import Model, Summary
from hamkeep.trainer.training import label_noise
from hamkeep.trainer.training.cross_validation import Recipe, validate
from hamkeep.trainer.training.dataset import Dataset, build_dataset
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM, Example, LabelSource, NotEnoughMail
from hamkeep.trainer.training.threshold import HeldOut, Targets, choose_threshold, narrowness

_CAUTION_AFTER_CLEANING = 5


@dataclass(frozen=True)
class Training:
    model: Model
    held_out: list[float]
    """Each example's score from a model that had not seen it."""
    doubted: list[int]
    """The presumed labels that the model doubts, by index."""
    recipe: Recipe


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
    ham, spam = dataset.is_user_label & ~dataset.is_spam, dataset.is_user_label & dataset.is_spam
    if ham.sum() < MIN_HAM or spam.sum() < MIN_SPAM:
        raise NotEnoughMail(int(ham.sum()), int(spam.sum()))
    if set(settings.without_families) >= set(FAMILIES):
        raise UsageError("model.without_families leaves no features. Take a family off the list.")
    if inbox_spam_share is None:
        inbox_spam_share = float(spam.sum() / dataset.is_user_label.sum())
    targets = Targets(target_precision, max_ham_loss, inbox_spam_share)

    recipe, scores = validate(dataset.select(settings.without_families), settings.kind)
    held_out, aims = _held_out(recipe, scores, targets)
    threshold = choose_threshold(held_out, aims)
    is_moved = scores > threshold
    is_stray = ~recipe.believed | label_noise.mislabelled_ham(dataset, scores)
    summary = _summary((is_moved & ~is_stray)[ham], is_moved[spam], targets, held_out.narrowness)
    final = recipe.fit()
    scales, weights = final.scales.astype(np.float32), final.weights.astype(np.float32)
    model = Model(
        final.keys, scales, weights, dataset.lexicon, threshold, summary, dataset.boundary
    )
    is_disputed = np.where(dataset.is_spam, scores < -threshold, is_moved)
    doubted = np.flatnonzero(is_disputed & (dataset.basis == LabelSource.PRESUMED))
    return Training(model, scores.tolist(), doubted.tolist(), recipe)


def _held_out(recipe: Recipe, scores: Floats, targets: Targets) -> tuple[HeldOut, Targets]:
    """What the threshold is chosen from, and what it is to aim at."""
    dataset = recipe.dataset
    ham, spam = dataset.is_user_label & ~dataset.is_spam, dataset.is_user_label & dataset.is_spam
    ham &= ~label_noise.mislabelled_ham(dataset, scores, deviations=2)
    tail = ham
    if not recipe.believed.all():
        # Much of the presumed ham was spam. Its tail says nothing, and the spam-like good mail in
        # it went unlearned, so aim lower.
        tail = ham & (dataset.basis == LabelSource.CONFIRMED)
        targets = replace(targets, ham_loss=targets.allowed_loss / _CAUTION_AFTER_CLEANING)
    rising = np.flatnonzero(tail)[scores[tail].argsort()]
    worst_by_sender = dict(zip(dataset.sender[rising], scores[rising], strict=True))
    held_out = HeldOut(
        ham=scores[ham],
        worst_of_each_sender=list(worst_by_sender.values()),
        narrowness=narrowness(dataset, ham & recipe.believed, spam),
        spam=scores[spam],
        typical_spam=label_noise.typical_spam_score(dataset, scores),
    )
    return held_out, targets


def _summary(ham_moved: Mask, spam_moved: Mask, targets: Targets, narrowness: float) -> Summary:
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
        narrowness=narrowness,
    )
