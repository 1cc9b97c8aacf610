"""How well something other than the peaks tells the groups apart."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.classify.classifier import Recipe
from reportgen.outcomes.groups import Groups
from reportgen.stats.design import BATCH, VISIT, LabelledTable
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.splitters import by_unit, held_out_scores

MOST_UNITS = 2000


@dataclass(frozen=True)
class CovariatesAlone:
    balanced_accuracy: float
    columns: tuple[str, ...]


def quick_accuracy(table: LabelledTable, rng: np.random.Generator) -> float:
    """Return LDA's balanced accuracy in cross-validation, within batches."""
    table = table.in_content_order()
    cohort = Cohort.of(table.outcome, table.design).subsampled(MOST_UNITS, rng)
    candidate = Candidate.of(table.values, Recipe("lda"))
    calls = held_out_scores(candidate, cohort, by_unit(cohort, 5, rng))[0][:, cohort.rows].argmax(2)
    groups = Groups.numbered(table.outcome.strata[cohort.rows])
    return float(
        np.mean([groups.balanced_accuracy(own, cohort.weights[cohort.rows]) for own in calls])
    )


def covariates_alone(table: LabelledTable, rng: np.random.Generator) -> CovariatesAlone | None:
    """Classify by age, sex and the like, without the spectra. None where there are none."""
    table = table.in_content_order()
    design = table.design.without(BATCH, VISIT)
    categories = design.categories | {name: sites - 1 for name, sites in design.strata.items()}
    # An unknown number gets everyone's mean: that of its own group would give the group away.
    columns = [np.where(np.isnan(n), np.nanmean(n), n) for n in design.numbers.values()]
    for levels in categories.values():
        for level in np.flatnonzero(np.bincount(levels + 1)[1:] > 1):
            columns.append(
                np.where(levels < 0, np.mean(levels[levels >= 0] == level), levels == level)
            )
    if not (columns and isinstance(table.outcome, Groups)):
        return None
    alone = replace(table, values=np.column_stack(columns))
    return CovariatesAlone(quick_accuracy(alone, rng), (*design.numbers, *categories))
