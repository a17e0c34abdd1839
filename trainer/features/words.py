"""The features made of words: those of the subject, the body and the Received chain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hamkeep.trainer.features import passages
from hamkeep.trainer.features.keys import Bytes, Keys, Kind, Mask, keys_of
from hamkeep.trainer.features.spelling import Spellings
from hamkeep.trainer.features.tokenizer import read_words, scramble
from hamkeep.trainer.mail.message import Message

_SUBJECT, _BODY, _RECEIVED = _PARTS = range(3)
Texts = tuple[str, str, str]  # One for each of those parts.
_MAX_SUBJECT_CHARS, _MAX_RECEIVED_CHARS = 300, 2000


class _Feature(NamedTuple):
    kind: Kind
    label: str
    starts: Mask
    """The words at which one begins."""
    hashes: Keys
    """One for every word."""
    words: int = 1


class MessageWords:
    """The words of a batch of messages."""

    def __init__(self, messages: Sequence[Texts]) -> None:
        self._words = read_words([text for texts in messages for text in texts])
        self._counts = self._words.counts.reshape(-1, len(_PARTS))
        self._row = np.arange(len(messages), dtype=np.uint8).repeat(self._counts.sum(axis=1))
        self._part = np.tile(np.array(_PARTS, np.uint8), len(messages)).repeat(self._words.counts)

    def found(self) -> Iterator[tuple[Keys, Bytes, passages.Places]]:
        """Key, row and place of every occurrence, a kind at a time."""
        word_places = self._places()
        for kind, _, starts, hashes, _ in self._features():
            rows = self._row[starts]
            is_placed = kind not in (Kind.SUBJECT, Kind.ROUTE)
            places = word_places[starts] if is_placed else passages.everywhere(len(rows))
            yield keys_of(kind, hashes[starts]), rows, places

    def spellings(self) -> Spellings:
        return Spellings.of(self._words, self._part != _RECEIVED, self._row, len(self._counts))

    def names(self) -> dict[int, str]:
        """Each key in words, quoting its first occurrence."""
        names: dict[int, str] = {}
        for kind, label, starts, hashes, length in self._features():
            keys, margin = keys_of(kind, hashes[starts]).tolist(), int(kind == Kind.STYLE)
            for key, word in zip(keys, np.flatnonzero(starts).tolist(), strict=True):
                if key not in names:
                    names[key] = f"{label}: {self._words.as_written(word, length, margin)}"
        return names

    def _features(self) -> list[_Feature]:
        words = self._words
        is_route = self._part == _RECEIVED
        is_prose = ~is_route
        has_next = np.ones(len(is_route), bool)
        has_next[words.counts.cumsum()[words.counts > 0] - 1] = False
        # A pair includes the mark between its words; any white space counts as a blank.
        mark = np.maximum(words.style & np.uint32(0xFF), ord(" "))
        pairs = scramble(words.hash * np.uint32(31) + np.roll(words.hash, -1) + mark)
        return [
            _Feature(Kind.WORD, "word", is_prose, words.hash),
            _Feature(Kind.SUBJECT, "in the subject", self._part == _SUBJECT, words.hash),
            _Feature(Kind.PAIR, "words", is_prose & has_next, pairs, words=2),
            _Feature(Kind.STYLE, "capitals and marks as in", is_prose, scramble(words.style)),
            # The chain's pairs cut the ranking error by a third, in order and shuffled. Tokens
            # for the host and network of each hop then added little.
            _Feature(Kind.ROUTE, "on the route", is_route, words.hash),
            _Feature(Kind.ROUTE, "on the route", is_route & has_next, pairs, words=2),
        ]

    def _places(self) -> passages.Places:
        """Each word's place in its message's subject and body, taken as one text."""
        totals = self._counts.sum(axis=1)
        before = np.arange(totals.sum()) - (totals.cumsum() - totals).repeat(totals)
        last = totals - self._counts[:, _RECEIVED] - 1
        return passages.places_of(before, last.repeat(totals) - before)


def texts_of(message: Message) -> Texts:
    received = " ".join(message.headers.get("received", ()))
    return (
        message.subject[:_MAX_SUBJECT_CHARS],
        passages.excerpt(message.text),
        received[:_MAX_RECEIVED_CHARS],
    )
