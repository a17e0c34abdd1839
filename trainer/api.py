"""hamkeep as a library: load a model, then judge or explain the bytes of a message."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.scoring.explanation import Explanation, explain
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.scoring.verdict import Verdict, decide

__all__ = ["Classifier", "Explanation", "HamkeepError", "Result", "Verdict"]


@dataclass(frozen=True, slots=True)
class Result:
    score: float
    verdict: Verdict


class Classifier:
    """Gives the same results as `hamkeep score --model`. Threads may share one."""

    def __init__(self, model_file: str | Path) -> None:
        """Raises `HamkeepError` if the file is missing or damaged."""
        self._model = Model.load(model_file)

    @property
    def threshold(self) -> float:
        return self._model.threshold

    def score(self, raw: bytes) -> Result:
        return self.score_all([raw])[0]

    def score_all(self, raws: Iterable[bytes]) -> list[Result]:
        """Quicker than one message at a time."""
        scores = self._model.score_all(map(parse, raws))
        return [Result(score, decide(score, self._model).verdict) for score in scores]

    def explain(self, raw: bytes) -> Explanation:
        return explain(self._model, parse(raw))
