"""The compressed content of messages, which outlives the provider's purges of Junk."""

from logging import Logger

from hamkeep.config.errors import HamkeepError
from hamkeep.daemon.store.database import Database
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.serialization import pack, unpack


class Extracts:
    def __init__(self, database: Database, log: Logger) -> None:
        self._db = database
        self._log = log

    def put(self, message: int, content: Message) -> None:
        self._db.run("REPLACE INTO extracts VALUES (?, ?)", (message, pack(content)))

    def get(self, message: int) -> Message | None:
        """None if it is no longer stored, or is damaged."""
        packed = self._db.value("SELECT packed FROM extracts WHERE message = ?", message)
        try:
            return None if packed is None else unpack(packed)
        except HamkeepError as error:
            self._log.warning("passing over #%d: %s", message, error)
            return None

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
