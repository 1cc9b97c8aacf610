"""Samples as points in feature space, with what several methods need computed once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.cluster.vq import vq
from scipy.spatial.distance import pdist, squareform

from reportgen.arrays import Floats, Ints
from reportgen.stats.multivariate import principal_scores, squared_distances, unit_rows


@dataclass(frozen=True, eq=False)
class Points:
    values: Floats
    distance: str = "euclidean"

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> Self:
        return type(self)(self.values[rows], self.distance)

    @cached_property
    def euclidean(self) -> Floats:
        squared = squared_distances(self.values, self.values)
        above = np.triu(np.sqrt(squared), 1)
        return above + above.T

    @cached_property
    def distances(self) -> Floats:
        """The square matrix of the chosen distance."""
        if self.distance == "euclidean":
            return self.euclidean
        if self.distance == "manhattan":
            return np.asarray(squareform(pdist(self.values, "cityblock")))
        return np.asarray(squareform(correlation_distances(self.values)))

    @cached_property
    def scores(self) -> Floats:
        """Scores on every principal component, largest first; Euclidean distances are kept."""
        return principal_scores(self.values)

    def gaussian_twin(self, rng: np.random.Generator) -> Self:
        """Return as many points from one Gaussian cloud, with exactly this mean and covariance."""
        mean = self.values.mean(axis=0)
        directions = unit_rows(self.scores.T)
        frame = random_frame(len(self), len(directions), rng)
        return type(self)(mean + frame @ (directions @ (self.values - mean)), self.distance)


def random_frame(n: int, columns: int, rng: np.random.Generator) -> Floats:
    """Return centred orthonormal columns: how a Gaussian sample's principal scores are spread."""
    draws = rng.standard_normal((n, columns))
    return np.asarray(np.linalg.qr(draws - draws.mean(axis=0))[0])


def correlation_distances(rows: Floats) -> Floats:
    """Return 1 - r for each pair of rows, condensed. A constant row correlates with nothing."""
    unit = unit_rows(rows - rows.mean(axis=1, keepdims=True))
    return np.asarray(np.maximum(1 - squareform(unit @ unit.T, checks=False), 0))


def indicators(clusters: Ints) -> Floats:
    """Return samples x clusters: 1 where the sample is a member."""
    return np.eye(clusters.max() + 1)[clusters]


def centres(values: Floats, clusters: Ints) -> Floats:
    members = indicators(clusters)
    return np.asarray(members.T @ values / members.sum(axis=0)[:, None])


def nearest(values: Floats, targets: Floats) -> Ints:
    """Return the index of the nearest target for each row."""
    return np.asarray(vq(values, targets, check_finite=False)[0], dtype=np.intp)
