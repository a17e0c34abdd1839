"""What has gone wrong with an account, and for how long."""

from hamkeep.daemon.records.incidents import Incident, IncidentKind
from hamkeep.daemon.store.database import Database


class Incidents:
    def __init__(self, database: Database) -> None:
        self._db = database

    def note(self, kind: IncidentKind, text: str, began_at: float, ended_at: float) -> None:
        """Record something that is already over."""
        self._db.insert("incidents", Incident(0, kind, text, began_at, ended_at))

    def begin(self, kind: IncidentKind, text: str, now: float) -> bool:
        """Record a condition that lasts until `end`. Returns whether the text is news."""
        lasting = self.lasting(kind)
        if lasting is None:
            self._db.insert("incidents", Incident(0, kind, text, now, None))
        elif lasting.text != text:
            self._db.run("UPDATE incidents SET text = ? WHERE id = ?", (text, lasting.id))
        return lasting is None or lasting.text != text

    def end(self, kind: IncidentKind, now: float) -> None:
        if lasting := self.lasting(kind):
            self._db.run("UPDATE incidents SET ended_at = ? WHERE id = ?", (now, lasting.id))

    def lasting(self, kind: IncidentKind) -> Incident | None:
        return next((each for each in self.all_lasting() if each.kind == kind), None)

    def all_lasting(self) -> list[Incident]:
        return self._db.select(Incident, "incidents", "ended_at IS NULL")

    def since(self, start: float) -> list[Incident]:
        condition = "ended_at IS NULL OR ended_at >= ? ORDER BY id"
        return self._db.select(Incident, "incidents", condition, start)

    def prune(self, before: float) -> None:
        self._db.run("DELETE FROM incidents WHERE ended_at < ?", (before,))
