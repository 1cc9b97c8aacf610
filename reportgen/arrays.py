"""The array types used throughout, and the numbering of keys."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


def numbered(keys: Ints | Floats) -> Ints:
    """Number the distinct keys as they first appear, so that no name decides anything."""
    _, first, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first.argsort().argsort()[numbers])


def indicators(levels: Ints) -> Floats:
    return np.asarray(levels[:, None] == np.unique(levels), dtype=float)
