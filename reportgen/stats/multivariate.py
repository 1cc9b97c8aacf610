"""Small calculations on many variables that quality control and exploration share."""

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.stats.scaling import Scaling, signed_root

BLOCK_ROWS = 500


def standardised_roots(values: Floats, like: Floats | None = None) -> Floats:
    """Put feature values on the classifiers' scale, as fitted on `like` or on themselves."""
    roots = signed_root(values)
    return Scaling.fit(roots if like is None else signed_root(like)).apply(roots)


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1; a row of zeros stays."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1))


def squared_distances(a: Floats, b: Floats) -> Floats:
    squared = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.maximum(squared, 0))


def nearest_others(x: Floats, owners: Ints, how_many: int, rows: Ints) -> tuple[Ints, Floats]:
    """Return, for each of `rows`, the nearest rows of other owners and the distances to them."""
    found, distances = [], []
    for block in np.array_split(rows, 1 + len(rows) // BLOCK_ROWS):
        squared = np.maximum(squared_distances(x[block], x), 1e-12)
        squared[owners[block, None] == owners] = np.inf
        near = np.argpartition(squared, how_many - 1, axis=1)[:, :how_many]
        squared = np.take_along_axis(squared, near, axis=1)
        found.append(np.take_along_axis(near, squared.argsort(axis=1), axis=1))
        distances.append(np.sqrt(np.sort(squared, axis=1)))
    return np.concatenate(found), np.concatenate(distances)


def principal_scores(values: Floats) -> Floats:
    """Return the scores on the components that have any variance; always at least one column."""
    centred = values - values.mean(axis=0)
    return _scaled_eigenvectors(centred @ centred.T)


def _scaled_eigenvectors(gram: Floats) -> Floats:
    variances, vectors = np.linalg.eigh(gram)
    rank = max(1, int((variances > 1e-10 * variances[-1]).sum()))
    return np.asarray((vectors * np.sqrt(np.maximum(variances, 0)))[:, ::-1][:, :rank])


def principal_axes(values: Floats, most: int) -> Floats:
    """Return the leading principal axes as rows; one that has no variance is all zeros."""
    centred = values - values.mean(axis=0)
    if 0 < centred.shape[1] < len(centred):
        leading = _scaled_eigenvectors(centred.T @ centred)[:, :most].T
    else:
        leading = principal_scores(values)[:, :most].T @ centred
    axes = np.pad(unit_rows(leading), ((0, most - len(leading)), (0, 0)))
    # An axis has no sign of its own; fix one, so that a plot is the same on every machine.
    return np.where(axes.sum(axis=1, keepdims=True) < 0, -axes, axes)


def cross_table(first: Ints, second: Ints) -> Ints:
    """Count each pair of codes. `second` may be several rows of codes, for a table each."""
    rows = np.atleast_2d(second)
    shape = len(rows), first.max() + 1, second.max() + 1
    cells = (np.arange(len(rows))[:, None] * shape[1] + first) * shape[2] + rows
    counts = np.bincount(cells.ravel(), minlength=np.prod(shape))
    return counts.reshape(*second.shape[:-1], *shape[1:])


def cramers_v2(first: Ints, second: Ints) -> Floats:
    """Return Cramér's V² of two sets of codes, or of the first with each shuffle of the second."""
    table = cross_table(first, second)
    down, across = table.sum(axis=-1, keepdims=True), table.sum(axis=-2, keepdims=True)
    phi_squared = (table**2 / np.maximum(down * across, 1)).sum(axis=(-2, -1)) - 1
    freedom = min(len(np.unique(first)), len(np.unique(second))) - 1
    return np.asarray(np.clip(phi_squared / max(freedom, 1), 0, 1 if freedom else 0))


def ridge_whitening(x: Floats) -> Floats:
    """Return the matrix that takes centred columns to their principal components, evened out.

    Each is divided by the root of its variance plus the mean variance. That ridge keeps the
    smallest ones, which are mostly chance, from being blown up.
    """
    wide = x.shape[1] > len(x)
    variances, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = variances > 1e-9
    variances, axes = variances[kept], axes[:, kept]
    if wide:
        axes = x.T @ axes / np.sqrt(variances)
    return np.asarray(axes / np.sqrt(variances + variances.sum() / max(len(variances), 1)))
