"""The full list of features."""

from typing import Any

from reportgen.report.client_view import ClientResults
from reportgen.report.sections import feature_columns as columns
from reportgen.report.tables import Column, Table, filled
from reportgen.report.vocabulary import yes_no


def build(results: ClientResults) -> dict[str, Any]:
    markers, rows = results.markers, results.markers.table
    if markers.tested:
        rows = columns.ranked(rows)
    shown = [
        *columns.identity(rows),
        *columns.comparison(rows, results),
        *columns.means(rows, results),
        *([columns.change(rows, results)] if markers.tested else columns.cvs(rows, results)),
        *columns.tests(rows, results),
        *([] if markers.tested else columns.detected(rows, results)),
        columns.candidates(rows, results),
    ]
    if 0 < markers.used < len(results.features):
        shown.append(
            Column("Used", "whether the classifier uses it", map(yes_no, rows["selected"]))
        )
    cap = len(rows) if len(rows) <= 100 else 40
    table = Table("features", "All features", filled(*shown), source="features", print_rows=cap)
    return {"n_features": len(results.features), "features": table}
