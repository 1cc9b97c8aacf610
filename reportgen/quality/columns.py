"""The sheet's other columns, by group: age or site can be what a classifier really finds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats
from reportgen.feature_table import FeatureTable
from reportgen.findings import Finding, count, listing, p_text
from reportgen.quality.association import Association, with_categories, with_numbers
from reportgen.quality.separation import PROOF_P
from reportgen.study.covariates import MOST_CATEGORIES
from reportgen.study.study import Study


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    by_group: tuple[str, ...]
    """For each group (one entry in a study without groups): median and quartiles, or counts."""
    association: Association | None


def _rounded(value: float) -> str:
    """Keep three digits, and all before the point."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _with_gaps(text: str, missing: int) -> str:
    if not text:
        return "not given"
    return f"{text}; {missing:,} not given" if missing else text


def describe_numbers(numbers: Floats) -> str:
    """Write the median and the quartiles, as in "47 (41 to 56); 2 not given"."""
    known, text = numbers[~np.isnan(numbers)], ""
    if len(known):
        low, middle, high = map(_rounded, np.quantile(known, [0.25, 0.5, 0.75]))
        text = f"{middle} ({low} to {high})" if np.ptp(known) else middle
    return _with_gaps(text, len(numbers) - len(known))


def _describe_categories(cells: Sequence[str | None], are_names: bool) -> str:
    counts = Counter(filter(None, cells))
    if len(counts) > MOST_CATEGORIES or (counts and are_names):
        return count(len(counts), "different value")
    text = ", ".join(f"{value}: {n}" for value, n in sorted(counts.items()))
    return _with_gaps(text, len(cells) - counts.total())


def summarise_columns(
    training: FeatureTable, groups: Sequence[str], rng: np.random.Generator
) -> Iterator[ColumnSummary]:
    labels, tested = training.labels(groups), training.one_per_subject()
    members = [labels == label for label in np.unique(labels)]
    for name, column in training.covariates.items():
        if not column.count():
            continue
        cells, once = column.to_numpy(), tested.covariates[name].to_numpy()
        if column.dtype == float:
            texts = [describe_numbers(cells[rows]) for rows in members]
            association = with_numbers(once, tested.labels(groups))
        else:
            are_names = len(set(cells)) > max(len(cells) / 2, MOST_CATEGORIES)
            texts = [_describe_categories(cells[rows], are_names) for rows in members]
            association = with_categories(once, tested.labels(groups), rng)
        yield ColumnSummary(name, tuple(texts), association)


def column_findings(columns: Sequence[ColumnSummary], study: Study) -> Iterator[Finding]:
    alike = defaultdict(list)
    for column in columns:
        # What the clinic uses now is meant to differ.
        if column.name in study.compare_with:
            continue
        if column.association and column.association.p < PROOF_P:
            kind = column.name in study.adjust_for, column.name in study.report_columns
            alike[kind].append(f"{column.name} ({p_text(column.association.p)})")
    for (allowed_for, shown), named in alike.items():
        meaning = (
            "The tests and the accuracy allow for that."
            if allowed_for
            else "That was not allowed for."
        )
        message = f"The groups also differ in {listing(named, 8)}. {meaning}"
        yield Finding("group_follows_column", message, analyst_only=not shown)
