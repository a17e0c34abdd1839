"""Whether one model's verdicts are clearly worse than another's, on the same mail."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy.special import bdtrc

from hamkeep.trainer.features.keys import Mask
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.training.examples import Example
from hamkeep.trainer.training.pipeline import Training

# How unlikely the extra mistakes must be by chance. Lost good mail needs less proof.
_CHANCE_FOR_HAM, _CHANCE_FOR_SPAM = 0.1, 0.01
_NOTICEABLE_SHARE_OF_SPAM = 0.1


def why_worse(is_spam: Mask, moved_now: Mask, moved_then: Mask) -> str | None:
    """The reason in words, or None. `moved_then` is the new model's."""
    lost_now, lost_then = moved_now & ~is_spam, moved_then & ~is_spam
    if _chance_of(lost_then, lost_now) < _CHANCE_FOR_HAM:
        return (
            f"it would move {lost_then.sum()} of {(~is_spam).sum()} good messages, "
            f"against {lost_now.sum()} now"
        )
    missed_now, missed_then = ~moved_now & is_spam, ~moved_then & is_spam
    if (
        lost_then.sum() >= lost_now.sum()  # Saving good mail is worth missing spam for.
        and missed_then.sum() - missed_now.sum() > _NOTICEABLE_SHARE_OF_SPAM * is_spam.sum()
        and _chance_of(missed_then, missed_now) < _CHANCE_FOR_SPAM
    ):
        return (
            f"it would miss {missed_then.sum()} of {is_spam.sum()} spams, "
            f"against {missed_now.sum()} now"
        )
    return None


def _chance_of(new_mistakes: Mask, old_mistakes: Mask) -> float:
    """That equally good models would differ so much in the old one's favour (a sign test)."""
    worse, differing = (new_mistakes & ~old_mistakes).sum(), (new_mistakes != old_mistakes).sum()
    return float(bdtrc(worse - 1, differing, 0.5)) if worse else 1.0


def clearly_worse(training: Training, current: Model, unseen: Mapping[int, Example]) -> str | None:
    """Why the new model should not replace `current`, if it should not.

    `unseen` holds, by their index in the training, recent examples that `current` never learned.
    """
    indexes = np.fromiter(unseen, np.intp)
    is_spam = np.array([example.is_spam for example in unseen.values()], bool)
    old_scores = np.array(current.score_all(example.message for example in unseen.values()))
    worse = partial(why_worse, is_spam, old_scores > current.threshold)
    threshold = training.model.threshold
    # The held-out scores are at hand, but they treat every sender as new, which `current` does not
    # have to. So if they look worse, the new model gets a second, fairer trial.
    if not worse(np.take(training.held_out, indexes) > threshold):
        return None
    return worse(training.score_as_new(indexes) > threshold)
