"""Examples as a matrix of features. It is built once, however many models are fitted to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hamkeep.trainer import features
from hamkeep.trainer.examples import Basis, Example, NotEnoughMail
from hamkeep.trainer.features import LabelledBatch, digest
from hamkeep.trainer.header_tokens import domain_of
from hamkeep.trainer.keys import Flags, Floats, Indexes, Keys, find, tally
from hamkeep.trainer.kinds import Kind, in_families, kinds_of
from hamkeep.trainer.spelling import dictionary_words

VOCABULARY_SIZE = 50_000
# A word is no typo once this many good messages have it.
_HAM_THAT_VOUCH = 2


@dataclass(frozen=True)
class Layout:
    """Where each feature stands in its text: the values are `passages.Places`."""

    matrix: sparse.csr_array
    keys: Keys


@dataclass(frozen=True)
class Dataset:
    """A row for each example, in order, and a column for each feature seen more than once."""

    matrix: sparse.csr_array
    keys: Keys  # Of the columns, sorted.
    lexicon: Keys  # The words that count as well spelled.
    is_spam: Flags
    basis: NDArray[np.object_]
    received_at: Floats  # NaN where unknown.
    sender: NDArray[np.object_]
    sender_domain: NDArray[np.object_]
    layout: Layout  # Shared, whole, by all that is cut from one dataset.
    layout_row: Indexes

    def __len__(self) -> int:
        return len(self.is_spam)

    def rows(self, chosen: Indexes | Flags) -> "Dataset":
        return replace(
            self,
            matrix=self.matrix[chosen],
            is_spam=self.is_spam[chosen],
            basis=self.basis[chosen],
            received_at=self.received_at[chosen],
            sender=self.sender[chosen],
            sender_domain=self.sender_domain[chosen],
            layout_row=self.layout_row[chosen],
        )

    def select(
        self, without_families: Collection[str] = (), vocabulary_size: int = VOCABULARY_SIZE
    ) -> "Dataset":
        """Without these families, and with only so many of the most frequent of each kind."""
        counts = self.feature_counts(np.ones(len(self), bool))
        kept = _most_frequent(self.keys, counts, vocabulary_size)
        kept &= ~in_families(self.keys, without_families)
        if kept.all():
            return self
        return replace(self, matrix=self.matrix[:, kept], keys=self.keys[kept])

    def feature_counts(self, among: Flags) -> Floats:
        """How many of these examples have each feature."""
        return np.asarray(among.astype(np.float32) @ self.matrix, float)

    @property
    def is_judge(self) -> Flags:
        """The examples that a threshold may rest on: the user's own, not labelled by hamkeep."""
        return np.asarray((self.basis == Basis.CONFIRMED) | (self.basis == Basis.PRESUMED))


def build_dataset(examples: Iterable[Example]) -> Dataset:
    """Read the examples once, keeping their features and not their messages."""
    return join_batches([digest(batch) for batch in features.batches(examples)])


def join_batches(batches: list[LabelledBatch]) -> Dataset:
    """Empties `batches` as it goes, so that memory holds each feature once."""
    if not batches:
        raise NotEnoughMail(0, 0)
    is_spam = np.concatenate([batch.is_spam for batch in batches])
    bases, times, senders = zip(*(row for batch in batches for row in batch.facts), strict=True)
    lexicon, lexicon_for_ham = _lexicons(batches)
    keys = np.concatenate([_vocabulary(batches), features.SPELLING_KEYS])
    batches.reverse()
    blocks = [_block(batches.pop(), keys, lexicon, lexicon_for_ham) for _ in range(len(batches))]
    places = sparse.vstack(blocks, format="csr")
    del blocks
    return Dataset(
        sparse.csr_array((np.ones(places.nnz, bool), places.indices, places.indptr), places.shape),
        keys,
        lexicon,
        is_spam,
        np.array(bases, object),
        np.array(times, float),
        np.array(senders, object),
        np.array([domain_of(sender) for sender in senders], object),
        Layout(places, keys),
        np.arange(len(is_spam)),
    )


def _vocabulary(batches: list[LabelledBatch]) -> Keys:
    every = np.concatenate([batch.extract.key for batch in batches])
    every.sort()
    keys, counts = tally(every)
    return keys[_most_frequent(keys, counts.astype(float), VOCABULARY_SIZE)]


def _most_frequent(keys: Keys, counts: Floats, vocabulary_size: int) -> Flags:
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


def _block(
    batch: LabelledBatch, columns: Keys, lexicon: Keys, lexicon_for_ham: Keys
) -> sparse.csr_array:
    measure = batch.extract.spellings.measure
    measures = np.where(batch.is_spam[:, None], measure(lexicon), measure(lexicon_for_ham))
    keys, rows, places = batch.extract.completed(measures)
    found = find(columns, keys).astype(np.int32)
    known = np.flatnonzero(found >= 0)
    order = known.take(rows.take(known).argsort(kind="stable"))
    starts = rows.take(order).searchsorted(np.arange(len(batch.is_spam) + 1, dtype=np.uint8))
    shape = len(batch.is_spam), len(columns)
    return sparse.csr_array((places.take(order), found.take(order), starts.astype(np.int32)), shape)
