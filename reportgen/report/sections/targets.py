"""The peaks that the client asked about by name."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.report.client_view import ClientResults
from reportgen.report.sections import feature_columns as columns
from reportgen.report.sections import feature_plots as plots
from reportgen.report.tables import Column, Table, filled


def strongest(results: ClientResults) -> pd.DataFrame:
    """A row for each target, in its strongest comparison.

    `absent` marks one that no training sample has, and `nearest_mz` is the closest other feature.
    """
    table, features = results.markers.table, results.features
    rows = columns.as_tested(table[table["target"] != ""])
    rows = columns.ranked(rows).drop_duplicates("id").sort_values("mz")
    values = results.table.training.values[:, [features.ids.index(id_) for id_ in rows["id"]]]
    others = features.mz[[not target for target in features.targets]]
    return rows.assign(
        absent=np.ptp(values, axis=0) == 0,
        nearest_mz=[
            min(others, key=lambda other: abs(other - mz), default=None) for mz in rows["mz"]
        ],
    )


def build(results: ClientResults) -> dict[str, Any]:
    rows = strongest(results)
    if rows.empty:
        return {"targets": [], "absent": []}
    title = "The named peaks"
    return {
        "absent": list(rows[rows["absent"]].itertuples()),
        "targets": [
            _table(results),
            plots.sample_values(
                "target-values", f"{title}{plots.how_drawn(results)}", "", rows, results
            ),
            plots.close_ups("targets", f"{title}, close up", rows, results),
        ],
    }


def _table(results: ClientResults) -> Table:
    table = results.markers.table
    rows = table[table["target"] != ""].sort_values("mz", kind="stable")
    errors = results.naming.target_errors_ppm if results.naming else {}
    shown = [
        Column("Asked about", "", rows["target"]),
        *columns.peak(rows),
        Column(
            "Error (ppm)",
            "of the peak that was found from the m/z that was named, after any offset",
            [errors.get(target) for target in rows["target"]],
            columns.ppm,
        ),
        *columns.comparison(rows, results),
        *columns.detected(rows, results),
        *columns.means(rows, results),
    ]
    if results.markers.tested:
        shown += [
            columns.change(rows, results),
            columns.change_interval(rows, results),
            columns.p_value("p", rows, results),
            columns.q_value(rows),
        ]
    else:
        shown += columns.cvs(rows, results)
    note = "Go by p for a single peak that was named before anyone saw these data, and else by q."
    return Table(
        "targets", "The named peaks", filled(*shown), note if results.markers.tested else ""
    )
