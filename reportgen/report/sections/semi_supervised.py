"""Can the samples without a diagnosis be put to use?"""

from typing import Any

import numpy as np

from reportgen.explore.semi_supervised_results import SUPERVISED, Evaluation, SemiSupervised
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import INK, Style, other_styles
from reportgen.report.figures.common import curve
from reportgen.report.figures.description import Axis, Figure, Panel, symbol_key
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import method_name, yes_no

_ACCURACY = "the share of hidden samples called correctly"


def build(results: ClientResults) -> dict[str, Any] | None:
    found = results.semi_supervised
    if found is None:
        return None
    measured = found.evaluation
    return {
        "learning": found,
        "measured": measured,
        "methods": measured and _methods(found, measured),
        "curve": measured and _curve(measured),
        "steps": _steps(found, measured) if measured and measured.ablations else None,
        "calls": _calls(found) if found.unlabelled else None,
    }


def _sensitivity(found: SemiSupervised, values: list[float]) -> Column:
    if found.has_reference:
        meaning = f"the accuracy in the groups other than {found.groups[0]}, averaged"
        return Column("Sensitivity", meaning, values, formats.percent)
    return Column(
        "Balanced accuracy", "the accuracy in each group, averaged", values, formats.percent
    )


def _methods(found: SemiSupervised, measured: Evaluation) -> Table:
    methods = [*measured.methods, measured.supervised]
    outcomes = [
        "better" if m.helps else "worse" if m.hurts else "no clear difference"
        for m in measured.methods
    ]
    columns = [
        Column(
            "Method",
            "supervised LDA, for comparison, learns from the labelled samples only",
            [method_name(m.method) for m in methods],
        ),
        Column("Accuracy", _ACCURACY, [m.accuracy for m in methods], formats.percent),
        _sensitivity(found, [m.sensitivity for m in methods]),
        Column(
            "No call",
            "the share with no similar labelled sample. These count as wrong",
            [m.undefined for m in methods],
            formats.percent,
        ),
        Column(
            "Gain",
            "balanced accuracy minus that of supervised LDA, in percentage points",
            [*(m.gain for m in measured.methods), None],
            formats.points,
        ),
        Column(
            "Outcome",
            "whether that gain is larger than the scatter between rounds",
            [*outcomes, None],
        ),
    ]
    if found.has_reference:
        values = [m.specificity for m in methods]
        meaning = f"the accuracy in {found.groups[0]}"
        columns.insert(3, Column("Specificity", meaning, values, formats.percent))
    title = "Calling samples whose labels were hidden"
    return Table("semi-supervised", title, columns, source="semi_supervised")


def _curve(measured: Evaluation) -> Figure:
    labelled, accuracy = measured.curve.n_labelled, measured.curve.accuracy
    styles = other_styles([m.method for m in measured.methods]) | {SUPERVISED: Style(INK)}
    marks = [
        mark
        for method, values in accuracy.items()
        for mark in curve(
            labelled, 100 * np.array(values), styles[method], dashed=method == SUPERVISED
        )
    ]
    lowest = min(measured.chance, *map(min, accuracy.values()))
    y = Axis("Accuracy (%)", 100 * lowest - 3, 103)
    return Figure(
        "learning-curve",
        "Accuracy against the number of labelled samples",
        "A graph method does better where its line lies clearly above the dashed one, "
        "which is most likely when labels are few.",
        [Panel(Axis.around("Labelled samples", [0], labelled), y, marks)],
        symbol_key({method_name(method): style for method, style in styles.items()}),
        height=180,
    )


def _steps(found: SemiSupervised, measured: Evaluation) -> Table:
    rows = measured.ablations
    columns = [
        Column("Steps", "which were applied to the profiles", [row.steps for row in rows]),
        Column("Accuracy", _ACCURACY, [row.accuracy for row in rows], formats.percent),
        _sensitivity(found, [row.sensitivity for row in rows]),
        Column(
            "Change",
            "in percentage points of accuracy; negative when the step that was left out had helped",
            [None, *(row.change for row in rows[1:])],
            formats.points,
        ),
        Column(
            "Could be chance",
            "the change is no larger than the scatter between rounds",
            [None, *(yes_no(row.within_noise) for row in rows[1:])],
        ),
    ]
    title = "What each step of the multi-step feature extraction adds"
    return Table("steps", title, columns, source="semi_supervised_steps")


def _calls(found: SemiSupervised) -> Table:
    columns = [Column("Sample", "a sample without a label", found.unlabelled)]
    meaning = (
        "the group that this method calls. The score is that group’s share of the evidence, and is "
        "not a probability"
    )
    for calls in found.calls:
        over = method_name(calls.method)
        columns += [
            Column("Score", meaning, calls.scores, formats.score, over),
            Column("Call", meaning, calls.assigned, over=over),
        ]
    title = "Calls for the unlabelled samples"
    return Table("unlabelled", title, columns, source="unlabelled", print_rows=60)
