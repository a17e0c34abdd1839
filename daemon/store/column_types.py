"""The values that are stored as JSON in one column. schema.sql declares their types by name."""

import json
import sqlite3
from functools import lru_cache

from hamkeep.daemon.records.messages import BeforeMove
from hamkeep.trainer.checks.forgery import Route


def register_column_types() -> None:
    sqlite3.register_adapter(Route, _route_as_json)
    sqlite3.register_converter("ROUTE", _route_from_json)
    sqlite3.register_adapter(BeforeMove, json.dumps)
    sqlite3.register_converter("BEFORE_MOVE", lambda text: BeforeMove(*json.loads(text)))


def _route_as_json(route: Route) -> str:
    """Every field's default is empty, and is left out."""
    return json.dumps({name: value for name, value in route._asdict().items() if value})


@lru_cache(1024)
def _route_from_json(text: bytes) -> Route:
    return Route(**json.loads(text))
