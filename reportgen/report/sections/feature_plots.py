"""Pictures of single features: their values in every sample, and their shapes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.extract.pictures import Profiles
from reportgen.feature_table import FeatureTable, Sample
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, PALE, Style, group_styles, stage_styles
from reportgen.report.figures.common import UNGROUPED, dot_plot, height_for, scatter, upright
from reportgen.report.figures.description import (
    Axis,
    Band,
    Dots,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Panel,
    line_key,
)
from reportgen.report.figures.scales import Scale
from reportgen.report.peak_words import peak_label, peak_title, tentative_note
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

_SIZE = "Peak size"


def pictures(
    figure_id: str, title: str, rows: pd.DataFrame, results: ClientResults
) -> Figure | None:
    """The picture that shows these peaks best: their shapes by group, or else their values."""
    if rows.empty:
        return None
    shapes = None if results.outcome else close_ups(figure_id, f"{title}, close up", rows, results)
    # With visits, the time course draws the values, and one row for each arm would mix them.
    if shapes or results.courses is not None:
        return shapes
    return sample_values(figure_id, f"{title}{how_drawn(results)}", "", rows, results)


def how_drawn(results: ClientResults) -> str:
    """The end of the title of `sample_values`."""
    if not (outcome := results.outcome):
        return ", sample by sample"
    return " and the risk" if outcome.kind == "survival" else f" against {outcome.name}"


def measured_values(table: FeatureTable) -> Floats:
    """Samples by features, with NaN where a value was only filled in."""
    return np.where(table.filled_in, np.nan, table.values)


def lane_styles(results: ClientResults) -> dict[str, Style]:
    """The groups or the stages, by which samples are set apart."""
    return stage_styles(results.outcome.levels) if results.outcome else group_styles(results.groups)


def lane(sample: Sample, results: ClientResults) -> str:
    """The sample's group or stage; "" if it has neither."""
    if results.outcome and results.outcome.levels and sample.observed:
        return results.outcome.levels[int(sample.observed.value)]
    return sample.group or ""


def sample_values(
    figure_id: str, title: str, caption: str, rows: pd.DataFrame, results: ClientResults
) -> Figure:
    """Each peak by group or stage, or against a number. A survival time is never drawn."""
    outcome, training = results.outcome, results.table.training
    if outcome and outcome.kind == "survival":
        return _hazard_ratios(figure_id, title, rows)
    kept = [row for row, s in enumerate(training.samples) if s.group not in results.set_aside]
    training = training.take(kept)
    values = measured_values(training).T[[training.features.ids.index(id_) for id_ in rows["id"]]]
    peaks, names = (
        list(zip(map(peak_title, rows.itertuples()), values, strict=True)),
        training.names,
    )
    if outcome and outcome.kind == "number":
        truth = [
            sample.observed.value if sample.observed else np.nan for sample in training.samples
        ]
        x, panels = Scale.of(outcome.name, truth, outcome.unit), []
        for name, own in peaks:
            y = Scale.of(_SIZE, own)
            panels.append(scatter(x.place(truth), y.place(own), names, x.axis, y.axis, name))
        words, height = "Each point is a training sample.", 160
    else:
        styles = lane_styles(results) or {"all samples": UNGROUPED}
        kinds = [lane(sample, results) or "all samples" for sample in training.samples]
        panels = [
            dot_plot(own, kinds, styles, names, Scale.of(_SIZE, own, "a.u."), name)
            for name, own in peaks
        ]
        words = "Each point is a training sample, and a bar marks the median."
        height = min(76 + 22 * len(styles), 300)
    if np.isnan(values).any():
        words += " At “n.d.”, the peak was not detected."
    caption = f"{words} {caption}".strip() + tentative_note(rows)
    return Figure(figure_id, title, caption, panels, columns=min(len(panels), 3), height=height)


def _hazard_ratios(figure_id: str, title: str, rows: pd.DataFrame) -> Figure:
    ratio, low, high = (np.log2(rows[f"hazard_ratio{end}"]) for end in ("", "_low", "_high"))
    x = Axis.around("Hazard ratio (log scale)", [0], low, high)
    # Halves and doubles or, over a short range, steps between them as well.
    marked = 2.0 ** np.arange(-12, 13, 1 + int(x.end - x.start) // 8)
    if x.end - x.start < 3:
        marked = np.r_[marked, 0.7, 1.5, 3]
    ticks = {float(np.log2(at)): f"{at:.3g}" for at in marked if x.start < np.log2(at) < x.end}
    names, places = list(map(peak_label, rows.itertuples())), np.arange(len(rows))
    y = Axis.rows(names)
    marks: list[Mark] = [
        upright(0, y),
        Line.segments((low, high), (places, places), GREY),
        Dots(ratio, places, UNGROUPED, names, 7),
    ]
    caption = (
        "Each dot is a peak’s hazard ratio, with its 95 % interval. Right of the dashed line, a "
        "higher peak goes with an earlier event; left of it, with a later one."
    )
    panel = Panel(replace(x, ticks=ticks), y, marks)
    return Figure(
        figure_id, title, caption + tentative_note(rows), [panel], height=height_for(len(rows))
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
        f"Each line is {'a group’s' if results.groups else 'the'} median spectrum, and its band "
        "holds the middle half of the training samples. The peak is measured between the "
        "dashed lines."
    )
    key = line_key(group_styles(results.groups))
    if len(results.groups) > MOST_GROUPS_IN_PAIRS:
        key = [KeyEntry("the median of each other group", PALE)]
        caption += " The group that is named above a plot is in colour."
    panels = [
        _close_up(row, results.profiles, group_styles(results.groups)) for row in rows.itertuples()
    ]
    return Figure(figure_id, title, caption + tentative_note(rows), panels, key, 3, 126)
