"""How much each feature of a message counts, the same in fitting as in scoring."""

import numpy as np

from hamkeep.trainer.features import Kind, kinds_of
from hamkeep.trainer.keys import Floats, Indexes, Keys

_TEXT, _HEADER, _SHAPE = range(3)
_GROUP_OF = {Kind.HEADER: _HEADER, Kind.SHAPE: _SHAPE, Kind.SPELLING: _SHAPE}
_GROUPS = np.array([_GROUP_OF.get(kind, _TEXT) for kind in Kind])
_GROUP_LENGTHS = np.array([1.0, 0.7, 0.4])


def groups_of(keys: Keys) -> Indexes:
    return _GROUPS[kinds_of(keys)]


def feature_values(rows: Indexes, groups: Indexes, scales: Floats) -> Floats:
    """Bring each group of a message's features to a set length."""
    cells = rows * len(_GROUP_LENGTHS) + groups
    squares = np.bincount(cells, scales * scales)
    factors = np.resize(_GROUP_LENGTHS, len(squares)) / np.sqrt(squares + 1)
    return np.asarray(scales * factors[cells])
