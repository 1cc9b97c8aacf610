"""Multi-step feature extraction from whole profiles (Wang, Zhang and Cheng 2011)."""

from itertools import combinations
from typing import Self

import numpy as np
import pywt
from numpy.typing import ArrayLike
from scipy.stats import f as f_distribution
from sklearn.base import BaseEstimator, TransformerMixin

from reportgen.arrays import Floats, Ints
from reportgen.explore.graphs import labelled
from reportgen.stats.multivariate import principal_scores, unit_rows
from reportgen.stats.scaling import Scaling

ALPHA, MIN_POINTS = 0.05, 64
WAVELET, LEVELS = "db4", 3
N_COEFFICIENTS, N_COMPONENTS = 100, 20


class MultiStepFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """t-test, wavelet details ranked by relative entropy, then PCA; each can be left out.

    Samples with y = -1 take no part in the choices, only in the scaling and the PCA.
    """

    def __init__(self, t_test: bool = True, wavelets: bool = True, pca: bool = True) -> None:
        self.t_test = t_test
        self.wavelets = wavelets
        self.pca = pca

    def fit(self, x: ArrayLike, y: ArrayLike) -> Self:
        profiles, given = np.asarray(x), labelled(y)
        labels = np.unique(np.asarray(y)[given], return_inverse=True)[1]
        self.points_ = differing_points(profiles[given], labels) if self.t_test else slice(None)
        values = self._details(profiles)
        self.coefficients_: Ints | slice = slice(None)
        if self.wavelets:
            entropy = relative_entropy(values[given], labels)
            self.coefficients_ = np.argsort(-entropy, kind="stable")[:N_COEFFICIENTS]
        chosen = values[:, self.coefficients_].astype(float)
        self.scaling_ = Scaling.fit(chosen)
        if self.pca:
            scaled = self.scaling_.apply(chosen)
            self.axes_ = unit_rows(principal_scores(scaled)[:, :N_COMPONENTS].T @ scaled)
        return self

    def transform(self, x: ArrayLike) -> Floats:
        scaled = self.scaling_.apply(self._details(np.asarray(x))[:, self.coefficients_])
        return scaled @ self.axes_.T if self.pca else scaled

    def _details(self, profiles: Floats) -> Floats:
        values = profiles[:, self.points_]
        levels = min(LEVELS, pywt.dwt_max_level(values.shape[1], WAVELET))
        if not (self.wavelets and levels):
            return values
        return np.hstack(pywt.wavedec(values, WAVELET, level=levels, axis=1)[1:])


def _moments(values: Floats, labels: Ints) -> tuple[Floats, Floats, Floats]:
    """Return each group's size, mean and sum of squares, as groups x columns."""
    sizes = np.bincount(labels)[:, None].astype(float)
    groups = (values[labels == group] for group in range(len(sizes)))
    means, variances = np.array([(g.mean(axis=0), g.var(axis=0)) for g in groups]).swapaxes(0, 1)
    return sizes, means.astype(float), variances * sizes


def differing_points(values: Floats, labels: Ints) -> Ints:
    """Return the columns with p < 0.05 in a t-test (F beyond two groups), and at least 64."""
    sizes, means, squares = _moments(values, labels)
    df_between, df_within = max(len(sizes) - 1, 1), max(len(values) - len(sizes), 1)
    between = (sizes * (means - (sizes * means).sum(axis=0) / len(values)) ** 2).sum(axis=0)
    within = squares.sum(axis=0)
    f = between / df_between / ((within + _floor(within)) / df_within)
    n_kept = max(MIN_POINTS, int((f > f_distribution.isf(ALPHA, df_between, df_within)).sum()))
    return np.sort(np.argsort(-f, kind="stable")[:n_kept])


def relative_entropy(values: Floats, labels: Ints) -> Floats:
    """Return each column's symmetric Gaussian relative entropy, summed over pairs of groups."""
    sizes, means, squares = _moments(values, labels)
    pooled = squares.sum(axis=0) / max(len(values) - len(sizes), 1)
    v = np.where(sizes > 1, squares / np.maximum(sizes - 1, 1), pooled) + _floor(pooled)
    total = np.zeros(values.shape[1])
    for a, b in combinations(range(len(sizes)), 2):
        total += v[a] / v[b] + v[b] / v[a] - 2 + (means[a] - means[b]) ** 2 * (1 / v[a] + 1 / v[b])
    return total


def _floor(variances: Floats) -> float:
    """Clipped or empty stretches of a spectrum have no variance to divide by."""
    return float(1e-9 * variances.mean()) or 1.0
