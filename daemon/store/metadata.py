"""Single facts about an account, and what has gone wrong with it."""

import json
from typing import Any

from hamkeep.daemon.store.database import Database


class Notes:
    def __init__(self, database: Database) -> None:
        self._db = database

    def get(self, key: str, default: Any = None) -> Any:
        text = self._db.value("SELECT value FROM notes WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def set(self, key: str, value: object) -> None:
        if self.get(key) != value:
            self._db.run("REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value)))

    def last_look_at(self) -> float | None:
        at: float | None = self.get("last_look", (0, None))[1]
        return at

    def count_look(self, now: float) -> int:
        """Returns its number."""
        number: int = self.get("last_look", (0, None))[0] + 1
        self.set("last_look", (number, now))
        return number
