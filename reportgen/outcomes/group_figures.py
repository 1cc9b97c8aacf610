"""What held-out calls of groups show, beyond the leading figure."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.classifier import NO_CALL, leads
from reportgen.outcomes.groups import ROC_GRID, Groups, roc
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Estimate, wilson_interval

P_DIFF_GRID = np.linspace(0, 0.9, 46)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Calls binned by the probability that they claimed; empty bins are left out."""

    claimed: Floats
    observed: Floats
    """The share that were right."""


@dataclass(frozen=True, eq=False)
class Coverage:
    p_diff: Floats
    called: Floats
    """The share of samples that are not UNDEFINED."""
    wrong: Floats
    """The share of errors among those; NaN where none is called."""


@dataclass(frozen=True, eq=False)
class GroupFigures:
    """Every sample counts as called, however close it was."""

    recall: tuple[Estimate | None, ...]
    """Per group, if it has a sample. Of two groups: the specificity, then the sensitivity."""
    counts: Ints
    """Samples by true group and call. The last column has those that could not be judged."""
    too_close: Ints
    """Per group, the samples that the model itself would leave UNDEFINED as too close to call."""
    group_auc: Floats
    roc: Floats
    """Sensitivity at each false-positive rate of ROC_GRID; the last group is the positive one.
    Beyond two groups, the mean of each against the rest."""
    roc_band: tuple[Floats, Floats] | None
    """Only for two groups."""
    calibration: Calibration
    coverage: Coverage

    @property
    def no_call(self) -> float:
        return float((self.too_close.sum() + self.counts[:, -1].sum()) / self.counts.sum())

    def predictive_values(self, prevalence: float) -> tuple[Estimate | None, Estimate | None]:
        """Return the positive and the negative one. Their ends are those of both recalls."""
        specificity, sensitivity = self.recall
        if not (specificity and sensitivity):
            return None, None
        return (
            _predictive(prevalence, sensitivity, specificity),
            _predictive(1 - prevalence, specificity, sensitivity),
        )


def _predictive(share: float, own: Estimate, other: Estimate) -> Estimate | None:
    right = share * np.array([own.value, *own.interval])
    wrong = (1 - share) * (1 - np.array([other.value, *other.interval]))
    if not right[0] + wrong[0]:
        return None
    value, low, high = (right / np.maximum(right + wrong, 1e-12)).tolist()
    return Estimate(value, (low, high))


def _calibration(probabilities: Floats, labels: Ints, weights: Floats) -> Calibration:
    claimed = probabilities.max(axis=1)
    edges = np.linspace(1 / probabilities.shape[1], 1, 6)[1:-1]
    bins = np.unique(np.digitize(claimed, edges), return_inverse=True)[1]
    total = np.bincount(bins, weights)
    right = np.bincount(bins, weights * (probabilities.argmax(axis=1) == labels))
    return Calibration(np.bincount(bins, weights * claimed) / total, right / total)


def _coverage(probabilities: Floats, labels: Ints) -> Coverage:
    called = leads(probabilities) >= P_DIFF_GRID[:, None]
    with np.errstate(invalid="ignore"):
        wrong = (called & (probabilities.argmax(axis=1) != labels)).sum(axis=1) / called.sum(axis=1)
    return Coverage(P_DIFF_GRID, called.mean(axis=1), wrong)


def _band(curve: Floats, negatives: float, positives: float) -> tuple[Floats, Floats]:
    """At each point, add the errors of the sensitivity and of the false-positive rate."""
    up = np.array([wilson_interval(y, positives) for y in curve]).T - curve
    across = np.array([wilson_interval(x, negatives) for x in ROC_GRID]).T
    sideways = np.interp(across, ROC_GRID, curve, left=0) - curve
    sideways[0, across[0] < ROC_GRID[1]] = -curve[across[0] < ROC_GRID[1]]
    low, high = np.hypot(up, sideways)
    return np.maximum.accumulate((curve - low).clip(0)), np.maximum.accumulate(curve + high).clip(
        0, 1
    )


def group_figures(held: HeldOut, groups: Groups, p_diff: float) -> GroupFigures:
    labels, n = groups.labels, len(groups.names)

    def recall_of(label: int, weights: Floats) -> float:
        return float(groups.recalls(held.calls, weights)[label])

    worths = [held.worth(labels == label) for label in range(n)]
    counts = np.zeros((n, n + 1), np.intp)
    # NO_CALL, being -1, lands in the last column.
    np.add.at(counts, (labels, held.calls), 1)
    too_close = (leads(held.scores) < p_diff) & (held.calls != NO_CALL)
    each = [roc(held.scores[:, i], labels == i, held.weights, held.blocks) for i in range(n)]
    curve = each[1][0] if n == 2 else np.mean([curve for curve, _ in each], axis=0)
    # Class weights, since the probabilities assume equal groups.
    equal = held.weights / counts.sum(axis=1)[labels]
    return GroupFigures(
        recall=tuple(
            held.share(partial(recall_of, label), worth) if worth else None
            for label, worth in enumerate(worths)
        ),
        counts=counts,
        too_close=np.bincount(labels[too_close], minlength=n),
        group_auc=np.array([area for _, area in each]),
        roc=curve,
        roc_band=_band(curve, max(worths[0], 1), max(worths[1], 1)) if n == 2 else None,
        calibration=_calibration(held.scores, labels, equal),
        coverage=_coverage(held.scores, labels),
    )
