"""Validating the whole procedure, and choosing the best condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import Classifier
from reportgen.classify.design import Candidate, Design
from reportgen.classify.nested import Nested, cross_validate
from reportgen.classify.performance import Performance, assess
from reportgen.classify.permutation import PermutationTest, permutation_test
from reportgen.classify.tuning import tune
from reportgen.extract.extraction import Extraction
from reportgen.feature_table import Sample, number_groups, number_subjects
from reportgen.model import recipes
from reportgen.model.panel import panel_columns
from reportgen.randomness import stage_rng
from reportgen.study.study import Study
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class TrainedCondition:
    """A condition that could be classified."""

    extraction: Extraction
    candidate: Candidate
    classifier: Classifier
    """Fitted on all its training samples."""
    performance: Performance
    selected_share: Floats


@dataclass(frozen=True, eq=False)
class Validation:
    design: Design
    conditions: Sequence[TrainedCondition]
    nested: Nested
    best: int
    performance: Performance
    permutation: PermutationTest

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


def _candidate(extraction: Extraction, samples: Sequence[Sample]) -> Candidate:
    training, columns = extraction.table.training, _panel(extraction)
    own = {name: row for row, name in enumerate(training.names)}
    present = np.array([sample.name in own for sample in samples])
    values = np.zeros((len(samples), len(columns)))
    values[present] = training.values[
        np.ix_([own[s.name] for s in samples if s.name in own], columns)
    ]
    p_diff = extraction.settings.classifier.p_diff
    return Candidate(values, present, recipes.recipes(extraction.settings), p_diff)


def validate(
    conditions: Sequence[Extraction], groups: Sequence[str], study: Study, work: Work
) -> Validation:
    """One design spans all conditions, so a sample is in the same fold in each."""
    samples = _in_content_order(conditions)
    n_folds = max(recipes.n_folds(extraction.settings) for extraction in conditions)
    design = Design.of(number_groups(samples, groups), number_subjects(samples), n_folds)
    candidates = [_candidate(extraction, samples) for extraction in conditions]

    nested = cross_validate(
        candidates, design, stage_rng(study.settings.study.seed, "cross-validation"), work
    )
    trained = []
    for i, tuned in enumerate(
        tune(candidates, design, stage_rng(study.settings.study.seed, "tuning"))
    ):
        extraction, candidate, panel = conditions[i], candidates[i], _panel(conditions[i])
        classifier = candidate.training(design).fit(tuned.recipe, tuned.sharpness)
        share = np.zeros(len(extraction.table.features))
        share[panel] = nested.selected_share[i]
        performance = assess(nested.probabilities[i], design, nested.folds, candidate.p_diff)
        classifier = replace(classifier, columns=panel[classifier.columns])
        trained.append(TrainedCondition(extraction, candidate, classifier, performance, share))

    best = max(range(len(trained)), key=lambda i: rank(trained[i].performance))
    shuffles = max(extraction.settings.classifier.permutations for extraction in conditions)
    return Validation(
        design,
        trained,
        nested,
        best,
        assess(nested.overall, design, nested.folds, candidates[best].p_diff),
        permutation_test(
            candidates, design, shuffles, stage_rng(study.settings.study.seed, "permutation"), work
        ),
    )


def rank(performance: Performance) -> tuple[float, float, float]:
    """Order conditions by accuracy, then by AUC, then by how few calls are in doubt."""
    certainty = float(performance.coverage.called.mean())
    return round(performance.balanced_accuracy, 9), round(performance.auc, 9), certainty
