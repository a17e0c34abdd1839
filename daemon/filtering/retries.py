"""Moves that the server refused: telling the user, and when to try them again."""

from collections.abc import Collection, Sequence
from logging import Logger

from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.records.moves import Move
from hamkeep.daemon.records.times import MINUTE, Clock
from hamkeep.daemon.store.incidents import Incidents

_INCIDENT: IncidentKind = "move_refused"
_WAIT = 5 * MINUTE


class MoveRetries:
    def __init__(self, incidents: Incidents, log: Logger, clock: Clock) -> None:
        self._incidents = incidents
        self._log = log
        self._clock = clock
        self._retry_at: dict[int, float] = {}

    @property
    def suspects(self) -> Collection[int]:
        """Messages to be moved alone, so that one that cannot be moved holds up no other."""
        return self._retry_at.keys()

    @property
    def postponed(self) -> set[int]:
        now = self._clock()
        return {message for message, retry_at in self._retry_at.items() if retry_at > now}

    def note(self, batch: Sequence[Move], error: CommandRefused) -> None:
        now = self._clock()
        for move in batch:
            self._retry_at[move.message] = now + (_WAIT if len(batch) == 1 else 0)
        text = (
            f"{error}. No mail is lost, and hamkeep will try again. "
            "If the mailbox is full, make room; `hamkeep doctor` checks the rest."
        )
        is_news = self._incidents.lasting(_INCIDENT) is None
        self._incidents.begin(_INCIDENT, text, now)
        if is_news:
            self._log.error("%s", text)

    def clear_if_over(self) -> None:
        """Call when nothing is left to do."""
        if not self.postponed:
            self._retry_at.clear()
            self._incidents.end(_INCIDENT, self._clock())
