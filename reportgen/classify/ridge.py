"""Ridge regression, the one learner for a number, stages and survival."""

from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.scaling import unlogged

PENALTIES = np.geomspace(1e-3, 1e3, 25)
"""In units of the features' mean variance along a principal axis."""


@dataclass(frozen=True, eq=False)
class Ridge:
    weights: Floats
    intercept: float
    log_shift: float | None
    """Where it was fitted to log(value + shift), which its predictions undo."""

    def predict(self, x: Floats) -> Floats:
        return unlogged((x @ self.weights + self.intercept)[:, None], self.log_shift)


def fit_ridge(x: Floats, target: Floats, log_shift: float | None) -> tuple[Ridge, Floats]:
    """Choose the penalty by leave-one-out. Return the rule, and each row's score without it.

    This is scikit-learn's RidgeCV, which takes longer to import than a study takes to validate.
    """
    means, mean = x.mean(axis=0), float(target.mean())
    x, y, wide = x - means, target - mean, x.shape[1] > len(x)
    variances, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = variances > 1e-9 * max(variances[-1], 1)
    variances = variances[kept]
    u = axes[:, kept] if wide else x @ axes[:, kept] / np.sqrt(variances)
    penalties = PENALTIES * variances.sum() / max(len(variances), 1)
    kept_shares, along = variances[:, None] / (variances[:, None] + penalties), u.T @ y
    leverage = u**2 @ kept_shares + 1 / len(x)
    errors = (y[:, None] - u @ (kept_shares * along[:, None])) / np.maximum(1 - leverage, 1e-9)
    best = (errors**2).sum(axis=0).argmin()
    weights = x.T @ (u @ (along / (variances + penalties[best])))
    # Leaving a row out moves the mean against it, which is no part of its score.
    left_out = target - errors[:, best] + y / max(len(x) - 1, 1)
    return Ridge(weights, float(mean - means @ weights), log_shift), left_out
