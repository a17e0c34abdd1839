"""What is stored of the server: its folders, and the UIDs followed in each.

Copies with no message yet are the queue of what is still to be read.
"""

from collections.abc import Iterable

from hamkeep.daemon.records.folders import Copy, Folder, FolderStatus, Role
from hamkeep.daemon.store.database import Database

_UNREAD = "message IS NULL AND retry_at <= ?"
_NEWS = "(arrived OR fresh)"
# The order of downloads. A copy flagged \Deleted comes first, as it shows where a message was moved
# from. Sent and Junk come before the mail to be judged, since they can change its verdict.
_URGENCY = """
    CASE WHEN deleted THEN 0 WHEN role = 'sent' THEN 1 WHEN role = 'junk' THEN 2
    WHEN role = 'filtered' THEN 3 WHEN role = 'trash' THEN 5 WHEN role = 'all' THEN 6 ELSE 4 END
"""
# Large new mail may take seconds to download, so the small is read and judged first.
_CAN_WAIT = "(role = 'filtered' AND fresh AND NOT deleted AND size > 500000)"


class Folders:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> dict[str, Folder]:
        columns = "name, role, uidvalidity, uidnext, messages, modseq, polled_at, gap_at"
        return {
            name: Folder(name, role, FolderStatus(*status), polled_at, gap_at)
            for name, role, *status, polled_at, gap_at in self._db.run(
                f"SELECT {columns} FROM folders"
            )
        }

    def uidvalidity(self, name: str) -> int:
        return int(self._db.value("SELECT uidvalidity FROM folders WHERE name = ?", name))

    def save(self, folder: Folder) -> None:
        self._db.run(
            "INSERT INTO folders VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
            "uidnext = excluded.uidnext, messages = excluded.messages, "
            "modseq = excluded.modseq, gap_at = max(gap_at, excluded.gap_at)",
            (folder.name, folder.role, *folder.status, folder.polled_at, folder.gap_at),
        )

    def note_poll(self, names: Iterable[str], now: float) -> None:
        query = "UPDATE folders SET polled_at = ? WHERE name = ?"
        self._db.run_many(query, [(now, name) for name in names])

    def drop(self, name: str) -> None:
        """Forget a folder and its UIDs. What is known of its messages stays."""
        self._db.run("DELETE FROM folders WHERE name = ?", (name,))


class Copies:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, copy: Copy) -> None:
        self._db.insert("copies", copy)

    def update(self, before: Copy, after: Copy) -> None:
        self._db.update("copies", before, after, "folder", "uid")

    def remove(self, copy: Copy) -> None:
        self._db.run("DELETE FROM copies WHERE folder = ? AND uid = ?", (copy.folder, copy.uid))

    def get(self, folder: str, uid: int) -> Copy | None:
        return next(iter(self._select("folder = ? AND uid = ?", folder, uid)), None)

    def of(self, message: int) -> list[Copy]:
        return self._select("message = ?", message)

    def in_role(self, message: int, role: Role) -> list[Copy]:
        """The message's copies in folders of that role, less those flagged as deleted."""
        return self._select("message = ? AND role = ? AND NOT deleted", message, role)

    def oldest_uid(self, folder: str) -> int | None:
        uid: int | None = self._db.value("SELECT min(uid) FROM copies WHERE folder = ?", folder)
        return uid

    def uids_below(self, folder: str, uid: int, limit: int) -> list[int]:
        """Newest first. A `limit` of -1 is none."""
        query = "SELECT uid FROM copies WHERE folder = ? AND uid < ? ORDER BY uid DESC LIMIT ?"
        return self._db.column(query, folder, uid, limit)

    def next_arrivals(self, now: float, limit: int) -> list[Copy]:
        """The most urgent arrivals still to be read, all of one folder."""
        waiting = f"{_UNREAD} AND {_NEWS}"
        kind = f"folder, deleted, {_CAN_WAIT}"
        order = f"ORDER BY {_URGENCY}, {_CAN_WAIT}, folder"
        first = f"SELECT {kind} FROM copies WHERE {waiting} {order} LIMIT 1"
        alike = f"{waiting} AND ({kind}) = ({first})"
        return self._select(f"{alike} ORDER BY uid LIMIT ?", now, now, limit)

    def next_history(self, now: float, limit: int) -> list[Copy]:
        """The newest unread history of Sent, or else of the folder that is least far along."""
        folder = self._db.value(
            "SELECT name FROM folders "
            f"WHERE EXISTS (SELECT 1 FROM copies WHERE folder = name AND {_UNREAD}) "
            "ORDER BY role != 'sent', role = 'all', "
            "(SELECT count(message) FROM copies WHERE folder = name) LIMIT 1",
            now,
        )
        return self._select(
            f"{_UNREAD} AND folder = ? ORDER BY uid DESC LIMIT ?", now, folder, limit
        )

    def history_left(self) -> int:
        query = (
            f"SELECT count(*) FROM copies WHERE message IS NULL AND attempts < 2 AND NOT {_NEWS}"
        )
        return int(self._db.value(query))

    def urgent_left(self, now: float, *, but_large: bool = False) -> bool:
        urgent = f"{_UNREAD} AND {_NEWS} AND {_URGENCY} <= 3 AND NOT (? AND {_CAN_WAIT})"
        return bool(self._db.value(f"SELECT 1 FROM copies WHERE {urgent} LIMIT 1", now, but_large))

    def unidentified(self, folder: str) -> set[float]:
        """The dates of the copies in the folder that are still to be read."""
        query = "SELECT received_at FROM copies WHERE message IS NULL AND folder = ?"
        return set(self._db.column(query, folder))

    def has_untried_arrivals(self, folder: str) -> bool:
        query = f"SELECT 1 FROM copies WHERE message IS NULL AND folder = ? AND {_NEWS} "
        return bool(self._db.value(query + "AND attempts < 2 LIMIT 1", folder))

    def unreadable_new_mail(self, since: float) -> list[Copy]:
        return self._select(
            "message IS NULL AND fresh AND role = 'filtered' AND NOT deleted AND attempts >= 2 "
            "AND found_at >= ?",
            since,
        )

    def prune(self, folder: str, keep: int) -> None:
        self._db.run(
            "DELETE FROM copies WHERE folder = :folder AND message IS NOT NULL AND uid <= ("
            "SELECT uid FROM copies WHERE folder = :folder ORDER BY uid DESC LIMIT 1 OFFSET :keep"
            ") AND message NOT IN (SELECT id FROM messages WHERE stage != 'done')",
            {"folder": folder, "keep": keep},
        )

    def _select(self, condition: str, *values: object) -> list[Copy]:
        return self._db.select(Copy, "copies", condition, *values)
