"""The true groups of the samples outside the training set, from wherever the folder has them."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers import describe
from reportgen.study.key import read_key
from reportgen.study.remarks import Remarks
from reportgen.study.seen_labels import labels_in_columns, misnamed_keys, stray_labels
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_table
from reportgen.study.study import Row


def read_labels(
    sheet: Path,
    rows: list[Row],
    groups: Sequence[str],
    settings: Settings,
    unlisted_spectra: Sequence[Path],
    remarks: Remarks,
) -> tuple[dict[str, str], set[str]]:
    """Return each such sample's group, and the groups as the key gives them."""
    folder = sheet.parent
    labels = {row.sample: row.group for row in _outside_training(rows, groups) if row.group}
    try:
        key = find_table(folder, "key")
    except InputError as error:
        remarks.problems += error.problems
        return labels, set()
    in_key, key_groups = read_key(key, settings, rows, remarks) if key else ({}, set())
    labels |= in_key
    # Labels that no run has seen would later pass for having come after the calls.
    misnamed = [] if key else misnamed_keys(folder)
    remarks.problems += [
        f"{path.name} is not read as the key. Save it as key.csv or key.xlsx, or move it away."
        for path in misnamed
    ]
    blind = {row.sample for row in rows if row.set == "test" and not row.exclude} - set(labels)
    if blind:
        labels |= _from_columns(rows, blind, settings, remarks)
    if (blind := blind - set(labels)) and groups:
        read = {sheet, key or sheet, *misnamed, *unlisted_spectra, *(row.path for row in rows)}
        in_files = any(row.spot for row in rows)
        tables = [
            c for c in map(describe, unlisted_spectra if in_files else ()) if c.kind == "peak_table"
        ]
        remarks.problems += stray_labels(folder, rows, blind, read, tables, settings)
    return dict(sorted(labels.items())), key_groups


def _outside_training(rows: list[Row], groups: Sequence[str]) -> list[Row]:
    """Return the rows whose labels are only ever scored; excluded ones first, so others prevail."""
    trained = {r.sample for r in rows if r.set == "train" and r.group in groups and not r.exclude}
    outside = [
        row
        for row in rows
        if row.set in ("test", "unlabelled") or (row.set == "train" and row.group not in groups)
    ]
    return sorted((r for r in outside if r.sample not in trained), key=lambda r: not r.exclude)


def _from_columns(
    rows: list[Row], blind: set[str], settings: Settings, remarks: Remarks
) -> dict[str, str]:
    labels: dict[str, str] = {}
    columns = [dict(row.extra) for row in rows]
    for path in {row.path for row in rows if row.spot and row.sample in blind}:
        if (contents := describe(path)).kind == "peak_table":
            in_table = {entry.id: entry.columns for entry in contents.entries}
            for row, cells in zip(rows, columns, strict=True):
                own = in_table.get(row.spot, {}) if row.path == path else {}
                cells |= {f"{header} (in {path.name})": cell for header, cell in own.items()}
    for header, found in labels_in_columns(rows, columns, settings).items():
        if new := sorted(blind & found.keys() - labels.keys()):
            labels |= {sample: found[sample] for sample in new}
            remarks.note(
                "labels_seen",
                f"The column {header!r} gives the group of {count(len(new), 'test sample')} "
                f"({listing(new)}), so they are scored. Only a call from an earlier run is blind.",
                serious=True,
            )
    return labels
