"""The SQLite file: opening it, its format version, transactions, and rows as named tuples."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from itertools import compress
from operator import ne
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hamkeep.config.errors import HamkeepError, NewerFormat, StateUnusable

FORMAT_VERSION = 1
_BUSY_SECONDS = 60
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")

Row = TypeVar("Row", bound=NamedTuple)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        self.run = self._connection.execute
        self.run_many = self._connection.executemany
        try:
            self.run("PRAGMA journal_mode = WAL")
            self.run("PRAGMA foreign_keys = ON")
            self.run("PRAGMA secure_delete = ON")
            self.run("PRAGMA cache_size = -512")
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise NewerFormat(self.path)
        if version == 0:
            schema = resources.files(__package__).joinpath("schema.sql").read_text("utf-8")
            with self.transaction():
                # Another process may have been quicker.
                if self.value("PRAGMA user_version") == 0:
                    for statement in schema.split(";\n"):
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

    def rows(self, kind: type[Row], query: str, *values: object) -> list[Row]:
        """For `SELECT *` on a table whose columns stand in the order of `kind`'s fields."""
        return list(map(kind._make, self.run(query, values)))

    def insert(self, table: str, row: NamedTuple) -> int:
        """An `id` of 0 is assigned, and returned."""
        values = (row[0] or None, *row[1:]) if row._fields[0] == "id" else row
        query = f"INSERT INTO {table} VALUES (?{',?' * (len(row) - 1)})"
        return self.run(query, values).lastrowid or 0

    def update(self, table: str, before: Row, after: Row, *keys: str) -> None:
        """Write only the fields that differ, so that another process's changes are kept."""
        differs = list(map(ne, before, after))
        if any(differs):
            assignments = " = ?, ".join(compress(after._fields, differs))
            condition = " = ? AND ".join(keys)
            values = (*compress(after, differs), *[getattr(before, key) for key in keys])
            self.run(f"UPDATE {table} SET {assignments} = ? WHERE {condition} = ?", values)


def explain_failure(error: sqlite3.Error | OSError, path: Path) -> HamkeepError:
    if getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
        return StateUnusable(
            f"{path} is damaged ({error}). Your mail is not affected. Stop hamkeep, move the "
            f"folder {path.parent} away and start again: it will learn anew from your folders."
        )
    return HamkeepError(
        f"cannot use the state in {path.parent}: {error}. "
        "Check that the disk has room and that this user may write there."
    )
