"""Fitting a linear model to a dataset."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from hamkeep.trainer.dataset import Dataset
from hamkeep.trainer.examples import Basis
from hamkeep.trainer.keys import Floats
from hamkeep.trainer.weighting import feature_values, groups_of

ModelKind = Literal["svm", "logistic", "naive_bayes"]

_BASIS_WEIGHTS = {
    Basis.CONFIRMED: 1.0,
    Basis.PRESUMED: 1.0,
    Basis.OWN_VERDICT: 0.3,
    Basis.OUTSIDE: 0.5,
}


@dataclass(frozen=True)
class Fit:
    """A scale and a weight for each column of the dataset that it was fitted to."""

    scales: Floats
    weights: Floats
    bias: float

    def score(self, dataset: Dataset) -> Floats:
        return np.asarray(weigh(dataset, self.scales) @ self.weights + self.bias)


def fit(dataset: Dataset, kind: ModelKind = "svm", regularisation: float = 1.0) -> Fit:
    """`regularisation` multiplies the default strength: more gives a simpler model."""
    scales = learn_scales(dataset)
    problem = weigh(dataset, scales), dataset.is_spam, example_weights(dataset)
    if kind == "naive_bayes":
        bayes = MultinomialNB(alpha=0.01 * regularisation).fit(*problem)
        ham, spam = bayes.feature_log_prob_
        return Fit(scales, spam - ham, 0.0)
    if kind == "logistic":
        estimator = LogisticRegression(
            C=30 / regularisation, solver="liblinear", dual=True, tol=0.05, random_state=0
        )
    else:
        estimator = LinearSVC(C=1 / regularisation, dual=True, tol=0.05, random_state=0)
    estimator.fit(*problem)
    return Fit(scales, estimator.coef_[0], float(estimator.intercept_[0]))


def learn_scales(dataset: Dataset) -> Floats:
    """How telling each feature is by itself; zero for one seen less than twice."""
    spam_share = dataset.is_spam.mean()
    in_spam = dataset.is_spam.astype(np.float32) @ dataset.matrix
    in_ham = (~dataset.is_spam).astype(np.float32) @ dataset.matrix
    log_ratio = np.log((in_spam / spam_share + 2) / (in_ham / (1 - spam_share) + 2))
    return np.where(in_spam + in_ham > 1, np.sqrt(np.abs(log_ratio)), 0.0)


def weigh(dataset: Dataset, scales: Floats) -> sparse.csr_array:
    """The matrix that an estimator sees."""
    matrix = dataset.matrix
    rows = np.arange(len(dataset)).repeat(np.diff(matrix.indptr))
    values = feature_values(rows, groups_of(dataset.keys)[matrix.indices], scales[matrix.indices])
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def example_weights(dataset: Dataset) -> Floats:
    return np.array([_BASIS_WEIGHTS[basis] for basis in dataset.basis])
