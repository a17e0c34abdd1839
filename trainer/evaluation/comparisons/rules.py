"""The rules of a decision tree that cover the most mail, in words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from hamkeep.config.text import printable
from hamkeep.trainer.evaluation.comparisons.baselines import Tree
from hamkeep.trainer.evaluation.comparisons.trials import Fold
from hamkeep.trainer.evaluation.splits import Split
from hamkeep.trainer.features.extraction import feature_names
from hamkeep.trainer.scoring.explanation import MAX_CLUE_CHARS
from hamkeep.trainer.scoring.wording import feature_words

_RULES = 6


@dataclass(frozen=True)
class Rule:
    has: list[str]
    lacks: list[str]
    says_spam: bool
    learned: int
    """How many of the messages that the tree learned from fit the rule."""
    held: int
    held_right: int


def top_rules(fold: Fold, split: Split) -> list[Rule]:
    """`fold` was made of `split`, whose messages give the features their names."""
    tree = Tree.grow(fold.learned)
    matrix = fold.learned.matrix[:, tree.columns]
    leaves, held_leaves = tree.leaves(fold.learned), tree.leaves(fold.held)
    scores = tree.score(fold.learned)

    def name(feature: int) -> str:
        holder = split.learned[matrix[:, [feature]].nonzero()[0][0]]
        key = int(fold.learned.keys[tree.columns[feature]])
        names = feature_names(holder.example.message, fold.learned.boundary)
        return printable(feature_words(names[key]), MAX_CLUE_CHARS)

    def rule(leaf: int, size: int) -> Rule:
        row = int(np.argmax(leaves == leaf))
        member = matrix[[row]]
        path = np.sort(tree.estimator.decision_path(member).indices)
        tests = tree.estimator.tree_.feature[path[:-1]]
        says_spam = bool(scores[row] > 0)
        labels = fold.held.is_spam[held_leaves == leaf]
        return Rule(
            has=[name(feature) for feature in tests if member[0, feature]],
            lacks=[name(feature) for feature in tests if not member[0, feature]],
            says_spam=says_spam,
            learned=size,
            held=len(labels),
            held_right=int(np.sum(labels == says_spam)),
        )

    return [rule(leaf, size) for leaf, size in Counter(leaves.tolist()).most_common(_RULES)]
