"""Locks between processes. The kernel releases them when their holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_RETRY_SECONDS = 0.01


class LockBusy(Exception):
    pass


@contextmanager
def locked(path: Path, *, patience: float | None = None) -> Iterator[None]:
    """Hold the lock, waiting for it at most `patience` seconds, or for ever."""
    with path.open("a") as file:
        deadline = time.monotonic() + (patience or 0)
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if patience is None else fcntl.LOCK_NB))
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise LockBusy from None
                time.sleep(_RETRY_SECONDS)
        yield


@contextmanager
def folder_locked(folder: Path) -> Iterator[None]:
    """For changing a file that is replaced as it is saved, and so cannot hold a lock itself."""
    with ExitStack() as stack:
        # A folder that cannot be listed or locked, as on some network shares, goes without.
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def is_locked(path: Path) -> bool:
    try:
        with locked(path, patience=5 * _RETRY_SECONDS):
            return False
    except LockBusy:
        return True
