"""Why a message got its score, in words."""

from dataclasses import dataclass

from hamkeep.config.families import FAMILIES
from hamkeep.config.text import printable
from hamkeep.trainer.features.extraction import feature_names
from hamkeep.trainer.features.keys import in_families
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.scoring.model import Model

_MAX_NAME_CHARS = 80


@dataclass(frozen=True, slots=True)
class Clue:
    feature: str
    """Safe to print."""
    points: float
    """Its part of the score. Above zero is towards spam."""


@dataclass(frozen=True, slots=True)
class FamilyShare:
    family: str
    points: float
    share: float
    """Of all the families' points, whichever way they go."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """The families' points add up to the score."""

    score: float
    threshold: float
    towards_spam: list[Clue]
    towards_ham: list[Clue]
    families: list[FamilyShare]


def explain(model: Model, message: Message, clues: int = 10) -> Explanation:
    """With up to `clues` pieces of evidence each way, the strongest first."""
    message = model.deciding_reading(message)
    _, keys, points = model.points([message])
    names = feature_names(message)

    def strongest(direction: int) -> list[Clue]:
        order = (-direction * points).argsort(kind="stable")[:clues]
        return [
            Clue(printable(names[int(keys[at])], _MAX_NAME_CHARS), float(points[at]))
            for at in order
            if direction * points[at] > 0
        ]

    totals = {family: float(points[in_families(keys, [family])].sum()) for family in FAMILIES}
    whole = sum(map(abs, totals.values())) or 1
    families = [FamilyShare(family, total, abs(total) / whole) for family, total in totals.items()]
    families.sort(key=lambda family: -family.share)
    return Explanation(model.score(message), model.threshold, strongest(1), strongest(-1), families)
