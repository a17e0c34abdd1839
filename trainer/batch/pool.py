"""Sharing work on many files between the machine's cores."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.features.extraction import batches

_MAX_WORKERS = 8
_REUSED_BYTES = 30 * 1024 * 1024

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_worker_job: Callable[[Any], Any]


@contextmanager
def parallel_map(
    job: Callable[[Sequence[_Item]], _Result], items: Sequence[_Item], *, in_this_process: bool
) -> Iterator[Iterator[_Result]]:
    """Start `job` on slices of `items`, and give its results in order."""
    tasks = list(batches(items))
    workers = min(_cores(), _MAX_WORKERS, len(tasks) // 2)
    if workers < 2 or in_this_process:
        yield map(job, tasks)
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,))
    try:
        yield pool.map(_run_job, tasks)
    except BrokenProcessPool as error:
        raise HamkeepError("A worker process was killed, perhaps for lack of memory.") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(job: Callable[[Any], Any]) -> None:
    """Hand over the job, with its model, once and not with every task."""
    global _worker_job
    _worker_job = job
    # Reading makes many short-lived objects and few cycles, so look for those less often.
    gc.set_threshold(50_000)
    # Once it has freed a block this big, glibc keeps the memory of one batch for the next, which
    # it would else map and fault in anew. See M_MMAP_THRESHOLD in mallopt(3).
    bytes(_REUSED_BYTES)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for its next task for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_job(task: Any) -> Any:
    return _worker_job(task)
