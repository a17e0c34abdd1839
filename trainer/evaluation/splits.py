"""Splitting mail into what a model learns from and what it is then tried on."""

from collections.abc import Sequence
from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from hamkeep.config.errors import HamkeepError
from hamkeep.trainer.evaluation.corpus import Corpus, CorpusEntry, count_scored
from hamkeep.trainer.mail.domains import domain_of
from hamkeep.trainer.training.cross_validation import grouped_folds
from hamkeep.trainer.training.examples import MIN_HAM, MIN_SPAM

PARTS = 5
_LEAST_TESTED = 10

TestChoice = Literal["newest", "by_sender"]


class Split(NamedTuple):
    learned: Sequence[CorpusEntry]
    held: Sequence[CorpusEntry]


def _before_holding_out(count: int) -> int:
    return ceil(count * PARTS / (PARTS - 1))


_FOLDS_NEED = _before_holding_out(MIN_HAM), _before_holding_out(MIN_SPAM)
LEAST_HAM, LEAST_SPAM = map(_before_holding_out, _FOLDS_NEED)


def has_at_least(entries: Sequence[CorpusEntry], least_ham: int, least_spam: int) -> bool:
    ham, spam = count_scored(entries)
    return ham >= least_ham and spam >= least_spam


def require_enough(corpus: Corpus) -> None:
    if not has_at_least(corpus.entries, LEAST_HAM, LEAST_SPAM):
        ham, spam = count_scored(corpus.entries)
        raise HamkeepError(
            f"Evaluating needs at least {LEAST_HAM} good messages and {LEAST_SPAM} spams, but has "
            f"{ham:,} and {spam:,}. Filtering needs only {MIN_HAM} and {MIN_SPAM}; the rest is "
            f"held back to try the filter on. {_remedy(corpus)}"
        )


def _remedy(corpus: Corpus) -> str:
    if corpus.at_limit:
        return "Raise --limit."
    if corpus.order == "arrival":
        return "An account's mail is collected by `hamkeep run`."
    return "Add more mail."


def set_test_aside(corpus: Corpus) -> tuple[Split, TestChoice]:
    """The newest fifth, unless that is unknown or leaves either side short of ham or spam.

    A shortage is common in a real account, whose Junk folder goes back only a month.
    """
    entries = corpus.entries
    if corpus.order != "shuffled":
        places = scored_places(entries)
        cut = places[-(len(places) // PARTS)]
        older, newest = entries[:cut], entries[cut:]
        if has_at_least(older, *_FOLDS_NEED) and has_at_least(newest, _LEAST_TESTED, _LEAST_TESTED):
            return Split(older, [entry for entry in newest if entry.is_scored]), "newest"
    return folds_of(entries)[0], "by_sender"


def scored_places(entries: Sequence[CorpusEntry]) -> list[int]:
    return [place for place, entry in enumerate(entries) if entry.is_scored]


def folds_of(entries: Sequence[CorpusEntry]) -> list[Split]:
    """Grouped as training groups them. Every scored entry is held in exactly one."""
    places = scored_places(entries)
    is_spam = np.array([entry.example.is_spam for entry in entries])
    domains = np.array([domain_of(entry.example.message.sender) for entry in entries], object)
    folds = grouped_folds(is_spam[places], domains[places], PARTS)
    fold_of = dict(zip(places, folds.tolist(), strict=True))

    def split(fold: int) -> Split:
        held = [place for place in places if fold_of[place] == fold]
        held_domains = {domains[place] for place in held}
        learned = [
            entry
            for place, entry in enumerate(entries)
            if (fold_of[place] != fold if entry.is_scored else domains[place] not in held_domains)
        ]
        return Split(learned, [entries[place] for place in held])

    return [split(fold) for fold in range(PARTS)]
