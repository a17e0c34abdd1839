"""An account's thread in the resident daemon: poll, work, wait, and reconnect when that fails."""

import socket
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress

from hamkeep.config.errors import HamkeepError, StateUnusable
from hamkeep.config.schema import Account, Config
from hamkeep.daemon.account import AccountState, account_log, open_account
from hamkeep.daemon.filtering.backlog import note_unjudged_mail
from hamkeep.daemon.imap.errors import ConnectionLost, Throttled
from hamkeep.daemon.imap.readiness import wait_until_readable
from hamkeep.daemon.records.incidents import OUTAGES
from hamkeep.daemon.records.times import HOUR, MINUTE, Clock
from hamkeep.daemon.runtime.maintenance import prune_state, update_schedules
from hamkeep.daemon.runtime.malloc import release_memory
from hamkeep.daemon.runtime.once import Progress, daemon_session
from hamkeep.daemon.runtime.outages import Stopped, end_outages, mail_unusable_state, retry_delay
from hamkeep.daemon.session import Session
from hamkeep.daemon.sync.poller import Scope


class Wakeup:
    """Lets other threads end a wait, be it for time to pass or for the server to speak."""

    def __init__(self) -> None:
        self._inside, self._outside = socket.socketpair()
        for end in (self._inside, self._outside):
            end.setblocking(False)
            weakref.finalize(self, end.close)

    def fileno(self) -> int:
        """Readable from `wake` until `clear`."""
        return self._inside.fileno()

    def wake(self) -> None:
        with suppress(BlockingIOError):
            self._outside.send(b"!")

    def clear(self) -> None:
        with suppress(BlockingIOError):
            self._inside.recv(65_536)

    def wait(self, seconds: float) -> None:
        wait_until_readable([self.fileno()], seconds)


# Well within any server's limit on IDLE, and a test of the connection.
_LONGEST_WAIT = MINUTE
_WAIT_WITHOUT_IDLE = 5
_WAIT_FOR_LATE_MAIL = 1
# New mail is looked for at least this often during a long job.
_SLICE_SECONDS = 0.2
# A big mailbox gets a first model from its newest mail, before all of its history is in.
_EARLY_TRAINING_SECONDS = 15
_MOST_FALSE_ALARMS = 3
# When this many connections in a row have ended in their first IDLE, the inbox is polled instead.
_MOST_BROKEN_IDLES = 3


class Worker(threading.Thread):
    def __init__(
        self,
        config: Config,
        account: Account,
        *,
        start_jobs: Callable[[AccountState, "Worker"], None],
        dry_run: bool,
        progress: Progress,
        clock: Clock,
    ) -> None:
        super().__init__(name=account.name, daemon=True)
        self.account = account
        self.connected = False
        self.beat_at = time.monotonic()
        self._config = config
        self._start_jobs = start_jobs
        self._dry_run = dry_run
        self._progress = progress
        self._clock = clock
        self._log = account_log(account)
        self._stopping = False
        self._failures = 0
        self._broken_idles = 0
        self._requests: set[Scope] = set()
        self._wakeup = Wakeup()

    def request(self, scope: Scope) -> None:
        """Ask for a poll. Any thread may."""
        self._requests.add(scope)
        self._wakeup.wake()

    def stop(self) -> None:
        self._stopping = True
        self._wakeup.wake()

    def run(self) -> None:
        with suppress(Stopped):
            while True:
                try:
                    self._serve()
                except StateUnusable as error:
                    self._log.error("%s", error)
                    mail_unusable_state(self._config, self.account, error, self._clock())
                    return
                except Stopped:
                    raise
                except Exception as error:
                    self._back_off(error)

    def _serve(self) -> None:
        with open_account(self._config, self.account, self._clock) as state:
            state.store.metadata.connected = False
            self._note_downtime(state)
            try:
                with daemon_session(state, self._dry_run, self._heartbeat) as session:
                    self._watch(session)
            finally:
                self.connected = False
                if not self._stopping:
                    self._start_jobs(state, self)  # A notice of the outage may be due.

    def _watch(self, session: Session) -> None:
        state, scope = session.state, Scope.FULL
        jobs_at, false_alarms = time.monotonic() + _EARLY_TRAINING_SECONDS, 0
        unsettled = True
        while True:
            with state.mailbox_lock():
                changed = session.poller.poll(scope)
                self._log.debug("polled, and found %s", "changes" if changed else "nothing new")
                self._note_connected(state)
                busy = self._work(session)
                # After the work, or a fault that recurs in it would count as many short outages.
                end_outages(state)
                unsettled = unsettled or changed or scope > Scope.WATCHED
                if unsettled and (not busy or time.monotonic() >= jobs_at):
                    update_schedules(state)
                    self._start_jobs(state, self)
                    jobs_at, unsettled = time.monotonic() + _EARLY_TRAINING_SECONDS, busy
                if scope > Scope.WATCHED:
                    note_unjudged_mail(state)
                if scope == Scope.FULL:
                    prune_state(state)
            false_alarms = 0 if changed or busy or scope > Scope.WATCHED else false_alarms + 1
            if not busy:
                # A server that always has something to say must not make this loop spin.
                if false_alarms > _MOST_FALSE_ALARMS:
                    self._wakeup.wait(1)
                release_memory()
                self._wait(session)
            self._failures = 0
            scope = self._take_requests()

    def _work(self, session: Session) -> bool:
        """Returns whether work is left."""
        deadline = time.monotonic() + _SLICE_SECONDS
        while (busy := session.step()) and time.monotonic() < deadline:
            pass
        self._progress(self.account.name, session.state.store.copies.history_left())
        return busy

    def _wait(self, session: Session) -> None:
        self._heartbeat()
        if self._broken_idles >= _MOST_BROKEN_IDLES:
            session.client.extensions.give_up("IDLE", "the server hangs up on it")
        if not session.client.can_idle:
            self._wakeup.wait(_WAIT_WITHOUT_IDLE)
        elif session.poller.inbox_is_as_seen():
            self._idle(session)

    def _idle(self, session: Session) -> None:
        seconds = _WAIT_FOR_LATE_MAIL if session.expects_work_soon() else _LONGEST_WAIT
        try:
            session.client.idle(seconds, self._wakeup.fileno())
        except Throttled:
            raise
        except ConnectionLost:
            self._broken_idles += 1
            raise
        self._broken_idles = 0

    def _take_requests(self) -> Scope:
        self._wakeup.clear()
        requests = [self._requests.pop() for _ in range(len(self._requests))]
        return max(requests, default=Scope.WATCHED)

    def _heartbeat(self) -> None:
        self.beat_at = time.monotonic()
        if self._stopping:
            raise Stopped

    def _note_connected(self, state: AccountState) -> None:
        if not self.connected:
            self.connected = True
            state.store.metadata.connected = True
            self._log.info("connected%s", "; dry run: nothing is moved" if self._dry_run else "")

    def _note_downtime(self, state: AccountState) -> None:
        last_poll = state.store.metadata.last_poll.at
        now, incidents = self._clock(), state.store.incidents
        if last_poll is None or any(map(incidents.lasting, OUTAGES)):
            return
        if now - last_poll > HOUR + self._config.poll_seconds:
            incidents.note("disconnected", "hamkeep was not running", last_poll, now)

    def _back_off(self, error: Exception) -> None:
        delay = retry_delay(self._failures, error)
        self._failures += 1
        if isinstance(error, HamkeepError):
            self._log.error("%s (next try in %d s)", error, delay)
        else:
            self._log.error("a fault in hamkeep itself (next try in %d s)", delay, exc_info=error)
        deadline = time.monotonic() + delay
        while (left := deadline - time.monotonic()) > 0:
            self._wakeup.clear()
            self._heartbeat()
            self._wakeup.wait(min(left, _LONGEST_WAIT))
