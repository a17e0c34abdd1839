"""Splitting many texts into hashed words at once, reading disguised words as what they hide.

All of it is array arithmetic over the whole batch: a Python loop over the words would cost more
than everything else in scoring together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hamkeep.trainer import letters
from hamkeep.trainer.keys import Flags, Indexes, Keys

_BASE = 0x9E3779B1
_MARGIN = "\n\n"  # Between texts, so that no rule below looks from one into the next.
_DATE_PART_LENGTHS = (1, 2, 4)


@dataclass(frozen=True)
class Words:
    """One entry a word, in order. Signs such as $ and ! are words, as is each Chinese character."""

    source: str
    text: Indexes  # Which of the texts the word is in.
    start: Indexes  # Its span in `source`.
    end: Indexes
    hash: Keys
    length: Indexes
    spelled: Flags  # Made of letters, so that it could be in a dictionary.
    altered: Flags  # Not written as it reads: v1agra, f.r.e.e, a letter of another script.

    def as_written(self, first: int, last: int) -> str:
        return self.source[self.start[first] : self.end[last]]


def read_words(texts: Sequence[str]) -> Words:
    source = _MARGIN + _MARGIN.join(texts) + _MARGIN
    reading, kind = letters.read_characters(source)
    place = np.flatnonzero(kind != letters.INVISIBLE)
    if len(place) < len(kind):
        reading, kind = reading[place], kind[place]
    kept = _without_spacers(reading, kind)
    reading, kind, place = reading[kept], kind[kept], place[kept]

    _promote_signs_inside_words(kind)
    first, after = _spans(reading, kind)
    length = after - first
    start, end = place[first], place[after - 1] + 1

    def count(flags: Flags) -> Indexes:
        return np.bincount(
            first.searchsorted(np.flatnonzero(flags), "right"), minlength=len(first) + 1
        )[1:]

    digits = count(kind == letters.DIGIT)
    lookalikes = count(kind == letters.FOREIGN_LOOKALIKE)
    is_number = digits == length
    spelled = (kind[first] >= letters.LETTER) & ~is_number
    # A Russian word is full of look-alikes too, but has no Latin letter beside them.
    is_mixed = lookalikes > 0
    if is_mixed.any():
        is_mixed &= count((kind == letters.LETTER) & (reading < 128)) > 0
    altered = (digits > 0) | is_mixed | (end - start > length) | (count(kind == letters.STYLED) > 0)

    hashes = _hash_spans(reading, first, after) + is_number
    # Days, hours and years tell when a message was written, which says nothing about the next.
    is_date_part = is_number & np.isin(length, _DATE_PART_LENGTHS)
    hashes[is_date_part] = length[is_date_part] * 0x1000001

    text_ends = np.cumsum([len(text) + len(_MARGIN) for text in texts], dtype=np.intp)
    text = np.repeat(np.arange(len(texts)), np.diff(start.searchsorted(text_ends), prepend=0))
    return Words(source, text, start, end, scramble(hashes), length, spelled, spelled & altered)


def scramble(values: Keys) -> Keys:
    """Spread each value over all 32 bits (the last step of MurmurHash3)."""
    values = (values ^ (values >> 16)) * np.uint32(0x85EBCA6B)
    values = (values ^ (values >> 13)) * np.uint32(0xC2B2AE35)
    return values ^ (values >> np.uint32(16))


def _without_spacers(reading: Keys, kind: NDArray[np.uint8]) -> Flags:
    """False at the dots of f.r.e.e: the same sign between three or more lone letters."""
    in_word = kind >= letters.LETTER
    lone = in_word[1:-1] & ~in_word[:-2] & ~in_word[2:]
    gaps = np.flatnonzero(lone[:-2] & lone[2:] & (kind[2:-2] != letters.UNSPACED)) + 2
    repeats = gaps[:-1][(np.diff(gaps) == 2) & (reading[gaps[:-1]] == reading[gaps[1:]])]
    kept = np.ones(len(kind), bool)
    kept[repeats] = kept[repeats + 2] = False
    return kept


def _promote_signs_inside_words(kind: NDArray[np.uint8]) -> None:
    """Take the signs in vi@gra, ca$h and cl!ck for letters."""
    is_letter = kind == letters.LETTER
    before, sign, behind = is_letter[:-2], kind[1:-1], is_letter[2:]
    inside = (sign == letters.LETTERLIKE_SIGN) & (before | behind)
    inside |= (sign == letters.STROKE) & before & behind
    sign[inside] = letters.STYLED


def _spans(reading: Keys, kind: NDArray[np.uint8]) -> tuple[Indexes, Indexes]:
    in_word = kind >= letters.LETTER
    in_token = kind >= letters.SIGN
    joined = in_word[1:] & in_word[:-1]
    first = np.flatnonzero(in_token[1:] & ~joined) + 1
    after = np.flatnonzero(in_token[:-1] & ~joined) + 1
    return first, after


def _hash_spans(reading: Keys, first: Indexes, after: Indexes) -> Keys:
    """A polynomial hash of each span, as the difference of two running sums."""
    powers, inverses = _powers(len(reading).bit_length())
    sums = np.cumsum(reading * powers[: len(reading)], dtype=np.uint32)
    return (sums[after - 1] - sums[first - 1]) * inverses[first - 1]


@cache
def _powers(bits: int) -> tuple[Keys, Keys]:
    def powers_of(base: int) -> Keys:
        return np.cumprod(np.full(1 << bits, base, np.uint32), dtype=np.uint32)

    return powers_of(_BASE), powers_of(pow(_BASE, -1, 1 << 32))
