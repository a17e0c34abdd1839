"""What has been written from this account: by the user, and by hamkeep itself."""

from collections.abc import Iterable

from hamkeep.daemon.store.database import Database


class Contacts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_sent(self, message_id: str, recipients: Iterable[str], written_at: float) -> None:
        self._db.run_many(
            "INSERT INTO correspondents VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET written_at = max(written_at, excluded.written_at)",
            [(address, written_at) for address in recipients],
        )
        if message_id:
            self._db.run("REPLACE INTO sent_ids VALUES (?, ?)", (message_id, written_at))

    def last_written(self, address: str, references: Iterable[str]) -> float | None:
        """When the user last wrote to `address`, or wrote one of the messages referred to."""
        by_address = "SELECT written_at FROM correspondents WHERE address = ?"
        by_id = "SELECT written_at FROM sent_ids WHERE message_id = ?"
        times: list[float] = self._db.column(by_address, address)
        for message_id in references:
            times += self._db.column(by_id, message_id)
        return max(times, default=None)

    def add_own_mail(self, digest: bytes) -> None:
        self._db.run("REPLACE INTO own_mail VALUES (?)", (digest,))

    def is_own_mail(self, digest: bytes) -> bool:
        return bool(self._db.value("SELECT 1 FROM own_mail WHERE digest = ?", digest))
