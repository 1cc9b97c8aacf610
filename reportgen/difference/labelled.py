"""From a feature table to the outcome and design that the tests and the folds take."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import combinations_of, means_by, numbered
from reportgen.difference.equal_counts import fair_count
from reportgen.feature_table import FeatureTable, number_units
from reportgen.outcomes.groups import Groups
from reportgen.stats.design import VISIT, Design, LabelledTable, is_lacking, spans
from reportgen.stats.outcome import Outcome
from reportgen.study.columns import covariate_of
from reportgen.study.study import Study


def labelled(
    table: FeatureTable, like: Outcome, study: Study, adjust_for: Sequence[str] | None = None
) -> LabelledTable:
    """`like` gives the kind of outcome. Without `adjust_for`, the study's own counts."""
    outcome, wanted = like.of(table.samples), study.adjust_for if adjust_for is None else adjust_for
    covariates = table.covariates[[name for name in wanted if name in table.covariates]]
    strata = np.unique(outcome.strata, return_inverse=True)[1]
    # A site that one group lacks would make that group a stratum of its own.
    sites = [
        name
        for name, cells in covariates.items()
        if covariate_of(name) == "site" and not is_lacking(cells.isna().to_numpy(), strata)
    ]
    design = Design.of(table.subjects, table.batches, table.order, covariates, sites)
    if (units := number_units(table.samples)) is not None:
        design = replace(design, shared_units=units, unit_name=study.unit_name)
    places: dict[str | None, int] = {visit: i for i, visit in enumerate(study.visits)}
    visits = np.array([places.get(sample.visit, -1) for sample in table.samples])
    # Where the groups are a subject's visits, as before and after are, those are what is compared.
    levels = outcome.levels
    is_compared = spans(design.subjects, levels).any() and not spans(visits, levels).any()
    if len(set(visits) - {-1}) > 1 and not is_compared:
        design = replace(design, categories=design.categories | {VISIT: visits})
    return LabelledTable(table.values, outcome, design)


def with_equal_samples(table: LabelledTable) -> LabelledTable:
    """For tests, which average a unit's samples: let that favour no group either."""
    # A draw that no name decides.
    drawn = np.random.default_rng(0).permutation(table.content_order())
    levels = table.outcome.levels
    rows = combinations_of(table.design.counted_once(levels)[drawn], levels[drawn])
    strata = table.outcome.strata[drawn[np.unique(rows, return_index=True)[1]]]
    most = fair_count(np.bincount(rows).tolist(), strata.tolist())
    if most is None:
        return table
    by_row = np.argsort(rows, kind="stable")
    kept = by_row[np.arange(len(rows)) - np.searchsorted(rows[by_row], rows[by_row]) < most]
    values = np.empty_like(table.values)
    values[drawn] = means_by(table.values[drawn[kept]], rows[kept])[rows]
    values[drawn[kept]] = table.values[drawn[kept]]
    return replace(table, values=values)


def _with_level_visits(table: LabelledTable) -> LabelledTable:
    """Take out what all subjects share at a visit, before each subject's visits are averaged.

    Afterwards, an arm that missed a visit could no longer be told from that visit.
    """
    design, levels, visits = table.design, table.outcome.levels, table.design.categories.get(VISIT)
    if visits is None or not spans(visits, levels).any():
        return table
    if not spans(combinations_of(design.counted_once(levels), levels), visits).any():
        return table
    values, visits = table.values, numbered(visits)
    own, overall = means_by(values, visits)[visits], values.mean(axis=0)
    is_intensity = (values >= 0).all() and (own > 0).all(axis=0)
    values = np.where(
        is_intensity, values * overall / np.where(own, own, 1), values - own + overall
    )
    design = replace(design, categories=design.categories | {VISIT: 0 * visits})
    return LabelledTable(values, table.outcome, design)


def as_averaged(table: LabelledTable) -> LabelledTable:
    return with_equal_samples(_with_level_visits(table))


def to_test(table: LabelledTable) -> list[LabelledTable]:
    """Return the table, and its comparison between units if shuffles within them miss one."""
    return [as_averaged(each) for each in (table, table.between_units()) if each]


def change_over_visits(table: LabelledTable) -> LabelledTable | None:
    """Make each arm at each visit a group, and allow for both. What is left is the change."""
    design, arms = table.design, table.outcome
    if VISIT not in design.categories or not isinstance(arms, Groups):
        return None
    visits = design.categories[VISIT]
    # Cage mates change together, so a cage is followed as one subject.
    design = replace(design.by_subject(), subjects=design.units)
    design = replace(design, categories=design.categories | {"arm": arms.labels})
    cells = Groups.numbered(arms.labels * (visits.max() + 1) + visits)
    return with_equal_samples(LabelledTable(table.values, cells, design))
