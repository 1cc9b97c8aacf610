"""A forest of extremely randomised trees (Geurts, Ernst and Wehenkel 2006), as plain numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import softmax

from reportgen.arrays import Floats, Ints

TREES, TREES_TO_CHOOSE_BY = 200, 50
MOST_NUMBERS = 1_500_000
"""Bounds the leaves, so that the forest takes under 6 MB of model.json."""
_LEAST_VOTE = 0.01


@dataclass(frozen=True, eq=False)
class Forest:
    """Nodes are listed level by level, the roots first, so their children need no address."""

    trees: int
    features: Ints
    """By node: the column that it splits on, or -1 for a leaf."""
    thresholds: Floats
    """By split."""
    votes: Floats
    """By leaf, the share of each group but the first."""
    group_shares: Floats
    """Of the training samples. Dividing by them makes the groups equally likely."""
    sharpness: float = 1.0

    @cached_property
    def _splits_before(self) -> Ints:
        return np.asarray(np.r_[0, (self.features >= 0).cumsum()[:-1]])

    def scores(self, x: Floats) -> Floats:
        nodes = np.tile(np.arange(self.trees), len(x))
        moving = np.flatnonzero(self.features[nodes] >= 0)
        while len(moving):
            split = self._splits_before[nodes[moving]]
            higher = x[moving // self.trees, self.features[nodes[moving]]] > self.thresholds[split]
            nodes[moving] = self.trees + 2 * split + higher
            moving = moving[self.features[nodes[moving]] >= 0]
        by_leaf = self.votes.reshape(-1, len(self.group_shares) - 1)
        votes = by_leaf[nodes - self._splits_before[nodes]].reshape(len(x), self.trees, -1).mean(1)
        votes = np.column_stack([np.maximum(1 - votes.sum(axis=1), 0), votes])
        return np.asarray(np.log(votes / np.maximum(self.group_shares, 1e-9) + _LEAST_VOTE))

    def predict(self, x: Floats) -> Floats:
        return np.asarray(softmax(self.sharpness * self.scores(x), axis=1))


def fit_forest(x: Floats, labels: Ints, n_groups: int, trees: int = TREES) -> Forest:
    from sklearn.ensemble import ExtraTreesClassifier

    most_leaves = MOST_NUMBERS // (TREES * (n_groups + 2))
    fitted = ExtraTreesClassifier(
        trees, min_samples_leaf=2, max_leaf_nodes=most_leaves, random_state=0
    ).fit(x, labels)
    parts = [estimator.tree_ for estimator in fitted.estimators_]
    sizes = np.array([part.node_count for part in parts])
    roots = sizes.cumsum() - sizes
    children = np.concatenate([np.c_[part.children_left, part.children_right] for part in parts])
    is_split, children = children[:, 0] >= 0, children + roots.repeat(sizes)[:, None]
    levels = [roots]
    while len(levels[-1]):
        levels.append(children[levels[-1][is_split[levels[-1]]]].ravel())
    nodes = np.concatenate(levels)
    splits, leaves = nodes[is_split[nodes]], nodes[~is_split[nodes]]
    votes = np.zeros((len(leaves), n_groups))
    votes[:, fitted.classes_] = np.concatenate([part.value[:, 0] for part in parts])[leaves]
    return Forest(
        trees,
        np.where(is_split, np.concatenate([part.feature for part in parts]), -1)[nodes],
        np.concatenate([part.threshold for part in parts])[splits].round(3),
        votes[:, 1:].round(2).ravel(),
        np.bincount(labels, minlength=n_groups) / len(labels),
    )
