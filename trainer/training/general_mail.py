"""The table of general good mail: which features ordinary letters and notices have.

It ships with hamkeep, and holds hashed features and no text. `scripts/general_mail` builds it.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from hamkeep.trainer.features import extraction
from hamkeep.trainer.features.keys import Keys, find
from hamkeep.trainer.features.spelling import dictionary_words
from hamkeep.trainer.mail.message import Message

_TABLE = Path(__file__).with_suffix(".npz")


def general_mail_with(keys: Keys) -> sparse.csr_array:
    """A row for each message of the table, and a column for each of these sorted keys."""
    known, by_key = _table()
    columns = find(keys, known)
    shared = by_key[:, columns >= 0].tocsr()
    indices = columns[columns >= 0].astype(np.int32)[shared.indices]
    return sparse.csr_array((shared.data, indices, shared.indptr), (shared.shape[0], len(keys)))


@cache
def _table() -> tuple[Keys, sparse.csc_array]:
    with np.load(_TABLE) as table:
        rows, ends = table["rows"].astype(np.int32), table["ends"]
        return table["keys"], sparse.csc_array((np.ones(len(rows), bool), rows, ends))


def save_table(messages: Iterable[Message], path: Path) -> None:
    """Store the sorted keys, and for each the numbers of the messages that have it."""
    found, count = [], 0
    for batch in extraction.batches(map(extraction.sample, messages)):
        extract = extraction.extract(batch)
        keys, rows, _ = extract.completed(extract.spellings.measure(dictionary_words()))
        found.append((keys, rows.astype(np.uint16) + count))
        count += len(batch)
    every_key, every_row = map(np.concatenate, zip(*found, strict=True))
    keys, counts = np.unique(every_key, return_counts=True)
    np.savez_compressed(
        path,
        keys=keys,
        rows=every_row[np.lexsort((every_row, every_key))],
        ends=np.append(0, counts.cumsum()).astype(np.int32),
    )
