"""The design of a study: what counts as independent, and what a comparison allows for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, Mask, numbered

if TYPE_CHECKING:
    from reportgen.stats.outcome import Outcome

BATCH, RUN_ORDER, VISIT = "batch", "run order", "visit"


@dataclass(frozen=True, eq=False)
class Design:
    """Each part has an entry for every sample. `Design(subjects)` allows for nothing."""

    subjects: Ints
    strata: dict[str, Ints] = field(default_factory=dict)
    """The batch and the site, within which samples are compared. Unknown is one more, 0."""
    order: Floats | None = None
    """Run numbers or times; NaN where unknown. Only their order within a batch counts."""
    numbers: dict[str, Floats] = field(default_factory=dict)
    """NaN where unknown."""
    categories: dict[str, Ints] = field(default_factory=dict)
    """-1 where unknown."""
    shared_units: Ints | None = None
    """Cages, litters or the like, each of whole subjects."""
    unit_name: str = "subject"

    @classmethod
    def of(
        cls,
        subjects: Ints,
        batches: Sequence[str | None] | None = None,
        order: Floats | None = None,
        covariates: pd.DataFrame | None = None,
        sites: Sequence[str] = (),
    ) -> Self:
        """Leave out whatever is the same for all samples. `sites` names covariates to be strata."""
        columns = {} if covariates is None else dict(covariates.items())
        varied = {str(name): column for name, column in columns.items() if column.nunique() > 1}
        strata = {name: varied.pop(name) for name in sites if name in varied}
        if (batch := pd.Series(batches, dtype=object)).fillna("").nunique() > 1:
            strata = {BATCH: batch} | strata
        numeric = {name for name in varied if pd.api.types.is_numeric_dtype(varied[name])}
        run = pd.Series(order, dtype=float)
        return cls(
            subjects,
            {name: pd.factorize(column)[0] + 1 for name, column in strata.items()},
            run.to_numpy() if run.nunique() > 1 else None,
            {n: c.to_numpy(float, na_value=np.nan) for n, c in varied.items() if n in numeric},
            {n: pd.factorize(c)[0] for n, c in varied.items() if n not in numeric},
        )

    @property
    def units(self) -> Ints:
        """What is independent, and so is never parted by a fold."""
        return self.subjects if self.shared_units is None else self.shared_units

    @property
    def batches(self) -> Ints:
        return self.strata.get(BATCH, np.zeros_like(self.subjects))

    @property
    def names(self) -> tuple[str, ...]:
        order = () if self.order is None else (RUN_ORDER,)
        return (*self.strata, *order, *self.numbers, *self.categories)

    def counted_once(self, levels: Ints) -> Ints:
        """Number what counts as one observation: a unit of one outcome, or else each subject."""
        return numbered(np.where(spans(self.units, levels), -1 - self.subjects, self.units))

    def lacking(self, strata: Ints) -> tuple[str, ...]:
        """Name the covariates that are unknown for most samples of some group."""
        unknown = {name: np.isnan(column) for name, column in self.numbers.items()}
        unknown |= {name: column < 0 for name, column in self.categories.items()}
        return tuple(name for name, gaps in unknown.items() if is_lacking(gaps, strata))

    def allowed_for(self, strata: Ints) -> tuple[str, ...]:
        return self.without(*self.lacking(strata)).names

    def by_subject(self) -> "Design":
        return replace(self, shared_units=None, unit_name="subject")

    def without(self, *names: str) -> "Design":
        return replace(
            self,
            strata={name: column for name, column in self.strata.items() if name not in names},
            order=None if RUN_ORDER in names else self.order,
            numbers={name: column for name, column in self.numbers.items() if name not in names},
            categories={name: c for name, c in self.categories.items() if name not in names},
        )

    def only(self, *names: str) -> "Design":
        return self.without(*(name for name in self.names if name not in names))

    def on(self, rows: Ints) -> "Design":
        return Design(
            self.subjects[rows],
            {name: column[rows] for name, column in self.strata.items()},
            None if self.order is None else self.order[rows],
            {name: column[rows] for name, column in self.numbers.items()},
            {name: column[rows] for name, column in self.categories.items()},
            None if self.shared_units is None else self.shared_units[rows],
            self.unit_name,
        )


def is_lacking(unknown: Mask, strata: Ints) -> bool:
    return bool((np.bincount(strata, unknown) > np.bincount(strata) / 2).any())


def spans(sets: Ints, levels: Ints) -> Mask:
    """Mark the members of those sets that hold several levels."""
    _, first, own = np.unique(sets, return_index=True, return_inverse=True)
    return np.asarray(np.bincount(own, levels != levels[first][own])[own] > 0)


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Feature values with their outcome and design; a row is a sample."""

    values: Floats
    outcome: "Outcome"
    design: Design

    def on(self, rows: Ints) -> "LabelledTable":
        return LabelledTable(self.values[rows], self.outcome.on(rows), self.design.on(rows))

    def content_order(self) -> Ints:
        """Order the rows by their values, so that no name or row order decides a result."""
        key = (self.values * np.sqrt(np.arange(self.values.shape[1]) + 2)).sum(axis=1)
        return np.lexsort((self.outcome.levels, key))

    def in_content_order(self) -> "LabelledTable":
        return self.on(self.content_order()).renumbered()

    def renumbered(self) -> "LabelledTable":
        """Number the subjects and units as they first appear."""
        design, shared = self.design, self.design.shared_units
        shared = None if shared is None else numbered(shared)
        design = replace(design, subjects=numbered(design.subjects), shared_units=shared)
        return replace(self, design=design)

    def between_units(self) -> "LabelledTable | None":
        """Return the comparison that shuffling within units cannot make, if there is one."""
        units = self.design.units
        if not spans(units, self.outcome.levels).any():
            return None
        outcome = self.outcome.of_units(units)
        return None if outcome is None else replace(self, outcome=outcome)
