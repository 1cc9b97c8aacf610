"""How well something other than the peaks tells the groups apart."""

from dataclasses import dataclass

import numpy as np

from reportgen.classify.classifier import Recipe
from reportgen.stats.design import LabelledTable
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.metrics import balanced_accuracy
from reportgen.validate.splitters import BySubject, held_out_scores

MOST_SUBJECTS = 2000


@dataclass(frozen=True)
class CovariatesAlone:
    balanced_accuracy: float
    columns: tuple[str, ...]

    def is_telling(self, chance: float) -> bool:
        return self.balanced_accuracy >= chance + 0.1


def quick_accuracy(table: LabelledTable, rng: np.random.Generator) -> float:
    """Return LDA's balanced accuracy in cross-validation, scored as the classifier's is."""
    table = table.in_content_order()
    cohort = Cohort.of(table.outcome, table.design)
    cohort = cohort.subsampled(MOST_SUBJECTS, rng)
    splits = list(BySubject(repeats=5).split(cohort, rng))
    scores = held_out_scores(Candidate.of(table.values, Recipe("lda")), cohort, splits)
    return float(balanced_accuracy(scores, cohort.labels, cohort.weights).mean())


def covariates_alone(table: LabelledTable, rng: np.random.Generator) -> CovariatesAlone | None:
    """Classify by age, sex and the like, without the spectra. None where there are none."""
    table = table.in_content_order()
    numbers, categories = table.design.numbers, table.design.categories
    # An unknown number gets everyone's mean: that of its own group would give the group away.
    columns = [np.where(np.isnan(n), np.nanmean(n), n) for n in numbers.values()]
    for levels in categories.values():
        for level in np.flatnonzero(np.bincount(levels + 1)[1:] > 1):
            columns.append(
                np.where(levels < 0, np.mean(levels[levels >= 0] == level), levels == level)
            )
    if not columns:
        return None
    alone = LabelledTable(np.column_stack(columns), table.outcome, table.design)
    return CovariatesAlone(quick_accuracy(alone, rng), (*numbers, *categories))
