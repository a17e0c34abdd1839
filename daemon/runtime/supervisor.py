"""The resident daemon for one config: a worker for each account, and their schedule."""

import threading
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Config
from hamkeep.daemon.account import (
    AccountState,
    account_log,
    daemon_lock,
    make_folder,
    open_account,
)
from hamkeep.daemon.imap.connection import LoginRejected
from hamkeep.daemon.records.times import HOUR, MINUTE, Clock
from hamkeep.daemon.runtime.jobs import JOBS, Job, JobProcess
from hamkeep.daemon.runtime.once import Progress, no_progress
from hamkeep.daemon.runtime.outages import retry_delay
from hamkeep.daemon.runtime.worker import Worker
from hamkeep.daemon.sync.poller import Scope

_STOP_SECONDS = 4
_FIRST_RETRY = 15


class Supervisor:
    """Runs from entering a `with` block until leaving it."""

    def __init__(
        self,
        config: Config,
        *,
        dry_run: bool = False,
        progress: Progress = no_progress,
        clock: Clock = time.time,
    ) -> None:
        self._config = config
        self._clock = clock
        self.workers = [
            Worker(
                config,
                account,
                start_jobs=self._start_jobs,
                dry_run=dry_run,
                progress=progress,
                clock=clock,
            )
            for account in config.accounts
        ]
        # One thread for each kind of job, so that accounts take turns at it.
        executors = {name: ThreadPoolExecutor(1) for name in ("default", *(j.name for j in JOBS))}
        self._scheduler = BackgroundScheduler(
            executors=executors,
            job_defaults={"misfire_grace_time": None, "coalesce": True},
            timezone="UTC",
        )
        self._locks = ExitStack()
        self._guard = threading.Lock()
        self._stopping = False
        self._children: set[JobProcess] = set()
        self._not_before: dict[tuple[str, str], float] = {}
        self._failures: dict[tuple[str, str], int] = {}

    def __enter__(self) -> "Supervisor":
        with ExitStack() as locks:
            for account in self._config.accounts:
                locks.enter_context(daemon_lock(make_folder(self._config, account)))
            self._locks = locks.pop_all()
        self._scheduler.start()
        intervals = {Scope.ALL: self._config.poll_seconds, Scope.FULL: HOUR}
        for worker in self.workers:
            worker.start()
            for scope, seconds in intervals.items():
                self._scheduler.add_job(
                    worker.request, "interval", [scope], seconds=seconds, jitter=seconds / 10
                )
        return self

    def __exit__(self, *exception: object) -> None:
        with self._guard:
            self._stopping = True
            for child in self._children:
                child.kill()
        self._scheduler.shutdown(wait=False)
        for worker in self.workers:
            worker.stop()
        # A worker that is stuck on a silent server is not waited for. Any move that it had begun
        # is in the journal, and is finished at the next start.
        deadline = time.monotonic() + _STOP_SECONDS
        for worker in self.workers:
            worker.join(max(0, deadline - time.monotonic()))
        self._locks.close()

    def follow_clock(self) -> None:
        """APScheduler goes by the wall clock, and would stall for as long as that is set back."""
        now = datetime.now(UTC)
        for job in self._scheduler.get_jobs():
            interval = getattr(job.trigger, "interval", None)
            if interval and job.next_run_time > now + 2 * interval:
                job.modify(next_run_time=now)

    def _start_jobs(self, state: AccountState, worker: Worker) -> None:
        for job in JOBS:
            key = (job.name, worker.name)
            may_run = worker.connected or job.runs_offline
            if may_run and self._not_before.get(key, 0) <= time.monotonic() and job.is_due(state):
                self._not_before[key] = float("inf")
                self._scheduler.add_job(self._do, args=[job, worker], executor=job.name)

    def _do(self, job: Job, worker: Worker) -> None:
        key, delay = (job.name, worker.name), 0.0
        try:
            account_log(worker.account).info("%s", self._in_child(job, worker))
            self._failures[key] = 0
        except (HamkeepError, OSError) as error:
            delay = min(_FIRST_RETRY * 4 ** self._failures.get(key, 0), 60 * MINUTE)
            if isinstance(error, LoginRejected):
                delay = retry_delay(self._failures.get(key, 0), error)
            self._failures[key] = self._failures.get(key, 0) + 1
            if not self._stopping:
                self._note_failure(job, worker, error)
        finally:
            self._not_before[key] = time.monotonic() + delay
            worker.request(Scope.WATCHED)

    def _in_child(self, job: Job, worker: Worker) -> str:
        with self._guard:
            if self._stopping:
                raise HamkeepError("hamkeep is stopping")
            child = JobProcess(job, self._config, worker.account, self._clock())
            self._children.add(child)
        try:
            return child.outcome()
        finally:
            with self._guard:
                self._children.discard(child)

    def _note_failure(self, job: Job, worker: Worker, error: Exception) -> None:
        account_log(worker.account).error("%s", job.describe_failure(error))
        # If the disk is full, the log line is all that can be had.
        with (
            suppress(HamkeepError),
            open_account(self._config, worker.account, self._clock) as state,
        ):
            job.note_failure(state, error)
