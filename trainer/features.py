"""From messages to features. A feature is a 32-bit key that a message has or has not."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from hamkeep.config.errors import UsageError
from hamkeep.trainer import passages, spelling
from hamkeep.trainer.examples import Basis, Example
from hamkeep.trainer.header_tokens import header_tokens
from hamkeep.trainer.keys import Bytes, Flags, Indexes, Keys, distinct
from hamkeep.trainer.message import Message
from hamkeep.trainer.shape_tokens import excerpt, shape_tokens
from hamkeep.trainer.spelling import Spellings
from hamkeep.trainer.words import Words, read_words, scramble

# Raise this whenever the same message would get other keys.
FEATURE_VERSION = 1

_BATCH_SIZE = 64  # A row must fit a byte.
_SUBJECT, _BODY, _RECEIVED = _TEXTS = range(3)
_KIND_SHIFT = 29

_Item = TypeVar("_Item")


class Kind(IntEnum):
    """The top bits of a key."""

    WORD = 0
    PAIR = 1
    SUBJECT = 2
    STYLE = 3
    HEADER = 4
    ROUTE = 5
    SHAPE = 6
    SPELLING = 7


FAMILIES = {
    "words": (Kind.WORD, Kind.SUBJECT),
    "pairs": (Kind.PAIR,),
    "shape": (Kind.SHAPE, Kind.STYLE),
    "header": (Kind.HEADER,),
    "routing": (Kind.ROUTE,),
    "spelling": (Kind.SPELLING,),
}
SPELLING_KEYS = np.array(
    [Kind.SPELLING << _KIND_SHIFT | n for n in range(len(spelling.MEASURES))], np.uint32
)
_LABELS = {
    Kind.WORD: "word",
    Kind.PAIR: "words",
    Kind.SUBJECT: "in the subject",
    Kind.STYLE: "capitals and punctuation as in",
    Kind.ROUTE: "on the route",
}
_PLACED = (Kind.WORD, Kind.PAIR, Kind.STYLE)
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

    key: Keys
    row: Bytes
    place: passages.Places
    spellings: Spellings

    def completed(self, measures: Flags) -> tuple[Keys, Bytes, passages.Places]:
        """All keys in order, with rows and places, given the result of `spellings.measure`."""
        measure, row = np.nonzero(measures.T)
        rows = row.astype(np.uint8)
        return (
            np.concatenate([self.key, SPELLING_KEYS[measure]]),
            np.concatenate([self.row, rows]),
            np.concatenate([self.place, _everywhere(rows)]),
        )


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
    """`messages` is one of `batches`."""
    words = _words_of(messages)
    numbers = np.arange(len(messages), dtype=np.uint8)
    word_rows = numbers.repeat(words.counts.reshape(-1, len(_TEXTS)).sum(axis=1))
    part = _parts(words)
    word_places = _places(words.counts.reshape(-1, len(_TEXTS)))
    found = []
    for kind, _, chosen, hashes in _word_features(words, part):
        rows = word_rows[chosen]
        places = word_places[chosen] if kind in _PLACED else _everywhere(rows)
        found.append((_keys(kind, hashes[chosen]), rows, places))
    for kind, tokenise in _TOKENISERS.items():
        tokens = [tokenise(message) for message in messages]
        rows = numbers.repeat([len(each) for each in tokens])
        found.append((_token_keys(kind, chain.from_iterable(tokens)), rows, _everywhere(rows)))
    keys, rows, first, last = distinct(*map(np.concatenate, zip(*found, strict=True)))
    spellings = Spellings.of(words, part != _RECEIVED, word_rows, len(messages))
    return Extract(keys, rows, passages.span(first, last), spellings)


def _parts(words: Words) -> Bytes:
    return np.resize(np.array(_TEXTS, np.uint8), len(words.counts)).repeat(words.counts)


def _places(counts: Indexes) -> passages.Places:
    """Each word's place in its message's subject and body, taken as one text."""
    totals = counts.sum(axis=1)
    before = np.arange(totals.sum()) - (totals.cumsum() - totals).repeat(totals)
    return passages.places_of(before, (totals - counts[:, _RECEIVED] - 1).repeat(totals) - before)


def _everywhere(rows: Bytes) -> passages.Places:
    return np.full(len(rows), passages.EVERYWHERE, np.uint8)


def feature_names(message: Message) -> dict[int, str]:
    """Words for each key that the message may have. They quote it, so show them with care."""
    names = dict(zip(SPELLING_KEYS.tolist(), spelling.MEASURES, strict=True))
    words = _words_of([message])
    for kind, length, chosen, hashes in _word_features(words, _parts(words)):
        keys = _keys(kind, hashes[chosen]).tolist()
        for key, word in zip(keys, np.flatnonzero(chosen).tolist(), strict=True):
            if key in names:
                continue
            quote = words.as_written(word, word + length - 1, margin=int(kind == Kind.STYLE))
            names[key] = f"{_LABELS[kind]}: {quote}"
    for kind, tokenise in _TOKENISERS.items():
        tokens = tokenise(message)
        names.update(zip(_token_keys(kind, tokens).tolist(), tokens, strict=True))
    return names


def _words_of(messages: Sequence[Message]) -> Words:
    texts: list[str] = []
    for message in messages:
        received = " ".join(message.headers.get("received", ()))
        texts += (message.subject[:300], excerpt(message.text), received[:2000])
    return read_words(texts)


def _word_features(words: Words, part: Bytes) -> Iterator[tuple[Kind, int, Flags, Keys]]:
    """A kind, its length in words, the words at which one starts, and a hash at every word."""
    is_prose = part != _RECEIVED
    has_next = np.ones(len(part), bool)
    has_next[words.counts.cumsum()[words.counts > 0] - 1] = False
    mark_after = words.style & np.uint32(0xFF)
    mark_after[mark_after < ord(" ")] = ord(" ")
    pairs = scramble(words.hash * np.uint32(31) + np.roll(words.hash, -1) + mark_after)
    yield Kind.WORD, 1, is_prose, words.hash
    yield Kind.SUBJECT, 1, part == _SUBJECT, words.hash
    yield Kind.PAIR, 2, is_prose & has_next, pairs
    yield Kind.STYLE, 1, is_prose, scramble(words.style)
    yield Kind.ROUTE, 1, ~is_prose, words.hash
    yield Kind.ROUTE, 2, ~is_prose & has_next, pairs


def _token_keys(kind: Kind, tokens: Iterable[str]) -> Keys:
    return _keys(kind, np.fromiter(map(zlib.crc32, map(str.encode, tokens)), np.uint32))


def _keys(kind: Kind, hashes: Keys) -> Keys:
    return hashes & np.uint32((1 << _KIND_SHIFT) - 1) | np.uint32(kind << _KIND_SHIFT)
