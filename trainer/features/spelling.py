"""Counting misspelled and disguised words."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hamkeep.trainer.features.keys import Bytes, Indexes, Keys, Mask, contains, distinct
from hamkeep.trainer.features.tokenizer import Words, read_words

# Shorter words are mostly abbreviations, and match a dictionary word by chance.
_MIN_LETTERS = 4
_UNKNOWN_SHARES = (0.02, 0.05, 0.1, 0.2, 0.4)
_DISGUISE_COUNTS = (1, 2, 4, 8)

DISGUISE_MEASURES = tuple(f"disguised words: {count} or more" for count in _DISGUISE_COUNTS)
MEASURES = (*(f"unknown words: over {share:.0%}" for share in _UNKNOWN_SHARES), *DISGUISE_MEASURES)


@dataclass(frozen=True)
class Spellings:
    """The words of some messages that are worth looking up, each once a message."""

    messages: int
    word: Keys
    row: Bytes
    altered_word: Keys
    altered_row: Bytes

    @classmethod
    def of(cls, words: Words, chosen: Mask, rows: Bytes, messages: int) -> "Spellings":
        checked = chosen & words.spelled & (words.length >= _MIN_LETTERS)
        altered = checked & words.altered
        return cls(
            messages,
            *distinct(words.hash[checked], rows[checked])[:2],
            *distinct(words.hash[altered], rows[altered])[:2],
        )

    def measure(self, lexicon: Keys) -> Mask:
        """For each message, which of `MEASURES` hold."""
        total = self._count(self.row)
        unknown = self._count(self.row[~contains(lexicon, self.word)])
        disguised = self._count(self.altered_row[contains(lexicon, self.altered_word)])
        return np.hstack([unknown > total * _UNKNOWN_SHARES, disguised >= _DISGUISE_COUNTS])

    def _count(self, rows: Bytes) -> Indexes:
        return np.bincount(rows, minlength=self.messages)[:, None]


@cache
def dictionary_words() -> Keys:
    """English, hashed. Other languages, names and jargon are learned from the user's own ham."""
    from spellchecker import SpellChecker

    return np.sort(read_words([" ".join(SpellChecker().word_frequency.dictionary)]).hash)
