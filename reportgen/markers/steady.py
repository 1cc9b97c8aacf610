"""Normalising again on the features that do not change.

Quotient normalisation assumes that few peaks change. Where many rise, the median rises with them,
and the others seem to fall. This step uses the outcome, so no classifier ever sees its values.
"""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Mask
from reportgen.stats.design import LabelledTable
from reportgen.stats.regression import Regression

FEWEST_FEATURES, MOST_FEATURES, MOST_ROUNDS = 10, 400, 10


def _medians(x: Floats) -> Floats:
    """Of each row, without its NaN; 0 for a row that has nothing else."""
    ranked, known = np.sort(x, axis=1), (~np.isnan(x)).sum(axis=1, keepdims=True)
    middle = np.take_along_axis(ranked, np.hstack([np.maximum(known - 1, 0), known]) // 2, axis=1)
    return np.asarray(np.nan_to_num(middle.mean(axis=1)))


def on_steady_features(table: LabelledTable, filled_in: Mask) -> LabelledTable:
    """Divide each sample by its median quotient over the half of the features that differ least."""
    measured = ~filled_in & (table.values > 0)
    usable = np.flatnonzero(measured.mean(axis=0) > 0.5)
    if len(usable) < FEWEST_FEATURES:
        return table
    usable = usable[:: 1 + len(usable) // MOST_FEATURES]
    logs = np.log(np.where(measured[:, usable], table.values[:, usable], np.nan))
    logs -= _medians(logs.T)
    regression = Regression(replace(table, values=np.nan_to_num(logs)))
    if not regression.columns.size:
        return table
    quotients, steady = np.zeros(len(logs)), np.empty(0, np.intp)
    for _ in range(MOST_ROUNDS):
        left = regression.features(regression.rows_of(np.nan_to_num(logs - quotients[:, None])))
        strength = ((regression.columns.T @ left) ** 2).sum(axis=0)
        before, steady = steady, np.sort(np.argsort(strength)[: len(usable) // 2])
        if np.array_equal(before, steady):
            break
        quotients = _medians(logs[:, steady])
    # A value that was filled in says only that the peak was not seen.
    values = np.where(filled_in, table.values, table.values / np.exp(quotients)[:, None])
    return replace(table, values=values)
