"""An index of the bodies of junked and kept mail, to find the few that a new one may repeat."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hamkeep.daemon.records.messages import Fate
from hamkeep.daemon.store.database import Database

# These bound the cost of a search, also after a flood of messages that are all alike.
_NEWEST_FOR_A_KEY = 6
_MOST_CANDIDATES = 6


class LikenessIndex:
    def __init__(self, database: Database) -> None:
        self._db = database

    def outdated(self, limit: int, fates: Sequence[Fate] = ()) -> list[tuple[int, Fate | None]]:
        """Messages whose fate has changed since they were indexed; if given, to one of `fates`."""
        among = f"AND fate IN ({','.join('?' * len(fates))})" if fates else ""
        query = (
            "SELECT id, fate FROM messages INDEXED BY messages_to_index "
            f"WHERE indexed_fate IS NOT fate {among} LIMIT ?"
        )
        return list(self._db.run(query, (*fates, limit)))

    def put(self, message: int, fate: Fate | None, keys: Iterable[int], is_junked: bool) -> None:
        self._db.run("DELETE FROM likeness WHERE message = ?", (message,))
        self._db.run_many(
            "INSERT OR IGNORE INTO likeness SELECT ?, ?, message FROM extracts WHERE message = ?",
            [(key, is_junked, message) for key in keys],
        )
        self._db.run("UPDATE messages SET indexed_fate = ? WHERE id = ?", (fate, message))

    def has_junked(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM likeness WHERE is_junked = 1 LIMIT 1"))

    def candidates(self, keys: Iterable[int], is_junked: bool) -> list[int]:
        """The messages that have most of these keys."""
        query = (
            "SELECT message FROM likeness WHERE is_junked = ? AND key = ? "
            f"ORDER BY message DESC LIMIT {_NEWEST_FOR_A_KEY}"
        )
        shared = Counter(m for key in keys for m in self._db.column(query, is_junked, key))
        return [message for message, _ in shared.most_common(_MOST_CANDIDATES)]
