"""Fitting the second opinion: the user's spam against good mail from strangers."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from hamkeep.trainer.features.keys import Floats, Kind, Mask, kinds_of
from hamkeep.trainer.scoring.second_opinion import MOST_CREDIT
from hamkeep.trainer.scoring.weighting import TEXT, groups_of
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.examples import LabelSource
from hamkeep.trainer.training.fitting import Fit, solve, weigh_matrix
from hamkeep.trainer.training.general_mail import general_mail_with

# No table holds every mail service and layout, and spam uses those that good mail uses. So each
# example has this chance of taking a kind of feature from one of the user's spams. Its words are
# always its own.
_CHANCE_TO_BORROW = {Kind.STYLE: 0.33, Kind.HEADER: 0.15, Kind.ROUTE: 0.5, Kind.SHAPE: 0.33}
_COPIES = 2
_REGULARISATION = 0.35
# These bound the time and memory of a fit.
_MOST_SPAM, _MOST_OUTSIDE = 4000, 1000


@dataclass(frozen=True)
class Strangers:
    """Good mail that is not the user's, in the columns of the user's dataset."""

    matrix: sparse.csr_array

    @classmethod
    def for_mailbox(cls, dataset: Dataset) -> "Strangers":
        """The table that ships with hamkeep, and the good mail of `outside_mail`."""
        outside = _at_most(_MOST_OUTSIDE, is_outside_ham(dataset), dataset)
        return cls(sparse.vstack([general_mail_with(dataset.keys), outside], format="csr"))

    def split(self, fold: int, folds: int) -> tuple["Strangers", "Strangers"]:
        """Those to learn from, and those that this fold holds out."""
        is_held = np.arange(self.matrix.shape[0]) % folds == fold
        return Strangers(self.matrix[~is_held]), Strangers(self.matrix[is_held])

    def fit(self, dataset: Dataset, first: Fit) -> Fit:
        """New weights for the keys and scales of the first opinion."""
        spam = _at_most(_MOST_SPAM, dataset.is_spam, dataset)
        examples = sparse.vstack([spam, self._dressed_like(spam, dataset)], format="csr")
        is_spam = np.arange(examples.shape[0]) < spam.shape[0]
        values = weigh_matrix(examples, first.keys, first.scales)
        weights = solve("svm", values, first.keys, is_spam, np.ones(len(is_spam)), _REGULARISATION)
        return Fit(first.keys, first.scales, weights, MOST_CREDIT)

    def score(self, opinion: Fit) -> Floats:
        return _scores(self.matrix, opinion)

    def score_dressed(self, dataset: Dataset, opinion: Fit) -> Floats:
        """In the forms that the second opinion learns, which are harder to tell from spam."""
        spam = _at_most(_MOST_SPAM, dataset.is_spam, dataset)
        return _scores(self._dressed_like(spam, dataset), opinion)

    def _dressed_like(self, spam: sparse.csr_array, dataset: Dataset) -> sparse.csr_array:
        """Copies of the messages, each with some kinds of feature taken from one of the spams."""
        random, kinds = np.random.default_rng(0), kinds_of(dataset.keys)
        own = sparse.vstack([self.matrix] * _COPIES, format="csr")
        count = own.shape[0]
        lent = spam[np.resize(random.permutation(spam.shape[0]), count)]
        chances = [_CHANCE_TO_BORROW.get(kind, 0) for kind in Kind]
        borrows = random.random((count, len(Kind))) < chances
        for matrix, kept in ((own, ~borrows), (lent, borrows)):
            rows = np.arange(count).repeat(np.diff(matrix.indptr))
            matrix.data = kept[rows, kinds[matrix.indices]]
            matrix.eliminate_zeros()
        return own + lent


def is_outside_ham(dataset: Dataset) -> Mask:
    return dataset.is_from(LabelSource.OUTSIDE) & ~dataset.is_spam


def _scores(examples: sparse.csr_array, opinion: Fit) -> Floats:
    values = weigh_matrix(examples, opinion.keys, opinion.scales)
    for_text = values @ np.where(groups_of(opinion.keys) == TEXT, opinion.weights, 0)
    return np.asarray(np.maximum(values @ opinion.weights, for_text - opinion.most_credit))


def _at_most(count: int, chosen: Mask, dataset: Dataset) -> sparse.csr_array:
    """The chosen rows, or so many of them at even steps."""
    rows = np.flatnonzero(chosen)
    return dataset.matrix[rows[:: len(rows) // (count + 1) + 1]]
