"""The self-organising map, by Kohonen's batch rule.

Stability needs dozens of maps a study, and a batch pass is one matrix product where
libraries take a Python step for every sample.
"""

import math

import numpy as np

from reportgen.arrays import Floats
from reportgen.explore.points import nearest
from reportgen.stats.multivariate import squared_distances

PASSES = 12
FINAL_RADIUS = 0.7


def train_som(values: Floats, scores: Floats) -> Floats:
    """Return rows x columns x features: about 5√n nodes, started on two principal components."""
    n_nodes = 5 * math.sqrt(len(values))
    n_rows = round(math.sqrt(n_nodes / 1.3))
    shape = np.array([n_rows, round(n_nodes / n_rows)])
    grid = np.indices(tuple(shape), dtype=float).reshape(2, -1).T
    apart = squared_distances(grid, grid)

    plane = np.pad(scores, ((0, 0), (0, 1)))[:, [1, 0]]
    winners = nearest(plane, (grid / (shape - 1) - 0.5) * 4 * plane.std(axis=0))
    for radius in np.geomspace(shape.max() / 3, FINAL_RADIUS, PASSES):
        pull = np.exp(-apart / (2 * radius**2))[:, winners]
        nodes = pull @ values / pull.sum(axis=1, keepdims=True)
        winners = nearest(values, nodes)
    return np.asarray(nodes.reshape(*shape, -1))


def neighbour_distances(nodes: Floats) -> Floats:
    """Return the U-matrix: each node's mean distance to those beside, above and below it."""
    padded = np.pad(nodes, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan)
    around = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    return np.asarray(np.nanmean([np.linalg.norm(a - nodes, axis=2) for a in around], axis=0))
