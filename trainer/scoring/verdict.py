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


class Reason(StrEnum):
    """Why a message got its verdict. The values are stored, so they must stay as they are."""

    PROTECTED = "protected"
    ALLOWED = "allowed"
    BLOCKED = "blocked"
    TRUSTED = "trusted"
    NEAR_DUPLICATE = "near_duplicate"
    HIGH_SCORE = "high_score"
    MIDDLING_SCORE = "middling_score"
    LOW_SCORE = "low_score"

    @property
    def verdict(self) -> Verdict:
        return _MEANINGS[self][0]

    @property
    def words(self) -> str:
        return _MEANINGS[self][1]


_MEANINGS = {
    Reason.PROTECTED: (Verdict.HAM, "you marked this message as good"),
    Reason.ALLOWED: (Verdict.HAM, "the sender is on your allow list"),
    Reason.BLOCKED: (Verdict.SPAM, "the sender is on your block list"),
    Reason.TRUSTED: (Verdict.HAM, "it comes from someone you trust"),
    Reason.NEAR_DUPLICATE: (Verdict.SPAM, "it is nearly the same as a message you junked"),
    Reason.HIGH_SCORE: (Verdict.SPAM, "its score is above the threshold"),
    Reason.MIDDLING_SCORE: (Verdict.UNSURE, "it looks like spam, but not enough to be sure"),
    Reason.LOW_SCORE: (Verdict.HAM, "it looks like your good mail"),
}

NO_OVERRIDES = Overrides()


def decide(score: float, model: "Model", overrides: Overrides = NO_OVERRIDES) -> Reason:
    """The strongest reason that holds. Its `verdict` is the message's."""
    if overrides.protected:
        return Reason.PROTECTED
    if overrides.allowed:
        return Reason.ALLOWED
    if overrides.blocked:
        return Reason.BLOCKED
    if overrides.trusted:
        return Reason.TRUSTED
    if overrides.twin_of_junked:
        return Reason.NEAR_DUPLICATE
    if score > model.threshold:
        return Reason.HIGH_SCORE
    return Reason.MIDDLING_SCORE if score > 0 else Reason.LOW_SCORE
