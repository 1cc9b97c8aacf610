"""The two nearest-neighbour rules."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from reportgen.arrays import Floats, Ints

_DISTANCES_AT_ONCE = 4_000_000
_SORTED_WHOLE = 500


def knn_probabilities(votes: Floats, group_sizes: Ints) -> Floats:
    """Turn neighbours per group into probabilities.

    Votes are weighed by group size, so that a large group has no advantage, and two imaginary
    votes are shared by all groups, so that a few neighbours never give certainty.
    """
    k = votes.sum(axis=-1, keepdims=True)
    share = votes / np.maximum(group_sizes, 1)
    share /= share.sum(axis=-1, keepdims=True)
    return np.asarray((k * share + 2 / len(group_sizes)) / (k + 2))


def kernel_weights(distances: Floats) -> Floats:
    """Return Gaussian weights of the k nearest, given the k + 1 least distances.

    Hechenbichler and Schliep 2004.
    """
    relative = np.clip(distances[:, :-1] / np.maximum(distances[:, -1:], 1e-6), 1e-6, 1 - 1e-6)
    quantile = ndtri(1 / (2 * distances.shape[1]))
    return np.asarray(np.exp(-0.5 * (quantile * relative) ** 2) / np.sqrt(2 * np.pi))


@dataclass(frozen=True, eq=False)
class Search:
    """The training points of each new sample, nearest first."""

    member: Floats
    """Samples by neighbours by groups: 1 for the neighbour's own group."""
    distances: Floats
    group_sizes: Ints

    def vote(self, k: int, kernel: bool) -> Floats:
        k = min(k, self.distances.shape[1] - kernel)
        if kernel:
            votes = (kernel_weights(self.distances[:, : k + 1])[:, None] @ self.member[:, :k])[:, 0]
            shares = votes / votes.sum(axis=1, keepdims=True)
        else:
            shares = knn_probabilities(self.member[:, :k].sum(axis=1), self.group_sizes)
        # A forced call needs a winner: ties go to the group of the nearest neighbour.
        return np.asarray((shares + 1e-12 * self.member[:, 0]) / (1 + 1e-12))


@dataclass(frozen=True, eq=False)
class Neighbours:
    points: Floats
    labels: Ints
    n_groups: int
    k: int
    kernel: bool

    def search(self, x: Floats, most: int) -> Search:
        nearest, least = [], []
        for part in np.array_split(x, 1 + len(x) * len(self.points) // _DISTANCES_AT_ONCE):
            distances = cdist(part, self.points)
            if len(self.points) > max(_SORTED_WHOLE, most):
                near = np.sort(distances.argpartition(most, axis=1)[:, :most], axis=1)
            else:
                near = np.broadcast_to(np.arange(len(self.points)), distances.shape)
            rows = np.arange(len(part))[:, None]
            near = near[rows, distances[rows, near].argsort(axis=1, kind="stable")[:, :most]]
            nearest.append(near)
            least.append(distances[rows, near])
        return Search(
            np.eye(self.n_groups)[self.labels[np.vstack(nearest)]],
            np.vstack(least),
            np.bincount(self.labels, minlength=self.n_groups),
        )

    def predict(self, x: Floats) -> Floats:
        return self.search(x, self.k + 1).vote(self.k, self.kernel)
