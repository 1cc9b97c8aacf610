"""Do the leading markers repeat in the test set, or from batch to batch?"""

from typing import Any

import pandas as pd

from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.evidence import estimates
from reportgen.report.peak_words import peak_name
from reportgen.report.sections import feature_columns
from reportgen.report.tables import Column, Table
from reportgen.report.vocabulary import yes_no
from reportgen.stats.intervals import Estimate

_NAMES = {
    "adjusted_fold_change": "Fold change",
    "correlation": "Correlation",
    "hazard_ratio": "Hazard ratio",
}


def _effects(header: str, rows: pd.DataFrame, name: str, effect: str) -> Column:
    """Logged values have no fold change, and so only a direction."""
    if rows[name].isna().all():
        ways = rows["direction"].map({1: "higher", -1: "lower"})
        return Column(header, "the way in which the peak differs there", ways)
    figures = rows[[name, f"{name}_low", f"{name}_high"]].itertuples(index=False)
    found = [
        Estimate(value, (low, high)) if pd.notna(value) else None for value, low, high in figures
    ]
    write = formats.number if effect == "adjusted_fold_change" else formats.score
    column = estimates(header, "in those samples, with its 95 % interval", found, write)
    column.over = _NAMES[effect]
    return column


def build(results: ClientResults) -> dict[str, Any] | None:
    if not (found := results.replication):
        return None
    rows = found.markers
    effect = next(
        (name for name in ("correlation", "hazard_ratio") if name in rows), "adjusted_fold_change"
    )
    effects = [_effects(name, part, "effect", effect) for name, part in found.parts.items()]
    meaning = (
        "one half of the batches finds the peak on its own (q < 0.05), and in the other half it "
        "keeps its direction, beyond chance"
    )
    if found.source == "test":
        test = _effects("Test samples", found.parts["test"], "effect", effect)
        effects = [_effects("Training samples", rows, effect, effect), test]
        meaning = "it keeps its direction in the test samples, beyond chance"
    else:
        for column in effects:
            column.over = f"{column.over or 'Direction'}, by batch"
    names = {row.id: peak_name(row) for row in results.markers.leading.itertuples()}
    columns = [
        Column("Peak", "", rows["id"].map(names)),
        *feature_columns.comparison(rows, results),
        *effects,
        Column("Confirmed", meaning, map(yes_no, rows["confirmed"])),
    ]
    note = (
        "Confirmation rests on ranks and allows for the number of peaks tested, so it need not "
        "agree with the intervals."
    )
    return {"table": Table("replication", "The leading peaks, tried again", columns, note)}
