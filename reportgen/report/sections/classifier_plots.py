"""Pictures of how the classifier did on samples that it had not seen."""

from collections.abc import Sequence

import numpy as np

from reportgen.arrays import Floats
from reportgen.findings import count, listing
from reportgen.outcomes.group_figures import GroupFigures
from reportgen.outcomes.groups import ROC_GRID
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import DIVERGING, GREY, INK, SEQUENTIAL, Style
from reportgen.report.evidence import name_of, row_name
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
)
from reportgen.report.formats import shorten
from reportgen.report.vocabulary import method_name
from reportgen.study.study import UNDEFINED
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.rival_scores import Rivals

_DIAGONAL = Line([0, 1], [0, 1], GREY, 0.8, dashed=True)
_BOTH, _MOST_BATCHES = "#00889e", 6


def confusion_map(found: GroupFigures, groups: Sequence[str]) -> Figure:
    """The confusion table of a study with too many groups for columns."""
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
        "is no call. Numbers count samples. Correct calls lie on the diagonal.",
        [Panel(x, y, [Cells(shares, (0, 1), SEQUENTIAL, groups, calls), *notes])],
        height=height_for(n),
    )


def by_evidence(accuracy: Accuracy, results: ClientResults) -> Figure:
    """Page 1's picture for a classifier that did not hold."""
    lead = accuracy.headline
    found = {
        row_name(each.source, results): each.leading
        for each in reversed(accuracy.strongest_first)
        if each.is_whole
    }
    parts = [(name, part.leading) for name, part in lead.by_batch.items() if part.leading]
    alone = {f"only batch {name}": own for name, own in parts if 1 < len(parts) <= _MOST_BATCHES}
    rows = found | alone
    panel = ranking(
        list(rows),
        [own.value for own in rows.values()],
        [own.interval for own in rows.values()],
        Axis.percent("Balanced accuracy"),
        lead.chance,
        [Style(INK if name in found else GREY) for name in rows],
    )
    return Figure(
        "summary",
        "What became of the accuracy in new samples",
        "Lines are 95 % intervals, and the dashed line is guessing. In cross-validation, the "
        "classifier had seen other samples from the same batches.",
        [panel],
        height=height_for(len(rows)),
    )


def _with_auc(name: str, auc: float) -> str:
    return f"{name} (AUC {formats.score(auc)})"


def _curves(accuracy: Accuracy, results: ClientResults) -> dict[str, tuple[Floats, str]]:
    """Each ROC curve and its colour, by its name in the key. The leading evidence is first."""
    curves = {
        _with_auc(f"Spectra in {name_of(each.source, results)}", each.ranking.value): (
            each.groups.roc,
            colour,
        )
        for each, colour in zip(accuracy.strongest_first, (INK, GREY), strict=False)
        if each.groups and each.ranking and each.is_whole and (colour == INK or accuracy.test)
    }
    if (added := results.added_value) and (gain := added.gains[0]).curves:
        clinical = shorten(listing(added.columns), 30)
        curves[_with_auc(f"{clinical} alone", gain.clinical)] = gain.curves[0], DIVERGING[-1]
        curves[_with_auc(f"Spectra with {clinical}", gain.both)] = gain.curves[1], _BOTH
    return curves


def roc_curves(accuracy: Accuracy, results: ClientResults) -> Figure | None:
    """The leading evidence with its band, beside the other evidence and the clinical values."""
    lead, groups, curves = accuracy.headline, results.groups, _curves(accuracy, results)
    if not (lead.groups and lead.ranking):
        return None
    lines = [
        Line(np.r_[0, ROC_GRID], np.r_[0, own], colour, 2 if colour == INK else 1.2, name=name)
        for name, (own, colour) in reversed(curves.items())
    ]
    marks: list[Mark] = [_DIAGONAL, *lines]
    key = [KeyEntry(name, colour) for name, (_, colour) in curves.items()]
    specificity, sensitivity = lead.groups.recall[:2]
    caption = "Each group is taken against the rest, and the curve is the mean of those."
    if lead.groups.roc_band and specificity and sensitivity:
        dot = Dots([1 - specificity.value], [sensitivity.value], Style(INK), ["the cut-off"], 9)
        marks = [Band(ROC_GRID, *lead.groups.roc_band, GREY), *marks, dot]
        key.append(KeyEntry("The classifier’s cut-off", INK, "circle"))
        caption = f"Positive means “{groups[1]}”. The band is the black curve’s 95 % interval."
        if lead.by_batch:
            caption += " Samples are ranked within their batch, so the dot may lie off that curve."
    if (added := results.added_value) and (gain := added.gains[0]).curves:
        caption += (
            f" The curves with {listing(added.columns)} are from {count(gain.samples, 'sample')} "
            f"in {name_of(gain.source, results)}."
        )
    return Figure(
        "roc",
        "ROC curve",
        f"A curve shows what every possible cut-off would give, and the dashed line is guessing. "
        f"{caption}",
        [Panel(Axis.percent("100 − specificity"), Axis.percent("Sensitivity"), marks)],
        key,
        columns=2,
        height=290,
    )


def calibration(found: GroupFigures, p_diff: float, where: str) -> Figure:
    claims, coverage = found.calibration, found.coverage
    honesty = [_DIAGONAL, *curve(claims.claimed, claims.observed, Style(INK))]
    axes = Axis.percent("Probability given"), Axis.percent("Calls that were right")
    panels = [Panel(*axes, honesty, "Calibration")]
    caption = (
        "Calibration: how often the likeliest group was right, against the probability that the "
        "classifier gave it. Honest probabilities follow the dashed line."
    )
    if p_diff:
        share = Axis.percent("Samples")
        trade = [
            upright(p_diff, share),
            Line(coverage.p_diff, coverage.called, GREY, 1.6, name="called"),
            Line(coverage.p_diff, coverage.wrong, INK, 1.6, name="wrong"),
        ]
        panels.append(Panel(Axis("p-diff", 0, max(0.9, p_diff)), share, trade, "Calls and errors"))
        caption += (
            " Calls and errors: as p-diff grows, fewer samples get a call (grey). The black line "
            "is the share of those calls that are wrong, and the dashed line is the p-diff that "
            f"was used, {p_diff:g}."
        )
    title = f"How far the probabilities held in {where}"
    return Figure("calibration", title, caption, panels, columns=2)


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
