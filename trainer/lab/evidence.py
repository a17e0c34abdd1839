"""The features that pushed a message the wrong way."""

from dataclasses import dataclass

import numpy as np

from hamkeep.config.text import printable
from hamkeep.trainer.features import feature_names
from hamkeep.trainer.message import Message
from hamkeep.trainer.model import Model

_CLUES = 5


@dataclass(frozen=True, slots=True)
class Clue:
    feature: str
    points: float


def strongest_clues(model: Model, message: Message, *, towards_spam: bool) -> list[Clue]:
    _, keys, points = model.points([message])
    push = points if towards_spam else -points
    names = feature_names(message)
    return [
        Clue(printable(names[int(keys[at])], 80), float(points[at]))
        for at in np.argsort(-push)[:_CLUES]
        if push[at] > 0
    ]
