"""Scoring and digesting many files, on all cores."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from hamkeep.trainer.batch.pool import parallel_map, slices
from hamkeep.trainer.mail.limits import in_groups
from hamkeep.trainer.mail.message import Message, parse_all
from hamkeep.trainer.mail.sources import STDIN, UnreadableFile, read_file
from hamkeep.trainer.mail.trust_boundary import TrustBoundary
from hamkeep.trainer.scoring.model import Model
from hamkeep.trainer.training.batches import LabelledBatch, digest
from hamkeep.trainer.training.boundary import boundary_of_files
from hamkeep.trainer.training.examples import Example, LabelSource

Entry = tuple[str, bytes] | UnreadableFile
Scored = tuple[str, float] | UnreadableFile
Examined = tuple[str, bytes, Message, float] | UnreadableFile

_FEW_FILES = 250
_GROUP_BYTES = 1024 * 1024


@dataclass
class Digest:
    """What training needs of some files, with the name of each message in order."""

    batches: list[LabelledBatch] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    errors: list[UnreadableFile] = field(default_factory=list)


def read_files(files: Iterable[str]) -> Iterator[Entry]:
    """The name and bytes of each message in order, or why a file could not be read."""
    for file in files:
        try:
            yield from read_file(file)
        except UnreadableFile as error:
            yield error


def _read_in_groups(files: Iterable[str]) -> Iterator[list[Entry]]:
    """As `read_files`, but enough at a time to be worth scoring together."""
    entries = read_files(files)
    return in_groups(entries, lambda e: len(e[1]) if isinstance(e, tuple) else 0, _GROUP_BYTES)


def score_files(model: Model, files: Sequence[str]) -> Iterator[Scored]:
    """The workers share the files. A few files may be large mboxes, so they share the messages."""
    if len(files) <= _FEW_FILES or STDIN in files:
        scoring = parallel_map(partial(_score_entries, model), _read_in_groups(files))
    else:
        scoring = parallel_map(partial(_score, model), slices(files))
    with scoring as results:
        for result in results:
            yield from result


def examine_files(model: Model, files: Sequence[str]) -> Iterator[Examined]:
    """As `score_files`, but also with each message's bytes and what was read of them."""
    with parallel_map(partial(_examine, model), _read_in_groups(files)) as results:
        for result in results:
            yield from result


@contextmanager
def digesting(files: Sequence[tuple[bool, str]]) -> Iterator[Callable[[], Digest]]:
    """Start on these labelled files, and give a function that waits for the result."""
    needs_stdin = any(name == STDIN for _, name in files)
    job = partial(_digest, boundary_of_files(files))
    with parallel_map(job, slices(files), in_this_process=needs_stdin) as parts:
        yield partial(_join, parts)


def _score(model: Model, files: Sequence[str]) -> list[Scored]:
    return _score_entries(model, read_files(files))


def _score_entries(model: Model, read: Iterable[Entry]) -> list[Scored]:
    entries: list[str | UnreadableFile] = []

    def contents() -> Iterator[bytes]:
        for entry in read:
            if isinstance(entry, UnreadableFile):
                entries.append(entry)
            else:
                entries.append(entry[0])
                yield entry[1]

    scores = iter(model.score_all(parse_all(contents())))
    return [(entry, next(scores)) if isinstance(entry, str) else entry for entry in entries]


def _examine(model: Model, entries: list[Entry]) -> list[Examined]:
    messages = list(parse_all(entry[1] for entry in entries if isinstance(entry, tuple)))
    found = zip(messages, model.score_all(messages), strict=True)
    return [(*entry, *next(found)) if isinstance(entry, tuple) else entry for entry in entries]


def _digest(boundary: TrustBoundary, files: Sequence[tuple[bool, str]]) -> Digest:
    result = Digest()
    labels: deque[bool] = deque()

    def contents() -> Iterator[bytes]:
        for is_spam, file in files:
            for entry in read_files([file]):
                if isinstance(entry, UnreadableFile):
                    result.errors.append(entry)
                else:
                    result.names.append(entry[0])
                    labels.append(is_spam)
                    yield entry[1]

    messages = parse_all(contents())
    examples = (Example(message, labels.popleft(), LabelSource.PRESUMED) for message in messages)
    result.batches += digest(examples, boundary)
    return result


def _join(parts: Iterable[Digest]) -> Digest:
    whole = Digest()
    for part in parts:
        whole.batches += part.batches
        whole.names += part.names
        whole.errors += part.errors
    return whole
