"""What a comparison of groups allows for: batch, run order, and covariates such as age."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, numbered
from reportgen.stats.outcome import Outcome

BATCH, RUN_ORDER = "batch", "run order"


@dataclass(frozen=True, eq=False)
class Design:
    """Each part has an entry for every sample. `Design(units)` allows for nothing."""

    units: Ints
    """What counts as independent."""
    batches: Ints | None = None
    """Samples of unknown batch count as one more batch."""
    order: Floats | None = None
    """Run numbers or times; NaN where unknown. Only their order within a batch counts."""
    numbers: dict[str, Floats] = field(default_factory=dict)
    """NaN where unknown."""
    categories: dict[str, Ints] = field(default_factory=dict)
    """-1 where unknown."""

    @classmethod
    def of(
        cls,
        units: Ints,
        batches: Sequence[str | None] | None = None,
        order: Floats | None = None,
        covariates: pd.DataFrame | None = None,
    ) -> Self:
        """Leave out whatever is the same for all samples. Numeric columns are taken as numbers."""
        columns = {} if covariates is None else dict(covariates.items())
        varied = {str(name): column for name, column in columns.items() if column.nunique() > 1}
        numeric = {name for name in varied if pd.api.types.is_numeric_dtype(varied[name])}
        batch, run = pd.Series(batches, dtype=object), pd.Series(order, dtype=float)
        return cls(
            units,
            pd.factorize(batch)[0] + 1 if batch.fillna("").nunique() > 1 else None,
            run.to_numpy() if run.nunique() > 1 else None,
            {n: c.to_numpy(float, na_value=np.nan) for n, c in varied.items() if n in numeric},
            {n: pd.factorize(c)[0] for n, c in varied.items() if n not in numeric},
        )

    @property
    def names(self) -> tuple[str, ...]:
        return (
            *[BATCH] * (self.batches is not None),
            *[RUN_ORDER] * (self.order is not None),
            *self.numbers,
            *self.categories,
        )

    def without(self, *names: str) -> "Design":
        return Design(
            self.units,
            None if BATCH in names else self.batches,
            None if RUN_ORDER in names else self.order,
            {name: column for name, column in self.numbers.items() if name not in names},
            {name: column for name, column in self.categories.items() if name not in names},
        )

    def only(self, *names: str) -> "Design":
        return self.without(*(name for name in self.names if name not in names))

    def on(self, rows: Ints) -> "Design":
        return Design(
            self.units[rows],
            None if self.batches is None else self.batches[rows],
            None if self.order is None else self.order[rows],
            {name: column[rows] for name, column in self.numbers.items()},
            {name: column[rows] for name, column in self.categories.items()},
        )


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """Feature values with all that a comparison of their groups needs; a row is a sample."""

    values: Floats
    outcome: Outcome
    design: Design

    def on(self, rows: Ints) -> "LabelledTable":
        return LabelledTable(self.values[rows], self.outcome.on(rows), self.design.on(rows))

    def in_content_order(self) -> "LabelledTable":
        """Sort the rows by their values, so that no name or row order decides a result."""
        key = (self.values * np.sqrt(np.arange(self.values.shape[1]) + 2)).sum(axis=1)
        table = self.on(np.lexsort((self.outcome.levels, key)))
        return replace(table, design=replace(table.design, units=numbered(table.design.units)))
