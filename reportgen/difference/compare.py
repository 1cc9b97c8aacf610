"""The test of difference, with all that says what it can be credited to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.stats.confounders import VarianceShares, confounders, variance_shares
from reportgen.stats.design import LabelledTable
from reportgen.stats.pairs import compare_pairs
from reportgen.stats.permutation import DifferenceTest, find_difference
from reportgen.stats.randomness import stage_rng


@dataclass(frozen=True)
class Pair:
    groups: tuple[str, str]
    p: float | None
    """With Holm's correction; None where batch or run order leaves nothing to test."""
    differ: bool


@dataclass(frozen=True, eq=False)
class GroupComparison:
    test: DifferenceTest
    adjusted_for: tuple[str, ...]
    """Such as "batch", "run order" and the sheet's "Age"."""
    unadjusted: DifferenceTest
    """The same test, allowing for nothing."""
    confounders: tuple[str, ...]
    """What follows the groups, if they differ only until it is allowed for."""
    pairs: tuple[Pair, ...]
    """Empty for two groups."""
    shares: VarianceShares | None
    """The size of the batch effect; None without batches, or where they are the groups."""


def compare_groups(
    tables: Mapping[str, LabelledTable], best: str, groups: Sequence[str], seed: int, shuffles: int
) -> GroupComparison:
    """Test the tables of all conditions together, and describe the `best` one."""
    rng, table, every = stage_rng(seed, "difference"), tables[best], list(tables.values())
    test = unadjusted = find_difference(every, rng, shuffles)
    if any(each.design.names for each in every):
        plain = [replace(each, design=each.design.only()) for each in every]
        unadjusted = find_difference(plain, rng, shuffles)
    pairs = compare_pairs(table, test.p, rng) if len(groups) > 2 else ()
    return GroupComparison(
        test=test,
        adjusted_for=table.design.names,
        unadjusted=unadjusted,
        confounders=() if test.differ else confounders(every, rng),
        pairs=tuple(Pair((groups[p.groups[0]], groups[p.groups[1]]), p.p, p.differ) for p in pairs),
        shares=variance_shares(table),
    )
