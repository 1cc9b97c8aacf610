"""Pictures of how the classifier did in cross-validation."""

from collections.abc import Sequence

import numpy as np

from reportgen.findings import listing
from reportgen.outcomes.group_figures import GroupFigures
from reportgen.outcomes.groups import ROC_GRID
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, SEQUENTIAL, Style, other_styles
from reportgen.report.evidence import row_name
from reportgen.report.figures.common import curve, height_for, ranking, upright
from reportgen.report.figures.description import (
    Axis,
    Band,
    Cells,
    Dots,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Note,
    Panel,
    line_key,
)
from reportgen.report.formats import shorten
from reportgen.report.sections.samples import MOST_GROUP_COLUMNS
from reportgen.report.vocabulary import method_name
from reportgen.study.study import UNDEFINED
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.rival_scores import Rivals

_DIAGONAL = Line([0, 1], [0, 1], GREY, 0.8, dashed=True)


def confusion_map(found: GroupFigures, groups: Sequence[str]) -> Figure | None:
    """The confusion table of a study with too many groups for columns."""
    if len(groups) <= MOST_GROUP_COLUMNS:
        return None
    counts, n = found.counts, len(groups)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    calls = [f"called {name}" for name in [*groups, UNDEFINED]]
    notes = [
        Note(
            j,
            i,
            f"{counts[i, j]:,}",
            "#ffffff" if shares[i, j] > 0.6 else INK,
        )
        for i, j in np.argwhere(counts)
        if n <= 24
    ]
    numbers = {float(i): str(i + 1) for i in range(0, n, -(-n // 24))} | {n: "U"}
    x = Axis("Called as", -0.5, n + 0.5, numbers)
    y = Axis.rows([f"{shorten(group, 22)} ({i})" for i, group in enumerate(groups, 1)])
    return Figure(
        "confusion",
        "Which groups are taken for which",
        "Each row is a true group, and each column is the group that was called, by its number. U "
        "is no call. Numbers count samples. Correct "
        "calls lie on the diagonal.",
        [Panel(x, y, [Cells(shares, (0, 1), SEQUENTIAL, groups, calls), *notes])],
        height=height_for(n),
    )


def _with_auc(name: str, auc: float) -> str:
    return f"{name} (AUC {formats.score(auc)})"


def roc_curves(accuracy: Accuracy, results: ClientResults) -> Figure | None:
    """The leading evidence with its band, beside the other evidence and the clinical values."""
    lead, groups = accuracy.headline, results.groups
    if not (lead.groups and lead.ranking):
        return None
    curves = {
        _with_auc(row_name(each.source, results), each.ranking.value): each.groups.roc
        for each in accuracy.strongest_first[: 2 if accuracy.test else 1]
        if each.groups and each.ranking and each.is_whole
    }
    if (added := results.added_value) and (gain := added.gains[0]).curves:
        clinical = shorten(listing(added.columns), 30)
        curves[_with_auc(f"{clinical} alone", gain.clinical)] = gain.curves[0]
        curves[_with_auc(f"Spectra with {clinical}", gain.both)] = gain.curves[1]
    others = list(other_styles(list(curves)[1:]).values())
    styles = dict(zip(curves, [Style(INK), *others], strict=True))
    marks: list[Mark] = [Band(ROC_GRID, *lead.groups.roc_band, GREY), _DIAGONAL]
    marks += [
        Line(np.r_[0, ROC_GRID], np.r_[0, own], styles[name].colour, 1.2 if n else 2, name=name)
        for n, (name, own) in reversed(list(enumerate(curves.items())))
    ]
    key, what = (
        line_key(styles),
        "Each group is taken against the rest, and the curves are averaged.",
    )
    specificity, sensitivity = lead.groups.recall[:2]
    if len(groups) == 2 and specificity and sensitivity:
        marks.append(
            Dots([1 - specificity.value], [sensitivity.value], Style(INK), ["the cut-off"], 9)
        )
        key.append(KeyEntry("The cut-off", INK, "circle"))
        what = f"Here {groups[1]} is positive, and the dot is the classifier’s cut-off."
    if lead.by_batch:
        what += " Samples are ranked within their batch."
    return Figure(
        "roc",
        "ROC curve",
        f"A curve shows what every possible cut-off would give. {what} The band is the 95 % "
        "interval of the black curve, and the dashed line is guessing.",
        [Panel(Axis.percent("1 − specificity"), Axis.percent("Sensitivity"), marks)],
        key,
        columns=2,
        height=290,
    )


def calibration(found: GroupFigures, p_diff: float, where: str) -> Figure:
    claims, coverage = found.calibration, found.coverage
    honesty = [_DIAGONAL, *curve(claims.claimed, claims.observed, Style(INK))]
    share = Axis.percent("Samples")
    trade = [
        upright(p_diff, share),
        Line(coverage.p_diff, coverage.called, GREY, 1.6, name="called"),
        Line(coverage.p_diff, coverage.wrong, INK, 1.6, name="wrong"),
    ]
    return Figure(
        "calibration",
        f"How far the probabilities held in {where}",
        "Left: how often the likeliest group was right, against the probability that the "
        "classifier gave it. Honest probabilities follow the dashed line. Right: as p-diff grows, "
        "fewer samples get a call (grey). The black line is the share of those calls that are "
        f"wrong, and the dashed line is the p-diff that was used, {p_diff:g}.",
        [
            Panel(
                Axis.percent("Probability given"),
                Axis.percent("Calls that were right"),
                honesty,
                "Calibration",
            ),
            Panel(Axis("p-diff", 0, max(0.9, p_diff)), share, trade, "Calls and errors"),
        ],
        columns=2,
    )


def comparison_figure(comparison: Rivals, chance: float) -> Figure:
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
        "and those within its interval.",
        [panel],
        height=height_for(len(scores)),
    )
