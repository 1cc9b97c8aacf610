"""What was done to the spectra, and what they look like afterwards."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.extract.pictures import Example
from reportgen.findings import count
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import INK, PEAK_GREEN, Style, group_styles
from reportgen.report.figures.common import level
from reportgen.report.figures.description import (
    Axis,
    Dots,
    Figure,
    KeyEntry,
    Line,
    Mark,
    Panel,
)
from reportgen.report.figures.gels import gel_figures
from reportgen.report.tables import Column, Table, filled, open_spectrum
from reportgen.report.vocabulary import set_name

_MOST_PANELS = 24
_BACKGROUND = "#e08a00"


def build(results: ClientResults) -> dict[str, Any]:
    peaks = used_spectra(results)["peaks"]
    return {
        "n_spectra": len(peaks),
        "n_spare": not_averaged(used_spectra(results)).sum(),
        "peaks": (peaks.min(), peaks.max()),
        "parameters": _parameters(results),
        "spectra": _spectra(results),
        "example": results.example and _example(results.example, results),
        "gels": gel_figures(results.gel, results.resolved["input"] != "peak_table")
        if results.gel
        else [],
        "medians": medians(results),
        "differences": _differences(results),
    }


def used_spectra(results: ClientResults) -> pd.DataFrame:
    """The rows of the spectra that took part, in the condition that the report is about."""
    rows = results.spectra
    return rows[(rows["excluded"] == "") & (rows["condition"].fillna("") == results.condition)]


def not_averaged(rows: pd.DataFrame) -> pd.Series:
    """Mark the sound spectra that were left over when the groups' replicates were made equal."""
    return (rows["excluded"] == "") & (rows["set"] == "train") & ~rows["averaged"]


def spectrum_column(names: Iterable[str], results: ClientResults) -> Column:
    """On the screen, a click on a name shows the spectrum, or why it is not drawn."""
    names = list(names)
    opens = [open_spectrum(name) for name in names] if results.gel else []
    meaning = "the sample’s name, followed by a number where it has replicates"
    return Column("Spectrum", meaning, names, opens=opens)


def _intensity_title(results: ClientResults) -> str:
    plain = results.resolved["preprocessing.normalization"] == "none"
    return "Intensity (a.u.)" if plain else "Normalised intensity"


def _mz_axis(mz: Floats) -> Axis:
    return Axis("m/z", float(mz[0]), float(mz[-1]))


def _parameters(results: ClientResults) -> Table:
    table, meaning = results.parameters, "the value that was really used"
    if results.resolved["input"] == "profile":
        meaning += ". A window is a list of (m/z, full width) pairs, and is linear between them"
    columns = [
        Column("Setting", "its name in the study’s settings", table["name"]),
        Column(
            "Value",
            meaning,
            table["value"],
        ),
        Column(
            "Source",
            "whether it was set by the analyst, left at its default, taken from the data, assumed, "
            "or adjusted to fit the study",
            table["source"],
        ),
    ]
    return Table("parameters", "Parameters", columns, source="parameters", print_rows=80)


def _spectra(results: ClientResults) -> Table:
    table = results.spectra
    columns = [
        spectrum_column(table["name"], results),
        Column("Group", "", table["group"]),
        Column("Set", "only training samples shape the results", map(set_name, table["set"])),
        Column("Batch", "a plate, chip or day of measurement", table["batch"]),
        Column(
            "Background",
            "the area under the background, after normalisation",
            table["background"],
            formats.number,
        ),
        Column(
            "Noise", "the area under the noise, after normalisation", table["noise"], formats.number
        ),
        Column(
            "Factor",
            "what normalisation multiplied the spectrum by",
            table["norm_factor"],
            formats.number,
        ),
        Column("Peaks", "how many were detected", table["peaks"], formats.whole),
    ]
    if results.conditions:
        columns.insert(3, Column("Condition", "the protocol", table["condition"]))
    if table["subject"].nunique() < table["sample"].nunique():
        meaning = "samples with the same number come from the same subject"
        columns.insert(1, Column("Subject", meaning, table["subject"], formats.whole))
    flags = np.select(
        [table["excluded"] != "", not_averaged(table)], ["excluded", "not averaged"], ""
    )
    meaning = "such a spectrum has no part in its sample’s values"
    columns = filled(*columns, Column("Note", meaning, flags))
    rows = len(table) if len(table) <= 100 else 30
    return Table("spectra", "The spectra, one by one", columns, source="spectra", print_rows=rows)


def _example(one: Example, results: ClientResults) -> Figure:
    x = _mz_axis(one.mz)
    before = [
        Line(one.mz, one.raw, INK, 0.6, name="raw"),
        Line(one.mz, one.background, _BACKGROUND, 1.1, name="background"),
    ]
    names = [f"m/z {formats.mz(mz)}" for mz in one.peaks_mz]
    after: list[Mark] = [
        Line(one.mz, one.processed, INK, 0.6, name="processed"),
        Dots(one.peaks_mz, one.peak_heights, Style(PEAK_GREEN), names, 3),
    ]
    return Figure(
        "example",
        "One spectrum before and after pre-processing",
        f"A typical training spectrum, {one.file}, with {len(one.peaks_mz):,} detected peaks. The "
        "background should run along the foot of the peaks, without cutting into them.",
        [
            Panel(x, Axis.around("Intensity (a.u.)", one.raw, one.background), before, "Before"),
            Panel(x, Axis.around(_intensity_title(results), one.processed), after, "After"),
        ],
        [KeyEntry("background", _BACKGROUND), KeyEntry("detected peak", PEAK_GREEN, "circle")],
        height=200,
    )


def _small_multiples(
    mz: Floats, traces: Mapping[str, tuple[Floats, str]], y_title: str, zero_line: bool = False
) -> list[Panel]:
    shown = dict(list(traces.items())[:_MOST_PANELS])
    x, y = _mz_axis(mz), Axis.around(y_title, *(values for values, _ in shown.values()))
    beneath = [level(0, x)] if zero_line else []
    return [
        Panel(x, y, [*beneath, Line(mz, values, colour, 0.7, name=name)], name)
        for name, (values, colour) in shown.items()
    ]


def _columns(panels: int) -> int:
    return 1 if panels <= 3 else 2 if panels <= 8 else 3 if panels <= 12 else 4


def _height(panels: int) -> int:
    return 160 if panels == 1 else 115 if panels <= 12 else 92


def _left_out(n: int) -> str:
    return f" The first {_MOST_PANELS} of {n:,} are shown." if n > _MOST_PANELS else ""


def medians(results: ClientResults, figure_id: str = "medians") -> Figure | None:
    profiles, styles = results.profiles, group_styles(results.groups)
    if profiles is None:
        return None
    traces = {
        name: (quartiles[1], styles.get(name, Style(INK)).colour)
        for name, quartiles in profiles.quartiles.items()
    }
    title = "Median spectrum of each group" if len(traces) > 1 else "Median spectrum"
    caption = f"From the processed spectra of {count(profiles.samples, 'training sample')}."
    panels = _small_multiples(profiles.mz, traces, "Intensity")
    columns = _columns(len(traces))
    return Figure(
        figure_id,
        title,
        caption + _left_out(len(traces)),
        panels,
        (),
        columns,
        _height(len(traces)),
    )


def _differences(results: ClientResults) -> Figure | None:
    profiles, styles = results.profiles, group_styles(results.groups)
    if not (profiles and profiles.differences):
        return None
    traces = {
        f"{second} minus {first if first in styles else 'the rest'}": (
            values,
            INK if first in styles else styles[second].colour,
        )
        for (first, second), values in profiles.differences.items()
    }
    return Figure(
        "differences",
        "Difference between the medians",
        "Above zero, the first-named group is higher. Tall peaks show the largest differences even "
        "by chance, so judge a peak by its q value and not by this plot." + _left_out(len(traces)),
        _small_multiples(profiles.mz, traces, "Difference", zero_line=True),
        columns=_columns(len(traces)),
        height=_height(len(traces)),
    )
