"""From messages to features. A feature is a 32-bit key that a message has or has not."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from hamkeep.trainer import passages
from hamkeep.trainer.examples import Basis, Example
from hamkeep.trainer.header_tokens import header_tokens
from hamkeep.trainer.headers import LIST_FIELDS
from hamkeep.trainer.keys import Bytes, Flags, Keys, distinct
from hamkeep.trainer.kinds import FAMILIES as FAMILIES
from hamkeep.trainer.kinds import Kind, keys_of
from hamkeep.trainer.message import Message
from hamkeep.trainer.shape_tokens import shape_tokens
from hamkeep.trainer.spelling import DISGUISE_MEASURES, MEASURES, Spellings
from hamkeep.trainer.word_features import MessageWords

# Raise this whenever the same message would get other keys.
FEATURE_VERSION = 1
SPELLING_KEYS = keys_of(Kind.SPELLING, np.arange(len(MEASURES), dtype=np.uint32))
DISGUISE_KEYS = SPELLING_KEYS[-len(DISGUISE_MEASURES) :]

_BATCH_SIZE = 64  # A row must fit a byte.
_TOKENISERS = {Kind.SHAPE: shape_tokens, Kind.HEADER: header_tokens}

_Item = TypeVar("_Item")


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
            np.concatenate([self.place, passages.everywhere(len(rows))]),
        )


@dataclass(frozen=True)
class LabelledBatch:
    """What training needs of a batch of examples."""

    extract: Extract
    is_spam: Flags
    is_list_mail: Flags
    bases: list[Basis]
    senders: list[str]


def digest(examples: Sequence[Example]) -> LabelledBatch:
    return LabelledBatch(
        extract([example.message for example in examples]),
        np.array([example.is_spam for example in examples], bool),
        np.array([not LIST_FIELDS.isdisjoint(each.message.headers) for each in examples], bool),
        [example.basis for example in examples],
        [example.message.sender for example in examples],
    )


def extract(messages: Sequence[Message]) -> Extract:
    """`messages` is one of `batches`."""
    words = MessageWords(messages)
    found = list(words.found())
    for kind, tokenise in _TOKENISERS.items():
        tokens = [tokenise(message) for message in messages]
        rows = np.arange(len(messages), dtype=np.uint8).repeat([len(each) for each in tokens])
        keys = _token_keys(kind, chain.from_iterable(tokens))
        found.append((keys, rows, passages.everywhere(len(rows))))
    keys, rows, first, last = distinct(*map(np.concatenate, zip(*found, strict=True)))
    return Extract(keys, rows, passages.span(first, last), words.spellings())


def feature_names(message: Message) -> dict[int, str]:
    """Words for each key that the message may have. They quote it, so show them with care."""
    names = MessageWords([message]).names()
    names.update(zip(SPELLING_KEYS.tolist(), MEASURES, strict=True))
    for kind, tokenise in _TOKENISERS.items():
        tokens = tokenise(message)
        names.update(zip(_token_keys(kind, tokens).tolist(), tokens, strict=True))
    return names


def _token_keys(kind: Kind, tokens: Iterable[str]) -> Keys:
    return keys_of(kind, np.fromiter(map(zlib.crc32, map(str.encode, tokens)), np.uint32))
