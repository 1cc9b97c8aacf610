"""What the page carries so that a reader can look at any feature and any spectrum."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.extract.pictures import Gel, Trace, evenly
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import GREY, INK, Style
from reportgen.report.figures.scales import log_knee
from reportgen.report.packing import pack_curve, pack_numbers
from reportgen.report.peak_words import peak_name
from reportgen.report.sections.feature_columns import as_tested, change, ranked
from reportgen.report.sections.feature_plots import lane, lane_styles, measured_values
from reportgen.report.sections.preprocessing import not_averaged
from reportgen.report.sections.quality import spectrum_notes
from reportgen.report.tables import Table
from reportgen.report.vocabulary import set_name
from reportgen.spectra.features import Features
from reportgen.study.contrasts import MOST_GROUPS_IN_PAIRS

Json = dict[str, Any]

MOST_NUMBERS = 800_000
"""For all features together. Beyond it, the page carries the leading ones."""
MOST_PEAKS = 500_000
"""For all spectra together; only a wide peak table has so many."""
_CLOSE_UP_POINTS = 25
_NUMBERS_PER_COMPARISON = 10
"""The room that one line of statistics takes, counted in numbers."""


def explorer_data(view: ClientResults, tables: Sequence[Table], gel_shown: bool) -> Json:
    """Only what the page itself leads to, so that a hidden section leaves no data behind."""
    cells = (next(filter(None, column.opens), "") for table in tables for column in table.columns)
    kinds = {json.loads(cell)[0] for cell in cells if cell}
    return {
        "feature": _features(view) if "feature" in kinds else None,
        "spectrum": _spectra(view.gel) | _remarks(view) if view.gel and gel_shown else None,
    }


def _features(view: ClientResults) -> Json:
    samples, features, styles = view.table.samples, view.features, lane_styles(view)
    comparisons = [(c.group_1, c.group_2) for c in view.markers.contrasts]
    in_pairs = len(view.groups) <= MOST_GROUPS_IN_PAIRS
    quartiles = view.profiles.quartiles if view.profiles else {}
    # With many groups, a median for each; else the three quartiles.
    curves = {name: rows if in_pairs else rows[1:2] for name, rows in quartiles.items()}
    each = len(samples) + _NUMBERS_PER_COMPARISON * len(comparisons)
    each += _CLOSE_UP_POINTS * sum(map(len, curves.values()))
    columns = _leading_columns(view, max(1, MOST_NUMBERS // each))
    ids = [features.ids[column] for column in columns]

    lanes = [(lane(sample, view), sample.set) for sample in samples]
    order = [*((name, "train") for name in styles), *sorted(set(lanes), key=_training_first)]
    place = {each: i for i, each in enumerate(dict.fromkeys(order))}
    rows = view.markers.table[view.markers.table["id"].isin(ids)]
    names = {row.id: peak_name(row) for row in rows.drop_duplicates("id").itertuples()}
    values = measured_values(view.table)[:, columns].T
    found = _statistics(rows, view) if view.markers.tested else {}
    return {
        "total": len(features),
        "items": [
            {
                "key": id_,
                "label": names[id_],
                "isSkewed": not (own <= 0).any() and bool(log_knee(own[own > 0])),
                "statistics": found.get(id_, []),
            }
            for id_, own in zip(ids, values, strict=True)
        ],
        "comparisons": comparisons,
        "inPairs": in_pairs,
        "number": _number(view),
        "fromPeaks": view.resolved["input"] != "profile",
        "samples": [sample.name for sample in samples],
        "lanes": [
            {"name": group or set_name(role), "isGroup": group in styles}
            | vars(styles.get(group) or Style(INK if role == "train" else GREY))
            for group, role in place
        ],
        "laneOfSample": [place[each] for each in lanes],
        "values": pack_numbers(values, exact=True),
        "curves": [{"name": name} | vars(styles.get(name, Style(INK))) for name in curves],
    } | (
        _close_ups(view.profiles.mz, curves, features.where(np.array(columns)))
        if view.profiles
        else {}
    )


def _number(view: ClientResults) -> Json | None:
    """Where the outcome is a number, each sample's."""
    if not (view.outcome and view.outcome.kind == "number"):
        return None
    name, unit = view.outcome.name, view.outcome.unit
    values = [sample.observed and sample.observed.value for sample in view.table.samples]
    return {"title": f"{name} ({unit})" if unit else name, "values": values}


def _training_first(of_set: tuple[str, str]) -> tuple[bool, str, str]:
    return of_set[1] != "train", *of_set


def _leading_columns(view: ClientResults, most: int) -> list[int]:
    """Return, in the table's order, the targets and then the leading features."""
    rows = view.markers.table
    named = rows.loc[rows["target"] != "", "id"]
    chosen = set(
        list(dict.fromkeys([*named, *view.markers.leading["id"], *ranked(rows)["id"]]))[:most]
    )
    return [column for column, id_ in enumerate(view.features.ids) if id_ in chosen]


def _close_ups(grid_mz: Floats, curves: Mapping[str, Floats], features: Features) -> Json:
    mz, width = features.mz, features.width_da
    # A close-up goes past the feature to either side, and over a whole peak.
    step = np.interp(mz, grid_mz[1:], np.diff(grid_mz))
    reach = np.maximum(1.5 * width, np.minimum(12 * step, 4 * width))
    at = mz[:, None] + reach[:, None] * np.linspace(-1, 1, _CLOSE_UP_POINTS)
    heights = [np.interp(at, grid_mz, row) for rows in curves.values() for row in rows]
    return {
        "places": np.column_stack([mz, width, reach]).tolist(),
        "closeUps": pack_numbers(np.stack(heights, axis=1)),
    }


def _statistics(rows: pd.DataFrame, view: ClientResults) -> dict[str, list[str]]:
    """By feature, a line for each comparison, in their order."""
    column, lines = change(rows, view), defaultdict(list)
    for row, size in zip(as_tested(rows).itertuples(), column.cells, strict=True):
        name = "unadjusted fold change" if row.unadjusted else column.header.lower()
        lines[row.id].append(f"{name} {size.removesuffix('*')}, q {formats.p_value(row.q)}")
    return lines


def _spectra(gel: Gel) -> Json:
    traces, lanes = gel.traces, dict(zip(gel.files, gel.lanes, strict=True))
    most_peaks = max(1, *(len(trace.peaks_mz) for trace in traces.by_file.values()))
    carried = evenly(list(traces.by_file.items()), max(1, MOST_PEAKS // most_peaks))
    grids = {"mz": traces.mz, "backgroundMz": traces.background_mz}
    return {
        "total": gel.of_spectra + len(traces.by_file) - len(gel.files),
        "items": [
            {"key": name, "label": name, "lane": set_name(lanes.get(name, "blank"))} | _trace(trace)
            for name, trace in carried
        ],
        "range": [float(gel.mz[0]), float(gel.mz[-1])],
    } | {name: pack_numbers(mz, exact=True) for name, mz in grids.items() if mz is not None}


def _remarks(view: ClientResults) -> Json:
    notes = {name: f"{note[0].upper()}{note[1:]}." for name, note in spectrum_notes(view).items()}
    for name in view.spectra.loc[not_averaged(view.spectra), "name"]:
        notes[name] = f"{notes.get(name, '')} It was not averaged into its sample.".strip()
    return {"notDrawn": _not_drawn(view), "notes": list(notes.items())}


def _not_drawn(view: ClientResults) -> list[tuple[str, str]]:
    """Return the spectra that took no part in the pictures, each with a sentence on why."""
    found = []
    for name, reason, condition in (
        view.spectra[["name", "excluded", "condition"]].fillna("").values
    ):
        if reason:
            found.append((name, f"{name} is not drawn, because it was not used: {reason}."))
        elif condition != view.condition:
            why = f"it was measured as {condition}, and the pictures are of {view.condition}"
            found.append((name, f"{name} is not drawn, because {why}."))
    return found


def _trace(trace: Trace) -> Json:
    curves = {"raw": trace.raw, "background": trace.background}
    return {
        "peaksMz": pack_numbers(trace.peaks_mz, exact=True),
        "peakHeights": pack_numbers(trace.peak_heights),
    } | {name: pack_curve(curve) for name, curve in curves.items() if curve is not None}
