"""Each feature family switched off, and on by itself."""

from dataclasses import dataclass

from hamkeep.config.families import FAMILIES
from hamkeep.trainer.evaluation.comparisons.trials import Comparison, Trial
from hamkeep.trainer.evaluation.formatting import listed
from hamkeep.trainer.evaluation.progress import Track


@dataclass(frozen=True)
class Families:
    every: Trial
    without: list[Trial]
    alone: list[Trial]
    reading: str


def study_families(comparison: Comparison, track: Track) -> Families:
    every = comparison.trial("all families", without_families=())
    without, alone = [], []
    for family in track(list(FAMILIES), "Switching feature families"):
        without.append(comparison.trial(family, without_families=[family]))
        alone.append(comparison.trial(family, without_families=set(FAMILIES) - {family}))
    return Families(every, without, alone, read_families(every, without))


def read_families(every: Trial, without: list[Trial]) -> str:
    needed = [trial.name for trial in without if trial.against(every) == "worse"]
    harmful = [trial.name for trial in without if trial.against(every) == "better"]
    sentences = [
        f"Every fold does worse without: {listed(needed)}."
        if needed
        else "No family is needed by itself: switching one off never hurts in every fold."
    ]
    if harmful:
        sentences.append(
            f"Every fold does better without: {listed(harmful)}. "
            "The setting model.without_families switches a family off."
        )
    return " ".join(sentences)
