"""Sorted arrays of 32-bit keys, which stand in for sets and dictionaries of features."""

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint32]
Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]


def distinct(rows: Indexes, keys: Keys) -> tuple[Indexes, Keys]:
    """Each pair of row and key once, ordered by key."""
    pairs = keys.astype(np.uint64) << 32 | rows.astype(np.uint64)
    pairs.sort()
    pairs = pairs[_run_starts(pairs)]
    return pairs.astype(np.uint32).astype(np.intp), (pairs >> 32).astype(np.uint32)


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


def contains(known: Keys, keys: Keys) -> Flags:
    return find(known, keys) >= 0


def _run_starts(values: NDArray[np.unsignedinteger]) -> Indexes:
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)
