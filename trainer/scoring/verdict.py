"""From a score to a verdict: the one rule behind `score` and the daemon's moves."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hamkeep.trainer.scoring.model import Model


class Verdict(StrEnum):
    SPAM = "spam"
    HAM = "ham"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class Overrides:
    """What an account knows of a message apart from its score. The first that holds decides."""

    protected: bool = False
    allowed: bool = False
    blocked: bool = False
    trusted: bool = False
    twin_of_junked: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    verdict: Verdict
    reason: str


NOTHING_KNOWN = Overrides()


def decide(score: float, model: "Model", overrides: Overrides = NOTHING_KNOWN) -> Decision:
    if overrides.protected:
        return Decision(Verdict.HAM, "you marked this message as good")
    if overrides.allowed:
        return Decision(Verdict.HAM, "the sender is on your allow list")
    if overrides.blocked:
        return Decision(Verdict.SPAM, "the sender is on your block list")
    if overrides.trusted:
        return Decision(Verdict.HAM, "it comes from someone you trust")
    if overrides.twin_of_junked:
        return Decision(Verdict.SPAM, "it is nearly the same as a message you junked")
    if score > model.threshold:
        return Decision(Verdict.SPAM, "its score is above the threshold")
    if score > 0:
        return Decision(Verdict.UNSURE, "it looks like spam, but not enough to be sure")
    return Decision(Verdict.HAM, "it looks like your good mail")
