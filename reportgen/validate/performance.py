"""What cross-validated probabilities say about a classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import assign
from reportgen.validate import metrics
from reportgen.validate.cohort import Cohort
from reportgen.validate.metrics import Interval
from reportgen.validate.splitters import Split

P_DIFF_GRID = np.linspace(0, 0.9, 46)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Calls binned by the probability that they claimed; empty bins are left out."""

    claimed: Floats
    observed: Floats
    """The share that were right."""
    share: Floats
    """Of all calls."""


@dataclass(frozen=True, eq=False)
class Coverage:
    p_diff: Floats
    called: Floats
    """The share of samples that are not UNDEFINED."""
    wrong: Floats
    """The share of errors among those; NaN where none is called."""


@dataclass(frozen=True, eq=False)
class Performance:
    """All but the confusion table and the coverage score forced calls."""

    balanced_accuracy: float
    interval: Interval
    recall: Floats
    """Per group. With a reference and one other group: specificity, then sensitivity."""
    recall_intervals: tuple[Interval, ...]
    auc: float
    """Averaged over folds, and beyond two groups over each group against the rest."""
    group_auc: Floats
    roc: Floats
    """Sensitivity at each false-positive rate of `metrics.ROC_GRID`, averaged like the AUC.
    Of two groups, the second is the positive one."""
    confusion: Floats
    """True group by assigned group, then UNDEFINED, in samples: the mean over repeats."""
    calibration: Calibration
    coverage: Coverage
    n_folds: int
    repeats: int
    within_batches: bool
    """Recall and AUC were scored within each batch and averaged; the confusion table was not."""
    subjects: Floats
    """Per group, how many subjects the recall is worth."""

    @property
    def chance(self) -> float:
        return 1 / len(self.recall)

    def predictive_values(self, prevalence: float) -> tuple[float | None, float | None]:
        """Return the positive and negative predictive value of forced calls of two groups."""
        specificity, sensitivity = self.recall
        hit, missed = prevalence * sensitivity, prevalence * (1 - sensitivity)
        cleared, alarmed = (1 - prevalence) * specificity, (1 - prevalence) * (1 - specificity)
        return (
            float(hit / (hit + alarmed)) if hit + alarmed else None,
            float(cleared / (cleared + missed)) if cleared + missed else None,
        )


def _roc(
    probabilities: Floats, cohort: Cohort, splits: Sequence[Split], group: int
) -> tuple[Floats, float]:
    """Average over folds: scores of different folds' models do not share a scale."""
    curves, areas, weights = [], [], cohort.weights
    for split in splits:
        scores = probabilities[split.repeat, :, group]
        rows = split.held_out[~np.isnan(scores[split.held_out]) & (weights[split.held_out] > 0)]
        positive = cohort.labels[rows] == group
        if positive.any() and not positive.all():
            # Rounded, so that the nudge which breaks ties of forced calls leaves ties here.
            curve, area = metrics.roc(scores[rows].round(10), positive, weights[rows])
            curves.append(curve)
            areas.append(area)
    return (np.mean(curves, axis=0), float(np.mean(areas))) if areas else (metrics.ROC_GRID, 0.5)


def _calibration(probabilities: Floats, labels: Ints) -> Calibration:
    claimed = probabilities.max(axis=1)
    edges = np.linspace(1 / probabilities.shape[1], 1, 6)[1:-1]
    bins = np.unique(np.digitize(claimed, edges), return_inverse=True)[1]
    n = np.bincount(bins)
    right = np.bincount(bins, probabilities.argmax(axis=1) == labels)
    return Calibration(np.bincount(bins, claimed) / n, right / n, n / n.sum())


def _coverage(probabilities: Floats, labels: Ints) -> Coverage:
    ranked = np.sort(probabilities, axis=1)
    called = ranked[:, -1] - ranked[:, -2] >= P_DIFF_GRID[:, None]
    with np.errstate(invalid="ignore"):
        wrong = (called & (probabilities.argmax(axis=1) != labels)).sum(axis=1) / called.sum(axis=1)
    return Coverage(P_DIFF_GRID, called.mean(axis=1), wrong)


def assess(
    probabilities: Floats, cohort: Cohort, splits: Sequence[Split], p_diff: float
) -> Performance:
    """`probabilities` is repeats by samples by groups, with NaN for samples not scored."""
    scored = ~np.isnan(probabilities[..., 0])
    cohort, rows = cohort.on(np.flatnonzero(scored.any(axis=0))), np.nonzero(scored)[1]
    pooled, labels = probabilities[scored], cohort.labels[rows]
    # With several tables, a repeat scores only the samples of the table that led.
    fewest = np.min([cohort.on(np.flatnonzero(repeat)).group_sizes for repeat in scored], axis=0)
    sizes = cohort.effective_sizes * fewest / cohort.group_sizes
    recall = metrics.recalls(pooled, labels, cohort.weights[rows])
    curves, areas = zip(
        *(_roc(probabilities, cohort, splits, group) for group in range(cohort.n_groups)),
        strict=True,
    )
    confusion = np.zeros((cohort.n_groups, cohort.n_groups + 1))
    # NO_CALL, being -1, lands in the last column.
    np.add.at(confusion, (labels, assign(pooled, p_diff)), 1)
    return Performance(
        balanced_accuracy=float(recall.mean()),
        interval=metrics.cross_validation_interval(float(recall.mean()), sizes),
        recall=recall,
        recall_intervals=tuple(
            metrics.cross_validation_interval(r, n[None])
            for r, n in zip(recall, sizes, strict=True)
        ),
        auc=float(np.mean(areas)),
        group_auc=np.array(areas),
        roc=curves[1] if cohort.n_groups == 2 else np.mean(curves, axis=0),
        confusion=confusion / len(scored),
        calibration=_calibration(pooled, labels),
        coverage=_coverage(pooled, labels),
        n_folds=sum(split.repeat == 0 for split in splits),
        repeats=len(scored),
        within_batches=cohort.batch_weights is not None,
        subjects=sizes,
    )
