"""From messages to features. A feature is a 32-bit key that a message has or has not."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import numpy as np

from hamkeep.trainer.features import passages
from hamkeep.trainer.features.header import header_tokens
from hamkeep.trainer.features.keys import Bytes, Keys, Kind, Mask, distinct, keys_of
from hamkeep.trainer.features.shape import shape_tokens
from hamkeep.trainer.features.spelling import DISGUISE_MEASURES, MEASURES, Spellings
from hamkeep.trainer.features.words import MessageWords, Texts, texts_of
from hamkeep.trainer.mail.message import Message
from hamkeep.trainer.mail.trust_boundary import UNKNOWN_BOUNDARY, TrustBoundary

# Raise this whenever the same message would get other keys. An older model goes on scoring by the
# keys that it knows, so a key must keep its meaning: give a changed feature a new token.
FEATURE_VERSION = 2
SPELLING_KEYS = keys_of(Kind.SPELLING, np.arange(len(MEASURES), dtype=np.uint32))
DISGUISE_KEYS = SPELLING_KEYS[-len(DISGUISE_MEASURES) :]

_BATCH_SIZE = 255  # A row must fit a byte.

_Item = TypeVar("_Item")


def batches(items: Iterable[_Item], size: int = _BATCH_SIZE) -> Iterator[list[_Item]]:
    """Enough at a time to spread the cost of each array operation."""
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch


class Sample(NamedTuple):
    """All that a message's features depend on. It is small, so a batch need not hold messages."""

    texts: Texts
    shape: list[int]
    header: list[int]


def sample(message: Message, boundary: TrustBoundary = UNKNOWN_BOUNDARY) -> Sample:
    header = header_tokens(message, boundary)
    return Sample(texts_of(message), _hash(shape_tokens(message)), _hash(header))


@dataclass(frozen=True)
class FeatureBatch:
    """The features of a batch, but for spelling, which needs the words that the user knows."""

    key: Keys
    row: Bytes
    place: passages.Places
    spellings: Spellings

    def completed(self, measures: Mask) -> tuple[Keys, Bytes, passages.Places]:
        """All keys in order, with rows and places, given the result of `spellings.measure`."""
        measure, row = np.nonzero(measures.T)
        rows = row.astype(np.uint8)
        return (
            np.concatenate([self.key, SPELLING_KEYS[measure]]),
            np.concatenate([self.row, rows]),
            np.concatenate([self.place, passages.everywhere(len(rows))]),
        )


def extract(samples: Sequence[Sample]) -> FeatureBatch:
    """`samples` is one of `batches`."""
    texts, shapes, headers = zip(*samples, strict=True)
    words = MessageWords(texts)
    found = list(words.found())
    for kind, hashes in ((Kind.SHAPE, shapes), (Kind.HEADER, headers)):
        rows = np.arange(len(samples), dtype=np.uint8).repeat(list(map(len, hashes)))
        found.append((_keys(kind, chain(*hashes)), rows, passages.everywhere(len(rows))))
    keys, rows, first, last = distinct(*map(np.concatenate, zip(*found, strict=True)))
    return FeatureBatch(keys, rows, passages.span(first, last), words.spellings())


def feature_names(message: Message, boundary: TrustBoundary = UNKNOWN_BOUNDARY) -> dict[int, str]:
    """Words for each key that the message may have. They quote it, so show them with care."""
    names = MessageWords([texts_of(message)]).names()
    names.update(zip(SPELLING_KEYS.tolist(), MEASURES, strict=True))
    shape, header = shape_tokens(message), header_tokens(message, boundary)
    for kind, tokens in ((Kind.SHAPE, shape), (Kind.HEADER, header)):
        names.update(zip(_keys(kind, _hash(tokens)).tolist(), tokens, strict=True))
    return names


def _hash(tokens: list[str]) -> list[int]:
    return list(map(zlib.crc32, map(str.encode, tokens)))


def _keys(kind: Kind, hashes: Iterable[int]) -> Keys:
    return keys_of(kind, np.fromiter(hashes, np.uint32))
