"""The compressed content of messages, which outlives the provider's purges of Junk."""

from hamkeep.daemon.store.database import Database


class Extracts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, message: int, packed: bytes) -> None:
        self._db.run("REPLACE INTO extracts VALUES (?, ?)", (message, packed))

    def get(self, message: int) -> bytes | None:
        packed: bytes | None = self._db.value(
            "SELECT packed FROM extracts WHERE message = ?", message
        )
        return packed

    def has(self, message: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM extracts WHERE message = ?", message))

    def prune(self, before: float, max_bytes: int) -> None:
        """Drop those stored before `before`, then the oldest until the rest fit.

        Junk has half of the room to itself, so that a busy inbox cannot crowd out the spam.
        """
        self._db.run(
            """
            DELETE FROM extracts WHERE message IN (
                SELECT id FROM (
                    SELECT id, stage, coalesce(corrected_at, first_seen) AS stored_at,
                        sum(length(packed)) OVER (
                            PARTITION BY place IS 'junk'
                            ORDER BY coalesce(corrected_at, received_at) DESC, id DESC
                        ) AS room
                    FROM extracts JOIN messages ON id = message
                ) WHERE stage = 'done' AND (stored_at < ? OR room > ?)
            )
            """,
            (before, max_bytes // 2),
        )
