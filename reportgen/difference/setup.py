"""What is compared, and on what tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reportgen.difference.fairness import FairTables, make_fair
from reportgen.difference.labelled import as_averaged, change_over_visits, labelled
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count, listing
from reportgen.outcomes.choose import outcome_of
from reportgen.stats.design import LabelledTable
from reportgen.stats.outcome import Outcome
from reportgen.study.study import MIN_SUBJECTS, Study


@dataclass(frozen=True, eq=False)
class Setup:
    conditions: Sequence[Extraction]
    """Each with its fair table, less the groups that were set aside."""
    groups: tuple[str, ...]
    reference: str | None
    set_aside: Mapping[str, int]
    """The subjects of each group that is described but too small to compare."""
    study: Study
    fair: FairTables
    """With all groups."""

    @cached_property
    def outcome(self) -> Outcome:
        """Of the training samples of all conditions."""
        samples = [sample for each in self.conditions for sample in each.table.training.samples]
        return outcome_of(samples, self.groups, self.study.outcome)

    @property
    def has_question(self) -> bool:
        return bool(self.study.outcome) or len(self.groups) > 1

    def labelled(self, table: FeatureTable) -> LabelledTable:
        return labelled(table, self.outcome, self.study)

    def too_few(self, extraction: Extraction) -> str | None:
        """Say what a model needs that this condition lacks."""
        training = extraction.table.training
        return self.outcome.of(training.samples).too_few(training.subjects)

    @cached_property
    def to_classify(self) -> Mapping[str, LabelledTable]:
        return {each.condition: self.labelled(each.table.training) for each in self.conditions}

    @cached_property
    def to_test(self) -> Mapping[str, LabelledTable]:
        return {name: as_averaged(table) for name, table in self.to_classify.items()}

    @cached_property
    def changes(self) -> Mapping[str, LabelledTable | None]:
        return {name: change_over_visits(table) for name, table in self.to_classify.items()}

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
    subjects_named = bool({"subject", "experimental_unit"} & study.columns)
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
        study,
        fair,
    )
