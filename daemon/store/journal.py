"""Every move by hamkeep, written down before it is made."""

from collections.abc import Iterable

from hamkeep.daemon.records.moves import Move, MoveStep
from hamkeep.daemon.store.database import Database

_OPEN = "step NOT IN ('done', 'abandoned')"


class Journal:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, move: Move) -> Move:
        return move._replace(id=self._db.insert("moves", move))

    def advance(self, moves: Iterable[Move], step: MoveStep) -> None:
        self._db.run_many("UPDATE moves SET step = ? WHERE id = ?", [(step, m.id) for m in moves])

    def open(self) -> list[Move]:
        return self._db.select(Move, "moves", f"{_OPEN} ORDER BY id")

    def awaited(self, message: int, target: str) -> Move | None:
        """The move that would explain this message's turning up in `target`."""
        condition = "message = ? AND target = ? AND step IN ('intended', 'sent') ORDER BY id"
        return next(iter(self._db.select(Move, "moves", condition, message, target)), None)

    def home_of(self, message: int) -> str | None:
        """The folder that hamkeep last took the message from."""
        query = (
            "SELECT source FROM moves WHERE message = ? AND step = 'done' "
            "AND kind IN ('spam', 'preview', 'unsure') ORDER BY id DESC LIMIT 1"
        )
        source: str | None = self._db.value(query, message)
        return source
