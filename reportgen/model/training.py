"""Validating the whole procedure, and choosing the best condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Classifier
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import Sample, number_groups, number_subjects
from reportgen.model import recipes
from reportgen.model.requirements import panel_columns
from reportgen.outcomes.groups import Groups
from reportgen.stats.design import Design, LabelledTable
from reportgen.stats.randomness import stage_rng
from reportgen.study.study import Study
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.nested import CrossValidation, cross_validate
from reportgen.validate.performance import Performance, assess
from reportgen.validate.reproduction import NewBatch, hold_out_batches
from reportgen.validate.splitters import BySubject
from reportgen.validate.tuning import tune
from reportgen.work import Work

UNKNOWN_BATCH = "not given"
REPEATS_WHEN_CLOSE, BATCH_FOLDS_WHEN_CLOSE = 25, 50
MOST_SUBJECTS_WHEN_CLOSE = 400
"""Counted once for each condition. In a larger study, the folds' luck matters little."""


@dataclass(frozen=True, eq=False)
class TrainedCondition:
    """A condition that could be classified."""

    extraction: Extraction
    compared: LabelledTable
    candidate: Candidate
    classifier: Classifier
    """Fitted on all its training samples."""
    performance: Performance
    selected_share: Floats


@dataclass(frozen=True, eq=False)
class Validation:
    cohort: Cohort
    conditions: Sequence[TrainedCondition]
    nested: CrossValidation
    best: int
    performance: Performance
    new_batch: NewBatch | None
    """Of the best condition."""

    @property
    def winner(self) -> TrainedCondition:
        return self.conditions[self.best]


def _panel(extraction: Extraction) -> Ints:
    return panel_columns(extraction.table.features, extraction.settings.classifier.panel_mz)


def _in_content_order(conditions: Sequence[Extraction]) -> list[Sample]:
    """Return each training sample once. The folds follow this order, so no name may decide it."""
    least: dict[str, str] = {}
    by_name = {}
    for sample in (s for extraction in conditions for s in extraction.table.training.samples):
        least[sample.name] = min(least.get(sample.name, sample.content_hash), sample.content_hash)
        by_name[sample.name] = sample
    return sorted(by_name.values(), key=lambda sample: least[sample.name])


def _candidate(
    extraction: Extraction, compared: LabelledTable, rows: Ints, units: Ints
) -> Candidate:
    """Put the condition's samples at these rows of a table of everyone's `units`."""
    columns, settings, n = _panel(extraction), extraction.settings, len(units)
    values, present, batches = np.zeros((n, len(columns))), np.zeros(n, bool), np.zeros(n, np.intp)
    values[rows], present[rows] = compared.values[:, columns], True
    if compared.design.batches is not None:
        batches[rows] = compared.design.batches
    to_try = recipes.recipes(settings, len(columns))
    return Candidate(values, present, to_try, settings.classifier.p_diff, Design(units, batches))


def validate(
    conditions: Sequence[Extraction],
    compared: Mapping[str, LabelledTable],
    groups: Sequence[str],
    study: Study,
    work: Work,
) -> Validation:
    """`compared` has each condition's training samples, row for row, as they are to be classified.

    Where the luck of the folds could decide the verdict, many more are dealt.
    """
    found = _validate(conditions, compared, groups, study, work, is_close=False)
    is_small = found.cohort.n_subjects * len(conditions) <= MOST_SUBJECTS_WHEN_CLOSE
    if is_small and found.new_batch and found.new_batch.is_a_close_call(found.performance):
        return _validate(conditions, compared, groups, study, work, is_close=True)
    return found


def _validate(
    conditions: Sequence[Extraction],
    compared: Mapping[str, LabelledTable],
    groups: Sequence[str],
    study: Study,
    work: Work,
    is_close: bool,
) -> Validation:
    """One cohort spans all conditions, so a sample is in the same fold in each."""
    seed, samples = study.settings.study.seed, _in_content_order(conditions)
    row_of = {sample.name: row for row, sample in enumerate(samples)}
    tables = [
        (np.array([row_of[name] for name in each.table.training.names]), compared[each.condition])
        for each in conditions
    ]
    candidates = [
        _candidate(extraction, table, rows, number_subjects(samples))
        for extraction, (rows, table) in zip(conditions, tables, strict=True)
    ]
    cohort = Cohort.of(
        Groups(number_groups(samples, groups), tuple(groups)),
        (candidates[0].design if len(candidates) == 1 else None)
        or Design(number_subjects(samples)),
        max(recipes.n_folds(extraction.settings) for extraction in conditions),
    )

    rng = stage_rng(seed, "cross-validation")
    splits = list(BySubject(REPEATS_WHEN_CLOSE).split(cohort, rng)) if is_close else []
    nested = cross_validate(candidates, cohort, rng, work, splits)
    trained = []
    for i, tuned in enumerate(tune(candidates, cohort, stage_rng(seed, "tuning"))):
        extraction, candidate, panel = conditions[i], candidates[i], _panel(conditions[i])
        classifier = candidate.training(cohort).fit(tuned.recipe, tuned.sharpness)
        classifier = replace(classifier, columns=panel[classifier.columns])
        share = np.zeros(len(extraction.table.features))
        share[panel] = nested.selected_share[i]
        own = candidate.within(cohort)
        found = assess(nested.probabilities[i], own, nested.splits, candidate.p_diff)
        trained.append(
            TrainedCondition(extraction, tables[i][1], candidate, classifier, found, share)
        )

    best = max(range(len(trained)), key=lambda i: rank(trained[i].performance))
    winner, training = candidates[best], conditions[best].table.training
    cohort = replace(cohort, design=winner.within(cohort).design)
    batch_of = dict(zip(training.names, training.batches, strict=True))
    batches = [batch_of.get(sample.name) or UNKNOWN_BATCH for sample in samples]
    rng, folds = stage_rng(seed, "held-out batches"), BATCH_FOLDS_WHEN_CLOSE if is_close else 1
    return Validation(
        cohort,
        trained,
        nested,
        best,
        assess(nested.overall, cohort, nested.splits, winner.p_diff),
        hold_out_batches(winner, cohort, batches, rng, work, folds),
    )


def rank(performance: Performance) -> tuple[float, float, float]:
    """Order conditions by accuracy, then by AUC, then by how few calls are in doubt."""
    certainty = float(performance.coverage.called.mean())
    return round(performance.balanced_accuracy, 9), round(performance.auc, 9), certainty
