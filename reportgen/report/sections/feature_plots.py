"""Pictures of features: close-ups, the values of single samples, and the volcano plot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.extract.pictures import Profiles
from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, PALE, Style, group_styles
from reportgen.report.figures.common import dot_plot, level, points_by, upright
from reportgen.report.figures.description import (
    Axis,
    Band,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Panel,
    PointLabels,
    line_key,
    symbol_key,
)
from reportgen.report.figures.scales import Scale
from reportgen.report.sections.feature_columns import (
    as_tested,
    peak_label,
    peak_title,
    ranked,
    tentative_note,
)
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_FEWEST_LABELS = 4


def sample_values(
    figure_id: str, title: str, caption: str, rows: pd.DataFrame, results: ClientResults
) -> Figure:
    training = results.table.training
    kept = [row for row, s in enumerate(training.samples) if s.group not in results.set_aside]
    training = training.take(kept)
    values = dict(zip(training.features.ids, training.values.T, strict=True))
    styles = group_styles(results.groups) or {"all samples": Style(INK)}
    groups, names = [s.group or "all samples" for s in training.samples], training.names
    panels = [
        dot_plot(
            values[row.id],
            groups,
            styles,
            names,
            Scale.of("Peak size", values[row.id], "a.u."),
            peak_title(row),
        )
        for row in rows.itertuples()
    ]
    return Figure(
        figure_id,
        title,
        f"Each point is a training sample, and a bar marks the median. {caption}".strip()
        + tentative_note(rows),
        panels,
        columns=min(len(panels), 3),
        height=min(76 + 22 * len(styles), 340),
    )


def _close_up(row: Any, profiles: Profiles, styles: Mapping[str, Style]) -> Panel:
    first, stop = np.searchsorted(profiles.mz, [row.mz - row.width, row.mz + row.width])
    part = slice(max(first - 1, 0), stop + 1)
    mz, title = profiles.mz[part], peak_title(row)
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
    return Panel(Axis("m/z", mz[0], mz[-1]), y, marks, title)


def close_ups(
    figure_id: str, title: str, rows: pd.DataFrame, results: ClientResults
) -> Figure | None:
    """Return None for peak lists and tables, which hold no peak's shape."""
    if rows.empty or not results.profiles or results.resolved["input"] != "profile":
        return None
    caption = (
        "Each line is a group’s median spectrum, and its band holds the middle half of the "
        "training samples. The peak is measured between the dashed lines."
    )
    key = line_key(group_styles(results.groups))
    if len(results.groups) > MOST_GROUPS_IN_PAIRS:
        key = [KeyEntry("the median of each other group", PALE)]
        caption += " The group that is named above a plot is in colour."
    panels = [
        _close_up(row, results.profiles, group_styles(results.groups)) for row in rows.itertuples()
    ]
    return Figure(figure_id, title, caption + tentative_note(rows), panels, key, 3, 126)


def volcano(results: ClientResults, leading: pd.DataFrame) -> Figure | None:
    """Each of the `leading` rows is labelled in its comparison."""
    table, styles = as_tested(results.markers.table), group_styles(results.groups)
    rows = table[(table["change"] > 0) & table["adjusted_p"].notna()]
    if rows.empty:
        return None
    x, y = np.log2(rows["change"]), -np.log10(rows["p"].clip(lower=1e-300))
    higher = rows["group_2"].where(x > 0, rows["group_1"])
    kinds = higher.where(rows["q"] < SIGNIFICANT, "")
    key = {f"q < 0.05, higher in {name}": style for name, style in styles.items()}
    contrasts, in_pairs = results.markers.contrasts, len(styles) <= MOST_GROUPS_IN_PAIRS
    if not in_pairs:
        styles = styles | {contrasts[0].group_1: Style(GREY)}
        key = {f"higher in {name}": style for name, style in styles.items()}
    reach = 1.15 * max([0.5, *x.abs()])
    across = Axis("log₂ fold change", -reach, reach)
    up = Axis("−log₁₀ p", 0, 1.12 * max([2, *y]))
    sides = ["id", "group_1", "group_2"]
    to_label = (rows["target"] != "") | rows.set_index(sides).index.isin(
        leading.set_index(sides).index
    )
    words = {row.id: peak_title(row) for row in rows.drop_duplicates("id").itertuples()}
    titles, panels = rows["group_2"] + " against " + rows["group_1"], []
    for title in [f"{c.group_2} against {c.group_1}" for c in contrasts] if in_pairs else [""]:
        own = titles == title if title else pd.Series(True, rows.index)
        names = [
            f"{words[id_]}: {pair}" for id_, pair in zip(rows["id"][own], titles[own], strict=True)
        ]
        marks = points_by(x[own], y[own], list(kinds[own]), styles, names)
        best = ranked(rows[own & (kinds != "")]).index[:_FEWEST_LABELS]
        top = list(dict.fromkeys([*ranked(rows[own & to_label]).index, *best]))
        labels = PointLabels(x[top], y[top], [*map(peak_label, rows.loc[top].itertuples())])
        line = level(-np.log10(SIGNIFICANT), across)
        panels.append(Panel(across, up, [line, *marks, labels], title))
    caption = (
        "Each point is a peak"
        + ("" if in_pairs else " in one comparison")
        + ". The farther from the middle, the larger the change; the higher, the stronger the "
        "evidence. One peak in twenty passes the dashed line (p = 0.05) by chance, so only "
        "coloured points (q < 0.05) are shown to differ."
    )
    if results.markers.significant:
        caption += " The leading ones are labelled." + tentative_note(rows[kinds != ""])
    if missing := len(table) - len(rows):
        caption += f" Left out: {missing:,} for which no fold change or p could be worked out."
    columns = min(len(panels), 3)
    return Figure(
        "volcano",
        "Size of the change and strength of the evidence, for every peak",
        caption,
        panels,
        symbol_key(key) if results.markers.significant else [],
        columns,
        200,
    )
