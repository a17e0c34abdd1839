"""From messages to features. A feature is a 32-bit key that a message has or has not."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from hamkeep.config.errors import UsageError
from hamkeep.trainer import spelling
from hamkeep.trainer.examples import Basis, Example
from hamkeep.trainer.header_tokens import header_tokens
from hamkeep.trainer.keys import Flags, Indexes, Keys, distinct
from hamkeep.trainer.message import Message
from hamkeep.trainer.shape_tokens import shape_tokens
from hamkeep.trainer.spelling import Spellings
from hamkeep.trainer.words import Words, read_words, scramble

# Raise this whenever the same message would get other keys.
FEATURE_VERSION = 1

_BATCH_SIZE = 64
_MAX_TEXT_CHARS = 3000
_MAX_SUBJECT_CHARS = 300
_KIND_SHIFT = 29

_Item = TypeVar("_Item")


class Kind(IntEnum):
    """The top bits of a key."""

    WORD = 0
    PAIR = 1
    SUBJECT = 2
    SHAPE = 3
    HEADER = 4
    SPELLING = 5


FAMILIES = {
    "words": (Kind.WORD, Kind.SUBJECT),
    "pairs": (Kind.PAIR,),
    "shape": (Kind.SHAPE,),
    "header": (Kind.HEADER,),
    "spelling": (Kind.SPELLING,),
}
SPELLING_KEYS = (
    np.arange(len(spelling.MEASURES), dtype=np.uint32) | Kind.SPELLING.value << _KIND_SHIFT
)
_TOKENISERS = {Kind.SHAPE: shape_tokens, Kind.HEADER: header_tokens}


def kinds_of(keys: Keys) -> Keys:
    return keys >> np.uint32(_KIND_SHIFT)


def in_families(keys: Keys, families: Collection[str]) -> Flags:
    if unknown := sorted(set(families) - set(FAMILIES)):
        raise UsageError(
            f"No feature family is called {unknown[0]!r}. Choose from {', '.join(FAMILIES)}."
        )
    return np.isin(kinds_of(keys), [kind for family in families for kind in FAMILIES[family]])


def batches(items: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Enough at a time to spread the cost of each array operation, and still fit the cache."""
    stream = iter(items)
    while batch := list(islice(stream, _BATCH_SIZE)):
        yield batch


@dataclass(frozen=True)
class Extract:
    """The features of a batch, but for spelling, which needs the words that the user knows."""

    row: Indexes
    key: Keys
    spellings: Spellings

    def completed(self, measures: Flags) -> tuple[Indexes, Keys]:
        """All rows and keys, ordered by key, given the result of `spellings.measure`."""
        measure, row = np.nonzero(measures.T)
        return np.concatenate([self.row, row]), np.concatenate([self.key, SPELLING_KEYS[measure]])


@dataclass(frozen=True)
class LabelledBatch:
    """What training needs of a batch of examples."""

    extract: Extract
    is_spam: Flags
    facts: list[tuple[Basis, float | None, str]]


def digest(examples: Sequence[Example]) -> LabelledBatch:
    return LabelledBatch(
        extract([example.message for example in examples]),
        np.array([example.is_spam for example in examples], bool),
        [(example.basis, example.received_at, example.message.sender) for example in examples],
    )


def extract(messages: Sequence[Message]) -> Extract:
    words = _words_of(messages)
    word_rows = words.text // 2
    rows, keys = [], []
    for _, first, _, word_keys in _word_features(words):
        rows.append(word_rows[first])
        keys.append(word_keys)
    for kind, tokenise in _TOKENISERS.items():
        tokens = [tokenise(message) for message in messages]
        rows.append(np.arange(len(messages)).repeat([len(each) for each in tokens]))
        keys.append(_token_keys(kind, chain.from_iterable(tokens)))
    return Extract(
        *distinct(np.concatenate(rows), np.concatenate(keys)),
        Spellings.of(words, word_rows, len(messages)),
    )


def feature_names(message: Message) -> dict[int, str]:
    """Words for each key that the message may have. They quote it, so show them with care."""
    names = dict(zip(SPELLING_KEYS.tolist(), spelling.MEASURES, strict=True))
    words = _words_of([message])
    for label, first, last, keys in _word_features(words):
        for key, start, end in zip(keys.tolist(), first, last, strict=True):
            names.setdefault(key, f"{label}: {words.as_written(start, end)}")
    for kind, tokenise in _TOKENISERS.items():
        tokens = tokenise(message)
        names.update(zip(_token_keys(kind, tokens).tolist(), tokens, strict=True))
    return names


def _words_of(messages: Sequence[Message]) -> Words:
    """Two texts a message: its subject, then its body."""
    return read_words(
        [
            text
            for message in messages
            for text in (message.subject[:_MAX_SUBJECT_CHARS], message.text[:_MAX_TEXT_CHARS])
        ]
    )


def _word_features(words: Words) -> Iterator[tuple[str, Indexes, Indexes, Keys]]:
    """For each sort of feature, a label, then the first word, last word and key of each."""
    every = np.arange(len(words.hash))
    yield "word", every, every, _keys(Kind.WORD, words.hash)
    subject = np.flatnonzero(words.text % 2 == 0)
    yield "subject word", subject, subject, _keys(Kind.SUBJECT, words.hash[subject])
    left = np.flatnonzero(words.text[1:] == words.text[:-1])
    pairs = scramble(words.hash[left] * np.uint32(31) + words.hash[left + 1])
    yield "words", left, left + 1, _keys(Kind.PAIR, pairs)


def _token_keys(kind: Kind, tokens: Iterable[str]) -> Keys:
    return _keys(kind, np.fromiter(map(zlib.crc32, map(str.encode, tokens)), np.uint32))


def _keys(kind: Kind, hashes: Keys) -> Keys:
    return hashes & np.uint32((1 << _KIND_SHIFT) - 1) | np.uint32(kind << _KIND_SHIFT)
