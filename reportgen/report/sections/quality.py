"""Can the measurements be trusted?"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.findings import count
from reportgen.report import formats
from reportgen.report.client_view import ClientResults
from reportgen.report.colours import INK, Style, group_styles, other_styles
from reportgen.report.figures.common import NOT_GIVEN, level, points_by
from reportgen.report.figures.description import Axis, Figure, Mark, Panel, PointLabels, symbol_key
from reportgen.report.sections import quality_confounding
from reportgen.report.sections.preprocessing import not_averaged, spectrum_column, used_spectra
from reportgen.report.tables import Column, Table, filled

_MOST_BATCHES_IN_KEY, _MOST_LABELS = 12, 5


def build(results: ClientResults) -> dict[str, Any]:
    used, excluded = used_spectra(results), results.spectra[results.spectra["excluded"] != ""]
    return {
        "n_excluded": len(excluded),
        "n_spare": not_averaged(results.spectra).sum(),
        "n_outliers": (used["outlier"] & (used["set"] == "train")).sum(),
        "has_distances": used.loc[used["set"] == "train", "distance"].notna().any(),
        "n_saturated": int((used["saturated_points"] > 0).sum()),
        "exclusions": _exclusions(excluded, results) if len(excluded) else None,
        "per_spectrum": _per_spectrum(results, used),
        "flagged": _flagged(results),
        "pca": pca(results),
        "pool": _pool(results.quality.qc),
    } | quality_confounding.build(results)


def _exclusions(excluded: pd.DataFrame, results: ClientResults) -> Table:
    columns = [
        spectrum_column(excluded["name"], results),
        *filled(Column("Group", "", excluded["group"])),
        Column("Reason", "", excluded["excluded"]),
    ]
    return Table("exclusions", "Excluded spectra", columns)


def spectrum_notes(results: ClientResults) -> dict[str, str]:
    """Say what stands out about each spectrum that was kept, the gravest first."""
    quality, used, notes = results.quality, used_spectra(results), defaultdict(list)
    for mismatch in quality.mismatches:
        notes[mismatch.file].append(f"looks like {mismatch.resembles}, not like its own replicates")
    pool = set(used.loc[used["set"] == "qc", "name"])
    for name in quality.outliers:
        far = f"{quality.distance[name]:.1f} times the usual distance from"
        notes[name].append(
            f"failed QC spot: {far} the others"
            if name in pool
            else f"outlier: {far} {'its group' if results.groups else 'the rest'}"
        )
    for row in used.itertuples():
        if pd.notna(row.saturated_points) and row.saturated_points > 0:
            notes[row.name].append(f"saturated at {count(int(row.saturated_points), 'point')}")
        if results.resolved["references"] and pd.notna(row.matches) and row.matches == 0:
            notes[row.name].append("not aligned")
        if isinstance(row.repairs, str) and row.repairs:
            notes[row.name].append(row.repairs)
    return {name: "; ".join(each) for name, each in notes.items()}


def _flagged(results: ClientResults) -> Table | None:
    if not (notes := spectrum_notes(results)):
        return None
    columns = [spectrum_column(notes, results), Column("Note", "", notes.values())]
    return Table("flagged", "Spectra that were kept, but deserve a look", columns, print_rows=15)


def _in_order(names: Iterable[str], groups: Mapping[str, str], results: ClientResults) -> list[str]:
    rank = {group: i for i, group in enumerate(results.groups or [""])}
    return sorted(names, key=lambda name: rank.get(groups.get(name, ""), len(rank)))


def _in_a_row(
    values: Mapping[str, float],
    groups: Mapping[str, str],
    results: ClientResults,
    titles: tuple[str, ...],
) -> tuple[Axis, Axis, list[Mark]]:
    """Points side by side, by group and then by name."""
    styles = group_styles(results.groups) or {"": Style(INK)}
    names = _in_order(values, groups, results)
    heights, places = [values[name] for name in names], np.arange(1, len(names) + 1)
    marks = points_by(places, heights, [groups.get(name) for name in names], styles, names)
    x = Axis(titles[0], 0.5 - len(names) / 50, 0.5 + 1.02 * len(names), {})
    return x, Axis.around(titles[1], [0], heights, margin=0.08), marks


def _per_spectrum(results: ClientResults, used: pd.DataFrame) -> Figure | None:
    quality, training = results.quality, used[used["set"] == "train"].fillna({"group": ""})
    by_spectrum = dict(zip(training["name"], training["group"], strict=True))
    panels, caption = [], []
    if distance := {name: d for name, d in quality.distance.items() if name in by_spectrum}:
        x, _, marks = _in_a_row(distance, by_spectrum, results, ("Training spectra", ""))
        y = Axis("Times the usual", 0, 1.1 * max(quality.outlier_limit, *distance.values()))
        places = {
            name: place for place, name in enumerate(_in_order(distance, by_spectrum, results), 1)
        }
        far = [name for name in quality.outliers if name in distance][:_MOST_LABELS]
        labels = PointLabels([places[n] for n in far], [distance[n] for n in far], far)
        panels.append(Panel(x, y, [level(quality.outlier_limit, x), *marks, labels], "Distance"))
        median = "its group’s median" if results.groups else "the median"
        caption.append(
            f"Distance: how far a spectrum is from {median}. Outliers lie above the line."
        )
    if shifts := used.set_index("name")["shift_ppm"].dropna().to_dict():
        x, y, marks = _in_a_row(shifts, by_spectrum, results, ("Spectra", "Shift (ppm)"))
        panels.append(Panel(x, y, [level(0, x), *marks], "Mass shift"))
        caption.append("Mass shift: the median correction that alignment made to each spectrum.")
        if not by_spectrum.keys() >= shifts.keys():
            caption.append("Grey spectra are outside the training set.")
    if cvs := {name: 100 * cv for name, cv in quality.sample_cvs.items()}:
        by_sample = dict(zip(training["sample"], training["group"], strict=True))
        x, y, marks = _in_a_row(cvs, by_sample, results, ("Training samples", "CV (%)"))
        panels.append(Panel(x, y, marks, "Replicates"))
        caption.append("Replicates: how much a sample’s repeated measurements scatter (median CV).")
    if not panels:
        return None
    key = symbol_key(group_styles(results.groups))
    title = "The measurements, one by one"
    return Figure("per-spectrum", title, " ".join(caption), panels, key, len(panels), 170)


def pca(results: ClientResults, figure_id: str = "pca", height: int = 230) -> Figure | None:
    table = results.quality.pca
    if table is None:
        return None
    x, y = (
        Axis.around(f"Component {n} ({formats.percent(share)})", table[f"pc{n}"])
        for n, share in enumerate(results.quality.pca_explained, 1)
    )
    names, styles = list(table["sample"]), group_styles([*results.groups, *results.set_aside])
    training, by_batch = table["set"] == "train", table["batch"].nunique() > 1
    styles = styles or {"training samples": Style(INK)}
    kinds = table["group"].fillna("training samples").where(training, "")
    if (pool := table["set"] == "qc").any():
        kinds, styles = kinds.mask(pool, "QC pool"), styles | {"QC pool": Style(INK, "diamond")}
    marks = points_by(table["pc1"], table["pc2"], list(kinds), styles, names)
    panels = [Panel(x, y, marks, ("By group" if results.groups else "By set") if by_batch else "")]
    key = symbol_key(styles | ({} if kinds.isin(styles).all() else {"other samples": NOT_GIVEN}))
    caption = (
        "Each point is a sample, and samples with similar spectra lie close together. The axes are "
        "the two principal components: the directions in which the training samples vary most."
    )
    if by_batch:
        batches = other_styles([_batch(name) for name in sorted(table["batch"].dropna().unique())])
        kinds = [_batch(name) for name in table["batch"]]
        panels.append(
            Panel(x, y, points_by(table["pc1"], table["pc2"], kinds, batches, names), "By batch")
        )
        key += symbol_key(batches) if len(batches) <= _MOST_BATCHES_IN_KEY else []
        caption += " If the colours gather by batch, the batch has left its mark on the spectra."
    return Figure(figure_id, "How alike the samples are", caption, panels, key, len(panels), height)


def _batch(name: object) -> str:
    # A bare number would not say what it is, and could be the name of a group too.
    return f"batch: {name}"


def _pool(qc: pd.DataFrame | None) -> Table | None:
    if qc is None:
        return None
    columns = [
        Column("Batch", "a plate, chip or day of measurement", qc["batch"]),
        Column("Spectra", "of the pooled control", qc["spectra"], formats.whole),
        Column(
            "Failed",
            "spots that resemble no other. They are left out of the CV",
            qc["failed"].where(qc["failed"] > 0),
            formats.whole,
        ),
        Column(
            "CV",
            "their scatter, as the median over the strongest features; lower is better",
            qc["cv"],
            formats.percent,
        ),
    ]
    return Table("qc-pool", "Repeatability of the QC pool", filled(*columns), total_row=len(qc) > 1)
