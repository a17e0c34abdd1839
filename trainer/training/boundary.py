"""Learning the trust boundary from a sample of the training mail, before features are read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from hamkeep.trainer.mail.message import Message, parse
from hamkeep.trainer.mail.sources import STDIN, UnreadableFile, read_file
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary, learn_boundary
from hamkeep.trainer.training.examples import OTHER_PEOPLES, Example

_SAMPLE_SIZE = 400
_END_OF_HEADER = re.compile(rb"\S\r?\n\r?\n")

_Item = TypeVar("_Item")


def with_boundary(examples: Iterable[Example]) -> tuple[TrustBoundary, Iterable[Example]]:
    """The boundary, and the examples again. A stream is judged by its start."""
    if isinstance(examples, Sequence):
        sample = _spread([e for e in examples if e.source not in OTHER_PEOPLES], _SAMPLE_SIZE)
    else:
        stream = iter(examples)
        start = list(islice(stream, _SAMPLE_SIZE))
        sample = [example for example in start if example.source not in OTHER_PEOPLES]
        examples = chain(start, stream)
    return _learn([(example.message, not example.is_spam) for example in sample]), examples


def boundary_of_files(files: Sequence[tuple[bool, str]]) -> TrustBoundary:
    """From files labelled as spam or not, each of one message or of many."""
    sample: list[tuple[Message, bool]] = []
    for is_good in (True, False):
        names = _spread([name for is_spam, name in files if is_spam != is_good], _SAMPLE_SIZE // 2)
        for name in names:
            headers = islice(_headers(name), _SAMPLE_SIZE // 2 // len(names))
            sample += [(header, is_good) for header in headers]
    return _learn(sample)


def _learn(sample: list[tuple[Message, bool]]) -> TrustBoundary:
    """Features use the boundary only to read authentication reports."""
    has_reports = any(message.auth_reports for message, _ in sample)
    return learn_boundary(sample) if has_reports else UNKNOWN_BOUNDARY


def _spread(items: list[_Item], size: int) -> list[_Item]:
    return items[:: len(items) // (size + 1) + 1][:size]


def _headers(name: str) -> Iterator[Message]:
    """A pipe can be read only once, so it is left for the training, which also reports errors."""
    with suppress(UnreadableFile, OSError):
        if name != STDIN and Path(name).is_file():
            for _, raw in read_file(name):
                end = _END_OF_HEADER.search(raw)
                yield parse(raw[: end.end()] if end else raw)
