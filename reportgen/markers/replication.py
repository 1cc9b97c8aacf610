"""Do the leading markers repeat in samples that had no part in finding them?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints
from reportgen.findings import listing
from reportgen.markers.statistics import (
    ENDS,
    SIGNIFICANT,
    Compared,
    adjusted_pair,
    benjamini_hochberg,
    follow_outcome,
)
from reportgen.outcomes.groups import Groups
from reportgen.stats.regression import Regression

MOST_MARKERS = 10
_EFFECTS = ("adjusted_fold_change", "correlation", "hazard_ratio")


@dataclass(frozen=True, eq=False)
class Replication:
    source: Literal["test", "new_batch"]
    markers: pd.DataFrame
    """Their rows of features.csv, with `confirmed`."""
    parts: Mapping[str, pd.DataFrame]
    """For the test set, or for each half of the batches by name: each marker's `effect` with its
    `_low` and `_high`, its `direction`, and the one-sided `p` of keeping the direction."""

    @property
    def tested(self) -> int:
        return len(self.markers)

    @property
    def confirmed(self) -> int:
        return int(self.markers["confirmed"].sum())


def _tests(compared: Compared, group_1: str, group_2: str) -> dict[str, Floats] | None:
    if not isinstance(groups := compared.table.outcome, Groups):
        return follow_outcome(compared)
    second = groups.labels == groups.names.index(group_2)
    first = groups.labels == groups.names.index(group_1) if group_1 in groups.names else ~second
    if min(first.sum(), second.sum()) < 2:
        return None
    table = compared.pair(group_1, group_2, first, second).steadied()
    return adjusted_pair(table, Regression(table))


def _tried(markers: pd.DataFrame, compared: Compared) -> pd.DataFrame:
    """`markers` is indexed by each feature's position."""
    rows = pd.DataFrame(
        np.nan, markers.index, [*(f"effect{e}" for e in ENDS), "direction", "p", "q"]
    )
    for (group_1, group_2), own in markers.groupby(["group_1", "group_2"], dropna=False):
        if found := _tests(compared, group_1, group_2):
            effect, at = next(name for name in _EFFECTS if name in found), own.index
            if compared.linear or effect != "adjusted_fold_change":
                for end in ENDS:
                    rows.loc[at, f"effect{end}"] = found[effect + end][at]
            half, direction = found["adjusted_p"][at] / 2, found["direction"][at]
            rows.loc[at, "p"] = np.where(direction == own["direction"], half, 1 - half)
            rows.loc[at, "direction"], rows.loc[at, "q"] = direction, found["q"][at]
    return rows


def _leading(leading: pd.DataFrame) -> pd.DataFrame:
    return leading[leading["q"] < SIGNIFICANT].head(MOST_MARKERS)


def _gathered(
    source: Literal["test", "new_batch"], markers: pd.DataFrame, parts: Mapping[str, pd.DataFrame]
) -> Replication | None:
    tried = np.all([part["p"].notna() for part in parts.values()], axis=0)
    own = {name: part[tried] for name, part in parts.items()}
    return Replication(source, markers[tried], own) if tried.any() else None


def _holds(part: pd.DataFrame) -> pd.Series:
    return pd.Series(benjamini_hochberg(part["p"].to_numpy()) <= SIGNIFICANT, part.index)


def in_test_set(leading: pd.DataFrame, test: Compared) -> Replication | None:
    if not len(markers := _leading(leading)):
        return None
    part = _tried(markers, test)
    return _gathered("test", markers.assign(confirmed=_holds(part)), {"test": part})


def in_other_batches(
    leading: pd.DataFrame, training: Compared, halves: Ints, batches: Sequence[str]
) -> Replication | None:
    """The markers were picked on all batches, so holding one out afterwards would prove nothing.

    One is confirmed if either half of the batches finds it alone, and it holds in the other.
    """
    if not len(markers := _leading(leading)) or not halves.any():
        return None
    rows = [np.flatnonzero(halves == half) for half in (0, 1)]
    first, second = (_tried(markers, training.on(own)) for own in rows)
    names = [listing(sorted({batches[row] for row in own.tolist()}), 3) for own in rows]
    found = [(part["q"] < SIGNIFICANT) & (part["p"] < 0.5) for part in (first, second)]
    confirmed = (found[0] & _holds(second)) | (found[1] & _holds(first))
    parts = dict(sorted(zip(names, (first, second), strict=True), key=lambda pair: pair[0]))
    return _gathered("new_batch", markers.assign(confirmed=confirmed), parts)
