"""Logistic regression on a few columns. scikit-learn's takes a second to import."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from reportgen.arrays import Floats, Mask

_MOST_STEPS = 40


def fit_log_odds(
    columns: Floats | sparse.sparray, member: Mask, weights: Floats, penalties: Floats
) -> Floats:
    """Return the constant and then each column's weight, under a ridge penalty for each."""
    x = sparse.hstack([sparse.csr_array(np.ones((len(member), 1))), columns], format="csr")
    ridge, found = np.r_[1e-6, penalties], np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        chance = expit(x @ found)
        curvature = (x.T @ x.multiply((weights * chance * (1 - chance))[:, None])).toarray()
        slope = x.T @ (weights * (member - chance)) - ridge * found
        step = np.linalg.solve(curvature + np.diag(ridge), slope)
        found += step
        if np.abs(step).max() < 1e-6:
            break
    return found
