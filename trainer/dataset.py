"""Examples as a matrix of features. It is built once, however many models are fitted to it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hamkeep.trainer import features
from hamkeep.trainer.examples import Basis, Example, NotEnoughMail
from hamkeep.trainer.features import Kind, LabelledBatch, digest
from hamkeep.trainer.header_tokens import domain_of
from hamkeep.trainer.keys import Flags, Floats, Indexes, Keys, find, tally
from hamkeep.trainer.spelling import dictionary_words

VOCABULARY_SIZE = 50_000
# A word is no typo once this many good messages have it.
_HAM_THAT_VOUCH = 2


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
        )

    def select(
        self, without_families: Collection[str] = (), vocabulary_size: int = VOCABULARY_SIZE
    ) -> "Dataset":
        """Without these families, and with only the most frequent words and pairs of words."""
        counts = np.bincount(self.matrix.indices, minlength=len(self.keys))
        kept = ~features.in_families(self.keys, without_families) & (counts > 1)
        for kind in (Kind.WORD, Kind.PAIR):
            columns = np.flatnonzero(features.kinds_of(self.keys) == kind)
            kept[columns[np.argsort(-counts[columns], kind="stable")[vocabulary_size:]]] = False
        return replace(self, matrix=self.matrix[:, kept], keys=self.keys[kept])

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
    keys, counts = tally(np.sort(np.concatenate([batch.extract.key for batch in batches])))
    keys = np.concatenate([keys[counts > 1], features.SPELLING_KEYS])
    batches.reverse()
    blocks = [_block(batches.pop(), keys, lexicon, lexicon_for_ham) for _ in range(len(batches))]
    return Dataset(
        sparse.vstack(blocks, format="csr"),
        keys,
        lexicon,
        is_spam,
        np.array(bases, object),
        np.array(times, float),
        np.array(senders, object),
        np.array([domain_of(sender) for sender in senders], object),
    )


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
    rows, keys = batch.extract.completed(measures)
    found = find(columns, keys)
    places = rows[found >= 0].astype(np.int32), found[found >= 0].astype(np.int32)
    shape = len(batch.is_spam), len(columns)
    return sparse.csr_array((np.ones(len(places[0]), bool), places), shape)
