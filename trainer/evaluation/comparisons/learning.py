"""Learning curves: would more mail help, or better features?"""

from dataclasses import dataclass

from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Trial
from hamkeep.trainer.evaluation.progress import Track
from hamkeep.trainer.metrics import percent

_LEAST_ERRORS_TO_READ = 10
_STILL_FALLING = 0.9


@dataclass(frozen=True)
class Learning:
    training: list[Trial]
    validation: list[Trial]
    reading: str


def study_learning(comparison: Comparison, track: Track) -> Learning:
    training, validation = [], []
    for smaller in track(comparison.growing(), "Drawing learning curves"):
        training.append(smaller.on_own_training().trial("training"))
        validation.append(smaller.trial("validation"))
    return Learning(training, validation, read_learning(training[-1], *validation[-2:]))


def read_learning(training: Trial, on_half: Trial, on_all: Trial) -> str:
    facts = (
        f"Cut at a score of zero, it gets {percent(training.error_rate)} of the mail it learned "
        "wrong, and "
        f"{percent(on_all.error_rate)} of other mail; with half as much to learn from, "
        f"{percent(on_half.error_rate)}."
    )
    if on_all.errors < _LEAST_ERRORS_TO_READ:
        advice = "Threshold aside, its errors are too few to show what would help."
    elif training.error_rate > on_all.error_rate / 2:
        advice = "More features would help, or truer labels: it cannot fit even what it has seen."
    elif on_all.error_rate < on_half.error_rate * _STILL_FALLING:
        advice = "More mail would help: the errors are still falling."
    else:
        advice = "More of the same mail would help little: try more features, or check the labels."
    return f"{advice} {facts}"
