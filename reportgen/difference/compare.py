"""The test of difference, with all that says what it can be credited to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.difference.labelled import to_test
from reportgen.difference.setup import Setup
from reportgen.findings import Finding, listing
from reportgen.stats.confounders import VarianceShares, confounders, too_few_units, variance_shares
from reportgen.stats.design import spans
from reportgen.stats.pairs import compare_pairs
from reportgen.stats.permutation import DifferenceTest, find_difference
from reportgen.stats.randomness import stage_rng
from reportgen.stats.visits import VisitTest, compare_at_visits


@dataclass(frozen=True)
class Pair:
    groups: tuple[str, str]
    p: float | None
    """With Holm's correction; None where batch or run order leaves nothing to test."""
    differ: bool
    at_floor: bool = False


@dataclass(frozen=True)
class Visits:
    change: DifferenceTest
    """Does the difference between the arms change over the visits?"""
    changes: bool
    """Never claimed of arms that are not shown to differ at all."""
    by_visit: tuple[VisitTest, ...]


@dataclass(frozen=True, eq=False)
class GroupComparison:
    test: DifferenceTest
    unit_name: str
    """What was counted as independent, such as "subject" or "cage"."""
    shared_unit: str
    """Such as "litter", even where it is a stratum and subjects are counted; else ""."""
    adjusted_for: tuple[str, ...]
    """Such as "batch", "run order" and the sheet's "Age"."""
    not_adjusted_for: tuple[str, ...]
    """Covariates that most of some group lacks."""
    unadjusted: DifferenceTest
    """The same test, allowing for nothing."""
    confounders: tuple[str, ...]
    """What follows the groups, if they differ only until it is allowed for."""
    pairs: tuple[Pair, ...]
    """Empty for two groups."""
    visits: Visits | None
    shares: VarianceShares | None
    """The size of the batch effect; None without batches, or where they are the groups."""

    @property
    def has_too_few_units(self) -> bool:
        return self.confounders == (self.shared_unit,)


def compare_groups(
    setup: Setup, conditions: Sequence[str], best: str, shuffles: int
) -> GroupComparison:
    """Test the tables of all conditions together, and describe the `best` one."""
    rng, groups = stage_rng(setup.study.settings.study.seed, "difference"), setup.groups
    table, design = setup.to_test[best], setup.to_test[best].design
    every = [each for name in conditions for each in to_test(setup.to_classify[name])]
    changes = {name: setup.changes[name] for name in conditions}
    test = unadjusted = find_difference([*every, *filter(None, changes.values())], rng, shuffles)
    if any(each.design.names for each in every):
        plain = [replace(each, design=each.design.only()) for each in every]
        unadjusted = find_difference(plain, rng, shuffles)
    visits = None
    if change_table := changes[best]:
        change = find_difference([change_table], rng, shuffles)
        by_visit = compare_at_visits(setup.to_classify[best], setup.study.visits, test.p, rng)
        visits = Visits(change, change.differ and test.differ, by_visit)
    pairs = compare_pairs(table, test.p, rng) if len(groups) > 2 else ()
    is_pooled = not spans(design.units, table.outcome.levels).any()
    return GroupComparison(
        test=replace(test, subjects=len({*design.counted_once(table.outcome.levels)})),
        unit_name=design.unit_name if is_pooled else "subject",
        shared_unit="" if design.shared_units is None else design.unit_name,
        adjusted_for=design.allowed_for(table.outcome.strata),
        not_adjusted_for=design.lacking(table.outcome.strata),
        unadjusted=unadjusted,
        confounders=() if test.differ else too_few_units(every, rng) or confounders(every, rng),
        pairs=tuple(
            Pair((groups[p.groups[0]], groups[p.groups[1]]), p.p, p.differ, p.at_floor)
            for p in pairs
        ),
        visits=visits,
        shares=variance_shares(table),
    )


def comparison_findings(found: GroupComparison) -> Iterator[Finding]:
    if lacking := found.not_adjusted_for:
        yield Finding(
            "not_allowed_for",
            f"One group has no recorded {listing(lacking)}, or has it for too few subjects. If the "
            "groups differ in that, it could be the cause of a difference in their peaks.",
            serious=True,
        )
