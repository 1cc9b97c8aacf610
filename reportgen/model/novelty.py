"""Is a new sample anything like the training samples? A classifier will call anything."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from reportgen.arrays import Floats, Ints
from reportgen.stats.multivariate import unit_rows
from reportgen.stats.scaling import Scaling, signed_root

MOST_POINTS, MOST_COMPARED = 300, 1000
DISTANCE_MARGIN, CORRELATION_MARGIN = 2.0, 0.2
"""Applied to what nine training samples in ten achieve among the others."""


def _patterns(roots: Floats) -> Floats:
    """Centre and scale each row, so that the product of two is their correlation."""
    return unit_rows(roots - roots.mean(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class NoveltyCheck:
    """Distances are mean absolute differences of standardised values, over all features.

    So one extreme marker does not make a sample strange, and a different kind of sample does.
    """

    scaling: Scaling
    points: Floats
    typical: float
    """The median distance from a training sample to its nearest other subject."""
    limit: float
    least_correlation: float
    """Of the whole pattern with its best match. Among very varied training samples, a stranger
    can lie in the middle of them all by distance, but resembles none."""

    @classmethod
    def fit(cls, values: Floats, labels: Ints, subjects: Ints) -> Self:
        roots = signed_root(values)
        scaling = Scaling.fit(roots)
        standardised = scaling.apply(roots)
        place_in_group = np.zeros(len(labels), dtype=np.intp)
        for group in np.unique(labels):
            place_in_group[labels == group] = np.arange((labels == group).sum())
        kept = np.argsort(place_in_group, kind="stable")[:MOST_POINTS]
        compared = slice(None, None, 1 + len(values) // MOST_COMPARED)
        # Two decimals of a standard deviation are plenty, and keep the model's file small.
        points = standardised[kept].round(2)
        others = subjects[compared, None] != subjects[kept]
        distances = cdist(standardised[compared], points, "cityblock") / values.shape[1]
        nearest = distances.min(axis=1, where=others, initial=np.inf)
        likeness = (_patterns(roots[compared]) @ _patterns(roots[kept]).T).max(
            axis=1, where=others, initial=-1
        )
        return cls(
            scaling,
            points,
            typical=float(np.median(nearest)),
            limit=float(DISTANCE_MARGIN * np.quantile(nearest, 0.9)),
            least_correlation=float(np.quantile(likeness, 0.1) - CORRELATION_MARGIN),
        )

    @cached_property
    def _known_patterns(self) -> Floats:
        return _patterns(self.points * self.scaling.sd + self.scaling.mean)

    def resembles(self, values: Floats) -> bool:
        likeness = (self._known_patterns @ _patterns(signed_root(values)[None])[0]).max()
        return bool(likeness >= self.least_correlation and self.distance(values) <= self.limit)

    def distance(self, values: Floats) -> float:
        standardised = self.scaling.apply(signed_root(values))
        return float(cdist(standardised[None], self.points, "cityblock").min() / len(values))
