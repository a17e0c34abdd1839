"""Whole passes over an account that end by themselves: `run --once`, and other commands' needs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from hamkeep.config.errors import HamkeepError, StateUnusable
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, account_log, daemon_lock, open_account
from hamkeep.daemon.filtering.backlog import note_unjudged_mail
from hamkeep.daemon.imap.errors import DownloadBrokeOff, Throttled
from hamkeep.daemon.records.incidents import IncidentKind
from hamkeep.daemon.records.times import HOUR, Clock
from hamkeep.daemon.runtime.jobs import REPORT, TRAINING, Job
from hamkeep.daemon.runtime.maintenance import prune_state, update_schedules
from hamkeep.daemon.runtime.outages import (
    end_outages,
    mail_unusable_state,
    note_outage,
    retry_delay,
)
from hamkeep.daemon.session import Session, open_session
from hamkeep.daemon.store.spam_pool import SpamPool
from hamkeep.daemon.sync.poller import Scope

# Called with an account's name and the number of its older messages still to be learned.
Progress = Callable[[str, int], None]
_Result = TypeVar("_Result")

# A command must end some time. The next one takes up where it stopped.
_PATIENCE_SECONDS = HOUR
_MOST_PAUSES = 30
_MOST_RECONNECTIONS = 10
_REFUSALS: tuple[IncidentKind, ...] = ("move_refused", "folder_refused")


def no_progress(name: str, left: int) -> None:
    pass


@contextmanager
def daemon_session(
    state: AccountState, dry_run: bool, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Session]:
    """A session whose mode and failure `status` shows."""
    state.store.metadata.dry_run_requested = dry_run
    try:
        with open_session(state, dry_run=state.is_dry_run(dry_run), heartbeat=heartbeat) as session:
            yield session
    except Exception as error:
        note_outage(state, error)
        raise


def run_each_once(
    config: Config,
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
    clock: Clock = time.time,
) -> int:
    """`run_once` for every account. Failures are logged; returns the worst exit status."""
    pool, status = SpamPool(config.state_dir), 0
    pool_seen: dict[str, str | None] = {}
    # Honeypots go first, since the others learn from them.
    accounts = sorted(config.accounts, key=lambda account: not account.honeypot)
    # An account gets a second pass if those after it have changed the shared spam.
    behind = (a for a in accounts if a.name in pool_seen and pool_seen[a.name] != pool.version())
    for account in chain(accounts, behind):
        try:
            run_once(config, account, dry_run=dry_run, progress=progress, clock=clock)
        except HamkeepError as error:
            account_log(account).error("%s", error)
            status = max(status, error.exit_status)
        else:
            pool_seen[account.name] = pool.version()
    return status


def run_once(
    config: Config,
    account: Account,
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
    clock: Clock = time.time,
) -> None:
    """Read the changes, learn the corrections, train if that is due, filter, and report if due."""
    try:
        with open_account(config, account, clock) as state, daemon_lock(state.folder):
            _one_pass(state, dry_run, progress)
    except StateUnusable as error:
        mail_unusable_state(config, account, error, clock())
        raise


def _one_pass(state: AccountState, dry_run: bool, progress: Progress) -> None:
    try:
        failures = _with_patience(state, lambda: _filter(state, dry_run, progress))
    except Exception:
        for failure in _do_if_due(REPORT, state):  # A notice of the outage may be due.
            state.log.error("%s", failure)
        raise
    note_unjudged_mail(state)
    failures += _do_if_due(REPORT, state)
    lasting = state.store.incidents.all_lasting()
    failures += [each.text for each in lasting if each.kind in _REFUSALS]
    if failures:
        raise HamkeepError("\n".join(failures))


def _filter(state: AccountState, dry_run: bool, progress: Progress) -> list[str]:
    """Returns the training's failure, if any."""
    reconnections = 0
    while True:
        try:
            with daemon_session(state, dry_run) as session:
                if not reconnections:
                    session.retry_new_mail()
                _learn(session, progress)
                update_schedules(state)
                failures = _do_if_due(TRAINING, state)
                with state.mailbox_lock():
                    while session.step():
                        pass
                    update_schedules(state)
                    prune_state(state)
                end_outages(state)
                return failures
        except DownloadBrokeOff as error:
            reconnections += 1
            if reconnections > _MOST_RECONNECTIONS:
                state.store.incidents.begin("disconnected", str(error), state.clock())
                raise


def learn(session: Session, progress: Progress = no_progress) -> None:
    """Take in all changes and all history, and judge nothing."""
    _with_patience(session.state, lambda: _learn(session, progress))


def _learn(session: Session, progress: Progress) -> None:
    state = session.state
    with state.mailbox_lock():
        session.catch_up(Scope.FULL)
    while True:
        progress(state.account.name, state.store.copies.history_left())
        with state.mailbox_lock():
            if not session.take_history():
                return


def _with_patience(state: AccountState, work: Callable[[], _Result]) -> _Result:
    """Pause whenever the server asks for it, and take the work up again."""
    waited, pauses = 0.0, 0
    while True:
        try:
            return work()
        except Throttled as error:
            delay = retry_delay(pauses, error)
            waited, pauses = waited + delay, pauses + 1
            if waited > _PATIENCE_SECONDS or pauses > _MOST_PAUSES:
                raise
            state.log.warning("%s (next try in %d s)", error, delay)
            time.sleep(delay)


def _do_if_due(job: Job, state: AccountState) -> list[str]:
    """Returns the failure, if any: the rest of the pass goes on."""
    try:
        if job.is_due(state):
            state.log.info("%s", job.do(state))
    except HamkeepError as error:
        job.note_failure(state, error)
        return [job.describe_failure(error)]
    return []
