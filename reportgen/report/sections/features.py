"""Which peaks differ between the groups?"""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.contrasts import MOST_GROUPS_IN_PAIRS
from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report import formats
from reportgen.report.colours import GREY, INK, PALE, Style, group_styles
from reportgen.report.figures.common import level, points_by, upright
from reportgen.report.figures.description import (
    Axis,
    Band,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Panel,
    line_key,
    symbol_key,
)
from reportgen.report.sections import feature_columns as columns
from reportgen.report.tables import Column, Table
from reportgen.results import Results

TITLE = "Features"


def build(results: Results) -> dict[str, Any]:
    markers = results.markers
    compared = bool(markers.contrasts)
    claimed = results.verdict.code in ("difference", "confounded")
    return {
        "n_features": len(results.features),
        "leading": _leading(results),
        "by_group": _by_group(results) if 2 < len(results.groups) <= MOST_GROUPS_IN_PAIRS else None,
        "markers": _markers(results) if compared and (claimed or markers.significant) else None,
        "ranges": _ranges(results),
        "profiles": _profiles(results),
        "volcano": _volcano(results) if compared else None,
    }


def _which(results: Results) -> str:
    shown = len(results.markers.leading)
    if results.markers.used == shown and results.verdict.code != "no_difference":
        return "The features that the classifier uses"
    kind = "leading" if results.markers.contrasts else "strongest"
    return f"The {shown} {kind} features" if shown > 1 else f"The {kind} feature"


def _leading(results: Results) -> Table:
    rows = results.markers.leading
    shown = [
        *columns.identity(rows, list(rows["id"])),
        *columns.comparison(rows, results),
        *columns.means_and_cvs(rows, results),
        *columns.tests(rows, results),
    ]
    return Table("leading-features", _which(results), shown, "Each ID leads to the feature’s plot.")


def _by_group(results: Results) -> Table:
    rows = results.markers.leading
    shown = [*columns.identity(rows, list(rows["id"])), *columns.by_group(rows["id"], results)]
    return Table("group-means", "The same features in every group", shown)


def _markers(results: Results) -> Table:
    rows = results.markers.leading
    title = {"difference": "Candidate markers", "confounded": "Differences that may be technical"}
    if results.verdict.code not in title and (rows["q"] < SIGNIFICANT).any():
        rows = rows[rows["q"] < SIGNIFICANT]
    ends = list(zip(rows["fold_change_low"], rows["fold_change_high"], strict=True))
    links = [columns.plot_anchor(id_) for id_ in rows["id"]]
    shown = [
        Column("m/z", "the feature’s centre", rows["mz"], formats.mz, links=links),
        *columns.comparison(rows, results),
        columns.fold_change(rows, results),
        Column(
            "95 % interval",
            "of the fold change, which picking the leaders flatters",
            ends,
            lambda pair: formats.interval(pair, formats.number),
        ),
        columns.q_value(rows),
        Column(
            "AUC",
            "how well this feature alone parts the two: 0.5 is chance, 0 and 1 are perfect",
            rows["auc"],
            formats.score,
        ),
    ]
    optional = {
        "selected_share": ("Selected", "in what share of the folds it was among the leading"),
        "replicate_cv": ("Replicate CV", "the scatter between repeated measurements of a sample"),
    }
    shown += [
        Column(*words, rows[name], formats.percent)
        for name, words in optional.items()
        if rows[name].notna().any()
    ]
    notes = [
        "; ".join(filter(None, [note, "also in blanks" if in_blanks else ""]))
        for note, in_blanks in zip(rows["note"].fillna(""), rows["in_blanks"].eq(True), strict=True)
    ]
    if any(notes):
        shown.append(Column("Note", "probable, from masses and correlations", notes))
    faint = list(rows["q"] >= SIGNIFICANT)
    note = "Grey rows have q ≥ 0.05, and are not shown to differ." * any(faint)
    heading = title.get(results.verdict.code, "Unconfirmed differences")
    if all(faint):
        heading = f"{_which(results)}: size of the change"
    return Table("markers", heading, shown, note, faint=faint)


def _ranges(results: Results) -> Table | None:
    rows = results.markers.ranges
    if rows is None or rows.empty or not results.markers.contrasts:
        return None
    shown = [
        Column("From", "the ends of the range", rows["low_mz"], formats.mz, "m/z"),
        Column("To", "the ends of the range", rows["high_mz"], formats.mz, "m/z"),
        Column("Features", "how many overlap in it", rows["features"], formats.whole),
        Column("Best", "the one with the smallest p, which the figures are of", rows["id"]),
        *columns.comparison(rows, results),
        columns.fold_change(rows, results),
        Column("Wilcoxon p", "two-sided, from ranks", rows["wilcoxon_p"], formats.p_value),
        columns.q_value(rows),
    ]
    note = "Features with q < 0.05 or in the model, merged where they overlap."
    return Table("ranges", "The features as m/z ranges", shown, note, "marker_ranges", 20)


def _profile(row: Any, results: Results) -> Panel:
    profiles, styles = results.profiles, group_styles(results.groups)
    first, stop = np.searchsorted(profiles.mz, [row.mz - row.width, row.mz + row.width])
    part = slice(max(first - 1, 0), stop + 1)
    mz, title = profiles.mz[part], f"m/z {formats.mz(row.mz)}"
    shown = {name: quartiles[:, part] for name, quartiles in profiles.quartiles.items()}
    y = Axis.around("Intensity", [0], *shown.values())
    marks: list[Mark] = [upright(row.mz + side * row.width / 2, y) for side in (-1, 1)]
    if len(shown) > MOST_GROUPS_IN_PAIRS:
        others = [np.r_[q[1], np.nan] for name, q in shown.items() if name != row.group_2]
        marks.append(
            Line(np.tile(np.r_[mz, np.nan], len(others)), np.concatenate(others), PALE, 0.7)
        )
        shown, title = {row.group_2: shown[row.group_2]}, f"{title}, {row.group_2}"
    for name, (low, median, high) in shown.items():
        colour = styles.get(name, Style(INK)).colour
        marks += [Band(mz, low, high, colour), Line(mz, median, colour, 1.3, name=name)]
    return Panel(Axis("m/z", mz[0], mz[-1]), y, marks, title, columns.plot_anchor(row.id))


def _profiles(results: Results) -> Figure:
    caption = (
        "Lines are medians of the processed training spectra, and bands run from the 25th to the "
        "75th percentile. The dashed lines enclose the feature’s width."
    )
    key = line_key(group_styles(results.groups))
    if len(results.groups) > MOST_GROUPS_IN_PAIRS:
        key = [KeyEntry("the median of each other group", PALE)]
        caption += " The group that is named above a plot is in colour."
    panels = [_profile(row, results) for row in results.markers.leading.itertuples()]
    return Figure("profiles", f"{_which(results)}, close up", caption, panels, key, 3, 126)


def _volcano(results: Results) -> Figure:
    table, styles = results.markers.table, group_styles(results.groups)
    rows = table[table["fold_change"] > 0]
    x, y = np.log2(rows["fold_change"]), -np.log10(rows["wilcoxon_p"].clip(lower=1e-300))
    higher = rows["group_2"].where(x > 0, rows["group_1"])
    kinds = higher.where(rows["q"] < SIGNIFICANT, "")
    key = {f"q < 0.05, higher in {name}": style for name, style in styles.items()}
    if len(styles) > MOST_GROUPS_IN_PAIRS:
        key = styles | {"lower in one group": Style(GREY)}
        styles = styles | {results.markers.contrasts[0].group_1: Style(GREY)}
    contrasts, panels = results.markers.contrasts, []
    in_pairs = len(results.groups) <= MOST_GROUPS_IN_PAIRS
    reach = 1.08 * max([0.5, *x.abs()])
    across = Axis("log₂ fold change", -reach, reach)
    up = Axis("−log₁₀ Wilcoxon p", 0, 1.08 * max([2, *y]))
    titles = rows["group_2"] + " over " + rows["group_1"]
    for title in [f"{c.group_2} over {c.group_1}" for c in contrasts] if in_pairs else [""]:
        own = titles == title if title else pd.Series(True, rows.index)
        names = list(rows["id"][own] + ": " + titles[own])
        marks = points_by(x[own], y[own], list(kinds[own]), styles, names)
        panels.append(Panel(across, up, [level(-np.log10(SIGNIFICANT), across), *marks], title))
    caption = (
        "Each point is a feature"
        + ("" if in_pairs else " in one group against all others")
        + ": farther from the middle is a larger change, higher is a smaller p. The dashed line "
        "is p = 0.05, which one feature in twenty passes by chance; pale points have q ≥ 0.05."
    )
    if missing := len(table) - len(rows):
        caption += f" Not shown: {missing:,} with no fold change, as a mean is not positive."
    shown_key = symbol_key(key) if results.markers.significant else []
    columns_ = min(len(panels), 3)
    return Figure(
        "volcano",
        "Volcano plot",
        caption,
        panels,
        shown_key,
        columns_,
        230 if columns_ == 1 else 180,
    )
