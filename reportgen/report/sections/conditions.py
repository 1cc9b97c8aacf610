"""Which experimental protocol tells the groups apart best?"""

from typing import Any

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, Style
from reportgen.report.figures.common import height_for, ranking
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.tables import Column, Table
from reportgen.stages.conditions import ConditionResult

_MOST_IN_FIGURE = 32
_SIGNIFICANT = (
    "how many features have a p under 0.05 (one in twenty does by chance), how many have a q under "
    "0.05, and how many still do when q allows for the tests of all conditions"
)


def build(results: ClientResults) -> dict[str, Any] | None:
    if not results.conditions:
        return None
    scored = [c for c in results.conditions if c.balanced_accuracy is not None]
    failed = [c for c in results.conditions if c.reason]
    return {
        "scored": scored,
        "rivals": [c.name for c in scored[1:] if c.within_noise_of_best],
        "ranking": _ranking([c for c in results.conditions if c.features is not None]),
        "figure": _figure(scored[:_MOST_IN_FIGURE], 1 / len(results.groups)) if scored else None,
        "failed": _failed(failed) if failed else None,
    }


def _ranking(rows: list[ConditionResult]) -> Table:
    def column(header: str, meaning: str, field: str, write: Any, over: str = "") -> Column:
        return Column(header, meaning, [getattr(row, field) for row in rows], write, over)

    whole, percent = formats.whole, formats.percent
    tolerances = [row.tolerance and 1e6 * row.tolerance for row in rows]
    columns = [
        column("Condition", "the protocol, best first", "name", None),
        column("Samples", "measured under it", "samples", whole),
        column(
            "Found",
            "how many were found, and used by its classifier",
            "features",
            whole,
            "Features",
        ),
        column(
            "Used",
            "how many were found, and used by its classifier",
            "features_used",
            whole,
            "Features",
        ),
        column("p\u00a0<\u00a00.05", _SIGNIFICANT, "significant_p", whole, "Significant"),
        column("q\u00a0<\u00a00.05", _SIGNIFICANT, "significant", whole, "Significant"),
        column("Overall", _SIGNIFICANT, "significant_overall", whole, "Significant"),
        column("Accuracy", "balanced, in cross-validation", "balanced_accuracy", percent),
        column("AUC", "area under the ROC curve", "auc", formats.score),
        column("Picked", "the share of folds in which it was the best", "times_chosen", percent),
        Column("Tolerance", "for matching peaks, in ppm", tolerances, whole),
    ]
    known = [c for c in columns if any(value is not None for value in c.values)]
    return Table("conditions", "The conditions, ranked", known, source="conditions", print_rows=64)


def _figure(rows: list[ConditionResult], chance: float) -> Figure:
    panel = ranking(
        [row.name for row in rows],
        [row.balanced_accuracy or 0 for row in rows],
        [row.interval or (0, 0) for row in rows],
        Axis.percent("Balanced accuracy"),
        chance,
        [Style(INK if row.within_noise_of_best else GREY) for row in rows],
    )
    return Figure(
        "conditions",
        "Accuracy under each condition"
        if len(rows) < _MOST_IN_FIGURE
        else f"Accuracy under the best {len(rows)} conditions",
        "Lines are 95 % intervals, and the dashed line is chance. Black dots are the top condition "
        "and those that are not clearly worse.",
        [panel],
        height=min(height_for(len(rows)), 400),
    )


def _failed(rows: list[ConditionResult]) -> Table:
    columns = [
        Column("Condition", "the protocol", [row.name for row in rows]),
        Column("Reason", "why it has no accuracy", [row.reason for row in rows]),
    ]
    return Table(
        "failed-conditions", "Conditions that could not be ranked", columns, source="conditions"
    )
