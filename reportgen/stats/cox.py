"""Cox's model with strata, for many features at once; statsmodels would fit them one by one."""

import numpy as np

from reportgen.arrays import Floats, Ints, Mask, combinations_of

_NUMBERS_AT_ONCE, _MOST_STEPS = 2_000_000, 25
_LARGEST = 12.0
"""A larger logarithm of a hazard ratio has run away: the feature orders the events perfectly."""


class _RiskSets:
    """Rows run by stratum, and within it from the longest time to the shortest."""

    def __init__(self, times: Floats, events: Mask, strata: Ints) -> None:
        self.order = np.lexsort((events, -times, strata))
        times, events, strata = times[self.order], events[self.order], strata[self.order]
        tied = combinations_of(strata, np.unique(times, return_inverse=True)[1])
        self.events = np.flatnonzero(events)
        self.start = np.searchsorted(strata, strata)[self.events]
        self.end = np.searchsorted(tied, tied, side="right")[self.events]
        n_tied = np.bincount(tied, events).astype(np.intp)[tied[self.events]]
        self.first_tied = self.end - n_tied
        # Efron's correction: each of the tied events leaves the risk set by a share.
        self.share = (self.events - self.first_tied) / n_tied

    def sums(self, x: Floats) -> Floats:
        """Sum the rows over each event's risk set."""
        running = np.concatenate([np.zeros_like(x[:1]), x.cumsum(axis=0)])
        share = self.share.reshape(-1, *[1] * (x.ndim - 1))
        tied = running[self.end] - running[self.first_tied]
        return np.asarray(running[self.end] - running[self.start] - share * tied)

    def spread(self, x: Floats) -> Floats:
        """The reverse: give each row the sum over the events in whose risk set it is."""
        steps, share = np.zeros((len(self.order) + 1, x.shape[1])), self.share[:, None]
        np.add.at(steps, self.start, x)
        np.add.at(steps, self.first_tied, -share * x)
        np.add.at(steps, self.end, (share - 1) * x)
        return steps.cumsum(axis=0)[:-1]


def _fit(x: Floats, sets: _RiskSets) -> tuple[Floats, Floats]:
    """`x` is samples by models by terms. Return each model's first weight, and its error."""
    weights, ridge = np.zeros(x.shape[1:]), 1e-9 * np.eye(x.shape[2])
    by_model = x.transpose(1, 2, 0)
    for _ in range(_MOST_STEPS):
        risk = np.exp(np.clip((x * weights).sum(axis=2), -_LARGEST, _LARGEST))
        totals = sets.sums(risk)
        means = (sets.sums(risk[..., None] * x) / totals[..., None]).transpose(1, 2, 0)
        expected = (risk * sets.spread(1 / totals)).T[:, None]
        information = (by_model * expected) @ by_model.mT - means @ means.mT + ridge
        slope = x[sets.events].sum(axis=0) - means.sum(axis=2)
        step = np.linalg.solve(information, slope[..., None])[..., 0]
        weights += step.clip(-1, 1)
        if np.abs(step).max() < 1e-7:
            break
    variance = np.linalg.inv(information)[:, 0, 0]
    found = (np.abs(step[:, 0]) < 1e-3) & (variance > 0) & (variance < _LARGEST**2)
    return np.where(found, weights[:, 0], np.nan), np.sqrt(np.where(found, variance, np.nan))


def log_hazard_ratios(
    features: Floats, times: Floats, events: Mask, strata: Ints, covariates: Floats
) -> tuple[Floats, Floats]:
    """Fit each feature with the covariates. Return its weight and standard error, or NaN."""
    sets = _RiskSets(times, events, strata)
    features, covariates = (features - features.mean(axis=0))[sets.order], covariates[sets.order]
    n_parts = 1 + features.size * (1 + covariates.shape[1]) // _NUMBERS_AT_ONCE
    found = []
    for part in np.array_split(features, min(n_parts, features.shape[1]), axis=1):
        shared = np.broadcast_to(covariates[:, None], (*part.shape, covariates.shape[1]))
        found.append(_fit(np.concatenate([part[..., None], shared], axis=2), sets))
    weights, errors = np.hstack(found)
    return weights, errors
