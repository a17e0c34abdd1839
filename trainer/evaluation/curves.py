"""What every other threshold would have done: the sweep, and so the ROC and precision curves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from hamkeep.trainer.evaluation.judging import Judgement
from hamkeep.trainer.features.keys import Floats, Mask
from hamkeep.trainer.metrics import Confusion, percent

_POINTS = 150


@dataclass(frozen=True)
class Point:
    shift: float
    """How far above the chosen threshold this one lies."""
    ham_moved: int
    spam_missed: int
    ham_loss: float | None
    recall: float | None
    precision: float | None
    f1: float | None


@dataclass(frozen=True)
class Curves:
    ranking_error: float
    chosen: Point
    best_f1: Point
    sweep: list[Point]
    reading: str


def ranking_error(is_spam: Mask, scores: Floats) -> float:
    """1 - AUC: how often a good message outscores a spam, a tie counting half."""
    return round(1 - float(roc_auc_score(is_spam, scores)), 12)


def missed_at(ham_loss: float, is_spam: Mask, scores: Floats) -> int:
    """The spams missed at the best threshold, in hindsight, that loses no more than this."""
    ham = np.sort(scores[~is_spam])[::-1]
    return int(np.sum(scores[is_spam] <= ham[int(ham_loss * len(ham))]))


def curves_of(judgements: Sequence[Judgement]) -> Curves | None:
    """None unless there is both ham and spam."""
    is_spam = np.array([each.is_spam for each in judgements])
    margins = np.array([each.margin for each in judgements])
    ham, spam = np.sort(margins[~is_spam]), np.sort(margins[is_spam])
    if not len(ham) or not len(spam):
        return None

    def point(shift: float) -> Point:
        kept, missed = (int(scores.searchsorted(shift, "right")) for scores in (ham, spam))
        counts = Confusion(len(spam) - missed, len(ham) - kept, missed, kept)
        ratios = counts.ham_loss, counts.recall, counts.precision, counts.f_beta()
        return Point(float(shift), counts.false_positives, missed, *ratios)

    below_all = margins.min() - 0.01
    chosen = point(0)
    # F1 can peak only just above a good message. Of equals, the chosen threshold wins.
    best = max([chosen, *map(point, [*ham[::-1], below_all])], key=lambda each: each.f1 or 0)
    # The curves bend at the highest scores of good mail, so each of those gets a point.
    shifts = {0, best.shift, *ham[-_POINTS:], *np.linspace(below_all, margins.max(), _POINTS)}
    sweep = [point(shift) for shift in sorted(shifts)]
    return Curves(ranking_error(is_spam, margins), chosen, best, sweep, _read(chosen, best))


def _read(chosen: Point, best: Point) -> str:
    if best == chosen:
        return f"No other threshold has a higher F1 than the chosen one, {percent(chosen.f1)}."
    comparison = (
        f"F1 peaks at {percent(best.f1)}, against {percent(chosen.f1)} at the chosen threshold. "
        f"Good messages moved would go from {chosen.ham_moved:,} to {best.ham_moved:,}, and spams "
        f"missed from {chosen.spam_missed:,} to {best.spam_missed:,}."
    )
    if best.ham_moved > chosen.ham_moved:
        return f"{comparison} F1 counts both mistakes alike; hamkeep puts good mail first."
    return f"{comparison} That point is known only in hindsight."
