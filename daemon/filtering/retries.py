"""Moves that the server refused: telling the user, and when to try them again."""

from collections.abc import Collection, Sequence

from hamkeep.daemon.account import AccountState
from hamkeep.daemon.imap.errors import CommandRefused
from hamkeep.daemon.records import MINUTE, IncidentKind, Move

_INCIDENT: IncidentKind = "move_refused"
_WAIT = 5 * MINUTE


class MoveRetries:
    def __init__(self, state: AccountState) -> None:
        self._state = state
        self._retry_at: dict[int, float] = {}

    @property
    def suspects(self) -> Collection[int]:
        """Messages to be moved alone, so that one that cannot be moved holds up no other."""
        return self._retry_at.keys()

    @property
    def postponed(self) -> set[int]:
        now = self._state.clock()
        return {message for message, retry_at in self._retry_at.items() if retry_at > now}

    def note(self, batch: Sequence[Move], error: CommandRefused) -> None:
        now = self._state.clock()
        for move in batch:
            self._retry_at[move.message] = now + (_WAIT if len(batch) == 1 else 0)
        text = (
            f"{error}. No mail is lost, and hamkeep will try again. "
            "If the mailbox is full, make room; `hamkeep doctor` checks the rest."
        )
        is_news = self._state.store.incidents.lasting(_INCIDENT) is None
        self._state.store.incidents.begin(_INCIDENT, text, now)
        if is_news:
            self._state.log.error("%s", text)

    def clear_if_over(self) -> None:
        """Call when nothing is left to do."""
        if not self.postponed:
            self._retry_at.clear()
            self._state.store.incidents.end(_INCIDENT, self._state.clock())
