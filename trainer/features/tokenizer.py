"""Splitting many texts into hashed words at once, reading disguised words as what they hide.

All of it is array arithmetic over the whole batch: a Python loop over the words would cost more
than everything else in scoring together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from hamkeep.trainer.features import characters
from hamkeep.trainer.features.keys import Bytes, Indexes, Keys, Mask

_BASE = 0x9E3779B1
_RUN = 1024
_MARGIN = "\n\n"  # Between texts, so that no rule below looks from one into the next.
_MONTHS = """january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
_MONTH_SLOTS = 1 << 12
_ANY_SHORT_NUMBER, _ANY_MONTH = 1, 2


@dataclass(frozen=True)
class Words:
    """One entry a word, in order. Signs such as $ and ! are words, as is each Chinese character."""

    counts: Indexes  # Unlike the rest, one entry a text: how many words it has.
    hash: Keys
    style: Keys  # The forms of its first and last character, and of those just outside it.
    length: Indexes
    spelled: Mask  # Made of letters, so that it could be in a dictionary.
    altered: Mask  # Not written as it reads: v1agra, f.r.e.e, a letter of another script.
    _source: str
    _start: Indexes
    _skipped: Indexes

    def as_written(self, first: int, words: int, margin: int) -> str:
        """So many words as they stand in the text, with `margin` characters on each side."""
        last = first + words - 1
        ends = np.array([self._start[first], self._start[last] + self.length[last] - 1])
        start, end = ends + self._skipped.searchsorted(ends, "right")
        return self._source[start - margin : end + 1 + margin]


def read_words(texts: Sequence[str]) -> Words:
    source = _MARGIN + _MARGIN.join(texts) + _MARGIN
    entries, skipped = _without_fillers(characters.look_up(source))
    reading, kind = characters.readings(entries), characters.kinds(entries)
    _promote_signs_inside_words(kind)
    start, end = _spans(kind)
    length = end - start
    altered = np.zeros(len(start), bool)
    altered[start.searchsorted(_alterations(reading, kind, skipped), "right") - 1] = True
    first_kind = kind.take(start)
    is_number = (first_kind == characters.DIGIT) & ~altered
    return Words(
        counts=_count_by_text(texts, start, skipped),
        hash=scramble(_undated(_hash_spans(reading, start, end), is_number, length)),
        style=_styles(entries, start, end, altered),
        length=length,
        spelled=(first_kind >= characters.LETTER) & ~is_number,
        altered=altered,
        _source=source,
        _start=start,
        _skipped=skipped,
    )


def scramble(values: Keys) -> Keys:
    """Spread each value over all 32 bits (the last step of MurmurHash3)."""
    values = (values ^ (values >> 16)) * np.uint32(0x85EBCA6B)
    values = (values ^ (values >> 13)) * np.uint32(0xC2B2AE35)
    return values ^ (values >> np.uint32(16))


def _without_fillers(entries: characters.Entries) -> tuple[characters.Entries, Indexes]:
    """What is left, and for each character taken out, the place of the one that follows it."""
    kind = characters.kinds(entries)
    fillers = np.sort(
        np.concatenate([np.flatnonzero(kind == characters.INVISIBLE), _spacers(entries, kind)])
    )
    return np.delete(entries, fillers), fillers - np.arange(len(fillers))


def _spacers(entries: characters.Entries, kind: Bytes) -> Indexes:
    """The dots of f.r.e.e: the same mark between three or more lone letters."""
    in_word = kind >= characters.LETTER
    lone = in_word[1:-1] & ~in_word[:-2] & ~in_word[2:]
    between = kind[2:-2]
    can_space = (between != characters.UNSPACED) & (between != characters.INVISIBLE)
    gaps = np.flatnonzero(lone[:-2] & lone[2:] & can_space) + 2
    repeats = gaps[:-1][(np.diff(gaps) == 2) & (entries[gaps[:-1]] == entries[gaps[1:]])]
    return np.concatenate([repeats, repeats[np.diff(repeats, append=0) != 2] + 2])


def _alterations(reading: Keys, kind: Bytes, skipped: Indexes) -> Indexes:
    """Where a letter is styled, or a Latin one meets a digit, a look-alike or a filler.

    Russian is full of look-alikes, but they meet no Latin letter.
    """
    is_latin = (kind == characters.LETTER) & (reading < 128)
    is_odd = kind > characters.LETTER
    meetings = (is_latin[1:] & is_odd[:-1]) | (is_odd[1:] & is_latin[:-1])
    odd = np.flatnonzero(meetings | (kind[:-1] == characters.STYLED))
    return np.concatenate([odd, skipped[is_latin[skipped - 1] & is_latin[skipped]]])


def _undated(hashes: Keys, is_number: Mask, length: Indexes) -> Keys:
    """One hash for all months, and one for all numbers that could be a day, an hour or a year.

    When a message was written says nothing about the next one.
    """
    hashes = hashes + is_number  # Or 500 would read as "soo".
    hashes[is_number & (length != 3) & (length < 5)] = _ANY_SHORT_NUMBER
    hashes[_months().take(hashes & (_MONTH_SLOTS - 1)) == hashes] = _ANY_MONTH
    return hashes


def _styles(entries: characters.Entries, start: Indexes, end: Indexes, altered: Mask) -> Keys:
    before, first, last, after = (
        characters.forms(entries.take(places)) for places in (start - 1, start, end - 1, end)
    )
    # In a disguised word, a digit or sign counts as a letter. Both lie below A.
    last[altered & (last < ord("A"))] = ord("a")
    first[altered & (first < ord("A"))] = ord("a")
    return np.asarray(before << 24 | first << 16 | last << 8 | after)


def _count_by_text(texts: Sequence[str], start: Indexes, skipped: Indexes) -> Indexes:
    ends = np.cumsum([len(text) + len(_MARGIN) for text in texts], dtype=np.intp)
    ends -= (skipped + np.arange(len(skipped))).searchsorted(ends)
    return np.diff(start.searchsorted(ends), prepend=0)


@cache
def _months() -> Keys:
    """A hash table of the months' names."""
    entries = characters.look_up(f" {_MONTHS} ")
    hashes = _hash_spans(characters.readings(entries), *_spans(characters.kinds(entries)))
    table = np.zeros(_MONTH_SLOTS, np.uint32)
    table[hashes % _MONTH_SLOTS] = hashes
    return table


def _promote_signs_inside_words(kind: Bytes) -> None:
    """Take the signs in vi@gra, ca$h and cl!ck for letters."""
    is_letter = kind == characters.LETTER
    before, sign, behind = is_letter[:-2], kind[1:-1], is_letter[2:]
    inside = (sign == characters.LETTERLIKE_SIGN) & (before | behind)
    inside |= (sign == characters.STROKE) & before & behind
    sign[inside] = characters.STYLED


def _spans(kind: Bytes) -> tuple[Indexes, Indexes]:
    in_word = kind >= characters.LETTER
    in_token = kind >= characters.SIGN
    joined = in_word[1:] & in_word[:-1]
    first = np.flatnonzero(in_token[1:] & ~joined) + 1
    after = np.flatnonzero(in_token[:-1] & ~joined) + 1
    return first, after


def _hash_spans(reading: Keys, first: Indexes, after: Indexes) -> Keys:
    """A polynomial hash of each span, as the difference of two running sums."""
    sums = np.cumsum(reading * _powers(_BASE, len(reading)), dtype=np.uint32)
    inverses = _powers(pow(_BASE, -1, 1 << 32), len(reading))
    return (sums.take(after - 1) - sums.take(first - 1)) * inverses.take(first)


def _powers(base: int, count: int) -> Keys:
    """The first powers of `base`, from two short runs: a kept table would take megabytes."""
    run = np.cumprod(np.full(_RUN, base, np.uint32), dtype=np.uint32)
    steps = np.full(count // _RUN + 1, run[-1])
    steps[0] = 1
    return np.outer(np.cumprod(steps, dtype=np.uint32), run).ravel()[:count]
