"""The two models that are not linear. They are here for comparison, and never filter mail."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import chi2
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from hamkeep.trainer.features.keys import Floats, Indexes
from hamkeep.trainer.training.dataset import Dataset
from hamkeep.trainer.training.fitting import example_weights, learn_scales, weigh

# The network has a weight for each feature and hidden unit; all features would take minutes.
MOST_FEATURES = 5000
HIDDEN_UNITS = 32
_EPOCHS = 8
_STEPS_PER_EPOCH = 16


@dataclass(frozen=True)
class Tree:
    columns: Indexes
    estimator: DecisionTreeClassifier

    @classmethod
    def grow(cls, dataset: Dataset) -> "Tree":
        columns = _most_telling(dataset)
        estimator = DecisionTreeClassifier(
            criterion="entropy", max_depth=10, min_samples_leaf=5, random_state=0
        )
        estimator.fit(dataset.matrix[:, columns], dataset.is_spam, example_weights(dataset))
        return cls(columns, estimator)

    def leaves(self, dataset: Dataset) -> Indexes:
        return np.asarray(self.estimator.apply(dataset.matrix[:, self.columns]))

    def score(self, dataset: Dataset) -> Floats:
        """The log odds in the leaf, smoothed so that a large pure leaf outranks a small one."""
        nodes = self.estimator.tree_
        ham, spam = (nodes.value[:, 0] * nodes.weighted_n_node_samples[:, None]).T
        return np.asarray(np.log((spam + 1) / (ham + 1))[self.leaves(dataset)])


def learn_tree(dataset: Dataset) -> Callable[[Dataset], Floats]:
    return Tree.grow(dataset).score


def learn_network(dataset: Dataset) -> Callable[[Dataset], Floats]:
    columns, scales = _most_telling(dataset), learn_scales(dataset)

    def inputs(mail: Dataset) -> sparse.csr_array:
        return weigh(mail, scales)[:, columns].astype(np.float32)

    network = MLPClassifier(
        (HIDDEN_UNITS,),
        learning_rate_init=0.01,
        batch_size=max(1, len(dataset) // _STEPS_PER_EPOCH),
        max_iter=_EPOCHS,
        random_state=0,
    )
    # Stopping early is what keeps the network from learning its examples by heart.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs(dataset), dataset.is_spam)

    def log_odds(mail: Dataset) -> Floats:
        """Probabilities would round to exactly 0 or 1, and tie."""
        (into, out_of), (hidden_bias, bias) = network.coefs_, network.intercepts_
        return np.ravel(np.maximum(inputs(mail) @ into + hidden_bias, 0) @ out_of + bias)

    return log_odds


def _most_telling(dataset: Dataset) -> Indexes:
    strength, _ = chi2(dataset.matrix.astype(np.float32), dataset.is_spam)
    return np.sort(np.argsort(-strength, kind="stable")[:MOST_FEATURES])
