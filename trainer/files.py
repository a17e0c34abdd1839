"""Scoring and digesting many files, on all cores."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from hamkeep.trainer.examples import Basis, Example
from hamkeep.trainer.features import LabelledBatch, batches, digest
from hamkeep.trainer.message import parse
from hamkeep.trainer.model import Model
from hamkeep.trainer.sources import STDIN, UnreadableFile, read_file

_FILES_PER_TASK = 128
_MAX_WORKERS = 8

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_worker_job: Callable[[Any], Any]


def score_files(model: Model, files: Sequence[str]) -> Iterator[tuple[str, float] | UnreadableFile]:
    """The name and score of each message in order, or why a file could not be read."""
    with _shared_out(partial(_score, model), files, STDIN in files) as results:
        for result in results:
            yield from result


@contextmanager
def digesting(
    files: Sequence[tuple[bool, str]], names: list[str]
) -> Iterator[Iterator[LabelledBatch]]:
    """Start on these labelled files at once, so that the caller can do other work meanwhile.

    Each message's name is added to `names` as its batch is taken.
    """

    def taken(results: Iterator[tuple[list[str], list[LabelledBatch]]]) -> Iterator[LabelledBatch]:
        for their_names, their_batches in results:
            names.extend(their_names)
            yield from their_batches

    with _shared_out(_digest, files, any(name == STDIN for _, name in files)) as results:
        yield taken(results)


def _score(model: Model, files: Sequence[str]) -> list[tuple[str, float] | UnreadableFile]:
    entries: list[str | UnreadableFile] = []

    def contents() -> Iterator[bytes]:
        for file in files:
            try:
                for name, raw in read_file(file):
                    entries.append(name)
                    yield raw
            except UnreadableFile as error:
                entries.append(error)

    scores = iter(model.score_all(map(parse, contents())))
    return [(entry, next(scores)) if isinstance(entry, str) else entry for entry in entries]


def _digest(files: Sequence[tuple[bool, str]]) -> tuple[list[str], list[LabelledBatch]]:
    names: list[str] = []

    def examples() -> Iterator[Example]:
        for is_spam, file in files:
            for name, raw in read_file(file):
                names.append(name)
                yield Example(parse(raw), is_spam, Basis.PRESUMED)

    return names, [digest(batch) for batch in batches(examples())]


@contextmanager
def _shared_out(
    job: Callable[[Sequence[_Item]], _Result], items: Sequence[_Item], needs_stdin: bool
) -> Iterator[Iterator[_Result]]:
    tasks = [items[at : at + _FILES_PER_TASK] for at in range(0, len(items), _FILES_PER_TASK)]
    workers = min(_cores(), _MAX_WORKERS, len(tasks) // 2)
    if workers < 2 or needs_stdin:
        yield map(job, tasks)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(job,))
    try:
        yield pool.map(_run_job, tasks)
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker(job: Callable[[Any], Any]) -> None:
    """Hand over the job, with its model, once and not with every task."""
    global _worker_job
    _worker_job = job
    # Reading makes many short-lived objects and few cycles. Looking for those cost 6% of the time.
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_job(task: Any) -> Any:
    return _worker_job(task)
