"""What batch, run order and covariates have to do with the groups and with the spectra."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc

from reportgen.stats.design import BATCH, RUN_ORDER, LabelledTable
from reportgen.stats.permutation import SIGNIFICANT, find_difference
from reportgen.stats.regression import Regression, orthonormal

LARGELY = 0.5


def follows_groups(table: LabelledTable, name: str) -> bool:
    """Does this part of the design tell the groups beyond chance, or largely?"""
    # Run order counts within batches, so it is judged by what it adds to them.
    given = [BATCH] if name == RUN_ORDER else []
    blank = replace(table, values=np.zeros((len(table.values), 1)))
    before, after = (
        Regression(replace(blank, design=table.design.only(*names)))
        for names in (given, [*given, name])
    )
    groups = orthonormal(before.residuals(before.outcome.columns))
    if not groups.size or before.freedom <= after.freedom:
        return False
    left = (after.residuals(groups) ** 2).sum() / groups.shape[1]
    pillai = (1 - left) * groups.shape[1] * before.freedom
    p = chdtrc((before.freedom - after.freedom) * groups.shape[1], pillai)
    return bool(p <= SIGNIFICANT or left <= LARGELY * after.freedom / before.freedom)


def too_few_units(tables: Sequence[LabelledTable], rng: np.random.Generator) -> tuple[str, ...]:
    """Name the cage or the like, if the subjects differ and there are too few of those to tell."""
    few = [
        table
        for table in tables
        if table.design.shared_units is not None
        and table.outcome.too_few(table.design.counted_once(table.outcome.levels))
    ]
    apart = [replace(table, design=table.design.by_subject()) for table in few]
    return (few[0].design.unit_name,) if few and find_difference(apart, rng).differ else ()


def confounders(tables: Sequence[LabelledTable], rng: np.random.Generator) -> tuple[str, ...]:
    """For groups that do not differ: name what follows them, if they do differ without it."""
    following = dict.fromkeys(
        name for table in tables for name in table.design.names if follows_groups(table, name)
    )

    def differ_without(*names: str) -> bool:
        freed = [replace(table, design=table.design.without(*names)) for table in tables]
        return find_difference(freed, rng).differ

    if not following and not any(Regression(table).columns.size for table in tables):
        # No one part follows the groups, but together they use up the subjects.
        following = dict.fromkeys(name for table in tables for name in table.design.names)
    if not following:
        return ()
    # Batch and run order stand in for each other, as plates are run one after another.
    technical = [BATCH, RUN_ORDER] if {BATCH, RUN_ORDER} & {*following} else []
    if not differ_without(*following, *technical):
        return ()
    culprits = [
        name
        for name in following
        if len(following) > 1 and differ_without(*(technical if name in technical else [name]))
    ]
    return tuple(culprits or following)


@dataclass(frozen=True)
class VarianceShares:
    """What each explains of a feature's variance, on average, beyond the other and chance."""

    batch: float
    groups: float


def variance_shares(table: LabelledTable) -> VarianceShares | None:
    """Return the size of the batch effect; None without batches, or where they are the groups."""
    if BATCH not in table.design.strata:
        return None
    free, batched = (
        Regression(
            replace(
                table, design=replace(design.by_subject(), subjects=np.arange(len(table.values)))
            )
        )
        for design in (table.design.only(), table.design.only(BATCH))
    )
    if not batched.columns.size:
        return None
    scores = free.normal_scores[:, np.ptp(free.values, axis=0) > 0]
    total = scores.var(axis=0, ddof=1)

    def variance_left(regression: Regression, groups_too: bool) -> float:
        left, freedom = regression.residuals(scores), regression.freedom
        squares = np.einsum("ij,ij->j", left, left)
        if groups_too:
            groups = orthonormal(regression.columns)
            squares, freedom = squares - ((groups.T @ left) ** 2).sum(0), freedom - groups.shape[1]
        return float((squares / freedom / total).mean())

    neither = variance_left(batched, True)
    return VarianceShares(
        max(variance_left(free, True) - neither, 0), max(variance_left(batched, False) - neither, 0)
    )
