"""Sorted arrays of 32-bit keys, which stand in for sets and dictionaries of features."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hamkeep.config.families import Family

Keys = NDArray[np.uint32]
Bytes = NDArray[np.uint8]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


def distinct(keys: Keys, rows: Bytes, places: Bytes | int = 0) -> tuple[Keys, Bytes, Bytes, Bytes]:
    """Each pair of key and row once, ordered by key, with the least and greatest of its places."""
    # Sorting one number is several times quicker than sorting by three.
    packed = keys.astype(np.uint64) << 16 | (rows.astype(np.uint16) << 8 | places)
    packed.sort()
    starts = _run_starts(packed >> 8)
    first, last = (
        packed.take(starts),
        packed.take(np.append(starts[1:], len(packed))[: len(starts)] - 1),
    )
    return (
        (first >> 16).astype(np.uint32),
        (first >> 8).astype(np.uint8),
        first.astype(np.uint8),
        last.astype(np.uint8),
    )


def tally(keys: Keys) -> tuple[Keys, Indexes]:
    """The different keys of a sorted array, and how often each occurs."""
    starts = _run_starts(keys)
    return keys[starts], np.diff(starts, append=len(keys))


def find(known: Keys, keys: Keys) -> Indexes:
    """Where each key stands in `known`, or -1. Both are sorted."""
    if not len(known):
        return np.full(len(keys), -1)
    different, repeats = tally(keys)
    places = known[:-1].searchsorted(different)
    return np.where(known[places] == different, places, -1).repeat(repeats)


def contains(known: Keys, keys: Keys) -> Mask:
    return find(known, keys) >= 0


def _run_starts(values: NDArray[np.integer]) -> Indexes:
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


_HASH_BITS = 29


class Kind(IntEnum):
    """The top three bits of a key."""

    WORD = 0
    PAIR = 1
    SUBJECT = 2
    STYLE = 3
    HEADER = 4
    ROUTE = 5
    SHAPE = 6
    SPELLING = 7


_FAMILY_OF: dict[Kind, Family] = {
    Kind.WORD: "words",
    Kind.PAIR: "pairs",
    Kind.SUBJECT: "words",
    Kind.STYLE: "shape",
    Kind.HEADER: "header",
    Kind.ROUTE: "routing",
    Kind.SHAPE: "shape",
    Kind.SPELLING: "spelling",
}


def keys_of(kind: Kind, hashes: Keys) -> Keys:
    return hashes & np.uint32((1 << _HASH_BITS) - 1) | np.uint32(kind << _HASH_BITS)


def kinds_of(keys: Keys) -> Keys:
    return keys >> np.uint32(_HASH_BITS)


def in_families(keys: Keys, families: Collection[str]) -> Mask:
    return np.isin(kinds_of(keys), [kind for kind in Kind if _FAMILY_OF[kind] in families])
