"""The kinds of feature, and the families that a user can switch off."""

from collections.abc import Collection
from enum import IntEnum

import numpy as np

from hamkeep.trainer.keys import Flags, Keys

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


FAMILIES = {
    "words": (Kind.WORD, Kind.SUBJECT),
    "pairs": (Kind.PAIR,),
    "shape": (Kind.SHAPE, Kind.STYLE),
    "header": (Kind.HEADER,),
    "routing": (Kind.ROUTE,),
    "spelling": (Kind.SPELLING,),
}


def keys_of(kind: Kind, hashes: Keys) -> Keys:
    return hashes & np.uint32((1 << _HASH_BITS) - 1) | np.uint32(kind << _HASH_BITS)


def kinds_of(keys: Keys) -> Keys:
    return keys >> np.uint32(_HASH_BITS)


def in_families(keys: Keys, families: Collection[str]) -> Flags:
    return np.isin(kinds_of(keys), [kind for family in families for kind in FAMILIES[family]])
