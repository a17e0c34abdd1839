"""Whole passes over an account that end by themselves: `run --once`, and other commands' needs."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, daemon_lock, open_account
from hamkeep.daemon.records import Clock
from hamkeep.daemon.runtime.jobs import JOBS, TRAINING, Job
from hamkeep.daemon.runtime.maintenance import prune_state, update_schedules
from hamkeep.daemon.session import Session, open_session
from hamkeep.daemon.sync.poller import Scope

# Called with an account's name and the number of its older messages still to be learned.
Progress = Callable[[str, int], None]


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
    except HamkeepError as error:
        state.store.incidents.begin("disconnected", str(error), state.clock())
        raise


def run_once(
    config: Config,
    account: Account,
    *,
    dry_run: bool = False,
    progress: Progress = no_progress,
    clock: Clock = time.time,
) -> None:
    """Read the changes, learn the corrections, train if that is due, filter, and report if due."""
    with open_account(config, account, clock) as state, daemon_lock(state.folder):
        with daemon_session(state, dry_run) as session:
            learn(session, progress)
            state.store.incidents.end("disconnected", clock())
            update_schedules(state)
            failures = _do_if_due(TRAINING, state)
            with state.mailbox_lock():
                while session.step():
                    pass
                prune_state(state)
        for job in JOBS:
            if job is not TRAINING:
                failures += _do_if_due(job, state)
        if refusal := state.store.incidents.lasting("move_refused"):
            failures.append(refusal.text)
        if failures:
            raise HamkeepError("\n".join(failures))


def learn(session: Session, progress: Progress = no_progress) -> None:
    """Take in all changes and all history, and judge nothing."""
    state = session.state
    with state.mailbox_lock():
        session.catch_up(Scope.FULL)
    while True:
        progress(state.account.name, state.store.copies.history_left())
        with state.mailbox_lock():
            if not session.take_history():
                return


def _do_if_due(job: Job, state: AccountState) -> list[str]:
    """Returns the failure, if any: the rest of the pass goes on."""
    try:
        if job.is_due(state):
            state.log.info("%s", job.do(state))
    except HamkeepError as error:
        job.note_failure(state, error)
        return [job.describe_failure(error)]
    return []
