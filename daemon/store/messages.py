"""One record for each message that hamkeep has read."""

import json
from collections.abc import Collection

from hamkeep.daemon.records.folders import Copy, Role
from hamkeep.daemon.records.messages import Fate, Record
from hamkeep.daemon.store.database import Database

# Mail that is not in Junk, and is not merely waiting to be moved there.
OUTSIDE_JUNK = "place IS NOT 'junk' AND (verdict IS NOT 'spam' OR correction IS NOT NULL)"
_HAS_EXTRACT = "id IN (SELECT message FROM extracts)"
# The first term lets SQLite use the index of waiting messages.
_UNSCORED = "stage != 'done' AND stage = 'unscored'"


class Messages:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, record: Record) -> Record:
        return record._replace(id=self._db.insert("messages", record))

    def update(self, before: Record, after: Record) -> None:
        self._db.update("messages", before, after, "id")

    def find(self, message: int) -> Record | None:
        return next(iter(self._select("id = ?", message)), None)

    def get(self, message: int) -> Record:
        return self._select("id = ?", message)[0]

    def with_fingerprint(self, fingerprint: bytes) -> Record | None:
        return next(iter(self._select("fingerprint = ?", fingerprint)), None)

    def id_if_stored(self, fingerprint: bytes) -> int | None:
        """None also if only its content is no longer stored."""
        query = "SELECT id FROM messages JOIN extracts ON message = id WHERE fingerprint = ?"
        message: int | None = self._db.value(query, fingerprint)
        return message

    def may_hold(self, copy: Copy) -> bool:
        """Whether any message has the copy's date and size."""
        query = "SELECT 1 FROM messages WHERE received_at = ? AND size = ? LIMIT 1"
        return bool(self._db.value(query, copy.received_at, copy.size))

    def with_header(self, copy: Copy, header_digest: bytes) -> list[Record]:
        """Those with the copy's date and size whose fingerprint begins with `header_digest`."""
        # The + keeps SQLite off the index by date, which an import can fill with equal entries.
        condition = "fingerprint >= ? AND fingerprint <= ? AND +received_at = ? AND size = ?"
        last = header_digest + b"\xff" * len(header_digest)
        return self._select(condition, header_digest, last, copy.received_at, copy.size)

    def with_message_id(self, message_id: str, limit: int = 20) -> list[Record]:
        return self._select("message_id = ? ORDER BY id DESC LIMIT ?", message_id, limit)

    def matching(self, text: str, limit: int) -> list[Record]:
        """The newest whose subject or sender holds `text`."""
        condition = "instr(lower(subject || ' ' || sender), lower(?))"
        return self._select(f"{condition} ORDER BY +received_at DESC LIMIT ?", text, limit)

    def last_id(self) -> int:
        return int(self._db.value("SELECT coalesce(max(id), 0) FROM messages"))

    def after(self, message: int, limit: int) -> list[Record]:
        """For going through all records, a batch at a time."""
        return self._select("id > ? ORDER BY id LIMIT ?", message, limit)

    def with_fate(self, fate: Fate, limit: int) -> list[Record]:
        """Newest first."""
        return self._select("fate = ? ORDER BY received_at DESC LIMIT ?", fate, limit)

    def junk_not_moved_by_hamkeep(self, limit: int) -> list[Record]:
        """What the user junked comes first, and within that the newest."""
        return self._select(
            f"place = 'junk' AND (moved_at IS NULL OR correction IS NOT NULL) AND {_HAS_EXTRACT} "
            "ORDER BY correction IS 'junked' DESC, coalesce(corrected_at, received_at) DESC, "
            "id DESC LIMIT ?",
            limit,
        )

    def junked_without_a_score(self) -> list[Record]:
        """What another filter junked, and was never judged as it could not be rescued."""
        return self._select(
            "origin = 'provider' AND stage = 'done' AND place = 'junk' AND score IS NULL "
            f"AND correction IS NULL AND {_HAS_EXTRACT}"
        )

    def left_unread(self, since: float, limit: int) -> list[Record]:
        """Mail that hamkeep left in a filtered folder, and the user has not touched."""
        return self._select(
            "judged_at >= ? AND origin = 'new' AND stage = 'done' AND verdict != 'spam' "
            "AND place = 'delivered' AND NOT read AND correction IS NULL AND deleted_at IS NULL "
            "ORDER BY judged_at DESC LIMIT ?",
            since,
            limit,
        )

    def outside_junk_from(self, party: str, limit: int) -> list[Record]:
        """From an address, or a domain with its subdomains. What the user has read comes first."""
        return self._select(
            "(sender = ?1 OR substr(sender, -length(?1) - 1) IN ('@' || ?1, '.' || ?1)) "
            f"AND {OUTSIDE_JUNK} ORDER BY read DESC, id DESC LIMIT ?2",
            party,
            limit,
        )

    def unchecked_mass_moves(self) -> list[Record]:
        return self._select("mass_move = 'unchecked'")

    def deleted_at(self, moment: float) -> list[Record]:
        return self._select("deleted_at = ?", moment)

    def last_from(self, sender: str, limit: int, but: int | None) -> list[Record]:
        """Without the mail that still waits for its verdict."""
        condition = "sender = ? AND stage != 'pending' AND id IS NOT ? ORDER BY id DESC LIMIT ?"
        return self._select(condition, sender, but, limit)

    def last_returned_from(self, sender: str) -> Record | None:
        condition = "sender = ? AND returned_at IS NOT NULL ORDER BY returned_at DESC LIMIT 1"
        return next(iter(self._select(condition, sender)), None)

    def pending(self, role: Role, limit: int, but: Collection[int]) -> list[Record]:
        """New mail that is still where it was delivered, and neither judged nor on its way out."""
        return self._select(
            "stage != 'done' AND stage = 'pending' AND origin = ? "
            "AND EXISTS (SELECT 1 FROM copies WHERE message = id AND role = ? "
            "AND NOT deleted) AND NOT EXISTS (SELECT 1 FROM moves WHERE message = messages.id "
            "AND step NOT IN ('done', 'abandoned')) "
            "AND id NOT IN (SELECT value FROM json_each(?)) LIMIT ?",
            "provider" if role == "junk" else "new",
            role,
            json.dumps(list(but)),
            limit,
        )

    def unscored(self, limit: int) -> list[Record]:
        return self._select(f"{_UNSCORED} LIMIT ?", limit)

    def release_unscored(self) -> None:
        if self.unscored(1):
            self._db.run(f"UPDATE messages SET stage = 'pending' WHERE {_UNSCORED}")

    def pass_over_unscored(self) -> None:
        self._db.run(f"UPDATE messages SET stage = 'done' WHERE {_UNSCORED}")

    def release_held(self, since: float) -> None:
        """Judge anew the held mail that is recent and unread, and leave the rest in peace."""
        if self._db.value("SELECT 1 FROM messages WHERE stage != 'done' AND stage = 'held'"):
            self._db.run(
                "UPDATE messages SET stage = iif(read OR first_seen < ?, 'done', 'pending') "
                "WHERE stage != 'done' AND stage = 'held'",
                (since,),
            )

    def with_extracts(self, limit: int = -1) -> list[Record]:
        """Newest first."""
        return self._select(f"{_HAS_EXTRACT} ORDER BY received_at DESC, id DESC LIMIT ?", limit)

    def in_folders(self, role: Role) -> list[Record]:
        """Newest first."""
        return self._select(
            "id IN (SELECT message FROM copies WHERE role = ? AND NOT deleted) "
            "ORDER BY received_at DESC",
            role,
        )

    def judged(self, since: float = 0, limit: int = -1) -> list[Record]:
        """Newest first, as are `moved` and `corrected`."""
        return self._newest("judged_at", since, limit)

    def moved(self, since: float = 0, limit: int = -1) -> list[Record]:
        return self._newest("moved_at", since, limit)

    def returned(self, since: float = 0, limit: int = -1) -> list[Record]:
        return self._newest("returned_at", since, limit)

    def corrected(self, since: float = 0, limit: int = -1) -> list[Record]:
        return self._newest("corrected_at", since, limit)

    def last_over_threshold(self, limit: int) -> list[bool]:
        """Whether each of the last scores was above its threshold, newest first."""
        query = (
            "SELECT score > threshold FROM messages WHERE judged_at IS NOT NULL "
            "AND score IS NOT NULL ORDER BY judged_at DESC, id DESC LIMIT ?"
        )
        return self._db.column(query, limit)

    def prune(self, before: float) -> None:
        """Forget old messages that are no longer followed, unless the user vouched for them."""
        self._db.run(
            f"DELETE FROM messages WHERE first_seen < ? AND NOT {_HAS_EXTRACT} "
            "AND coalesce(correction, '') NOT IN ('rescued', 'taken_back') "
            "AND NOT EXISTS (SELECT 1 FROM copies WHERE message = id)",
            (before,),
        )

    def _newest(self, column: str, since: float, limit: int) -> list[Record]:
        return self._select(f"{column} >= ? ORDER BY {column} DESC, id DESC LIMIT ?", since, limit)

    def _select(self, condition: str, *values: object) -> list[Record]:
        return self._db.select(Record, "messages", condition, *values)
