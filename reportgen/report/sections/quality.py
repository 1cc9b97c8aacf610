"""Can the measurements be trusted?"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.findings import count
from reportgen.report import formats
from reportgen.report.colours import INK, Style, group_styles, other_styles
from reportgen.report.figures.common import NOT_GIVEN, level, points_by
from reportgen.report.figures.description import Axis, Figure, Mark, Panel, symbol_key
from reportgen.report.sections import quality_confounding
from reportgen.report.sections.preprocessing import used_spectra
from reportgen.report.tables import Column, Table
from reportgen.results import Results

TITLE = "Quality and confounding"
_MOST_BATCHES_IN_KEY = 12


def build(results: Results) -> dict[str, Any]:
    used, excluded = used_spectra(results), results.spectra[results.spectra["excluded"] != ""]
    return {
        "n_excluded": len(excluded),
        "n_saturated": int((used["saturated_points"] > 0).sum()),
        "counts": _counts(results),
        "exclusions": _exclusions(excluded) if len(excluded) else None,
        "per_spectrum": _per_spectrum(results, used),
        "flagged": _flagged(results, used),
        "pca": pca(results),
        "pool": _pool(results.quality.qc),
    } | quality_confounding.build(results)


def _counts(results: Results) -> Table:
    table = results.counts
    columns = [
        Column("Set", "the role of these samples; only train shapes the model", table["set"]),
        Column("Group", "given for training samples", table["group"].replace("", None)),
        Column("Subjects", "patients or animals", table["subjects"], formats.whole),
        Column("Samples", "specimens", table["samples"], formats.whole),
        Column("Spectra", "measurements, replicates included", table["spectra"], formats.whole),
    ]
    return Table("samples", "What was used", columns)


def _exclusions(excluded: pd.DataFrame) -> Table:
    columns = [
        Column("File", "as the sheet names it", excluded["file"]),
        Column("Group", "given for training samples", excluded["group"]),
        Column("Reason", "why it took no part", excluded["excluded"]),
    ]
    return Table("exclusions", "Excluded spectra", columns)


def _flagged(results: Results, used: pd.DataFrame) -> Table | None:
    quality, notes = results.quality, defaultdict(list)
    for mismatch in quality.mismatches:
        notes[mismatch.file].append(f"more like {mismatch.resembles} than its own replicates")
    for file in quality.outliers:
        notes[file].append(f"outlier, {quality.distance[file]:.1f} times as far as usual")
    for row in used.itertuples():
        if row.saturated_points > 0:
            notes[row.file].append(f"saturated at {count(int(row.saturated_points), 'point')}")
        if len(results.extractor.references_mz) and row.matches == 0:
            notes[row.file].append("not aligned")
        if isinstance(row.repairs, str) and row.repairs:
            notes[row.file].append(row.repairs)
    if not notes:
        return None
    columns = [
        Column("File", "a spectrum that was kept", list(notes)),
        Column("Note", "what stands out", ["; ".join(each) for each in notes.values()]),
    ]
    return Table("flagged", "Spectra that deserve a look", columns, print_rows=15)


def _in_a_row(
    values: Mapping[str, float],
    groups: Mapping[str, str],
    results: Results,
    titles: tuple[str, ...],
) -> tuple[Axis, Axis, list[Mark]]:
    """Points side by side, by group and then by name."""
    styles = group_styles(results.groups) or {"": Style(INK)}
    rank = {group: i for i, group in enumerate(styles)}
    names = sorted(values, key=lambda name: rank.get(groups.get(name, ""), len(rank)))
    heights, places = [values[name] for name in names], np.arange(1, len(names) + 1)
    marks = points_by(places, heights, [groups.get(name) for name in names], styles, names)
    x = Axis(titles[0], 0.5 - len(names) / 50, 0.5 + 1.02 * len(names), {})
    return x, Axis.around(titles[1], [0], heights, margin=0.08), marks


def _per_spectrum(results: Results, used: pd.DataFrame) -> Figure | None:
    quality, training = results.quality, used[used["set"] == "train"].fillna({"group": ""})
    by_file = dict(zip(training["file"], training["group"], strict=True))
    panels, caption = [], []
    if quality.distance:
        x, _, marks = _in_a_row(quality.distance, by_file, results, ("Training spectra", ""))
        y = Axis("Times the usual", 0, 1.1 * max(quality.outlier_limit, *quality.distance.values()))
        panels.append(Panel(x, y, [level(quality.outlier_limit, x), *marks], "Distance"))
        caption.append("Distance: from the median of its group; outliers lie above the line.")
    if shifts := used.set_index("file")["shift_ppm"].dropna().to_dict():
        x, y, marks = _in_a_row(shifts, by_file, results, ("Spectra", "Shift (ppm)"))
        panels.append(Panel(x, y, [level(0, x), *marks], "Mass shift"))
        caption.append("Mass shift: the median correction that alignment made to each spectrum.")
        if not by_file.keys() >= shifts.keys():
            caption.append("Grey spectra are outside the training set.")
    if cvs := {name: 100 * cv for name, cv in quality.sample_cvs.items()}:
        by_sample = dict(zip(training["sample"], training["group"], strict=True))
        x, y, marks = _in_a_row(cvs, by_sample, results, ("Training samples", "CV (%)"))
        panels.append(Panel(x, y, marks, "Replicates"))
        caption.append("Replicates: their median CV over the strongest features.")
    if not panels:
        return None
    key = symbol_key(group_styles(results.groups))
    title = "The measurements, one by one"
    return Figure("per-spectrum", title, " ".join(caption), panels, key, len(panels), 170)


def pca(results: Results, figure_id: str = "pca", height: int = 230) -> Figure | None:
    table = results.quality.pca
    if table is None:
        return None
    x, y = (
        Axis.around(f"Component {n} ({formats.percent(share)})", table[f"pc{n}"])
        for n, share in enumerate(results.quality.pca_explained, 1)
    )
    names, styles = list(table["sample"]), group_styles(results.groups)
    training, by_batch = table["set"] == "train", table["batch"].nunique() > 1
    styles = styles or {"training samples": Style(INK)}
    kinds = table["group"].fillna("training samples").where(training, "")
    if (pool := table["set"] == "qc").any():
        kinds, styles = kinds.mask(pool, "QC pool"), styles | {"QC pool": Style(INK, "diamond")}
    marks = points_by(table["pc1"], table["pc2"], list(kinds), styles, names)
    panels = [Panel(x, y, marks, "By group" if results.groups and by_batch else "")]
    key = symbol_key(styles | ({} if kinds.isin(styles).all() else {"other samples": NOT_GIVEN}))
    caption = (
        "Each point is a sample; the closer two are, the more alike. The axes are the two "
        "directions in which the training samples vary most, with their shares of the variance."
    )
    if by_batch:
        batches = other_styles([_batch(name) for name in sorted(table["batch"].dropna().unique())])
        kinds = [_batch(name) for name in table["batch"]]
        panels.append(
            Panel(x, y, points_by(table["pc1"], table["pc2"], kinds, batches, names), "By batch")
        )
        key += symbol_key(batches) if len(batches) <= _MOST_BATCHES_IN_KEY else []
        caption += " If the colours gather by batch, the batch has left its mark on the spectra."
    return Figure(figure_id, "Principal components", caption, panels, key, len(panels), height)


def _batch(name: object) -> str:
    # A bare number would not say what it is, and could be the name of a group too.
    return f"batch: {name}"


def _pool(qc: pd.DataFrame | None) -> Table | None:
    if qc is None:
        return None
    columns = [
        Column("Batch", "as the sheet gives it", qc["batch"]),
        Column("Spectra", "of the pooled control", qc["spectra"], formats.whole),
        Column(
            "CV",
            "their scatter, as the median over the strongest features; lower is better",
            qc["cv"],
            formats.percent,
        ),
    ]
    return Table("qc-pool", "Repeatability of the QC pool", columns, total_row=len(qc) > 1)
