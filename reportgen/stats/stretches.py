"""Stretches of consecutive runs, short enough that the instrument hardly drifts within one."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.multivariate import ridge_whitening
from reportgen.stats.ranks import mid_ranks

STRETCH_RUNS = 10
"""In a batch of over a hundred runs, a stretch is as long as the root of their number."""
FEATURES_FOR_A_JUMP = 200


def _largest_jump(order: Floats, scores: Floats) -> float:
    """Return the run from which the spectra differ most from those before. Takes no labels."""
    n, by_order = len(order), np.argsort(order, kind="stable")
    before = np.arange(1, n)
    x = scores[by_order, :: -(-scores.shape[1] // FEATURES_FOR_A_JUMP)]
    x -= x.mean(axis=0)
    sums = np.cumsum(x @ ridge_whitening(x), axis=0)[:-1]
    jumps = np.einsum("ij,ij->i", sums, sums) / (before * (n - before))
    possible = (np.diff(order[by_order]) > 0) & (np.minimum(before, n - before) >= STRETCH_RUNS / 2)
    return float(order[by_order[1 + (jumps * possible).argmax()]] if possible.any() else np.inf)


def _share_before(order: Floats) -> Floats:
    return (mid_ranks(order[:, None])[:, 0] + 0.5) / len(order)


def stretches(order: Floats, batches: Ints, scores: Floats | None = None) -> tuple[Ints, Floats]:
    """Return each run's stretch, and its place in its batch, from -0.5 to 0.5.

    Equal stretches follow any smooth drift. They would straddle a sudden change, such as a
    cleaned source, so one cut is made where the `scores` jump most. Runs of unknown order are a
    stretch of their own.
    """
    stretch, place = np.zeros(len(order), dtype=np.intp), np.zeros(len(order))
    timed = np.flatnonzero(~np.isnan(order))
    timed = timed[np.argsort(batches[timed], kind="stable")]
    for rows in np.split(timed, np.flatnonzero(np.diff(batches[timed])) + 1):
        if not len(rows):
            continue
        place[rows] = _share_before(order[rows]) - 0.5
        length = max(STRETCH_RUNS, len(rows) ** 0.5)
        jump = np.inf
        if scores is not None and len(rows) > 1.5 * length:
            jump = _largest_jump(order[rows], scores[rows])
        for side in (rows[order[rows] < jump], rows[order[rows] >= jump]):
            if len(side):
                pieces = max(round(len(side) / length), 1)
                stretch[side] = 1 + stretch[rows].max() + _share_before(order[side]) * pieces
    return batches * (stretch.max() + 1) + stretch, place
