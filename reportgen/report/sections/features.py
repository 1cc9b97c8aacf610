"""Which peaks differ between the groups? The client's one table of markers."""

from typing import Any

import pandas as pd

from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections import feature_columns as columns
from reportgen.report.sections import feature_plots as plots
from reportgen.report.tables import Column, Table, filled

MOST_CLOSE_UPS = 3
_MOST_MARKERS, _WITHOUT_MARKERS = 10, 5
_TITLES = {
    "difference": "Candidate markers",
    "confounded": "Differences that may not be biological",
    "not_reproduced": "Differences in the training samples, still to be reproduced",
}


def build(results: ClientResults) -> dict[str, Any]:
    markers, found = results.markers, significant(results)
    compared = bool(markers.contrasts)
    rows = found.head(_MOST_MARKERS) if len(found) else markers.leading.head(_WITHOUT_MARKERS)
    drawn = (found if compared else markers.leading).head(MOST_CLOSE_UPS)
    kind = "leading" if compared else "strongest"
    return {
        "n_features": len(results.features),
        "markers": _markers(rows, results) if compared else None,
        "volcano": plots.volcano(results) if compared else None,
        "close_ups": plots.close_ups("close-ups", f"The {kind} peaks, close up", drawn, results),
    }


def significant(results: ClientResults) -> pd.DataFrame:
    """The leading features that are shown to differ, best first."""
    leading = results.markers.leading
    return leading[leading["q"] < SIGNIFICANT]


def _markers(rows: pd.DataFrame, results: ClientResults) -> Table:
    ends = list(zip(rows["fold_change_low"], rows["fold_change_high"], strict=True))
    notes = [
        "; ".join(filter(None, [note, "also in blanks" if in_blanks else ""]))
        for note, in_blanks in zip(rows["note"].fillna(""), rows["in_blanks"].eq(True), strict=True)
    ]
    shown = filled(
        Column(
            "m/z", "the peak’s mass over charge", rows["mz"], formats.mz, "", columns.opens(rows)
        ),
        *columns.comparison(rows, results),
        columns.fold_change(rows, results),
        Column(
            "95 % interval",
            "the range of fold changes that fits the data",
            ends,
            lambda pair: formats.interval(pair, formats.number),
        ),
        columns.q_value(rows),
        Column(
            "AUC",
            "how well this peak alone separates the two. 0.5 is chance; 0 and 1 are perfect",
            rows["auc"],
            formats.score,
        ),
        Column("Note", "what the masses and correlations suggest", notes),
    )
    total = results.markers.significant
    if not total:
        note = "Some peaks rank first even when nothing differs. These are not markers."
        title = "The peaks that come closest to differing"
        return Table("markers", title, shown, note, faint=[True] * len(rows))
    note = f"These are the leading {len(rows)} of {total:,}. " * (total > len(rows))
    note += "The peaks were picked as the best, so expect smaller changes in new samples."
    title = _TITLES.get(results.verdict.code, "Unconfirmed differences")
    return Table("markers", title, shown, note)
