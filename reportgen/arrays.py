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


def singletons_pooled(levels: Ints) -> Ints:
    """A level that only one row has adds noise and no bias, so such rows are taken together."""
    levels = numbered(levels)
    return numbered(np.where(np.bincount(levels)[levels] > 1, levels, -1))


def combinations_of(*keys: Ints) -> Ints:
    """Number the distinct combinations of several keys as they first appear."""
    return numbered(np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1].ravel())


def means_by(x: Floats, sets: Ints) -> Floats:
    """Average the rows of each set. The sets are numbered from 0 without a gap."""
    order, sizes = np.argsort(sets, kind="stable"), np.bincount(sets)
    if len(sizes) == len(sets):
        return x[order]
    return np.asarray(np.add.reduceat(x[order], sizes.cumsum() - sizes) / sizes[:, None])


def joined_by(keys: Ints, links: Ints) -> Ints:
    """Number the sets that arise when all keys that share a link are joined."""
    from scipy.cluster.hierarchy import DisjointSet

    sets, first = DisjointSet(keys.tolist()), dict(zip(links.tolist(), keys.tolist(), strict=True))
    for key, link in set(zip(keys.tolist(), links.tolist(), strict=True)):
        sets.merge(key, first[link])
    return numbered(np.array([sets[key] for key in keys.tolist()]))
