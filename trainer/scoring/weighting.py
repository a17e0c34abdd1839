"""From a message's features to its score, the same in training as in use."""

from dataclasses import dataclass

import numpy as np

from hamkeep.trainer.features import passages
from hamkeep.trainer.features.keys import Floats, Indexes, Keys, Kind, Mask, kinds_of

# Each group of a message's features is brought to a set length, so that a long text cannot
# drown the header. Keys in order fall into groups in order.
TEXT, HEADER, ROUTE, SHAPE = GROUPS = range(4)
_GROUP_LENGTHS = np.array([1.2, 0.55, 0.8, 0.4])
_GROUP_OF = {Kind.HEADER: HEADER, Kind.ROUTE: ROUTE, Kind.SHAPE: SHAPE, Kind.SPELLING: SHAPE}
_GROUPS = np.array([_GROUP_OF.get(kind, TEXT) for kind in Kind])


def groups_of(keys: Keys) -> Indexes:
    return _GROUPS.take(kinds_of(keys))


def group_factors(squares: Floats) -> Floats:
    """What to multiply scales by, given their sums of squares. The last axis is the group."""
    return np.asarray(_GROUP_LENGTHS / np.sqrt(squares + 1))


@dataclass(frozen=True)
class Evidence:
    """The known features of some messages, one entry for each feature of each."""

    messages: int
    row: Indexes
    group: Indexes
    place: passages.Places
    scale: Floats
    weight: Floats
    most_credit: float = np.inf
    """How far all the other groups together may pull a score below that of the text alone."""

    def of_messages(self, chosen: Mask) -> "Evidence":
        """Of the chosen messages alone, which are numbered anew."""
        entries = np.flatnonzero(chosen.take(self.row))
        return Evidence(
            int(chosen.sum()),
            (chosen.cumsum() - 1).take(self.row.take(entries)),
            self.group.take(entries),
            self.place.take(entries),
            self.scale.take(entries),
            self.weight.take(entries),
            self.most_credit,
        )

    def scores(self) -> Floats:
        return np.asarray(self._by_passage()[0].max(axis=1))

    def points(self) -> Floats:
        """Each entry's part of its message's score: nothing, outside the deciding passage."""
        scores, factors = self._by_passage()
        passage = scores.argmax(axis=1)[self.row]
        points = factors[self.row, passage, self.group] * self.scale * self.weight
        return np.asarray(points * passages.is_in_passage(self.place, passage))

    def _by_passage(self) -> tuple[Floats, Floats]:
        """Scores by message and passage, and factors by message, passage and group."""
        shape = self.messages, len(GROUPS), passages.PLACES
        cells = (self.row * len(GROUPS) + self.group) * passages.PLACES + self.place

        def total(values: Floats) -> Floats:
            by_place = np.bincount(cells, values, np.prod(shape)).reshape(shape)
            return passages.sum_by_passage(by_place.astype(float, copy=False)).swapaxes(1, 2)

        factors = group_factors(total(self.scale * self.scale))
        by_group = factors * total(self.scale * self.weight)
        return np.maximum(by_group.sum(axis=2), by_group[..., TEXT] - self.most_credit), factors
