"""Arms that are seen at several visits: does their difference change, and where does it show?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.stats.design import VISIT, LabelledTable
from reportgen.stats.pairs import holm
from reportgen.stats.permutation import SIGNIFICANT, one_of_several


@dataclass(frozen=True)
class VisitTest:
    visit: str
    p: float | None
    """With Holm's correction. None for a visit with too few subjects, or nothing left to test."""
    differ: bool
    at_floor: bool = False


def compare_at_visits(
    table: LabelledTable, visits: Sequence[str], overall_p: float, rng: np.random.Generator
) -> tuple[VisitTest, ...]:
    """Compare the arms at each visit. No visit gets a smaller p than all of them together."""
    design = table.design
    tables = {
        name: replace(table, design=design.without(VISIT)).on(rows)
        for place, name in enumerate(visits)
        if len(rows := np.flatnonzero(design.categories[VISIT] == place))
    }
    large = {name: t for name, t in tables.items() if not t.outcome.too_few(t.design.subjects)}
    tests = {name: one_of_several(own, len(large), rng) for name, own in large.items()}
    tests = {name: test for name, test in tests.items() if test.testable}
    corrected = np.maximum(holm(np.array([test.p for test in tests.values()])), overall_p)
    found = {
        name: VisitTest(name, p, p <= SIGNIFICANT, tests[name].at_floor and p <= SIGNIFICANT)
        for name, p in zip(tests, corrected.tolist(), strict=True)
    }
    return tuple(found.get(name, VisitTest(name, None, False)) for name in tables)
