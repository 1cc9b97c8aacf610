"""Fuzzy c-means (Bezdek 1981), with the usual fuzziness m = 2."""

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.multivariate import squared_distances


def fuzzy_memberships(values: Floats, centres: Floats, tolerance: float = 1e-3) -> Floats:
    """Return samples x clusters, each row summing to 1, starting from the given centres."""
    memberships = np.zeros((len(values), len(centres)))
    for _ in range(200):
        closeness = 1 / np.maximum(squared_distances(values, centres), 1e-12)
        previous, memberships = memberships, closeness / closeness.sum(axis=1, keepdims=True)
        if np.abs(memberships - previous).max() < tolerance:
            break
        weights = memberships**2
        centres = weights.T @ values / weights.sum(axis=0)[:, None]
    return memberships
