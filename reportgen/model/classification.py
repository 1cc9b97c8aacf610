"""Locking the best condition's model, and all that the report says of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.findings import Finding, percent
from reportgen.model import recipes
from reportgen.model.fingerprint import fingerprint
from reportgen.model.model import Model
from reportgen.model.novelty import NoveltyCheck
from reportgen.model.training import Validation
from reportgen.stats.randomness import stage_rng
from reportgen.storage.hashing import HASH_LENGTH
from reportgen.study.settings import ComparisonSettings
from reportgen.study.study import Study
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.cohort import Aim
from reportgen.validate.leave_one_out import LeaveOneOut, leave_one_out
from reportgen.validate.quick import CovariatesAlone, covariates_alone
from reportgen.validate.rival_scores import Rivals, compare_classifiers
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Classification:
    model: Model
    n_folds: int
    repeats: int
    batch_folds: int
    """0 where no batch could be held out."""
    folded_by: str
    """Such as "subject" or "cage"."""
    trained_on: int | None
    """In a very large study, the number of subjects on which each fold was trained."""
    aim: Aim | None
    covariates_alone: CovariatesAlone | None
    leave_one_out: LeaveOneOut | None
    """Tuning, not an estimate: its best row is flattered by having been picked."""
    candidates: tuple[str, ...]
    """The methods (`Recipe.name`) that were chosen among; one when the settings name it."""
    chosen: Mapping[str, int]
    """In how many outer folds each method was chosen."""
    panel_mz: tuple[float, ...]
    """The m/z values that the client named, if any."""
    rivals: Rivals | None


def _lock(validation: Validation, groups: tuple[str, ...], study: Study) -> Model:
    extraction = validation.winner.extraction
    training = extraction.table.training.in_content_order()
    spectra = [
        (reading.row, reading.mz_hash + reading.intensity_hash)
        for trained in validation.conditions
        for reading in trained.extraction.fit.shaped_by
    ]
    tables = [trained.extraction.table.training for trained in validation.conditions]
    strata = validation.cohort.outcome.of(training.samples).strata
    hashes = {reading.intensity_hash[:HASH_LENGTH] for reading in extraction.fit.shaped_by}
    return Model(
        fingerprint=fingerprint(spectra, tables, groups, extraction.condition, study.settings),
        groups=groups,
        condition=extraction.condition,
        extractor=extraction.fit.extractor,
        novelty=NoveltyCheck.fit(training.values, strata, training.subjects),
        classifier=validation.winner.classifier,
        p_diff=validation.winner.candidate.p_diff,
        verdict="",  # Decided once the test samples are scored.
        outcome=study.outcome,
        training_spectra=tuple(sorted(hashes)),
    )


def _rivals(validation: Validation, seed: int, work: Work) -> Rivals:
    candidate, wanted = (
        validation.winner.candidate,
        validation.winner.extraction.settings.comparison,
    )
    has_forest = any(recipe.method == "forest" for recipe in candidate.recipes)
    if not has_forest and wanted.methods == ComparisonSettings().methods:
        methods = tuple(method for method in wanted.methods if method != "forest")
        wanted = wanted.model_copy(update={"methods": methods})
    task = (
        candidate,
        validation.cohort,
        validation.nested.splits,
        wanted,
        stage_rng(seed, "comparison"),
    )
    (found,) = work.map(compare_classifiers, [task], "Comparing classifiers")
    return found


def classification(
    validation: Validation, groups: tuple[str, ...], study: Study, work: Work
) -> Classification:
    candidate, settings = validation.winner.candidate, validation.winner.extraction.settings
    cohort, nested, seed = validation.cohort, validation.nested, study.settings.study.seed
    selection = recipes.selection(settings, linear=False)
    return Classification(
        model=_lock(validation, groups, study),
        n_folds=nested.n_folds,
        repeats=nested.repeats,
        batch_folds=validation.by_batch.n_folds if validation.by_batch else 0,
        folded_by=cohort.design.unit_name,
        trained_on=nested.trained_on,
        aim=candidate.aim,
        covariates_alone=covariates_alone(
            validation.winner.compared, stage_rng(seed, "covariates")
        ),
        leave_one_out=leave_one_out(candidate, cohort, selection) if groups else None,
        candidates=tuple(dict.fromkeys(recipe.name for recipe in candidate.recipes)),
        chosen=Counter(recipe.name for recipe in nested.recipes[validation.best]),
        panel_mz=settings.classifier.panel_mz,
        rivals=_rivals(validation, seed, work) if groups and settings.comparison.enabled else None,
    )


def classifier_findings(
    found: Classification, accuracy: Accuracy, study: Study
) -> Iterator[Finding]:
    figures = accuracy.headline.groups
    if figures and figures.no_call >= 0.5 and found.model.verdict != "no_difference":
        yield Finding(
            "mostly_undefined",
            f"The classifier was too unsure to call {percent(figures.no_call)} of the held-out "
            "samples. The figures count each in its likeliest group, but in use it would get "
            "no call.",
            serious=True,
        )
    sizes = figures.counts.sum(axis=1) if figures else np.ones(1)
    if found.candidates == ("kernel_knn",) and sizes.max() >= 3 * sizes.min():
        yield Finding(
            "kernel_knn_unbalanced",
            "Kernel kNN favours a large group, and these groups are very unequal, so it can miss a "
            "difference that another method would find.",
            serious=True,
        )
    if study.unit_name and found.folded_by == "subject":
        yield Finding(
            "units_in_both_folds",
            f"No whole {study.unit_name} could be held out, because there are too few. The "
            f"accuracy may be lower for subjects from another {study.unit_name}.",
            serious=True,
        )
    if study.settings.study.prevalence and found.model.groups[:-1] != (study.reference_group,):
        yield Finding(
            "prevalence_unused",
            "Predictive values need two groups, one of them the reference group, so the stated "
            "prevalence was not used.",
        )
