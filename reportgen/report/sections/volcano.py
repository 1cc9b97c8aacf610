"""The volcano plot: how large each peak's change is, against how sure."""

import numpy as np
import pandas as pd

from reportgen.markers.statistics import SIGNIFICANT
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import DIVERGING, INK, Style, group_styles
from reportgen.report.figures.common import level, points_by
from reportgen.report.figures.description import Axis, Figure, Panel, PointLabels, symbol_key
from reportgen.report.peak_words import peak_label, peak_title, tentative_note
from reportgen.report.sections.feature_columns import as_tested, ranked
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_FEWEST_LABELS, _SHORT_LABEL = 3, 8


def volcano(results: ClientResults, leading: pd.DataFrame) -> Figure | None:
    """Each of the `leading` rows is labelled in its comparison."""
    table, title = _with_x(as_tested(results.markers.table))
    rows = table[np.isfinite(table["x"]) & table["adjusted_p"].notna()]
    if rows.empty:
        return None
    kinds, styles = _kinds(rows, results)
    sides = ["id", "group_1", "group_2"]
    is_leading = rows.set_index(sides).index.isin(leading.set_index(sides).index)
    rows = rows.assign(
        y=-np.log10(rows["p"].clip(lower=1e-300)),
        kind=kinds.where(rows["q"] < SIGNIFICANT, ""),
        labelled=is_leading | (rows["target"] != ""),
        pair="" if results.outcome else rows["group_2"] + " against " + rows["group_1"],
    )
    reach = 1.15 * max([0.5, *rows["x"].abs()])
    across, up = Axis(title, -reach, reach), Axis("−log₁₀ p", 0, 1.12 * max([2, *rows["y"]]))
    in_pairs = len(results.groups) <= MOST_GROUPS_IN_PAIRS
    parts = rows.groupby("pair", sort=False) if in_pairs else [("", rows)]
    panels = [_panel(own, styles, across, up, pair) for pair, own in parts]

    is_wordy = any(len(peak_label(row)) > _SHORT_LABEL for row in leading.itertuples())
    effect = "link" if results.outcome else "change"
    caption = (
        f"Each point is a peak{'' if in_pairs else ' in one comparison'}. The farther from the "
        f"middle, the greater the {effect}; the higher, the stronger the evidence. One peak in "
        "twenty passes the dashed line (p = 0.05) by chance, so only those with q < 0.05 count. "
    )
    if results.markers.significant:
        caption += "They are in colour, and the leading ones are labelled."
        caption += tentative_note(rows[rows["kind"] != ""])
    else:
        caption += "Here there is none."
    if missing := len(table) - len(rows):
        caption += f" Left out: {missing:,} for which no {effect} or p could be worked out."
    return Figure(
        "volcano",
        f"Size of the {effect} and strength of the evidence, for every peak",
        caption,
        panels,
        symbol_key({kind: style for kind, style in styles.items() if kind in set(rows["kind"])}),
        min(len(panels), 2 if is_wordy else 3),
        190 if in_pairs else 280,
    )


def _with_x(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if "correlation" in table:
        return table.assign(x=table["change"]), "Correlation"
    title = "log₂ hazard ratio" if "hazard_ratio" in table else "log₂ fold change"
    return table.assign(x=np.log2(table["change"].where(table["change"] > 0))), title


def _kinds(rows: pd.DataFrame, results: ClientResults) -> tuple[pd.Series, dict[str, Style]]:
    """Say which way each peak points, and return the style of each way."""
    if outcome := results.outcome:
        topic = "the risk" if outcome.kind == "survival" else outcome.name
        falls, rises = f"falls with {topic}", f"rises with {topic}"
        styles = {falls: Style(DIVERGING[0]), rises: Style(DIVERGING[-1], "square")}
        return (rows["x"] > 0).map({False: falls, True: rises}), styles
    sides = {rows["group_1"].iloc[0]: Style(INK, "diamond")} | group_styles(results.groups)
    higher = rows["group_2"].where(rows["x"] > 0, rows["group_1"])
    return "higher in " + higher, {f"higher in {name}": style for name, style in sides.items()}


def _panel(rows: pd.DataFrame, styles: dict[str, Style], x: Axis, y: Axis, title: str) -> Panel:
    names = [": ".join(filter(None, [peak_title(row), row.pair])) for row in rows.itertuples()]
    marks = points_by(rows["x"], rows["y"], list(rows["kind"]), styles, names)
    best = ranked(rows[rows["kind"] != ""]).index[:_FEWEST_LABELS]
    top = ranked(rows[rows["labelled"] | rows.index.isin(best)])
    labels = PointLabels(top["x"], top["y"], list(map(peak_label, top.itertuples())))
    return Panel(x, y, [level(-np.log10(SIGNIFICANT), x), *marks, labels], title)
