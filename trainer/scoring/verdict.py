"""The ranking of evidence: the one rule behind `score`, the daemon's moves and its rescues."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hamkeep.trainer.scoring.model import Model


class Verdict(StrEnum):
    SPAM = "spam"
    HAM = "ham"
    UNSURE = "unsure"


class Reason(StrEnum):
    """Why a message got its verdict. The values are stored, so they must stay as they are."""

    PROTECTED = "protected"
    JUNKED = "junked"
    ALLOWED = "allowed"
    BLOCKED = "blocked"
    TRUSTED = "trusted"
    REGULAR = "regular"
    OWN_BOUNCE = "own_bounce"
    UNWANTED = "unwanted"
    FORGED = "forged"
    LOOK_ALIKE = "look_alike"
    ORIGINAL = "original"
    NEAR_DUPLICATE = "near_duplicate"
    REPLY = "reply"
    JUNKED_BY_OTHERS = "junked_by_others"
    HIGH_SCORE = "high_score"
    MIDDLING_SCORE = "middling_score"
    LOW_SCORE = "low_score"
    NO_MODEL = "no_model"

    @property
    def verdict(self) -> Verdict:
        return _RANKING[self][0]

    @property
    def words(self) -> str:
        return _RANKING[self][1]


# Strongest first: of the reasons that hold for a message, the first one decides.
_RANKING = {
    # What the user did to this very message.
    Reason.PROTECTED: (Verdict.HAM, "you marked this message as good"),
    Reason.JUNKED: (Verdict.SPAM, "you moved this message to Junk"),
    # The user's lists.
    Reason.ALLOWED: (Verdict.HAM, "the sender is on your allow list"),
    Reason.BLOCKED: (Verdict.SPAM, "the sender is on your block list"),
    # The sender's history with this user.
    Reason.TRUSTED: (Verdict.HAM, "it comes from someone you trust"),
    Reason.REGULAR: (Verdict.HAM, "you read and keep this sender's mail"),
    Reason.OWN_BOUNCE: (Verdict.HAM, "it is a delivery report on mail that you sent"),
    Reason.UNWANTED: (Verdict.SPAM, "you junked this sender's mail twice, and kept none"),
    # Impersonation.
    Reason.FORGED: (Verdict.SPAM, "it forges the address of a sender you know"),
    Reason.LOOK_ALIKE: (Verdict.SPAM, "it imitates a sender you know, from a look-alike domain"),
    # Likeness to junked mail. Anyone can cite a message sent to a list, so a reply comes after.
    Reason.ORIGINAL: (Verdict.HAM, "what you junked was a copy of this sender's genuine mail"),
    Reason.NEAR_DUPLICATE: (Verdict.SPAM, "it is nearly the same as a message you junked"),
    Reason.REPLY: (Verdict.HAM, "it answers mail that you sent recently"),
    Reason.JUNKED_BY_OTHERS: (Verdict.SPAM, "nearly the same was junked in two other accounts"),
    # The score.
    Reason.HIGH_SCORE: (Verdict.SPAM, "its score is above the threshold"),
    Reason.MIDDLING_SCORE: (Verdict.UNSURE, "it looks like spam, but not enough to be sure"),
    Reason.LOW_SCORE: (Verdict.HAM, "it does not look like spam"),
    Reason.NO_MODEL: (Verdict.HAM, "there is no model to score it yet"),
}
KNOWN_SENDER = frozenset((Reason.ALLOWED, Reason.TRUSTED, Reason.REGULAR))

# The reasons that an account has, apart from the score.
Overrides = frozenset[Reason]
NO_OVERRIDES = Overrides()


def decide(
    score: float | None, model: "Model | None", overrides: Overrides = NO_OVERRIDES
) -> Reason:
    """The strongest reason that holds. Its `verdict` is the message's."""
    for reason in _RANKING if overrides else ():
        if reason in overrides:
            return reason
    if score is None or model is None:
        return Reason.NO_MODEL
    if score > model.threshold:
        return Reason.HIGH_SCORE
    return Reason.MIDDLING_SCORE if score > 0 else Reason.LOW_SCORE


def is_from_known_sender(overrides: Overrides) -> bool:
    """Whether it is the genuine mail of an allowed sender, a correspondent or a regular."""
    return not overrides.isdisjoint(KNOWN_SENDER)


def deserves_rescue(
    score: float | None, model: "Model | None", overrides: Overrides, *, authenticated: bool
) -> bool:
    """Whether to overrule another filter that junked it. Even the weakest sign of spam says no."""
    reasons = {*overrides, decide(score, model)}
    says_spam = any(reason.verdict == Verdict.SPAM for reason in reasons)
    return authenticated and is_from_known_sender(overrides) and not says_spam
