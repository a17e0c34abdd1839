"""Sharing work on many files between the machine's cores."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from hamkeep.config.errors import HamkeepError

_MAX_WORKERS = 8
_SHORTEST_SLICE, _LONGEST_SLICE = 64, 500
_REUSED_BYTES = 30 * 1024 * 1024

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_worker_job: Callable[[Any], Any]


def slices(items: Sequence[_Item]) -> list[Sequence[_Item]]:
    """Tasks that get shorter towards the end, so that the workers finish together."""
    tasks, start = [], 0
    while start < len(items):
        size = min(max((len(items) - start) // _MAX_WORKERS, _SHORTEST_SLICE), _LONGEST_SLICE)
        tasks.append(items[start : start + size])
        start += size
    return tasks


@contextmanager
def parallel_map(
    job: Callable[[_Item], _Result], tasks: Iterable[_Item], *, in_this_process: bool = False
) -> Iterator[Iterator[_Result]]:
    """Start `job` on the tasks, and give its results in order.

    A stream of tasks may be larger than memory, so it is read only a little ahead of the results.
    """
    cores, waiting = min(_cores(), _MAX_WORKERS), iter(tasks)
    first = list(waiting if isinstance(tasks, list) else islice(waiting, 2 * cores))
    workers = min(cores, len(first) // 2)
    if workers < 2 or in_this_process:
        yield map(job, chain(first, waiting))
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    def results() -> Iterator[_Result]:
        for task in waiting:
            started.append(pool.submit(_run_job, task))
            yield started.popleft().result()
        while started:
            yield started.popleft().result()

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,))
    try:
        started = deque(pool.submit(_run_job, task) for task in first)
        first.clear()
        yield results()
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
