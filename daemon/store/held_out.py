"""The scores that a training gave the mail it learned, each from a fit that had not seen it.

They hold only for the model of that training, so they are stored under its training time.
"""

from collections.abc import Iterable
from typing import NamedTuple

from hamkeep.daemon.store.database import Database
from hamkeep.daemon.store.metadata import Metadata


class HeldOutScore(NamedTuple):
    message: int
    score: float
    # The score contradicts a label that was only presumed.
    doubted: bool = False


class HeldOutScores:
    """Questions are about the model in use."""

    def __init__(self, database: Database, metadata: Metadata) -> None:
        self._db = database
        self._metadata = metadata

    def of(self, message: int) -> float | None:
        query = "SELECT score FROM held_out WHERE model_at = ? AND message = ?"
        score: float | None = self._db.value(query, self._metadata.model_at, message)
        return score

    def all(self) -> dict[int, float]:
        query = "SELECT message, score FROM held_out WHERE model_at = ?"
        return dict(self._db.run(query, (self._metadata.model_at,)))

    def doubted(self) -> list[int]:
        """The messages whose presumed label the training doubted, the most doubted first."""
        query = "SELECT message FROM held_out WHERE model_at = ? AND doubted"
        return self._db.column(f"{query} ORDER BY abs(score) DESC", self._metadata.model_at)

    def add(self, model_at: float, scores: Iterable[HeldOutScore]) -> None:
        """Store a new model's scores. Of the others, only those of the model in use are kept."""
        self._db.run("DELETE FROM held_out WHERE model_at IS NOT ?", (self._metadata.model_at,))
        self._db.run_many(
            "REPLACE INTO held_out SELECT ?, id, ?, ? FROM messages WHERE id = ?",
            [(model_at, each.score, each.doubted, each.message) for each in scores],
        )
