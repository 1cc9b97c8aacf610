"""A spectrum in fewer points for drawing, with every peak at its full height."""

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats


def outline_mz(mz: Floats, most_points: int) -> Floats:
    """Divide the points into equal columns, and return two places in each."""
    size = max(2, -(-2 * len(mz) // most_points))
    columns = len(mz) // size
    places = size * np.arange(columns)[:, None] + np.array([0.25, 0.75]) * size - 0.5
    return np.asarray(np.interp(places.ravel(), np.arange(len(mz)), mz))


def outline(mz: Floats, intensity: Floats, at: Floats) -> NDArray[np.float32]:
    """Return the lowest and the highest point of each column of `at`, in the order of its slope.

    With two points to a column, that is the spectrum itself.
    """
    borders: Floats = np.r_[-np.inf, (at[1:-1:2] + at[2::2]) / 2]
    starts = np.searchsorted(mz, borders)
    ends = np.r_[starts[1:], len(mz)] - 1
    starts = np.minimum(starts, len(mz) - 1)
    low, high = np.minimum.reduceat(intensity, starts), np.maximum.reduceat(intensity, starts)
    rises = intensity[starts] <= intensity[ends]
    pairs = np.column_stack([np.where(rises, low, high), np.where(rises, high, low)])
    # A spectrum that is coarser than the columns leaves some of them empty.
    empty = ends < starts
    pairs[empty] = np.interp(at.reshape(-1, 2)[empty], mz, intensity)
    return pairs.ravel().astype(np.float32)
