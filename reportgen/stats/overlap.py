"""Weights under which the design says nothing of the outcome, so that learning it earns nothing.

These are the overlap weights of Li, Morgan and Zaslavsky (2018): a sample counts for less, the
better its batch, site, run order and covariates give its group away.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import expit

from reportgen.arrays import Floats, Ints, singletons_pooled
from reportgen.stats.design import Design
from reportgen.stats.logistic import fit_log_odds
from reportgen.stats.stretches import stretches

PENALTY = 0.05
"""Just enough to keep the fit finite where a batch holds one group."""
PENALTY_OF_STRETCHES = 3.0
"""They are many and small, so most of what they show is chance."""


def _indicators(levels: Ints) -> sparse.sparray:
    levels, n = singletons_pooled(levels), len(levels)
    return sparse.csr_array((np.ones(n), (np.arange(n), levels)))


def _standardised(number: Floats) -> sparse.sparray:
    known = number[~np.isnan(number)]
    spread = known.std() if len(known) else 0
    column = np.nan_to_num((number - known.mean()) / spread) if spread else np.zeros(len(number))
    return sparse.csr_array(column[:, None])


def _columns(design: Design, strata: Ints) -> Iterator[tuple[sparse.sparray, float]]:
    design = design.without(*design.lacking(strata))
    for levels in (*design.strata.values(), *design.categories.values()):
        yield _indicators(levels), PENALTY
    for number in design.numbers.values():
        yield _standardised(number), PENALTY
    if design.order is not None:
        stretch, place = stretches(design.order, design.batches)
        yield _standardised(place), PENALTY
        yield _indicators(stretch), PENALTY_OF_STRETCHES


def overlap_weights(strata: Ints, design: Design) -> Floats:
    """Return a weight for each sample. They average 1 in each of the outcome's strata."""
    strata, ones = np.unique(strata, return_inverse=True)[1], np.ones(len(strata))
    if not (strata.any() and (parts := list(_columns(design, strata)))):
        return ones
    x = sparse.hstack([part for part, _ in parts], format="csr")
    penalties = np.concatenate([np.full(part.shape[1], penalty) for part, penalty in parts])
    fits = (fit_log_odds(x, strata == own, ones, penalties) for own in range(strata.max() + 1))
    chances = np.column_stack([expit(found[0] + x @ found[1:]) for found in fits])
    # With two groups, this is the chance of the other one.
    inverse = 1 / np.maximum(chances, 1e-12)
    weights = inverse[np.arange(len(strata)), strata] / inverse.sum(axis=1)
    return np.asarray(weights / (np.bincount(strata, weights) / np.bincount(strata))[strata])
