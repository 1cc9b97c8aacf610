"""Our classifiers as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from reportgen.arrays import Floats, Ints
from reportgen.classify.linear import fit_lda, fit_weighted_lda
from reportgen.classify.neighbours import Neighbours
from reportgen.stats.scaling import Scaling


class _Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    standardize = True

    def _fit(self, x: Floats, labels: Ints) -> None:
        raise NotImplementedError

    def _probabilities(self, x: Floats) -> Floats:
        return np.asarray(self.rule_.predict(x))

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        scaling = Scaling.fit(x)
        self.scaling_ = scaling if self.standardize else Scaling(scaling.mean, np.ones(x.shape[1]))
        self._fit(self.scaling_.apply(x), labels)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        x = validate_data(self, X, dtype=np.float64, reset=False)
        return self._probabilities(self.scaling_.apply(x))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])


class ProbabilisticKNN(_Estimator):
    """Nearest neighbours, with votes weighed by class size and softened into probabilities."""

    def __init__(self, k: int = 5, standardize: bool = True) -> None:
        self.k, self.standardize = k, standardize

    def _fit(self, x: Floats, labels: Ints) -> None:
        self.rule_ = Neighbours(x, labels, len(self.classes_), self.k, kernel=False)


class KernelKNN(_Estimator):
    """Nearest neighbours under a Gaussian kernel (Hechenbichler and Schliep 2004)."""

    def __init__(self, k: int = 3, standardize: bool = True) -> None:
        self.k, self.standardize = k, standardize

    def _fit(self, x: Floats, labels: Ints) -> None:
        self.rule_ = Neighbours(x, labels, len(self.classes_), self.k, kernel=True)


class ShrinkageLDA(_Estimator):
    """LDA with Ledoit-Wolf shrinkage and equal priors. Its posteriors are not calibrated.

    If `weighted`, features that tell the groups apart on their own are shrunk less.
    """

    def __init__(self, weighted: bool = False) -> None:
        self.weighted = weighted

    def _fit(self, x: Floats, labels: Ints) -> None:
        fit = fit_weighted_lda if self.weighted else fit_lda
        self.rule_ = fit(x, labels, len(self.classes_))


def _unit_rows(x: Floats) -> Floats:
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


class SparseRepresentation(_Estimator):
    """Calls the class whose samples best rebuild the new one (Wright et al. 2009).

    The coefficients are non-negative: on centred data, the negative of a sample looks like the
    other class. Its "probabilities" are shares of the inverse residuals.
    """

    def __init__(self, penalty: float = 0.1, standardize: bool = True) -> None:
        self.penalty, self.standardize = penalty, standardize

    def _fit(self, x: Floats, labels: Ints) -> None:
        self.atoms_, self.labels_ = _unit_rows(x), labels

    def _probabilities(self, x: Floats) -> Floats:
        # The added row charges the squared sum of the coefficients, which is their L1 norm.
        system = np.vstack([self.atoms_.T, np.full(len(self.atoms_), np.sqrt(self.penalty))])
        # The same least squares, in no more rows than there are samples.
        basis, system = np.linalg.qr(system)
        member = self.labels_ == np.arange(len(self.classes_))[:, None]
        residuals = []
        for sample in _unit_rows(x):
            code = nnls(system, sample @ basis[:-1], maxiter=30 * len(self.atoms_))[0]
            residuals.append(np.linalg.norm(sample - (member * code) @ self.atoms_, axis=1))
        closeness = 1 / np.maximum(residuals, 1e-12)
        return np.asarray(closeness / closeness.sum(axis=1, keepdims=True))
