"""Graph methods of semi-supervised learning, as scikit-learn-style estimators.

They are transductive: `fit(x, y)`, with y = -1 for an unlabelled sample, leaves the calls in
`transduction_`. There is no `predict`, since a call depends on all the other samples.
"""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.linalg import lstsq, solve
from numpy.typing import ArrayLike
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator
from sklearn.decomposition import KernelPCA
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from reportgen.arrays import Floats, Mask
from reportgen.explore.points import Points, indicators
from reportgen.stats.multivariate import unit_rows

UNLABELLED = -1


class GraphMethod(BaseEstimator, ABC):  # type: ignore[misc]
    """A graph, which uses no labels, and a rule for spreading labels over it.

    Once fitted, `label_distributions_` holds each sample's share of evidence for each of
    `classes_`. A sample that no label reaches has a row of zeros, and -1 in `transduction_`.
    """

    @abstractmethod
    def graph(self, x: Floats) -> Floats:
        """Return the samples x samples weights."""

    @abstractmethod
    def _evidence(self, graph: Floats, known: Floats, given: Mask) -> Floats:
        """Return a row for each sample not `given`, from the 0 or 1 rows of those that are."""

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        return self.fit_graph(self.graph(check_array(x, dtype=float, ensure_min_samples=2)), y)

    def fit_graph(self, graph: Floats, y: ArrayLike) -> Self:
        """Fit on a graph already built, to try many sets of labels on it."""
        labels = column_or_1d(y)
        check_consistent_length(graph, labels)
        given = labelled(labels)
        self.classes_, codes = np.unique(labels[given], return_inverse=True)

        component = connected_components(graph != 0, directed=False)[1]
        reached = np.isin(component, component[given])
        shares = np.zeros((len(labels), len(self.classes_)))
        shares[given] = indicators(codes)
        evidence = self._evidence(graph[np.ix_(reached, reached)], shares[given], given[reached])
        shares[reached & ~given] = np.maximum(evidence, 0)
        totals = shares.sum(axis=1, keepdims=True)
        self.label_distributions_ = shares / np.where(totals > 0, totals, 1)

        called = ~given & (totals[:, 0] > 0)
        self.transduction_ = labels.copy()
        self.transduction_[called] = self.classes_[shares[called].argmax(axis=1)]
        return self


def labelled(y: ArrayLike) -> Mask:
    """Mark the samples that have a label. In an array of text, numpy writes -1 as "-1"."""
    given: Mask = ~np.isin(np.asarray(y).astype(str), ("-1", "-1.0"))
    if not given.any():
        raise ValueError("Every y is -1: at least one sample needs a label.")
    return given


def neighbour_graph(x: Floats, n_neighbors: int) -> Floats:
    """Join each sample to its nearest, at its own scale, and return D^-½ W D^-½."""
    distances = Points(x - x.mean(axis=0)).euclidean
    others = distances + np.diag(np.full(len(x), np.inf))
    scale = np.sort(others, axis=1)[:, min(n_neighbors, len(x) - 1) - 1]
    joined = others <= scale[:, None]
    scale = np.maximum(scale, 1e-9 * distances.max() or 1)
    # The floor keeps an outlier's edges from rounding to nothing beside its neighbours' own.
    closeness = np.exp(-np.minimum(distances**2 / np.outer(scale, scale), 25))
    weights = closeness * (joined | joined.T)
    degree = np.sqrt(weights.sum(axis=1))
    return np.asarray(weights / np.outer(degree, degree))


class LLGC(GraphMethod):
    """Learning with local and global consistency (Zhou et al. 2004).

    Their α of 0.99 suits a handful of labels. With most samples labelled it spreads each label
    over the whole graph, and one group takes the calls.
    """

    def __init__(self, n_neighbors: int = 7, alpha: float = 0.9) -> None:
        self.n_neighbors = n_neighbors
        self.alpha = alpha

    def graph(self, x: Floats) -> Floats:
        return neighbour_graph(x, self.n_neighbors)

    def _evidence(self, graph: Floats, known: Floats, given: Mask) -> Floats:
        sources = np.zeros((len(graph), known.shape[1]))
        sources[given] = known / known.sum(axis=0)
        return np.asarray(solve(np.eye(len(graph)) - self.alpha * graph, sources)[~given])


class BarebonesLLGC(GraphMethod):
    """LLGC without α: known labels stay as they are (Wang, Zhang and Cheng 2011)."""

    def __init__(self, n_neighbors: int = 7) -> None:
        self.n_neighbors = n_neighbors

    def graph(self, x: Floats) -> Floats:
        return neighbour_graph(x, self.n_neighbors)

    def _evidence(self, graph: Floats, known: Floats, given: Mask) -> Floats:
        among = graph[np.ix_(~given, ~given)]
        return np.asarray(solve(np.eye(len(among)) - among, graph[np.ix_(~given, given)] @ known))


def kernel_components(x: Floats, n_components: int) -> Floats:
    """Return unit-length scores of kernel PCA with (x·y + 1)², on rows scaled to unit length."""
    pca = KernelPCA(n_components, kernel="poly", degree=2, gamma=1, coef0=1, eigen_solver="dense")
    return unit_rows(pca.fit_transform(unit_rows(x)))


def sparse_codes(x: Floats) -> Floats:
    """Return W, whose row i minimises ‖a‖₁ + ‖e‖₁ in x_i = Σ a_j x_j + e, over j ≠ i."""
    n = len(x)
    atoms = np.hstack([x.T, np.eye(x.shape[1])])
    codes = np.zeros((n, n))
    for i in range(n):
        others = np.delete(atoms, i, axis=1)
        both_signs = np.hstack([others, -others])
        solution = linprog(
            np.ones(both_signs.shape[1]), A_eq=both_signs, b_eq=x[i], options={"presolve": False}
        )
        positive, negative = solution.x.reshape(2, -1)
        codes[i] = np.insert((positive - negative)[: n - 1], i, 0)
    return codes


class SparseGraph(GraphMethod):
    """Labels mix as the samples do: each is a sparse sum of others (Yan and Wang 2009)."""

    def __init__(self, n_components: int = 50) -> None:
        self.n_components = n_components

    def graph(self, x: Floats) -> Floats:
        return sparse_codes(kernel_components(x, min(self.n_components, len(x) // 2)))

    def _evidence(self, graph: Floats, known: Floats, given: Mask) -> Floats:
        misfit = np.eye(len(graph)) - graph
        mixed = lstsq(misfit[:, ~given], -misfit[:, given] @ known)[0]
        # Signed weights need not sum to 1, so only the differences within a row have meaning.
        return np.asarray(mixed + (1 - mixed.sum(axis=1, keepdims=True)) / known.shape[1])
