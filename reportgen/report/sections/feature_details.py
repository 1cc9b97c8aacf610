"""The leading features with their means, CVs and p values."""

from typing import Any

import pandas as pd

from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.sections import feature_columns as columns
from reportgen.report.sections.feature_plots import pictures
from reportgen.report.sections.features import most_drawn, significant
from reportgen.report.tables import Column, Table, filled
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_FURTHER_CLOSE_UPS = 9


def build(results: ClientResults) -> dict[str, Any]:
    further = significant(results)[most_drawn(results) :][:_FURTHER_CLOSE_UPS]
    means_apart = 2 < len(results.groups) <= MOST_GROUPS_IN_PAIRS
    return {
        "leading": _leading(results, means_apart),
        "by_group": _by_group(results) if means_apart else None,
        "ranges": _ranges(results),
        "identities": _identities(results),
        "profiles": pictures("profiles", "The next leading features", further, results),
    }


def _leading(results: ClientResults, means_apart: bool) -> Table:
    rows, compared = results.markers.leading, results.markers.tested
    shown = [
        *columns.identity(rows),
        *columns.comparison(rows, results),
        *([] if means_apart else [*columns.means(rows, results), *columns.cvs(rows, results)]),
        *([columns.change(rows, results)] if means_apart or results.outcome else []),
        *columns.tests(rows, results),
        *(
            Column(
                "Picked",
                "the share of cross-validation folds in which it was among the leading features",
                rows["selected_share"],
                formats.percent,
            ),
            Column(
                "Replicate CV",
                "the scatter between repeated measurements of one sample",
                rows["replicate_cv"],
                formats.percent,
            ),
        ),
        columns.candidates(rows, results),
    ]
    kind = "leading" if compared else "strongest"
    title = f"The {len(rows)} {kind} features" if len(rows) > 1 else f"The {kind} feature"
    faint = list(rows["q"] >= SIGNIFICANT)
    note = "Grey rows have q ≥ 0.05, and may be chance." if any(faint) else ""
    return Table("leading-features", title, filled(*shown), note, faint=faint)


def _by_group(results: ClientResults) -> Table:
    rows = results.markers.leading
    shown = [*columns.identity(rows), *columns.by_group(rows["id"], results)]
    return Table("group-means", "The same features in every group", filled(*shown))


def _ranges(results: ClientResults) -> Table | None:
    rows: pd.DataFrame | None = results.markers.ranges
    if rows is None or rows.empty or not results.features.has_mz:
        return None
    shown = [
        Column("From", "the ends of the range", rows["low_mz"], formats.mz, "m/z"),
        Column("To", "the ends of the range", rows["high_mz"], formats.mz, "m/z"),
        Column("Features", "how many overlap in it", rows["features"], formats.whole),
        Column("Best", "the leading feature in it, which the other columns describe", rows["id"]),
        *columns.comparison(rows, results),
        *([] if results.outcome else [columns.change(rows, results)]),
        Column("Wilcoxon p", "from the two-sided rank test", rows["wilcoxon_p"], formats.p_value),
        columns.q_value(rows),
    ]
    note = "Features with q < 0.05 or in the model are merged where they overlap."
    return Table("ranges", "The features as m/z ranges", filled(*shown), note, "marker_ranges", 20)


def _identities(results: ClientResults) -> Table | None:
    found = results.naming.candidates if results.naming else {}
    matches = [(id_, each) for id_ in results.features.ids for each in found.get(id_, ())]
    if not matches:
        return None
    best = columns.ranked(results.markers.table).drop_duplicates("id").set_index("id", drop=False)
    rows = best.loc[[id_ for id_, _ in matches]]
    shown = filled(
        *columns.peak(rows),
        Column("Candidate", "", [each.name for _, each in matches]),
        Column("Listed m/z", "", [each.mz for _, each in matches], "{:.3f}".format),
        Column(
            "Error (ppm)",
            "of the peak from the listed m/z, after any offset",
            [each.error_ppm for _, each in matches],
            columns.ppm,
        ),
        columns.q_value(rows),
    )
    note = "A peak has a row for each candidate, the nearest first."
    return Table("identities", "Tentative identities", shown, note, print_rows=100)
