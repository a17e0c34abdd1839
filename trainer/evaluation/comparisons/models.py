"""Five kinds of model on the same folds, with less mail and with more."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from hamkeep.trainer.evaluation.comparisons.baselines import learn_network, learn_tree
from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Trial, linear
from hamkeep.trainer.evaluation.formatting import listed
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.training.fitting import ModelKind

TITLES = {
    "svm": "linear SVM",
    "logistic": "logistic regression",
    "naive_bayes": "naive Bayes",
    "tree": "decision tree",
    "network": "hidden-layer network",
}
_LINEAR = get_args(ModelKind)
_LEARNERS = {kind: linear(kind) for kind in _LINEAR} | {
    "tree": learn_tree,
    "network": learn_network,
}


@dataclass(frozen=True)
class Models:
    rankings: list[list[Trial]]
    """From the least mail to the most; in each, the best model first."""
    reading: str


def study_models(comparison: Comparison, track: Track) -> Models:
    rankings = [
        sorted(
            (smaller.trial(name, learn) for name, learn in _LEARNERS.items()),
            key=lambda trial: trial.ranking_error,
        )
        for smaller in track(comparison.growing(), "Comparing models")
    ]
    return Models(rankings, read_models(rankings, comparison.config.model.kind))


def read_models(rankings: Sequence[Sequence[Trial]], kind: str) -> str:
    least, most = rankings[0], rankings[-1]
    in_use = next(trial for trial in most if trial.name == kind)
    better = [each for each in most if each.name in _LINEAR and each.against(in_use) == "better"]
    advice = (
        f"{TITLES[better[0].name]} beats it in every fold: set model.kind to {better[0].name}."
        if better
        else "no other linear model beats it in every fold."
    )
    return f"{_leaders(least)} {_leaders(most)} You use {TITLES[kind]}, and {advice}"


def _leaders(ranking: Sequence[Trial]) -> str:
    best = ranking[0]
    names = [TITLES[each.name] for each in ranking if each.ranking_error == best.ranking_error]
    return f"Best with {best.messages:,} messages: {listed(names)}."
