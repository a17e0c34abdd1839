"""The one file through which accounts share spam. Each account writes only its own rows.

All of it can be worked out again from the accounts' own stores. Connections are short, and there is
no write-ahead log, so that a withdrawn message is gone from the disk at once.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from hamkeep.config.errors import HamkeepError
from hamkeep.config.files import version_of
from hamkeep.daemon.records.messages import Record
from hamkeep.daemon.records.senders import Vote
from hamkeep.daemon.store.database import is_damage
from hamkeep.trainer.checks.near_duplicates import Sketch, search_keys
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.serialization import pack, unpack

Table = Literal["spam", "votes"]

# A later format takes another name, and the accounts fill it anew.
_FILE = "shared-spam-1.sqlite"
_BUSY_SECONDS = 30
_RETRACTIONS_KEPT = 10_000
# This bounds the cost of a search, also after a flood of messages that are all alike.
_NEWEST_FOR_A_KEY = 30
_LISTED = "IN (SELECT value FROM json_each(?))"
_SCHEMA = """
BEGIN IMMEDIATE;
-- Messages that the other accounts' models may learn.
CREATE TABLE IF NOT EXISTS spam (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    received_at REAL NOT NULL,
    sender TEXT NOT NULL,
    packed BLOB NOT NULL,
    UNIQUE (owner, fingerprint)
);
CREATE INDEX IF NOT EXISTS spam_by_age ON spam (received_at, owner, sender);
-- The rows of `spam` that were taken back, as against merely making room for newer ones.
CREATE TABLE IF NOT EXISTS retracted (id INTEGER PRIMARY KEY);
-- What users junked, in hashes only.
CREATE TABLE IF NOT EXISTS votes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    party INTEGER NOT NULL,
    sketch TEXT NOT NULL,
    UNIQUE (owner, fingerprint)
);
CREATE TABLE IF NOT EXISTS search_keys (
    key INTEGER,
    vote INTEGER REFERENCES votes ON DELETE CASCADE,
    PRIMARY KEY (key, vote)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS search_keys_by_vote ON search_keys (vote);
"""


class SharedSpam(NamedTuple):
    id: int
    sender: str


class SpamPool:
    """A pool that is missing or cannot be read is empty, so that filtering goes on without it."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / _FILE

    def version(self) -> str | None:
        """Changes with every write, and costs one `stat`. None if there is no pool."""
        try:
            return version_of(self._path)
        except OSError:
            return None

    def spam_of(self, owners: Sequence[str]) -> list[SharedSpam]:
        """Newest first."""
        query = f"SELECT id, sender FROM spam WHERE +owner {_LISTED} ORDER BY received_at DESC"
        return list(map(SharedSpam._make, self._read(query, json.dumps(owners))))

    def count_spam(self, owners: Sequence[str]) -> int:
        rows = self._read(f"SELECT count(*) FROM spam WHERE owner {_LISTED}", json.dumps(owners))
        return rows[0][0] if rows else 0

    def messages(self, ids: Sequence[int]) -> Iterator[tuple[Message, float]]:
        """Those that are still there and undamaged, with the times of their arrival."""
        query = f"SELECT packed, received_at FROM spam WHERE id {_LISTED}"
        for packed, received_at in self._read(query, json.dumps(ids)):
            with suppress(HamkeepError):
                yield unpack(packed), received_at

    def any_retracted(self, ids: Sequence[int]) -> bool:
        return bool(self._read(f"SELECT 1 FROM retracted WHERE id {_LISTED}", json.dumps(ids)))

    def votes_near(self, body: Sketch, owners: Collection[str]) -> Iterator[Vote]:
        """These owners' votes that may be on twins of this body."""
        query = (
            "SELECT owner, party, sketch FROM votes WHERE id IN (SELECT near.id "
            "FROM json_each(?) AS asked JOIN votes AS near ON near.id IN "
            "(SELECT vote FROM search_keys WHERE search_keys.key = asked.value "
            f"ORDER BY vote DESC LIMIT {_NEWEST_FOR_A_KEY}))"
        )
        for owner, party, sketch in self._read(query, json.dumps(search_keys(body))):
            if owner in owners:
                yield Vote(owner, party, Sketch._make(json.loads(sketch)))

    def last_vote(self) -> int:
        rows = self._read("SELECT id FROM votes ORDER BY id DESC LIMIT 1")
        return rows[0][0] if rows else 0

    def search_keys_after(self, vote: int) -> set[int]:
        return {key for (key,) in self._read("SELECT key FROM search_keys WHERE vote > ?", vote)}

    def rows_of(self, owner: str, table: Table) -> dict[bytes, int]:
        """The ids of an account's rows, by their messages' fingerprints."""
        return dict(self._read(f"SELECT fingerprint, id FROM {table} WHERE owner = ?", owner))

    def add_spam(self, owner: str, spam: Sequence[tuple[Record, Message]]) -> None:
        rows = [(owner, r.fingerprint, r.received_at, r.sender, pack(m)) for r, m in spam]
        with self._writing() as db:
            db.executemany("INSERT OR IGNORE INTO spam VALUES (NULL, ?, ?, ?, ?, ?)", rows)

    def add_votes(self, votes: Mapping[bytes, Vote]) -> None:
        """Each is under the fingerprint of its message."""
        with self._writing() as db:
            for fingerprint, (owner, party, body) in votes.items():
                row = (owner, fingerprint, party, json.dumps(body))
                vote = db.execute("REPLACE INTO votes VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
                keys = [(key, vote) for key in search_keys(body)]
                db.executemany("REPLACE INTO search_keys VALUES (?, ?)", keys)

    def remove(self, table: Table, ids: Sequence[int], retracted: Sequence[int] = ()) -> None:
        """`retracted` are those of the spams that are also to be unlearned."""
        if not ids:
            return
        with self._writing() as db:
            db.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
            db.executemany("REPLACE INTO retracted VALUES (?)", zip(retracted))
            db.execute(
                "DELETE FROM retracted WHERE id IN "
                f"(SELECT id FROM retracted ORDER BY id DESC LIMIT -1 OFFSET {_RETRACTIONS_KEPT})"
            )

    def withdraw(self, owner: str) -> None:
        """Take out all that an account has shared, and have the others unlearn it."""
        self.remove("votes", list(self.rows_of(owner, "votes").values()))
        spam = list(self.rows_of(owner, "spam").values())
        self.remove("spam", spam, retracted=spam)

    def _read(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        if self.version() is not None:
            # A pool has no tables until its first write ends. Lasting trouble shows in writing.
            with suppress(HamkeepError), self._connected() as db:
                return db.execute(query, values).fetchall()
        return []

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as db, db:
            db.executescript(_SCHEMA)  # This also begins the transaction.
            yield db

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None)) as db:
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("PRAGMA secure_delete = ON")
                db.execute("PRAGMA temp_store = MEMORY")
                yield db
        except (sqlite3.Error, OSError) as error:
            if is_damage(error):
                with suppress(OSError):
                    self._path.unlink()  # The accounts fill a new one.
            raise HamkeepError(f"cannot use the shared spam in {self._path}: {error}") from error
