"""Locking the best condition's model, and all that the report says of it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from reportgen.findings import Finding, percent
from reportgen.model import recipes
from reportgen.model.fingerprint import fingerprint
from reportgen.model.model import Model
from reportgen.model.novelty import NoveltyCheck
from reportgen.model.training import Validation
from reportgen.stats.randomness import stage_rng
from reportgen.study.study import Study
from reportgen.validate.leave_one_out import LeaveOneOut, leave_one_out
from reportgen.validate.performance import Performance
from reportgen.validate.quick import CovariatesAlone, covariates_alone
from reportgen.validate.reproduction import NewBatch
from reportgen.validate.rival_scores import Comparison, compare_classifiers
from reportgen.work import Work


@dataclass(frozen=True, eq=False)
class Classification:
    model: Model
    performance: Performance
    """Of the whole procedure in nested cross-validation, the choice of condition included."""
    trained_on: int | None
    """In a very large study, the number of subjects on which each fold was trained."""
    new_batch: NewBatch | None
    covariates_alone: CovariatesAlone | None
    leave_one_out: LeaveOneOut
    """Tuning, not an estimate: its best row is flattered by having been picked."""
    candidates: tuple[str, ...]
    """The methods (`Recipe.name`) that were chosen among; one when the settings name it."""
    chosen: Mapping[str, int]
    """In how many outer folds each method was chosen."""
    panel_mz: tuple[float, ...]
    """The m/z values that the client named, if any."""
    predictive_values: tuple[float | None, float | None] | None
    """Positive and negative, at `study.prevalence`; for a reference and one other group."""
    comparison: Comparison | None


def _lock(validation: Validation, groups: tuple[str, ...], study: Study) -> Model:
    extraction = validation.winner.extraction
    training = extraction.table.training.in_content_order()
    spectra = [
        (reading.row, reading.mz_hash + reading.intensity_hash)
        for trained in validation.conditions
        for reading in trained.extraction.fit.shaped_by
    ]
    tables = [trained.extraction.table.training for trained in validation.conditions]
    return Model(
        fingerprint=fingerprint(spectra, tables, groups, study.settings),
        groups=groups,
        condition=extraction.condition,
        extractor=extraction.fit.extractor,
        novelty=NoveltyCheck.fit(training.values, training.labels(groups), training.subjects),
        classifier=validation.winner.classifier,
        p_diff=extraction.settings.classifier.p_diff,
        verdict="",  # Decided once the test samples are scored.
    )


def classification(
    validation: Validation,
    groups: tuple[str, ...],
    study: Study,
    work: Work,
) -> Classification:
    candidate, settings = validation.winner.candidate, validation.winner.extraction.settings
    cohort, prevalence = validation.cohort, settings.study.prevalence
    comparison = None
    if settings.comparison.enabled:
        rng = stage_rng(study.settings.study.seed, "comparison")
        task = (candidate, cohort, validation.nested.splits, settings.comparison, rng)
        [comparison] = work.map(compare_classifiers, [task], "Comparing classifiers")
    diagnostic = study.reference_group == groups[0] and len(groups) == 2
    return Classification(
        model=_lock(validation, groups, study),
        performance=validation.performance,
        trained_on=validation.nested.trained_on,
        new_batch=validation.new_batch,
        covariates_alone=covariates_alone(
            validation.winner.compared, stage_rng(study.settings.study.seed, "covariates")
        ),
        leave_one_out=leave_one_out(candidate, cohort, recipes.selection(settings, linear=False)),
        candidates=tuple(dict.fromkeys(recipe.name for recipe in candidate.recipes)),
        chosen=Counter(recipe.name for recipe in validation.nested.recipes[validation.best]),
        panel_mz=settings.classifier.panel_mz,
        predictive_values=(
            validation.performance.predictive_values(prevalence)
            if prevalence and diagnostic
            else None
        ),
        comparison=comparison,
    )


def classifier_findings(found: Classification, study: Study) -> Iterator[Finding]:
    confusion = found.performance.confusion
    undefined = confusion[:, -1].sum() / confusion.sum()
    if undefined >= 0.5 and found.model.verdict != "no_difference":
        yield Finding(
            "mostly_undefined",
            f"In cross-validation, {percent(undefined)} of the samples were too close to call. The "
            "accuracy counts each as called to its likeliest group; the model itself will leave "
            "most samples UNDEFINED.",
            serious=True,
        )
    sizes = confusion.sum(axis=1)
    if found.candidates == ("kernel_knn",) and sizes.max() >= 3 * sizes.min():
        yield Finding(
            "kernel_knn_unbalanced",
            "Kernel kNN favours a large group, and these groups are very unequal, so it can miss a "
            "difference that another method would find.",
            serious=True,
        )
    if study.settings.study.prevalence and not found.predictive_values:
        yield Finding(
            "prevalence_unused",
            "Predictive values need two groups, one of them the reference group, so the stated "
            "prevalence was not used.",
        )
