"""Pictures of how the classifier did in cross-validation."""

from collections.abc import Sequence

import numpy as np

from reportgen.report import formats
from reportgen.report.colours import GREY, INK, SEQUENTIAL, Style
from reportgen.report.figures.common import curve, height_for, ranking, upright
from reportgen.report.figures.description import Axis, Cells, Figure, Line, Note, Panel
from reportgen.report.formats import shorten
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.vocabulary import method_name
from reportgen.study.study import UNDEFINED
from reportgen.validate.metrics import ROC_GRID
from reportgen.validate.performance import Performance
from reportgen.validate.rival_scores import Comparison

_DIAGONAL = Line([0, 1], [0, 1], GREY, 0.8, dashed=True)


def confusion_map(performance: Performance, groups: Sequence[str]) -> Figure | None:
    """The confusion table of a study with too many groups for columns."""
    if len(groups) <= MOST_GROUP_COLUMNS:
        return None
    counts, n = performance.confusion, len(groups)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    calls = [f"called {name}" for name in [*groups, UNDEFINED]]
    notes = [
        Note(
            j,
            i,
            f"{counts[i, j]:.{int(counts[i, j] < 99)}f}",
            "#ffffff" if shares[i, j] > 0.6 else INK,
        )
        for i, j in np.argwhere(counts >= 0.05)
        if n <= 24
    ]
    numbers = {float(i): str(i + 1) for i in range(0, n, -(-n // 24))} | {n: "U"}
    x = Axis("Called as", -0.5, n + 0.5, numbers)
    y = Axis.rows([f"{shorten(group, 22)} ({i})" for i, group in enumerate(groups, 1)])
    return Figure(
        "confusion",
        "Which groups are taken for which",
        "Each row is a true group, and each column is the group that was called, by its number. U "
        "is no call. Numbers count samples, averaged over the rounds of cross-validation. Correct "
        "calls lie on the diagonal.",
        [Panel(x, y, [Cells(shares, (0, 1), SEQUENTIAL, groups, calls), *notes])],
        height=height_for(n),
    )


def _roc(performance: Performance, title: str) -> Panel:
    marks = [_DIAGONAL, Line(np.r_[0, ROC_GRID], np.r_[0, performance.roc], INK, 1.6)]
    return Panel(Axis.percent("False positives"), Axis.percent("True positives"), marks, title)


def curves(performance: Performance, groups: Sequence[str], p_diff: float) -> Figure:
    calibration, coverage = performance.calibration, performance.coverage
    honesty = [_DIAGONAL, *curve(calibration.claimed, calibration.observed, Style(INK))]
    share = Axis.percent("Samples")
    trade = [
        upright(p_diff, share),
        Line(coverage.p_diff, coverage.called, GREY, 1.6, name="called"),
        Line(coverage.p_diff, coverage.wrong, INK, 1.6, name="wrong"),
    ]
    positive = (
        f"with {groups[1]} as positive" if len(groups) == 2 else "each group against the rest"
    )
    return Figure(
        "curves",
        "How well the classifier separates the groups, and how far its probabilities hold",
        f"Left: the ROC curve, averaged over the folds, {positive}. The dashed line is chance. "
        "Middle: how often a call was right, against the probability that the classifier gave it. "
        "Honest probabilities follow the dashed line. Right: as p-diff grows, fewer samples get a "
        "call (grey). The black line is the share of those calls that are wrong, and the dashed "
        f"line is the p-diff that was used, {p_diff:g}.",
        [
            _roc(performance, f"ROC, AUC {formats.score(performance.auc)}"),
            Panel(
                Axis.percent("Probability given"),
                Axis.percent("Calls that were right"),
                honesty,
                "Calibration",
            ),
            Panel(Axis("p-diff", 0, max(0.9, p_diff)), share, trade, "Calls and errors"),
        ],
        columns=3,
    )


def comparison_figure(comparison: Comparison, chance: float) -> Figure:
    scores = comparison.scores
    panel = ranking(
        [method_name(s.method) for s in scores],
        [s.balanced_accuracy for s in scores],
        [s.interval for s in scores],
        Axis.percent("Balanced accuracy"),
        chance,
        [Style(INK if s.within_noise_of_best else GREY) for s in scores],
    )
    return Figure(
        "comparison",
        "Accuracy of each classifier",
        "Lines are 95 % intervals, and the dashed line is chance. Black dots are the top method "
        "and those that are not clearly worse.",
        [panel],
        height=height_for(len(scores)),
    )
