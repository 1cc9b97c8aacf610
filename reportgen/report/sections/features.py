"""Which peaks differ between the groups? The client's one table of markers."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from reportgen.difference.compare import Pair
from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections import feature_columns as columns
from reportgen.report.sections import feature_plots as plots
from reportgen.report.sections import targets
from reportgen.report.sections.samples import shuffled_p
from reportgen.report.tables import Column, Table, filled

MOST_CLOSE_UPS = 3
_MOST_MARKERS, _WITHOUT_MARKERS, _MOST_PAIRS = 10, 5, 10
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
    pictures = plots.close_ups("close-ups", f"The {kind} peaks, close up", drawn, results)
    if not (pictures or compared):
        title = "The strongest peaks, sample by sample"
        pictures = plots.sample_values("close-ups", title, "", drawn, results)
    return {
        "n_features": len(results.features),
        "pairs": _pairs(results.comparison.pairs) if results.comparison else None,
        "markers": _markers(rows, results) if compared else None,
        "volcano": plots.volcano(results, found.head(_MOST_MARKERS)) if compared else None,
        "close_ups": pictures,
    } | targets.build(results)


def significant(results: ClientResults) -> pd.DataFrame:
    """The leading features that are shown to differ, best first."""
    leading = results.markers.leading
    return leading[leading["q"] < SIGNIFICANT]


def _pairs(pairs: Sequence[Pair]) -> Table | None:
    if all(pair.p is None for pair in pairs):
        return None
    note = ""
    if len(pairs) > _MOST_PAIRS:
        pairs = sorted(pairs, key=lambda pair: 1 if pair.p is None else -pair.p)
        note = "The pairs with the weakest evidence come first, and untested ones last."
    readings = [
        "differ"
        if pair.differ
        else "could not be tested"
        if pair.p is None
        else "not shown to differ"
        for pair in pairs
    ]
    shown = [
        Column("Group", "", [pair.groups[1] for pair in pairs]),
        Column("Versus", "", [pair.groups[0] for pair in pairs]),
        Column(
            "p",
            "from all peaks together, corrected for the number of pairs",
            [pair.p for pair in pairs],
            shuffled_p,
        ),
        Column("Reading", "a pair differs when its p is 0.05 or less", readings),
    ]
    return Table("pairs", "Which groups differ from which", shown, note, print_rows=_MOST_PAIRS)


def _markers(rows: pd.DataFrame, results: ClientResults) -> Table:
    notes = [
        "; ".join(filter(None, [note, "also in blanks" if in_blanks else ""]))
        for note, in_blanks in zip(rows["note"].fillna(""), rows["in_blanks"].eq(True), strict=True)
    ]
    shown = filled(
        *columns.peak(rows),
        columns.candidates(rows, results),
        *columns.comparison(rows, results),
        columns.fold_change(rows, results),
        columns.fold_change_interval(rows),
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
    if rows["q"].isna().all():
        note = "They cannot be tested fairly, and are not markers."
        return Table("markers", "The largest differences, at face value", shown, note)
    if not total:
        note = "Some peaks rank first even when nothing differs. These are not markers."
        title = "The peaks that come closest to differing"
        return Table("markers", title, shown, note, faint=[True] * len(rows))
    note = f"These are the leading {len(rows)} of {total:,}. " if total > len(rows) else ""
    note += "The peaks were picked as the best, so expect smaller changes in new samples."
    title = _TITLES.get(results.verdict.code, "Unconfirmed differences")
    return Table("markers", title, shown, note)
