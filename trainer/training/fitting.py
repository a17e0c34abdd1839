"""Fitting a linear model to a dataset."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from hamkeep.trainer.features.extraction import DISGUISE_KEYS
from hamkeep.trainer.features.keys import Floats, Indexes, Keys, Kind, Mask, find, kinds_of
from hamkeep.trainer.scoring.weighting import (
    GROUPS,
    HEADER,
    ROUTE,
    TEXT,
    Evidence,
    group_factors,
    groups_of,
)
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.examples import LabelSource

ModelKind = Literal["svm", "logistic", "naive_bayes"]

_SOURCE_WEIGHTS = {
    LabelSource.CONFIRMED: 1.0,
    LabelSource.PRESUMED: 1.0,
    LabelSource.OWN_VERDICT: 0.3,
    LabelSource.SHARED: 0.5,
    LabelSource.OUTSIDE: 0.5,
}
# Pairs are many and repeat the words. Styles are few: doubling them cut errors by 8%.
_KIND_SCALES = np.array([{Kind.PAIR: 0.7, Kind.STYLE: 2.0}.get(kind, 1.0) for kind in Kind])
# Anyone can add innocent words, so they count for less.
_INNOCENT_TEXT_SCALE = 0.7
_SMOOTHING = 3
_ROWS_AT_ONCE = 256
# The solver copies what it is given, at about 20 kB a message.
_MAX_ROWS_SOLVED = 7_000


@dataclass(frozen=True)
class Fit:
    """A scale and a weight for each key. There is no intercept: no evidence scores zero."""

    keys: Keys
    scales: Floats
    weights: Floats
    most_credit: float = np.inf
    """As in `Evidence`."""

    def score(self, dataset: Dataset) -> Floats:
        positions = dataset.positions
        own = find(self.keys, positions.keys)
        scales, weights = np.append(self.scales, 0)[own], np.append(self.weights, 0)[own]
        groups = groups_of(positions.keys)
        scores = np.zeros(len(dataset))
        for start in range(0, len(dataset), _ROWS_AT_ONCE):
            block = positions.matrix[dataset.positions_row[start : start + _ROWS_AT_ONCE]]
            height, columns = block.shape[0], block.indices.astype(np.intp)
            rows = np.arange(height).repeat(np.diff(block.indptr))
            scores[start : start + height] = Evidence(
                height,
                rows,
                groups.take(columns),
                block.data,
                scales.take(columns),
                weights.take(columns),
                self.most_credit,
            ).scores()
        return scores


def fit(dataset: Dataset, kind: ModelKind = "svm", regularisation: float = 1.0) -> Fit:
    """`regularisation` multiplies the default strength: more gives a simpler model."""
    scales, importance = learn_scales(dataset), example_weights(dataset)
    if not scales.any():
        return Fit(dataset.keys, scales, scales)

    def fit_part(part: Dataset, importance: Floats) -> Fit:
        values = weigh(part, scales)
        weights = solve(kind, values, dataset.keys, part.is_spam, importance, regularisation)
        return Fit(dataset.keys, scales, weights)

    if len(dataset) <= _MAX_ROWS_SOLVED:
        return fit_part(dataset, importance)
    # Most mail is easy and moves no weight. A first model finds the hard half of what fits, and a
    # sample stands in for the rest.
    sample, times = _sample(np.zeros(len(dataset), bool), dataset.is_spam)
    margins = fit_part(dataset.rows(sample), (importance * times)[sample]).score(dataset)
    margins[~dataset.is_spam] *= -1
    sample, times = _sample(margins.argsort().argsort() < _MAX_ROWS_SOLVED // 2, dataset.is_spam)
    return fit_part(dataset.rows(sample), (importance * times)[sample])


def solve(
    kind: ModelKind,
    values: sparse.csr_array,
    keys: Keys,
    is_spam: Mask,
    importance: Floats,
    regularisation: float,
) -> Floats:
    """A weight for each key."""
    weights = _SOLVERS[kind](values, is_spam, importance, regularisation)
    # Technical mail is full of words like p2p, but disguising a word must never lower a score.
    weights[np.isin(keys, DISGUISE_KEYS) & (weights < 0)] = 0
    return weights


def _sample(is_sure: Mask, is_spam: Mask) -> tuple[Mask, Floats]:
    """The sure rows and a random part of each class, with how many rows each stands for."""
    chances = np.ones(len(is_sure))
    for members in (~is_sure & is_spam, ~is_sure & ~is_spam):
        chances[members] = min((_MAX_ROWS_SOLVED - is_sure.sum()) / 2 / (members.sum() or 1), 1)
    return np.random.default_rng(0).random(len(chances)) < chances, 1 / chances


def learn_scales(dataset: Dataset) -> Floats:
    """How telling each feature is by itself, times its rarity; zero if seen less than twice."""
    in_ham, in_spam = dataset.feature_counts()
    seen, spam_share = in_ham + in_spam, dataset.is_spam.mean()
    log_ratio = np.log(
        (in_spam / spam_share + _SMOOTHING) / (in_ham / (1 - spam_share) + _SMOOTHING)
    )
    # Rarity cut the ranking error by a quarter on small mailboxes and with wrong labels.
    rarity = np.log1p(len(dataset) / np.maximum(seen, 1))
    scales = np.abs(log_ratio) ** 0.75 * rarity * _KIND_SCALES.take(kinds_of(dataset.keys))
    groups = groups_of(dataset.keys)
    scales[(log_ratio < 0) & (groups == TEXT)] *= _INNOCENT_TEXT_SCALE
    # Spammers are many, so a hop or address that most spam shares is the mailbox's own. Good mail
    # lacks it only if it is older than a change of provider, or came through a list.
    is_own = (in_spam > dataset.is_spam.sum() / 2) & np.isin(groups, (HEADER, ROUTE))
    scales[(log_ratio > 0) & is_own] = 0
    scales[(log_ratio < 0) & np.isin(dataset.keys, DISGUISE_KEYS)] = 0
    return np.asarray(np.where(seen > 1, scales, 0.0))


def weigh(dataset: Dataset, scales: Floats) -> sparse.csr_array:
    """The matrix that an estimator sees: whole texts, each group at its set length."""
    return weigh_matrix(dataset.matrix, dataset.keys, scales)


def weigh_matrix(matrix: sparse.csr_array, keys: Keys, scales: Floats) -> sparse.csr_array:
    values = scales[matrix.indices]
    sizes = _group_sizes(matrix, keys)
    squares = np.zeros(len(sizes))
    squares[sizes > 0] = np.add.reduceat(values * values, (sizes.cumsum() - sizes)[sizes > 0])
    values *= group_factors(squares.reshape(-1, len(GROUPS))).repeat(sizes)
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def _group_sizes(matrix: sparse.csr_array, keys: Keys) -> Indexes:
    """How many entries each group of each row has. They are stored in that order."""
    cells = np.arange(matrix.shape[0] * len(GROUPS) + 1, dtype=np.int32)
    cell_of = cells[: -1 : len(GROUPS)].repeat(np.diff(matrix.indptr))
    cell_of += groups_of(keys).astype(np.uint8)[matrix.indices]
    return np.diff(cell_of.searchsorted(cells))


def example_weights(dataset: Dataset) -> Floats:
    """By the source of each label, and so that ham and spam weigh the same in all."""
    weights = np.array([_SOURCE_WEIGHTS[source] for source in dataset.source])
    labels = dataset.is_spam.astype(np.intp)
    return np.asarray(weights * weights.sum() / 2 / np.bincount(labels, weights)[labels])


def _svm(values: sparse.csr_array, is_spam: Mask, importance: Floats, strength: float) -> Floats:
    # Hinge loss gives a wrong label a bounded say. Its square ranked worse on every stream.
    svm = LinearSVC(C=0.7 / strength, loss="hinge", fit_intercept=False, tol=0.3, random_state=0)
    return np.asarray(svm.fit(values, is_spam, importance).coef_[0])


def _logistic(
    values: sparse.csr_array, is_spam: Mask, importance: Floats, strength: float
) -> Floats:
    model = LogisticRegression(C=10 / strength, fit_intercept=False)
    return _to_margin(model.fit(values, is_spam, importance).coef_[0], values)


def _naive_bayes(
    values: sparse.csr_array, is_spam: Mask, importance: Floats, strength: float
) -> Floats:
    ham, spam = (
        MultinomialNB(alpha=0.01 * strength).fit(values, is_spam, importance).feature_log_prob_
    )
    return _to_margin(spam - ham, values)


def _to_margin(weights: Floats, values: sparse.csr_array) -> Floats:
    """Bring log odds to the SVM's scale, on which the threshold's floor is set."""
    return np.asarray(weights / (np.median(np.abs(values @ weights)) or 1))


_SOLVERS = {"svm": _svm, "logistic": _logistic, "naive_bayes": _naive_bayes}
