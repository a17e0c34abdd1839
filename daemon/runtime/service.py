"""The daemon as a process: signals, reloading, and what it tells systemd."""

import logging
import resource
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Config
from hamkeep.daemon.formatting import count
from hamkeep.daemon.records.times import MINUTE
from hamkeep.daemon.runtime.malloc import use_one_heap
from hamkeep.daemon.runtime.once import Progress
from hamkeep.daemon.runtime.supervisor import Supervisor
from hamkeep.systemd.notify import notify, watchdog_seconds

# Longer than any wait of a healthy worker, a silent server's time-out included.
_LONGEST_SILENCE = 5 * MINUTE
_TICK_SECONDS = 5.0
_OPEN_FILES = 65_536

_log = logging.getLogger("hamkeep")


def serve(load_config: Callable[[], Config], *, dry_run: bool, progress: Progress) -> None:
    """Run until SIGTERM or SIGINT. SIGHUP reloads the config."""
    use_one_heap()
    _allow_many_open_files()
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _frame: signals.put(number))

    config = load_config()
    with ExitStack() as running:

        def start(config: Config) -> Supervisor:
            running.close()
            return running.enter_context(Supervisor(config, dry_run=dry_run, progress=progress))

        supervisor = start(config)
        notify("READY=1")
        while _supervise(supervisor, signals) == signal.SIGHUP:
            notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
            candidate = None
            try:
                candidate = load_config()
                supervisor, config = start(candidate), candidate
                _log.info("reloaded the config")
            except Exception as error:
                # An unforeseen error is only named, as its text may quote the file.
                cause = error if isinstance(error, HamkeepError) else type(error).__name__
                _log.error("kept the old config, as the new one is unusable: %s", cause)
                if candidate is not None:  # The old workers were stopped to make way for it.
                    supervisor = start(config)
            notify("READY=1")
        notify("STOPPING=1")
    _log.info("stopped")


def _allow_many_open_files() -> None:
    """An account keeps about ten open, and systemd and most shells start with a limit of 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _supervise(supervisor: Supervisor, signals: SimpleQueue[int]) -> int:
    """Wait for a signal. Meanwhile tell systemd's watchdog for as long as no worker hangs."""
    tick = min(_TICK_SECONDS, (watchdog_seconds() or MINUTE) / 3)
    wait = min(tick, 1)
    while True:
        with suppress(Empty):
            return signals.get(timeout=wait)
        wait = tick
        supervisor.follow_clock()
        alive = [worker for worker in supervisor.workers if worker.is_alive()]
        if not alive:
            raise HamkeepError("no account can be served, for the reasons given above.")
        connected = sum(worker.connected for worker in alive)
        notify(f"STATUS={connected} of {count(len(supervisor.workers), 'account')} connected")
        if all(time.monotonic() - worker.beat_at < _LONGEST_SILENCE for worker in alive):
            notify("WATCHDOG=1")
