"""The mail to be studied, in the order of its arrival where that is known."""

import heapq
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Literal

from hamkeep.trainer.mail.message import parse
from hamkeep.trainer.mail.sources import read_source
from hamkeep.trainer.training.examples import USER_LABELS, Example, LabelSource

Order = Literal["arrival", "index", "shuffled"]


@dataclass(frozen=True, slots=True)
class CorpusEntry:
    """An example, with the name by which the user can find it."""

    name: str
    example: Example

    @property
    def is_scored(self) -> bool:
        """Only the user's own labels are scored. Other mail is learned from, but not judged."""
        return self.example.source in USER_LABELS


@dataclass(frozen=True)
class Corpus:
    entries: list[CorpusEntry]
    order: Order
    limit: int

    @property
    def at_limit(self) -> bool:
        """Some of the user's messages may have been left out."""
        return (
            sum(each.example.source is not LabelSource.OUTSIDE for each in self.entries)
            == self.limit
        )


def count_scored(entries: Sequence[CorpusEntry]) -> tuple[int, int]:
    """How many good messages are scored, and how many spams."""
    labels = [entry.example.is_spam for entry in entries if entry.is_scored]
    return labels.count(False), labels.count(True)


def has_order(files: Sequence[tuple[bool, str]]) -> bool:
    """A list of all the ham and then all the spam, or the reverse, says nothing about time."""
    return sum(before != after for (before, _), (after, _) in pairwise(files)) > 1


def from_files(files: Iterable[tuple[bool, str]], *, in_order: bool, limit: int) -> Corpus:
    """The order is that of `files`, or random. Senders write Date fields, so those are ignored."""
    entries = (
        CorpusEntry(name, Example(parse(raw), is_spam, LabelSource.PRESUMED))
        for is_spam, file in files
        for name, raw in read_source(file)
    )
    if in_order:
        return Corpus(list(deque(entries, limit)), "index", limit)
    return Corpus(_sample(entries, limit), "shuffled", limit)


def from_account(own: Iterable[CorpusEntry], outside: Iterable[Example], limit: int) -> Corpus:
    """`own` comes oldest first. Outside mail without a date counts as there from the start."""
    entries = [
        *_sample((CorpusEntry("", example) for example in outside), limit),
        *deque(own, limit),
    ]
    entries.sort(key=lambda entry: entry.example.received_at or 0)
    return Corpus(entries, "arrival", limit)


def _sample(entries: Iterable[CorpusEntry], size: int) -> list[CorpusEntry]:
    """In a random order, the same at every run, without holding more than `size` at once."""
    random = Random(0)
    return heapq.nsmallest(size, entries, key=lambda _: random.random())
