"""Making the groups comparable: no subject counts twice, and none is averaged more than others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.difference.equal_counts import with_equal_replicates
from reportgen.difference.twins import Twins, find_twins, joined
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count, listing


def with_one_subject(table: FeatureTable, twins: Twins) -> FeatureTable:
    """Give each set of twins one subject, so that they are tested and held out together."""
    if not twins:
        return table
    sets = joined([sample.subject for sample in own] for own in twins)
    first = {subject: own[0] for own in sets for subject in own}
    samples = (replace(s, subject=first.get(s.subject, s.subject)) for s in table.samples)
    return replace(table, samples=tuple(samples))


@dataclass(frozen=True, eq=False)
class FairTables:
    tables: Mapping[str, FeatureTable]
    """By condition."""
    most_replicates: Mapping[str, int | None]
    twins: Twins
    """Training samples that look like replicates, and now share a subject."""

    @property
    def averaged(self) -> set[str]:
        """The spectra that went into their sample's values."""
        return {
            file
            for name, table in self.tables.items()
            for sample in table.samples
            for file in sample.files[
                : self.most_replicates[name] if sample.set == "train" else None
            ]
        }


def make_fair(tables: Mapping[str, FeatureTable], subjects_named: bool) -> FairTables:
    """Where the sheet names the subjects, or their cages, it is believed."""
    found = (
        own
        for table in tables.values()
        if not subjects_named and len({(s.group, s.observed) for s in table.training.samples}) > 1
        for own in find_twins(table.training)
    )
    twins = list({frozenset(sample.name for sample in own): own for own in found}.values())
    equal = {name: with_equal_replicates(table) for name, table in tables.items()}
    return FairTables(
        {name: with_one_subject(table, twins) for name, (table, _) in equal.items()},
        {name: most for name, (_, most) in equal.items()},
        twins,
    )


def _twins_finding(code: str, twins: Twins, message: str) -> Iterator[Finding]:
    if twins:
        example = listing([sample.shown_name for sample in twins[0]])
        yield Finding(
            code,
            message.format(count(sum(map(len, twins)), "sample"), example),
            tuple(file for own in twins for sample in own for file in sample.files),
            serious=True,
        )


def fairness_findings(
    fair: FairTables, condition: str, allowed_for: Sequence[str]
) -> Iterator[Finding]:
    table = fair.tables[condition]
    yield from _twins_finding(
        "undeclared_replicates",
        fair.twins,
        "{} look like repeated measurements or close relatives, for example {}. Each such set "
        "was counted as one subject.",
    )
    if fair.twins:
        message = "If those samples are separate subjects, say so in a subject column of the sheet."
        yield Finding("name_the_subjects", message, analyst_only=True)
    if len(both := table.in_sets("train", "test")) > len(table.training):
        yield from _twins_finding(
            "test_repeats_training",
            [own for own in find_twins(both) if len({sample.set for sample in own}) > 1],
            "Some test samples look like repeated measurements of training samples ({} in all, "
            "for example {}). If they are, the test result is too good.",
        )
    if most := fair.most_replicates[condition]:
        yield Finding(
            "replicates_equalised",
            "Some kinds of sample have more spectra than others, which alone can look like a "
            f"difference. So at most {count(most, 'spectrum', 'spectra')} of each training sample "
            "went into the comparison.",
        )
    training = table.training
    unknown = {"batch": training.batches.count(None), "run order": np.isnan(training.order).sum()}
    unknown |= training.covariates.filter(allowed_for).isna().sum().to_dict()
    if gaps := [f"{name} for {n:,}" for name, n in unknown.items() if 0 < n < len(training)]:
        yield Finding(
            "covariates_missing",
            f"Some of the {len(training):,} training samples lack a value: {listing(gaps, 8)}. "
            "They were all kept, but what is not recorded cannot be fully allowed for.",
        )
