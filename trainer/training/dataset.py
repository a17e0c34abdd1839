"""Examples as a matrix of features. It is built once, however many models are fitted to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hamkeep.trainer.features import extraction
from hamkeep.trainer.features.keys import (
    Floats,
    Indexes,
    Keys,
    Kind,
    Mask,
    find,
    in_families,
    kinds_of,
    tally,
)
from hamkeep.trainer.features.spelling import dictionary_words
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.mail.trust_boundary import TrustBoundary
from hamkeep.trainer.training.batches import LabelledBatch, digest
from hamkeep.trainer.training.boundary import with_boundary
from hamkeep.trainer.training.examples import (
    MIN_SPAM,
    USER_LABELS,
    Example,
    LabelSource,
    NotEnoughMail,
)

VOCABULARY_SIZE = 50_000
_ROWS_COUNTED_AT_ONCE = 1000  # Multiplying copies them as floats.
# A word is no typo once this many good messages have it.
_HAM_THAT_VOUCH = 2


@dataclass(frozen=True)
class Positions:
    """Where each feature stands in its text: the values are `passages.Places`."""

    matrix: sparse.csr_array
    keys: Keys


@dataclass(frozen=True)
class Dataset:
    """A row for each example, in order, and a column for each feature seen more than once."""

    matrix: sparse.csr_array
    keys: Keys  # Of the columns, sorted.
    lexicon: Keys  # The words that count as well spelled.
    is_spam: Mask
    source: NDArray[np.object_]
    sender: NDArray[np.object_]
    sender_domain: NDArray[np.object_]
    positions: Positions  # Shared, whole, by all that is cut from one dataset.
    positions_row: Indexes
    boundary: TrustBoundary

    def __len__(self) -> int:
        return len(self.is_spam)

    def rows(self, chosen: Indexes | Mask) -> "Dataset":
        return replace(
            self,
            matrix=self.matrix[chosen],
            is_spam=self.is_spam[chosen],
            source=self.source[chosen],
            sender=self.sender[chosen],
            sender_domain=self.sender_domain[chosen],
            positions_row=self.positions_row[chosen],
        )

    def select(
        self, without_families: Collection[str] = (), vocabulary_size: int = VOCABULARY_SIZE
    ) -> "Dataset":
        """Without these families, and with only so many of the most frequent of each kind."""
        counts = self.feature_counts().sum(axis=0)
        kept = _most_frequent(self.keys, counts, vocabulary_size)
        kept &= ~in_families(self.keys, without_families)
        return self.columns(kept)

    def columns(self, kept: Mask) -> "Dataset":
        if kept.all():
            return self
        return replace(self, matrix=self.matrix[:, kept], keys=self.keys[kept])

    def feature_counts(self) -> Floats:
        """How many examples have each feature: one row for ham and one for spam."""
        counts = np.zeros((2, len(self.keys)))
        classes = np.array([~self.is_spam, self.is_spam], np.float32)
        for start in range(0, len(self), _ROWS_COUNTED_AT_ONCE):
            rows = slice(start, start + _ROWS_COUNTED_AT_ONCE)
            counts += classes[:, rows] @ self.matrix[rows]
        return counts

    def is_from(self, *sources: LabelSource) -> Mask:
        return np.isin(self.source, np.array(sources))

    @property
    def is_user_label(self) -> Mask:
        return self.is_from(*USER_LABELS)

    @property
    def needs_shared_spam(self) -> bool:
        return bool(np.sum(self.is_spam & self.is_user_label) < MIN_SPAM)

    @property
    def is_measured(self) -> Mask:
        """The mail that thresholds and figures rest on: the user's, if that has enough spam."""
        is_shared = self.is_spam & self.is_from(LabelSource.SHARED)
        return self.is_user_label | is_shared & self.needs_shared_spam


def build_dataset(examples: Iterable[Example], boundary: TrustBoundary | None = None) -> Dataset:
    """Read the examples once, keeping their features and not their messages."""
    if boundary is None:
        boundary, examples = with_boundary(examples)
    return join_batches(digest(examples, boundary))


def join_batches(batches: list[LabelledBatch]) -> Dataset:
    """Empties `batches` as it goes, so that memory holds each feature once."""
    if not batches:
        raise NotEnoughMail(0, 0)
    boundary = batches[0].boundary
    is_spam = np.concatenate([batch.is_spam for batch in batches])
    sources = [source for batch in batches for source in batch.sources]
    senders = [sender for batch in batches for sender in batch.senders]
    lexicon, lexicon_for_ham = _lexicons(batches)
    keys = np.concatenate([_vocabulary(batches), extraction.SPELLING_KEYS])
    places = _place_matrix(batches, keys, lexicon, lexicon_for_ham)
    return Dataset(
        sparse.csr_array((np.ones(places.nnz, bool), places.indices, places.indptr), places.shape),
        keys,
        lexicon,
        is_spam,
        np.array(sources, object),
        np.array(senders, object),
        np.array([domain_of(sender) for sender in senders], object),
        Positions(places, keys),
        np.arange(len(is_spam)),
        boundary,
    )


def _vocabulary(batches: list[LabelledBatch]) -> Keys:
    every = np.concatenate([batch.extract.key for batch in batches])
    every.sort()
    keys, repeats = tally(every[1:][every[1:] == every[:-1]])
    return keys[_most_frequent(keys, repeats.astype(float) + 1, VOCABULARY_SIZE)]


def _most_frequent(keys: Keys, counts: Floats, vocabulary_size: int) -> Mask:
    """Words and pairs up to `vocabulary_size` each; the limit on the rest bounds the model."""
    kept = counts > 1
    kinds = kinds_of(keys)
    for kind in Kind:
        limit = vocabulary_size if kind in (Kind.WORD, Kind.PAIR) else VOCABULARY_SIZE
        columns = np.flatnonzero(kept & (kinds == kind))
        kept[columns[np.argsort(-counts[columns], kind="stable")[limit:]]] = False
    return np.asarray(kept | (kinds == Kind.SPELLING))


def _lexicons(batches: list[LabelledBatch]) -> tuple[Keys, Keys]:
    """The known words, and the same as a good example finds them: it cannot vouch for itself."""
    ham_words = [
        batch.extract.spellings.word[~batch.is_spam[batch.extract.spellings.row]]
        for batch in batches
    ]
    words, counts = tally(np.sort(np.concatenate(ham_words)))
    dictionary = dictionary_words()

    def with_dictionary(words: Keys) -> Keys:
        return tally(np.sort(np.concatenate([dictionary, words])))[0]

    return (
        with_dictionary(words[counts >= _HAM_THAT_VOUCH]),
        with_dictionary(words[counts > _HAM_THAT_VOUCH]),
    )


def _place_matrix(
    batches: list[LabelledBatch], columns: Keys, lexicon: Keys, lexicon_for_ham: Keys
) -> sparse.csr_array:
    room = sum(
        len(batch.extract.key) + len(batch.is_spam) * len(extraction.SPELLING_KEYS)
        for batch in batches
    )
    data, indices = np.empty(room, np.uint8), np.empty(room, np.int32)
    row_ends = [0]
    while batches:
        batch = batches.pop(0)
        measure = batch.extract.spellings.measure
        measures = np.where(batch.is_spam[:, None], measure(lexicon), measure(lexicon_for_ham))
        keys, rows, places = batch.extract.completed(measures)
        found = find(columns, keys)
        known = np.flatnonzero(found >= 0)
        by_row = known.take(rows.take(known).argsort(kind="stable"))
        start = row_ends[-1]
        data[start : start + len(known)] = places.take(by_row)
        indices[start : start + len(known)] = found.take(by_row)
        row_ends += (
            start + np.bincount(rows.take(known), minlength=len(batch.is_spam)).cumsum()
        ).tolist()
    parts = data[: row_ends[-1]], indices[: row_ends[-1]], np.array(row_ends, np.int32)
    return sparse.csr_array(parts, (len(row_ends) - 1, len(columns)))
