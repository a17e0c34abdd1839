"""An account's second connection. There is no third, as servers allow few.

The resident daemon borrows it for other folders, so that the first can stay in a big inbox, and
gives it up whenever a command or a report needs it.
"""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from hamkeep.config.errors import HamkeepError
from hamkeep.config.locks import LockBusy, is_locked, locked
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.connection import LoginRejected, connect
from hamkeep.daemon.line import Line
from hamkeep.daemon.records import HOUR

WANTED_LOCK, IN_USE_LOCK = "wanted.lock", "second-line.lock"
# `undo` must not hang behind a `preview` that is waiting for an answer.
_PATIENCE_SECONDS = 5


@contextmanager
def claim_second_line(state: AccountState) -> Iterator[None]:
    """Hold this around any connection but the daemon's."""
    with ExitStack() as claim:
        with suppress(LockBusy):
            for name in (WANTED_LOCK, IN_USE_LOCK):
                claim.enter_context(locked(state.folder / name, patience=_PATIENCE_SECONDS))
        yield


class SecondLine:
    """The daemon's loan of it."""

    def __init__(self, state: AccountState) -> None:
        self.line: Line | None = None
        self._state = state
        self._lock = ExitStack()
        self._not_before = -math.inf

    def borrow(self) -> Line | None:
        """None if it cannot be had. The first connection then does all the work, more slowly."""
        if self.line is None and time.monotonic() >= self._not_before and not self._is_wanted():
            try:
                with ExitStack() as lock:
                    lock.enter_context(locked(self._state.folder / IN_USE_LOCK, patience=0))
                    self.line = Line(connect(self._state.account, self._state.folder))
                    self._lock = lock.pop_all()
            except LockBusy:
                return None
            except HamkeepError as error:
                wait = math.inf if isinstance(error, LoginRejected) else HOUR
                self._not_before = time.monotonic() + wait
                self._state.log.info("going on without a second connection: %s", error)
        return self.line

    def give_way(self) -> None:
        """Call often, and only between pieces of work."""
        if self.line is not None and self._is_wanted():
            self.close(politely=True)

    def close(self, *, politely: bool) -> None:
        with self._lock:
            line, self.line = self.line, None
            if line is not None:
                line.close(politely=politely)

    def _is_wanted(self) -> bool:
        return is_locked(self._state.folder / WANTED_LOCK)
