"""Do the groups differ? A permutation test that sees one marker as well as many."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc

from reportgen.arrays import Floats, Ints
from reportgen.stats.design import RUN_ORDER, LabelledTable, spans
from reportgen.stats.multivariate import ridge_whitening
from reportgen.stats.regression import Regression, orthonormal, unit_columns
from reportgen.stats.scaling import signed_root

SIGNIFICANT = 0.05
SHUFFLES, FEWEST_SHUFFLES = 9_999, 199
MULTIPLICATIONS = 1e10
"""A large table gets only as many shuffles as this pays for, unless its p is near the line."""
MORE_WHEN_CLOSE = 10
_NUMBERS_AT_ONCE = 1_000_000
_POWER_ITERATIONS = 10
_TIE = 1e-5


@dataclass(frozen=True)
class DifferenceTest:
    p: float
    """1 where nothing was left to test."""
    shuffles: int
    """How many different ones were made; in a small study, all that there are."""
    subjects: int
    """Or cages and the like, where each counts once."""
    shuffled_within: tuple[str, ...]

    @property
    def testable(self) -> bool:
        """False where what was allowed for determines the groups, or uses up the subjects."""
        return self.shuffles > 0

    @property
    def at_floor(self) -> bool:
        """Did no shuffle do as well? Then p is only a bound."""
        return self.shuffles >= FEWEST_SHUFFLES and self.p * (self.shuffles + 1) < 1.5

    @property
    def differ(self) -> bool:
        return self.p <= SIGNIFICANT


class _Statistics:
    """The largest squared correlation with a feature, their sum, and a ridge Hotelling's T²."""

    def __init__(self, regression: Regression) -> None:
        x = regression.scores
        # Single precision halves the time, and is ample for ranking shuffles.
        self.x, self.basis, self.groups, self.whitening = (
            np.ascontiguousarray(a, dtype=np.float32)
            for a in (x, regression.basis, regression.columns.T, ridge_whitening(x))
        )
        self.multiplications = len(self.groups) * (
            self.x.size + self.basis.size + self.whitening.size
        )

    def of(self, orders: Ints) -> Floats:
        """Return the three statistics by orders."""
        by_feature = np.zeros((len(orders), self.x.shape[1]), dtype=np.float32)
        hotelling = np.zeros(len(orders))
        for group in self.groups:
            shuffled = group[orders]
            # A shuffled residual is no longer free of the regressors, so regress again.
            left = 1 - ((shuffled @ self.basis) ** 2).sum(axis=1, keepdims=True)
            correlations = shuffled @ self.x
            correlations /= np.sqrt(np.maximum(left, 1e-4))
            whitened = correlations @ self.whitening
            hotelling += np.einsum("ij,ij->i", whitened, whitened)
            by_feature += np.square(correlations, out=correlations)
        return np.array([by_feature.max(axis=1), by_feature.sum(axis=1), hotelling])


def combined_p(statistics: Floats) -> float:
    """Rank the first column's least p among those of all columns; ties go by the product."""
    n = statistics.shape[1]
    as_large = np.empty(statistics.shape)
    for counts, row in zip(as_large, statistics, strict=True):
        order = row.argsort()
        counts[order] = n - np.searchsorted(row[order], row[order] * (1 - _TIE))
    least, product = as_large.min(axis=0), as_large.prod(axis=0)
    return float(((least < least[0]) | ((least == least[0]) & (product <= product[0]))).mean())


def _shuffle(
    regression: Regression, line: float, at_least: int, rng: np.random.Generator
) -> tuple[float, int]:
    """Return p and the number of different shuffles. Shuffle on while p may lie either side."""
    statistics, n = _Statistics(regression), len(regression.outcome)
    at_once = max(_NUMBERS_AT_ONCE // max(statistics.x.shape), 200)
    # Orders that give the same residuals count once, which makes a small study's p exact.
    kinds = np.unique(regression.columns.round(9), axis=0, return_inverse=True)[1].ravel()
    code, place = rng.integers(2**62, size=n)[kinds], rng.integers(2**62, size=n)
    found, keys = [statistics.of(np.arange(n)[None])], [code[None] @ place]

    affordable = int(MULTIPLICATIONS / statistics.multiplications)
    step = max(min(affordable, SHUFFLES), at_least)
    for made in range(step, step * MORE_WHEN_CLOSE + 1, step):
        for done in range(0, step, at_once):
            orders = regression.shuffles(min(at_once, step - done), rng)
            found.append(statistics.of(orders))
            keys.append(code[orders] @ place)
        distinct = np.sort(np.unique(np.concatenate(keys), return_index=True)[1])
        p = combined_p(np.hstack(found)[:, distinct])
        if len(distinct) < made / 8 or abs(p - line) > 3 * np.sqrt(line / made):
            break
    return p, len(distinct) - 1


def simes(p: Floats) -> float:
    """Return the p that any of several tests, independent or alike, found something."""
    return float((np.sort(p) * len(p) / np.arange(1, len(p) + 1)).min())


def normal_theory_p(regression: Regression) -> float:
    """Return a p without shuffling, for where shuffles cannot give one small enough.

    F-tests of each feature, and of the first principal component (Läuter 1996), share the level.
    Ranks of a few subjects could not give a small p either, so this takes the values' roots.
    """
    x, groups = regression.features(signed_root(regression.values)), orthonormal(regression.columns)
    component = x.sum(axis=1, keepdims=True)
    for _ in range(_POWER_ITERATIONS):
        component = unit_columns(x @ (x.T @ component))
    columns = np.hstack([component, x])
    unexplained = np.clip(1 - ((groups.T @ columns) ** 2).sum(axis=0), 0, 1)
    p = betainc((regression.freedom - groups.shape[1]) / 2, groups.shape[1] / 2, unexplained)
    return min(2 * float(p[0]), 2 * simes(p[1:]), 1.0)


def one_of_several(
    table: LabelledTable, n_tests: int, rng: np.random.Generator, at_least: int = FEWEST_SHUFFLES
) -> DifferenceTest:
    """Test one table, with a p fine enough to be corrected for `n_tests` afterwards."""
    regression = Regression(table)
    design = table.design
    within = tuple(name for name in design.names if name in (*design.strata, RUN_ORDER))
    if regression.paired.any():
        is_paired = spans(design.subjects, table.outcome.levels).any()
        within = ("subject" if is_paired else design.unit_name,)
    test = DifferenceTest(1.0, 0, regression.n_subjects, within)
    if not regression.columns.size:
        return test
    p, shuffles = _shuffle(regression, SIGNIFICANT / n_tests, at_least, rng)
    # The true labels did best, or tied with their mirror image, and that would not be enough.
    if n_tests > 1 and p * (shuffles + 1) < 2.5 and p * n_tests > SIGNIFICANT / 2:
        p = min(p, normal_theory_p(regression))
    return replace(test, p=p, shuffles=shuffles)


def find_difference(
    tables: Sequence[LabelledTable], rng: np.random.Generator, at_least: int = FEWEST_SHUFFLES
) -> DifferenceTest:
    """Test whether the groups differ in any of the tables, such as one for each condition.

    The p allows for the number of tables. All else describes the table of least p.
    """
    tests = [one_of_several(table, len(tables), rng, at_least) for table in tables]
    tests = [test for test in tests if test.testable] or tests
    best = min(tests, key=lambda test: test.p)
    return replace(best, p=simes(np.array([test.p for test in tests])))
