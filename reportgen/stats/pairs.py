"""With three or more groups: which pairs differ?"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reportgen.arrays import Floats
from reportgen.stats.design import LabelledTable
from reportgen.stats.permutation import SIGNIFICANT, normal_theory_p, one_of_several
from reportgen.stats.regression import Regression

MOST_GROUPS_SHUFFLED = 6
"""With more, Holm's correction asks for smaller p values than shuffles can give in good time."""


@dataclass(frozen=True)
class PairTest:
    groups: tuple[int, int]
    p: float | None
    """Corrected for the number of pairs. None where nothing was left to test."""
    at_floor: bool = False

    @property
    def differ(self) -> bool:
        return self.p is not None and self.p <= SIGNIFICANT


def holm(p: Floats) -> Floats:
    order = np.argsort(p)
    corrected = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1)[order.argsort()]


def compare_pairs(
    table: LabelledTable, overall_p: float, rng: np.random.Generator
) -> tuple[PairTest, ...]:
    """Test each pair on its own samples. No pair gets a smaller p than all groups together."""
    groups = np.unique(table.outcome.levels).tolist()
    pairs = list(combinations(groups, 2))
    found: dict[tuple[int, int], float] = {}
    at_floor = set()
    for a, b in pairs:
        pair = table.on(np.flatnonzero((table.outcome.levels == a) | (table.outcome.levels == b)))
        if len(groups) <= MOST_GROUPS_SHUFFLED:
            if (test := one_of_several(pair, len(pairs), rng)).testable:
                found[a, b] = test.p
                at_floor |= {(a, b)} if test.at_floor else set()
        elif (regression := Regression(pair)).columns.size:
            found[a, b] = normal_theory_p(regression)
    corrected = np.maximum(holm(np.array([*found.values()])), overall_p)
    found = dict(zip(found, corrected.tolist(), strict=True))
    return tuple(
        PairTest(pair, found.get(pair), pair in at_floor and found[pair] <= SIGNIFICANT)
        for pair in pairs
    )
