"""Why a message got its score, in words."""

from collections import defaultdict
from dataclasses import dataclass

from hamkeep.config.families import FAMILIES
from hamkeep.config.text import printable
from hamkeep.trainer.features.extraction import feature_names
from hamkeep.trainer.features.keys import Floats, Keys, in_families
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.wording import clue_words

MAX_CLUE_CHARS = 90
_SIGNS_OF_GOOD_MAIL = 3


@dataclass(frozen=True, slots=True)
class Clue:
    feature: str
    """In a user's words, and safe to print."""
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
    """The families' points and `second_opinion` add up to the score."""

    score: float
    threshold: float
    towards_spam: list[Clue]
    towards_ham: list[Clue]
    families: list[FamilyShare]
    reading: str = ""
    """What was scored, if not the body as it is shown. Safe to print."""
    second_opinion: float = 0
    """What was taken off because the message could be ordinary good mail: zero or less."""
    spared: str | None = None
    """Why it is not moved, if only the second opinion kept it below the threshold."""


def explain(model: Model, message: Message, clues: int = 10) -> Explanation:
    """With up to `clues` pieces of evidence each way, the strongest first."""
    sources = {text: source for source, text in message.other_readings}
    message = model.deciding_reading(message)
    reading = printable(sources.get(message.text, ""), MAX_CLUE_CHARS)
    keys, first, second = model.opinions([message])
    points, first_score, score = first.points(), float(first.scores()[0]), model.score(message)
    merged = _merged_clues(model, message, keys, points)

    def strongest(direction: int) -> list[Clue]:
        pointing = [clue for clue in merged if direction * clue.points > 0]
        return sorted(pointing, key=lambda clue: -abs(clue.points))[:clues]

    totals = {family: float(points[in_families(keys, [family])].sum()) for family in FAMILIES}
    whole = sum(map(abs, totals.values())) or 1
    families = [FamilyShare(family, total, abs(total) / whole) for family, total in totals.items()]
    families.sort(key=lambda family: -family.share)
    spared = None
    if score <= model.threshold < first_score:
        spared = _why_spared(_merged_clues(model, message, keys, second.points()))
    return Explanation(
        score,
        model.threshold,
        strongest(1),
        strongest(-1),
        families,
        reading,
        score - first_score,
        spared,
    )


def _why_spared(clues: list[Clue]) -> str:
    ordinary = sorted((clue for clue in clues if clue.points < 0), key=lambda clue: clue.points)
    signs = "; ".join(clue.feature for clue in ordinary[:_SIGNS_OF_GOOD_MAIL])
    reason = "it is unlike your good mail, but no more like your spam than ordinary good mail is"
    return f"{reason} ({signs})" if signs else reason


def _merged_clues(model: Model, message: Message, keys: Keys, points: Floats) -> list[Clue]:
    """Features that a user would see as one thing make one clue, with the sum of their points."""
    tokens = feature_names(message, model.boundary)
    words = clue_words(tokens.values(), message)
    totals: defaultdict[str, float] = defaultdict(float)
    for key, part in zip(keys.tolist(), points.tolist(), strict=True):
        totals[words[tokens[key]]] += part
    return [Clue(printable(text, MAX_CLUE_CHARS), total) for text, total in totals.items()]
