"""Each sender's past mail. A question costs the same however much mail is stored."""

from typing import Literal, get_args

from hamkeep.daemon.records.messages import Fate
from hamkeep.daemon.records.senders import PastMessage
from hamkeep.daemon.store.database import Database
from hamkeep.daemon.store.messages import OUTSIDE_JUNK
from hamkeep.daemon.store.metadata import Metadata

Column = Literal["sender", "sender_group"]

_NEWEST_OF_A_FATE = 20
_OLDEST_KEPT = 5
_SEARCHED_FOR_NAMES = 5000
_PAST = """
    SELECT sender, fate, route, received_at, correction, corrected_at,
        verdict IS 'spam' OR EXISTS (
            SELECT 1 FROM held_out WHERE message = id AND model_at = :model_at AND doubted
        )
    FROM messages WHERE {column} = :name AND fate = :fate ORDER BY received_at {order} LIMIT :limit
"""


class Senders:
    def __init__(self, database: Database, metadata: Metadata) -> None:
        self._db = database
        self._metadata = metadata

    def past_mail(self, column: Column, name: str) -> list[PastMessage]:
        """The newest of each fate, and the oldest that was kept."""
        any_fate = f"SELECT 1 FROM messages WHERE {column} = ? AND fate IS NOT NULL LIMIT 1"
        if not self._db.value(any_fate, name):
            return []
        values = {"name": name, "model_at": self._metadata.model_at}

        def select(fate: Fate, order: str, limit: int) -> list[PastMessage]:
            query = _PAST.format(column=column, order=order)
            rows = self._db.run(query, {**values, "fate": fate, "limit": limit})
            return list(map(PastMessage._make, rows))

        by_fate = {fate: select(fate, "DESC", _NEWEST_OF_A_FATE) for fate in get_args(Fate)}
        if len(by_fate["kept"]) == _NEWEST_OF_A_FATE:
            by_fate["kept"] += select("kept", "ASC", _OLDEST_KEPT)
        return [past for found in by_fate.values() for past in found]

    def has_good_mail(self, sender: str, group: str | None) -> bool:
        query = "SELECT 1 FROM messages WHERE {} = ? AND fate IN ('kept', 'rescued') LIMIT 1"
        names = (("sender", sender), ("sender_group", group))
        return any(self._db.value(query.format(column), name) for column, name in names)

    def outside_junk(self) -> list[str]:
        return self._db.column(f"SELECT DISTINCT sender FROM messages WHERE {OUTSIDE_JUNK}")

    def count_fates(self, column: Column, name: str) -> dict[Fate, int]:
        """Unlike the other questions, this one reads all of the sender's mail."""
        condition = f"{column} = ? AND fate IS NOT NULL"
        query = f"SELECT fate, count(*) FROM messages WHERE {condition} GROUP BY fate"
        return dict(self._db.run(query, (name,)))

    def names_on_good_mail(self) -> list[tuple[str, str, int, bool]]:
        """On recent good mail: address, display name, how many, and whether any was rescued."""
        recent = (
            "SELECT * FROM (SELECT sender, sender_name, fate FROM messages WHERE fate = '{}' "
            f"ORDER BY received_at DESC LIMIT {_SEARCHED_FOR_NAMES})"
        )
        both = f"{recent.format('kept')} UNION ALL {recent.format('rescued')}"
        columns = "sender, sender_name, count(*), max(fate = 'rescued')"
        return list(self._db.run(f"SELECT {columns} FROM ({both}) GROUP BY 1, 2"))
