"""What has been written from this account: by the user, and by hamkeep itself."""

from collections.abc import Iterable

from hamkeep.daemon.store.database import Database
from hamkeep.trainer.mail.domains import domain_of

_RECENT_ADDRESSES = 2000


class Contacts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add_sent(self, message_id: str, recipients: Iterable[str], written_at: float) -> None:
        self._db.run_many(
            "INSERT INTO correspondents (address, written_at, domain) VALUES (?, ?, ?) ON CONFLICT "
            "DO UPDATE SET written_at = max(written_at, excluded.written_at), "
            "domain = excluded.domain",
            [(address, written_at, domain_of(address)) for address in recipients],
        )
        if message_id:
            self._db.run("REPLACE INTO sent_ids VALUES (?, ?)", (message_id, written_at))

    def strike_sent(self, message_id: str, recipients: Iterable[str], written_at: float) -> None:
        """Undo `add_sent` for a message that turns out to be automatic."""
        query = "DELETE FROM correspondents WHERE address = ? AND written_at = ?"
        self._db.run_many(query, [(address, written_at) for address in recipients])
        self._db.run("DELETE FROM sent_ids WHERE message_id = ?", (message_id,))

    def last_written(self, address_or_domain: str) -> float | None:
        column = "address" if "@" in address_or_domain else "domain"
        query = f"SELECT max(written_at) FROM correspondents WHERE {column} = ?"
        written_at: float | None = self._db.value(query, address_or_domain)
        return written_at

    def recent_addresses(self) -> list[str]:
        query = "SELECT address FROM correspondents ORDER BY written_at DESC LIMIT ?"
        return self._db.column(query, _RECENT_ADDRESSES)

    def last_sent(self, message_ids: Iterable[str]) -> float | None:
        """When the user sent the latest of these messages, if any is theirs."""
        query = "SELECT written_at FROM sent_ids WHERE message_id = ?"
        return max(
            (at for each in message_ids for at in self._db.column(query, each)), default=None
        )

    def add_own_mail(self, digest: bytes) -> None:
        self._db.run("REPLACE INTO own_mail VALUES (?)", (digest,))

    def is_own_mail(self, digest: bytes) -> bool:
        return bool(self._db.value("SELECT 1 FROM own_mail WHERE digest = ?", digest))
