"""The full list of features."""

from typing import Any

from reportgen.report import formats
from reportgen.report.sections import feature_columns as columns
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import yes_no
from reportgen.results import Results

TITLE = "Appendix: all features"


def build(results: Results) -> dict[str, Any]:
    markers, rows = results.markers, results.markers.table
    if markers.contrasts:
        rows = rows.sort_values(["wilcoxon_p", "t_p"], kind="stable")
    sections = results.settings.report.sections
    plotted = list(markers.leading["id"]) if "features" in sections else []
    shown = [
        *columns.identity(rows, plotted, "figure-medians" if "preprocessing" in sections else ""),
        Column("Width", "of the stretch that is measured, in m/z", rows["width"], formats.number),
        *columns.comparison(rows, results),
        *columns.means_and_cvs(rows, results, cvs=not markers.contrasts),
        *([columns.fold_change(rows, results)] if markers.contrasts else []),
        *columns.tests(rows, results),
    ]
    if 0 < markers.used < len(results.features):
        shown.append(Column("Used", "by the classifier", map(yes_no, rows["selected"])))
    cap = len(rows) if len(rows) <= 100 else 40
    return {"features": Table("features", "All features", shown, source="features", print_rows=cap)}
