"""The SQLite file: opening it, its format version, transactions, and rows as named tuples."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import resources
from itertools import compress
from operator import ne
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hamkeep.config.errors import HamkeepError, NewerFormat, StateUnusable
from hamkeep.daemon.store.column_types import register_column_types

FORMAT_VERSION = 2
_BUSY_SECONDS = 60
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")

Row = TypeVar("Row", bound=NamedTuple)

register_column_types()


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            path.touch(mode=0o600)
        self._connection = sqlite3.connect(
            path, timeout=_BUSY_SECONDS, isolation_level=None, detect_types=sqlite3.PARSE_DECLTYPES
        )
        self.run = self._connection.execute
        self.run_many = self._connection.executemany
        try:
            is_current = self._stored_version() == FORMAT_VERSION
            self.run("PRAGMA journal_mode = WAL")
            self.run("PRAGMA foreign_keys = ON")
            self.run("PRAGMA secure_delete = ON")
            self.run("PRAGMA cache_size = -512")
            self.run("PRAGMA temp_store = MEMORY")  # A container may have no writable /tmp.
            if not is_current:
                self._create_or_migrate()
        except BaseException:
            self.close()
            raise

    def _stored_version(self) -> int:
        version: int = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise NewerFormat(self.path)
        return version

    def _create_or_migrate(self) -> None:
        """In one transaction, so that a crash leaves the earlier format whole."""
        with self.transaction():
            # Read again under the lock, as another process may have done the work meanwhile.
            version = self._stored_version()
            steps = [f"migrate_to_{n}.sql" for n in range(version + 1, FORMAT_VERSION + 1)]
            for name in steps if version else ["schema.sql"]:
                script = resources.files(__package__).joinpath(name).read_text("utf-8")
                for statement in script.split(";\n"):  # executescript would commit first.
                    self.run(statement)
            self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Never hold one while waiting for a server: other commands would wait too."""
        self.run("BEGIN IMMEDIATE")
        with self._connection:
            yield

    def value(self, query: str, *values: object) -> Any:
        row = self.run(query, values).fetchone()
        return None if row is None else row[0]

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.run(query, values)]

    def select(self, kind: type[Row], table: str, condition: str, *values: object) -> list[Row]:
        """The rows that meet `condition`. Each field of `kind` is the column of that name."""
        query = f"SELECT {_columns(kind)} FROM {table} WHERE {condition}"
        return list(map(kind._make, self.run(query, values)))

    def insert(self, table: str, row: NamedTuple) -> int:
        """An `id` of 0 is assigned, and returned."""
        values = (row[0] or None, *row[1:]) if row._fields[0] == "id" else row
        query = f"INSERT INTO {table} ({_columns(type(row))}) VALUES (?{',?' * (len(row) - 1)})"
        return self.run(query, values).lastrowid or 0

    def update(self, table: str, before: Row, after: Row, *keys: str) -> None:
        """Write only the fields that differ, so that another process's changes are kept."""
        differs = list(map(ne, before, after))
        if any(differs):
            assignments = " = ?, ".join(compress(after._fields, differs))
            condition = " = ? AND ".join(keys)
            values = (*compress(after, differs), *[getattr(before, key) for key in keys])
            self.run(f"UPDATE {table} SET {assignments} = ? WHERE {condition} = ?", values)


@cache
def _columns(kind: type[NamedTuple]) -> str:
    return ", ".join(kind._fields)


def is_damage(error: sqlite3.Error | OSError) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)


def explain_failure(error: sqlite3.Error | OSError, path: Path) -> HamkeepError:
    if is_damage(error):
        return StateUnusable(
            f"{path} is damaged ({error}). Your mail is not affected. Stop hamkeep, move the "
            f"folder {path.parent} away and start again: it will learn anew from your folders."
        )
    return HamkeepError(
        f"cannot use the state in {path.parent}: {error}. "
        "Check that the disk has room and that this user may write there."
    )
