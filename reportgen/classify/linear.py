"""Linear rules: shrinkage LDA and logistic regression, and the calibration of their scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from reportgen.arrays import Floats, Ints
from reportgen.stats.ranks import f_ratios

NEVER = -1e6
"""The score of a group that had no training sample."""
MOST_F = 1e4
"""Or a feature without scatter within the groups would leave no trust for the others."""
TYPICAL_LOG_ODDS = np.geomspace(0.02, 20, 73)
"""What calibration may make of the median lead of the likeliest group."""


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    """Features by groups."""
    intercepts: Floats
    sharpness: float = 1.0

    def scores(self, x: Floats) -> Floats:
        return x @ self.weights + self.intercepts

    def predict(self, x: Floats) -> Floats:
        return np.asarray(softmax(self.sharpness * self.scores(x), axis=1))


def _ledoit_wolf(centred: Floats) -> tuple[float, Floats]:
    """Return how far to shrink one group's covariance, and the diagonal to shrink it toward."""
    n, p = centred.shape
    variance = np.einsum("ij,ij->j", centred, centred) / n
    variance[variance < 1e-24] = 1.0
    z = centred / np.sqrt(variance)
    gram = z @ z.T if n < p else z.T @ z
    lengths = np.einsum("ij,ij->i", z, z)
    mean_variance = lengths.sum() / (n * p)
    size = np.vdot(gram, gram) / n**2
    error = (lengths @ lengths / n - size) / n
    distance = size - p * mean_variance**2
    shrinkage = float(np.clip(error / distance, 0, 1)) if distance > 1e-12 else 1.0
    return shrinkage, mean_variance * variance


def fit_lda(x: Floats, labels: Ints, n_groups: int, trust: Floats | float = 1.0) -> Linear:
    """Fit LDA with equal priors and Ledoit-Wolf (2004) shrinkage, on standardised features.

    Each feature's shrinkage is divided by its `trust`.
    """
    present = np.unique(labels)
    means = np.zeros((x.shape[1], n_groups))
    diagonal = np.zeros(x.shape[1])
    parts = []
    for group in present:
        members = x[labels == group]
        means[:, group] = members.mean(axis=0)
        members -= means[:, group]
        shrinkage, target = _ledoit_wolf(members)
        diagonal += shrinkage * target / len(present)
        parts.append(members * np.sqrt((1 - shrinkage) / (len(members) * len(present))))

    # The covariance is diag + U'U. With more features than samples, Woodbury's identity
    # solves it in the space of the samples.
    scale = 1 / np.sqrt(np.maximum(diagonal / trust, 1e-8))
    u, b = np.concatenate(parts) * scale, means * scale[:, None]
    if u.shape[0] < u.shape[1]:
        solved = b - u.T @ np.linalg.solve(u @ u.T + np.eye(len(u)), u @ b)
    else:
        solved = np.linalg.solve(u.T @ u + np.eye(u.shape[1]), b)
    weights = solved * scale[:, None]
    intercepts = np.full(n_groups, NEVER)
    intercepts[present] = -0.5 * (means * weights).sum(axis=0)[present]
    return Linear(weights, intercepts)


def fit_weighted_lda(x: Floats, labels: Ints, n_groups: int) -> Linear:
    """Shrink a feature less, the better it tells the groups apart on its own.

    Otherwise a few markers drown among hundreds of other peaks. None is dropped, as from a panel.
    """
    trust = np.sqrt(1 + np.minimum(f_ratios(x, labels)[0], MOST_F))
    return fit_lda(x, labels, n_groups, trust / trust.mean())


def fit_logistic(x: Floats, labels: Ints, n_groups: int) -> Linear:
    """Fit ridge logistic regression, with the groups weighted equally."""
    from sklearn.linear_model import LogisticRegression

    weights, intercepts = np.zeros((x.shape[1], n_groups)), np.full(n_groups, NEVER)
    present = np.unique(labels)
    intercepts[present] = 0
    if len(present) > 1:
        fitted = LogisticRegression(class_weight="balanced", max_iter=2000).fit(x, labels)
        # With two groups there is one row of coefficients, for the second.
        scored = present[-len(fitted.coef_) :]
        weights[:, scored], intercepts[scored] = fitted.coef_.T, fitted.intercept_
    return Linear(weights, intercepts)


def calibrate(scores: Floats, labels: Ints, group_sizes: Ints) -> float:
    """Return the factor that makes out-of-fold scores honest probabilities.

    One factor for all groups changes no forced call. Platt's (1999) softened targets keep it
    finite when the groups separate perfectly. The loss is Brier's, which is bounded: under the
    log loss, one wild sample would flatten the probabilities of all the others.
    """
    ranked = np.sort(scores, axis=1)
    lead = np.median(ranked[:, -1] - ranked[:, -2])
    if not lead:
        return 1.0
    n_groups = len(group_sizes)
    doubt = 1 / (group_sizes[labels, None] + 2)
    targets = np.where(labels[:, None] == np.arange(n_groups), 1 - doubt, doubt / (n_groups - 1))
    weights = 1 / np.bincount(labels)[labels]
    factors = TYPICAL_LOG_ODDS / lead
    errors = softmax(factors[:, None, None] * scores, axis=2) - targets
    return float(factors[((errors**2).sum(axis=2) @ weights).argmin()])
