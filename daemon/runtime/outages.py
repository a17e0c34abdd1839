"""When a session fails: recording why, and how long to wait before the next."""

import sqlite3

from hamkeep.config.errors import HamkeepError, StateUnusable
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, account_log
from hamkeep.daemon.imap.connection import LoginRejected, ServerUnavailable
from hamkeep.daemon.imap.errors import ConnectionLost, DownloadBrokeOff, Throttled
from hamkeep.daemon.records.incidents import OUTAGES, IncidentKind
from hamkeep.daemon.records.times import HOUR, MINUTE


class Stopped(Exception):
    """Ends a session because the daemon has been told to stop."""


def note_outage(state: AccountState, error: Exception) -> None:
    if isinstance(error, Stopped | sqlite3.Error | OSError):
        return  # Either nothing failed, or the disk did, and nothing can be recorded.
    if isinstance(error, DownloadBrokeOff):
        return  # It is reported with the message, if it happens again.
    kind, text, now = _kind_of(error), str(error), state.clock()
    if kind == "fault":
        text = f"a fault in hamkeep itself ({type(error).__name__}). Its log has the details."
    with state.store.transaction():
        # When the cause changes, the outage still dates from the first.
        earlier = [each for each in state.store.incidents.all_lasting() if each.kind in OUTAGES]
        for other in earlier:
            if other.kind != kind:
                state.store.incidents.end(other.kind, other.began_at)
        began_at = min((each.began_at for each in earlier), default=now)
        state.store.incidents.begin(kind, text, began_at)


def end_outages(state: AccountState) -> None:
    for incident in state.store.incidents.all_lasting():
        if incident.kind in OUTAGES:
            state.store.incidents.end(incident.kind, state.clock())


def mail_unusable_state(config: Config, account: Account, error: StateUnusable, now: float) -> None:
    from hamkeep.daemon.report.delivery import tell_of_unusable_state  # Slow to load.

    try:
        tell_of_unusable_state(config, account, error, now)
    except (HamkeepError, OSError) as failure:
        account_log(account).error("could not mail a notice of that: %s", failure)


def retry_delay(failures: int, error: Exception) -> float:
    """`failures` counts those in a row before this one."""
    doublings: int = 2 ** min(failures, 16)
    if isinstance(error, LoginRejected):
        # Servers ban an address after a few wrong passwords.
        return min(10 * MINUTE * doublings, 6 * HOUR)
    if isinstance(error, Throttled):
        return min(MINUTE * doublings, HOUR) if error.seconds is None else max(error.seconds, 1)
    return min(doublings - 1, 5 * MINUTE)


def _kind_of(error: Exception) -> IncidentKind:
    if isinstance(error, Throttled):
        return "throttled"
    if isinstance(error, LoginRejected):
        return "login_rejected"
    if isinstance(error, ConnectionLost | ServerUnavailable):
        return "disconnected"
    return "refused" if isinstance(error, HamkeepError) else "fault"
