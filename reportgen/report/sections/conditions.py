"""Which experimental protocol tells the groups apart best?"""

from typing import Any

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, Style
from reportgen.report.evidence import MEANINGS, writer
from reportgen.report.figures.common import height_for, ranking
from reportgen.report.figures.description import Axis, Figure
from reportgen.report.tables import Column, Table
from reportgen.runs.results_file import FIGURE_NAMES
from reportgen.stages.conditions import ConditionResult
from reportgen.validate.performance import Performance
from reportgen.verdict.words import capital

_MOST_IN_FIGURE = 32
_SIGNIFICANT = (
    "how many features have a p under 0.05 (one in twenty does by chance), how many have a q under "
    "0.05, and how many still do when q allows for the tests of all conditions"
)


def build(results: ClientResults) -> dict[str, Any] | None:
    if not results.conditions:
        return None
    scored = [c for c in results.conditions if c.leading is not None]
    failed = [c for c in results.conditions if c.reason]
    lead = results.accuracy.headline if results.accuracy else None
    figure = lead.figure if lead else "balanced_accuracy"
    return {
        "lead": lead,
        "scored": scored,
        "rivals": [c.name for c in scored[1:] if c.within_noise_of_best],
        "ranking": _ranking([c for c in results.conditions if c.features is not None], figure),
        "figure": _figure(scored[:_MOST_IN_FIGURE], lead) if lead else None,
        "failed": _failed(failed) if failed else None,
    }


def _ranking(rows: list[ConditionResult], figure: str) -> Table:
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
        column(capital(FIGURE_NAMES[figure]), "in cross-validation", "leading", writer(figure)),
        *(
            [column("AUC", MEANINGS["auc"], "ranking", formats.score)]
            if figure == "balanced_accuracy"
            else []
        ),
        column("Picked", "the share of folds in which it was the best", "times_chosen", percent),
        Column("Tolerance", "for matching peaks, in ppm", tolerances, whole),
    ]
    known = [c for c in columns if any(value is not None for value in c.values)]
    return Table("conditions", "The conditions, ranked", known, source="conditions", print_rows=64)


def _figure(rows: list[ConditionResult], lead: Performance) -> Figure:
    name, ends = capital(FIGURE_NAMES[lead.figure]), [row.interval or (0, 0) for row in rows]
    panel = ranking(
        [row.name for row in rows],
        [row.leading or 0 for row in rows],
        ends,
        Axis.percent(name) if lead.groups else Axis.around(name, ends, lead.chance),
        lead.chance,
        [Style(INK if row.within_noise_of_best else GREY) for row in rows],
    )
    return Figure(
        "conditions",
        "Accuracy under each condition"
        if len(rows) < _MOST_IN_FIGURE
        else f"Accuracy under the best {len(rows)} conditions",
        "Lines are 95 % intervals, and the dashed line is chance. Black dots are the top condition "
        "and those within its interval.",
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
