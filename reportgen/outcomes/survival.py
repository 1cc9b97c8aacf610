"""A time to an event, which some subjects had not had when observation ended."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.feature_table import Sample
from reportgen.outcomes.quantities import Quantity
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Estimate
from reportgen.study.study import MIN_SUBJECTS

RISK_GROUPS = ("low", "high")


@dataclass(frozen=True, eq=False)
class Survival(Quantity):
    """The values are times. A score is a risk: the higher, the sooner the event."""

    events: Mask = field(default_factory=lambda: np.empty(0, bool))

    leading_figure = "c_index"

    def of(self, samples: Sequence[Sample]) -> Self:
        events = [bool(sample.observed and sample.observed.event) for sample in samples]
        return replace(super().of(samples), events=np.array(events, bool))

    def on(self, rows: Ints) -> Self:
        return replace(self, values=self.values[rows], events=self.events[rows])

    @cached_property
    def levels(self) -> Ints:
        place = np.unique(self.values, return_inverse=True)[1]
        return np.asarray(2 * place + self.events)

    @cached_property
    def columns(self) -> Floats:
        """Log-rank scores: the event, less the cumulative hazard by then."""
        place = np.unique(self.values, return_inverse=True)[1]
        at_risk = np.bincount(place)[::-1].cumsum()[::-1]
        hazard = (np.bincount(place, self.events) / at_risk).cumsum()
        return np.asarray(self.events - hazard[place])[:, None]

    @property
    def target(self) -> Floats:
        return self.columns[:, 0]

    def too_few(self, subjects: Ints) -> str | None:
        if (n := len(np.unique(subjects[self.events]))) < 2 * MIN_SUBJECTS:
            return f"needs at least {2 * MIN_SUBJECTS} events, and has {n}"
        return None

    @property
    def chance(self) -> float:
        return 0.5

    def calls(self, scores: Floats, cut_offs: Floats) -> Ints:
        return np.asarray(scores[:, 0] > cut_offs, dtype=np.intp)

    def _above(self, others: Ints) -> Floats:
        """Harrell's pairs: the sample had its event while the other was known to be free of it."""
        time, later = self.values[:, None], self.values[others]
        sooner = (time < later) | ((time == later) & ~self.events[others])
        return np.asarray(sooner & self.events[:, None], dtype=float)

    def errors(self, scores: Floats) -> Floats:
        """The training samples' mean risk is 0."""
        return scores[:, 0]

    def worth_in_pairs(self, held: HeldOut) -> float:
        return 3 / (1 / max(held.worth(self.events), 1e-9) + 1 / held.worth())

    def leading(self, held: HeldOut) -> Estimate:
        return held.ranking or Estimate(np.nan, (np.nan, np.nan))
