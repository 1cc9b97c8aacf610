"""Validating the whole procedure, and choosing the best condition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Classifier
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import Sample, number_subjects, number_units
from reportgen.model import recipes
from reportgen.model.requirements import panel_columns
from reportgen.stats.design import Design, LabelledTable
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Estimate
from reportgen.stats.randomness import stage_rng
from reportgen.study.study import Study
from reportgen.validate.cohort import Candidate, Cohort
from reportgen.validate.nested import Nested, cross_validate
from reportgen.validate.splitters import by_batch
from reportgen.validate.tuning import inner_splits, train
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class TrainedCondition:
    """A condition that could be classified."""

    extraction: Extraction
    compared: LabelledTable
    candidate: Candidate
    classifier: Classifier
    """Fitted on all its training samples."""
    held_out: HeldOut
    selected_share: Floats

    @cached_property
    def leading(self) -> Estimate:
        return self.held_out.outcome.leading(self.held_out)

    @property
    def rank(self) -> tuple[float, float, float]:
        """Order conditions by the leading figure, then by ranking, then by how sure they are."""
        held = self.held_out
        ranking, certainty = held.ranking.value if held.ranking else 0, held.scores.std()
        return round(self.leading.value, 9), round(ranking, 9), float(certainty)


@dataclass(frozen=True, eq=False)
class Validation:
    samples: Sequence[Sample]
    """The cohort's rows."""
    cohort: Cohort
    """With the best condition's design."""
    conditions: Sequence[TrainedCondition]
    best: int
    nested: Nested
    by_batch: Nested | None
    """Both are of the whole procedure, the choice of condition included."""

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
    extraction: Extraction, compared: LabelledTable, rows: Ints, everyone: Cohort
) -> Candidate:
    """Put the condition's samples at these rows of the cohort, in a design of their own."""
    columns, settings, n = _panel(extraction), extraction.settings, len(everyone.outcome)
    own_row = np.zeros(n, np.intp)
    own_row[rows] = np.arange(len(rows))
    shared = everyone.design
    design = replace(
        compared.design.on(own_row), subjects=shared.subjects, shared_units=shared.shared_units
    )
    cohort = Cohort.of(everyone.outcome, design, everyone.n_folds, np.sort(rows))
    aim = recipes.aim(settings, everyone.outcome)
    return Candidate(
        compared.values[np.ix_(own_row, columns)],
        np.isin(np.arange(n), rows),
        recipes.recipes(settings, len(columns), cohort),
        # A cut-off that was chosen for a job leaves no sample too close to call.
        0 if aim else settings.classifier.p_diff,
        aim,
        cohort,
    )


def validate(
    conditions: Sequence[Extraction],
    compared: Mapping[str, LabelledTable],
    study: Study,
    work: Work,
) -> Validation:
    """`compared` has each condition's training samples, row for row, as they are to be classified.

    One cohort spans all conditions, so a sample is in the same fold in each.
    """
    seed, samples = study.settings.study.seed, _in_content_order(conditions)
    row_of = {sample.name: row for row, sample in enumerate(samples)}
    tables = [compared[each.condition] for each in conditions]
    design = Design(number_subjects(samples), shared_units=number_units(samples))
    n_folds = max(recipes.n_folds(extraction.settings) for extraction in conditions)
    cohort = Cohort.of(tables[0].outcome.of(samples), design, n_folds)
    candidates = [
        _candidate(each, table, np.array([row_of[n] for n in each.table.training.names]), cohort)
        for each, table in zip(conditions, tables, strict=True)
    ]
    cohort = candidates[0].within(cohort) if len(candidates) == 1 else cohort
    nested = cross_validate(candidates, cohort, stage_rng(seed, "cross-validation"), work)

    splits, trained = inner_splits(cohort, stage_rng(seed, "tuning")), []
    for i, (extraction, candidate) in enumerate(zip(conditions, candidates, strict=True)):
        classifier = train(candidate, cohort, splits, for_new_batches=True).classifier
        panel, share = _panel(extraction), np.zeros(len(extraction.table.features))
        share[panel] = nested.selected_share[i]
        classifier = replace(classifier, columns=panel[classifier.columns])
        _, held = nested.held_out(candidate.within(cohort), i)
        trained.append(TrainedCondition(extraction, tables[i], candidate, classifier, held, share))

    best = max(range(len(trained)), key=lambda i: trained[i].rank)
    cohort, rng = candidates[best].within(cohort), stage_rng(seed, "held-out batches")
    apart = by_batch(cohort)
    new_batches = cross_validate(candidates, cohort, rng, work, apart) if apart else None
    return Validation(samples, cohort, trained, best, nested, new_batches)
