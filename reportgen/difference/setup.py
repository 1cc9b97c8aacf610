"""Which groups are compared, and on what tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.difference.fairness import (
    FairTables,
    labelled,
    make_fair,
    with_equal_samples,
)
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count, listing
from reportgen.stats.design import LabelledTable
from reportgen.study.study import MIN_SUBJECTS, Study

MIN_PAIRS = 6
"""Five pairs can be shuffled in 16 ways, so p could never reach 0.05."""


def too_few(training: FeatureTable, groups: Sequence[str]) -> str | None:
    """Say what a classifier needs that these two or more groups lack."""
    subjects = training.subjects_by_group(groups)
    if small := [f"{group} has {n}" for group, n in subjects.items() if n < MIN_SUBJECTS]:
        return f"needs at least {MIN_SUBJECTS} subjects in each group, and {listing(small)}"
    if training.is_paired and len(subjects) == 2 and (pairs := min(subjects.values())) < MIN_PAIRS:
        return f"needs at least {MIN_PAIRS} subjects where each is in both groups, and has {pairs}"
    return None


@dataclass(frozen=True, eq=False)
class Setup:
    conditions: Sequence[Extraction]
    """Each with its fair table, less the groups that were set aside."""
    groups: tuple[str, ...]
    reference: str | None
    set_aside: Mapping[str, int]
    """The subjects of each group that is described but too small to compare."""
    adjust_for: tuple[str, ...]
    fair: FairTables
    """With all groups."""

    @cached_property
    def to_classify(self) -> Mapping[str, LabelledTable]:
        return {
            each.condition: labelled(each.table.training, self.groups, self.adjust_for)
            for each in self.conditions
        }

    @cached_property
    def to_test(self) -> Mapping[str, LabelledTable]:
        return {name: with_equal_samples(table) for name, table in self.to_classify.items()}

    def groups_in(self, extraction: Extraction) -> tuple[str, ...]:
        """A condition too small to classify may lack some of the groups."""
        subjects = extraction.table.training.subjects_by_group(self.groups)
        return tuple(group for group, n in subjects.items() if n)

    def reference_in(self, extraction: Extraction) -> str | None:
        return self.reference if self.reference in self.groups_in(extraction) else None

    def findings(self) -> Iterator[Finding]:
        if self.set_aside:
            named = [f"{group} ({count(n, 'subject')})" for group, n in self.set_aside.items()]
            yield Finding(
                "groups_set_aside",
                f"A comparison needs {MIN_SUBJECTS} subjects in a group. So {listing(named, 8)} "
                f"{'is' if len(named) == 1 else 'are'} described, but not compared or classified.",
                serious=True,
            )


def _without(table: FeatureTable, groups: Mapping[str, int]) -> FeatureTable:
    return table.take([row for row, s in enumerate(table.samples) if s.group not in groups])


def set_up(extractions: Sequence[Extraction], study: Study) -> Setup:
    tables = {each.condition: each.table for each in extractions}
    subjects_named = "subject" in study.columns
    fair = make_fair(tables, subjects_named)
    counts = [table.training.subjects_by_group(study.groups) for table in fair.tables.values()]
    subjects = {group: n for group in study.groups if (n := max(own[group] for own in counts))}
    small = {group: n for group, n in subjects.items() if n < MIN_SUBJECTS}
    if len(subjects) - len(small) < 2:
        small = {}
    conditions = [replace(e, table=_without(fair.tables[e.condition], small)) for e in extractions]
    groups = tuple(group for group in subjects if group not in small)
    return Setup(
        [each for each in conditions if len(each.table.training)],
        groups,
        study.reference_group,
        small,
        study.adjust_for,
        fair,
    )
