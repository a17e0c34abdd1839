"""The size of the vocabulary, and the strength of regularisation."""

from dataclasses import dataclass

from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Trial, linear
from hamkeep.trainer.evaluation.formatting import fine_percent, listed
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.training.dataset import VOCABULARY_SIZE

_VOCABULARY_SIZES = sorted({100, 300, 1000, 3000, 10_000, 50_000, VOCABULARY_SIZE})
_STRENGTHS = (0.01, 0.1, 1, 10, 100)


@dataclass(frozen=True)
class Tuning:
    values: list[float]
    trials: list[Trial]
    in_use: Trial
    reading: str


def study_vocabulary(comparison: Comparison, track: Track) -> Tuning:
    sizes = track(_VOCABULARY_SIZES, "Trying vocabulary sizes")
    trials = {size: comparison.trial(f"{size:,} words", vocabulary_size=size) for size in sizes}
    return _tuning([*trials], [*trials.values()], trials[VOCABULARY_SIZE])


def study_regularisation(comparison: Comparison, track: Track) -> Tuning:
    trials = {
        strength: comparison.trial(
            f"strength {strength:g}", linear(comparison.config.model.kind, strength)
        )
        for strength in track(_STRENGTHS, "Trying regularisation")
    }
    return _tuning([*trials], [*trials.values()], trials[1])


def _tuning(values: list[float], trials: list[Trial], in_use: Trial) -> Tuning:
    findings = [
        f"Every fold does {difference} with {listed(names)}."
        for difference in ("better", "worse")
        if (names := [trial.name for trial in trials if trial.against(in_use) == difference])
    ]
    error = fine_percent(in_use.ranking_error)
    others = " ".join(findings) or "No other choice does better, or worse, in every fold."
    reading = f"hamkeep uses {in_use.name}, with a ranking error of {error}. {others}"
    return Tuning(values, trials, in_use, reading)
