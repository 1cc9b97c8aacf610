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
from reportgen.report.sections.volcano import volcano
from reportgen.report.tables import Column, Table, filled

_MOST_MARKERS, _WITHOUT_MARKERS, _MOST_PAIRS = 10, 5, 10
_TITLES = {
    "difference": "Candidate markers",
    "confounded": "{} that may not be biological",
    "not_reproduced": "{} in the training samples, still to be reproduced",
}


def build(results: ClientResults) -> dict[str, Any]:
    markers, found = results.markers, significant(results)
    rows = found.head(_MOST_MARKERS) if len(found) else markers.leading.head(_WITHOUT_MARKERS)
    drawn = (found if markers.tested else markers.leading).head(most_drawn(results))
    title = "The leading peaks" if markers.tested else "The strongest peaks"
    can_test = markers.table["q"].notna().any()
    return {
        "n_features": len(results.features),
        "can_test": can_test,
        "pairs": _pairs(results.comparison.pairs) if results.comparison else None,
        # Groups that cannot be tested still have a fold change to show, but an outcome has nothing.
        "markers": _markers(rows, results) if can_test or markers.contrasts else None,
        "volcano": volcano(results, found.head(_MOST_MARKERS)) if markers.tested else None,
        "close_ups": plots.pictures("close-ups", title, drawn, results),
    } | targets.build(results)


def most_drawn(results: ClientResults) -> int:
    """With an outcome, page 1 shows no peak, so more are drawn here."""
    if not results.outcome:
        return 3
    return _MOST_MARKERS if results.outcome.kind == "survival" else 6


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
    floors = {pair.p for pair in pairs if pair.at_floor}
    shown = [
        Column("Group", "", [pair.groups[1] for pair in pairs]),
        Column("Versus", "", [pair.groups[0] for pair in pairs]),
        Column(
            "p",
            "from all peaks together, corrected for the number of pairs",
            [pair.p for pair in pairs],
            lambda p: shuffled_p(p, at_floor=p in floors),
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
        columns.change(rows, results),
        columns.change_interval(rows, results),
        columns.q_value(rows),
        Column(
            "AUC",
            "how well this peak alone separates the two. 0.5 is chance; 0 and 1 are perfect",
            rows["auc"],
            formats.score,
        ),
        *columns.detected(rows, results),
        Column("Note", "what else the peak may be", notes),
    )
    total, found = results.markers.significant, "Links" if results.outcome else "Differences"
    if rows["q"].isna().all():
        note = "They cannot be tested fairly, and are not markers."
        return Table("markers", "The largest differences, at face value", shown, note)
    if not total:
        note = "Some peaks rank first by chance alone. These are not markers."
        title = f"The peaks that come closest to {'a link' if results.outcome else 'differing'}"
        return Table("markers", title, shown, note, faint=[True] * len(rows))
    note = f"These are the leading {len(rows)} of {total:,}. " if total > len(rows) else ""
    note += "The peaks were picked as the best, so expect them to do less well in new samples."
    title = _TITLES.get(results.verdict.code, f"Unconfirmed {found.lower()}").format(found)
    return Table("markers", title, shown, note)
