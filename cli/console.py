"""Logs, progress and times as the terminal or the journal shows them."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import typer

# The priorities of syslog(3), by which `journalctl -p` filters.
_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


def _text(record: logging.LogRecord) -> str:
    """One line, led by the account."""
    return f"{record.name.removeprefix('hamkeep.')}: {' '.join(record.message.split())}"


class _TimedLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).astimezone()
        time = f"{moment:%H:%M:%S}" if sys.stderr.isatty() else moment.isoformat("T", "seconds")
        return f"{time} {record.levelname:<7} {_text(record)}"


class _JournalLines(logging.Formatter):
    """The journal adds the time, and takes the level from a prefix that it removes."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return f"<{_PRIORITIES.get(record.levelno, 2)}>{_text(record)}"


def _logs_to_journal() -> bool:
    """The variable is inherited, so it counts only if it names this very stream."""
    try:
        stream = os.fstat(sys.stderr.fileno())
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"


class _CurrentStderr(logging.StreamHandler[Any]):
    """A progress bar replaces sys.stderr, so as to print lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stderr
        super().emit(record)


def start_logging(level: int = logging.INFO) -> None:
    """`level` is for hamkeep's own lines. A library's debug lines could show a password."""
    handler = _CurrentStderr()
    handler.setFormatter(_JournalLines() if _logs_to_journal() else _TimedLines())
    logging.basicConfig(handlers=[handler], level=logging.ERROR, force=True)
    logging.getLogger("hamkeep").setLevel(level)


@contextmanager
def learning_progress() -> Iterator[Callable[[str, int], None]]:
    """Yields a function to call with an account's name and the messages it has left to read."""
    if not sys.stderr.isatty():
        yield lambda name, left: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bars = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
    tasks: dict[str, tuple[TaskID, int]] = {}

    def show(name: str, left: int) -> None:
        if left and name not in tasks:
            tasks[name] = bars.add_task(f"Learning from {name}", total=left), left
            bars.start()
        if name in tasks:
            task, total = tasks[name] if left else tasks.pop(name)
            bars.update(task, completed=max(0, total - left), visible=left > 0, refresh=True)
            if not tasks:
                bars.stop()

    try:
        yield show
    finally:
        if tasks:
            bars.stop()


def agreed(question: str, *, yes: bool, default: bool = False) -> bool:
    """Only a person at a terminal is asked: a script has said what it wants."""
    return yes or not sys.stdin.isatty() or typer.confirm(question, default)


def local_time(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC).astimezone():%Y-%m-%d %H:%M}"


def iso_time(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).isoformat("T", "seconds")
