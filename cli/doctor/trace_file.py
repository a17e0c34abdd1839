"""The file of `doctor --trace`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

from hamkeep.config.errors import UsageError
from hamkeep.daemon.imap.trace import Trace

_FIRST_LINE = "An IMAP dialogue, recorded by hamkeep"


@contextmanager
def open_trace(path: Path | None) -> Iterator[Trace | None]:
    if path is None:
        yield None
        return
    try:
        if path.is_file() and path.stat().st_size and not _is_trace(path):
            raise UsageError(f"{path} is not a trace, so it is left alone. Choose another name.")
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    except OSError as error:
        raise UsageError(f"Cannot write the trace to {path}: {error.strerror}.") from None
    # Line by line, so that a dialogue that hangs can be read up to there.
    with os.fdopen(descriptor, "w", encoding="utf-8", buffering=1) as file:
        trace = Trace(file)
        trace.note(f"{_FIRST_LINE} {version('hamkeep')}.")
        trace.note("Logins and messages are left out. x1, x2 and so on stand for other words.")
        yield trace


def _is_trace(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(200).startswith(f"# {_FIRST_LINE}".encode())
