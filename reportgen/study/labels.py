"""The truth about the samples outside the training set, from wherever the folder has it."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers import describe
from reportgen.study.key import read_key
from reportgen.study.remarks import Remarks
from reportgen.study.seen_labels import labels_in_columns, misnamed_keys, stray_labels, truth_word
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_table
from reportgen.study.study import Row, Truth


def read_labels(
    sheet: Path,
    rows: list[Row],
    groups: Sequence[str],
    settings: Settings,
    unlisted_spectra: Sequence[Path],
    remarks: Remarks,
) -> tuple[dict[str, Truth], set[str]]:
    """Return each such sample's truth, and the groups as the key gives them."""
    folder = sheet.parent
    labels = {row.sample: row.truth for row in _outside_training(rows, groups) if row.truth}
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
    if (blind := blind - set(labels)) and (groups or settings.outcome.headers):
        read = {sheet, key or sheet, *misnamed, *unlisted_spectra, *(row.path for row in rows)}
        in_files = any(row.spot for row in rows)
        others = [describe(path, settings.table) for path in unlisted_spectra if in_files]
        tables = [contents for contents in others if contents.kind == "peak_table"]
        remarks.problems += stray_labels(folder, rows, blind, read, tables, settings)
    return dict(sorted(labels.items())), key_groups


def _outside_training(rows: list[Row], groups: Sequence[str]) -> list[Row]:
    """Return the rows whose labels are only ever scored; excluded ones first, so others prevail."""

    def is_trained(row: Row) -> bool:
        return row.set == "train" and (row.group in groups or row.observed is not None)

    trained = {row.sample for row in rows if is_trained(row) and not row.exclude}
    outside = [row for row in rows if row.set not in ("qc", "blank") and not is_trained(row)]
    return sorted((r for r in outside if r.sample not in trained), key=lambda r: not r.exclude)


def _from_columns(
    rows: list[Row], blind: set[str], settings: Settings, remarks: Remarks
) -> dict[str, Truth]:
    labels: dict[str, Truth] = {}
    columns = [dict(row.extra) for row in rows]
    for path in {row.path for row in rows if row.spot and row.sample in blind}:
        if (contents := describe(path, settings.table)).kind == "peak_table":
            in_table = {entry.id: entry.columns for entry in contents.entries}
            for row, cells in zip(rows, columns, strict=True):
                own = in_table.get(row.spot, {}) if row.path == path else {}
                cells |= {f"{header} (in {path.name})": cell for header, cell in own.items()}
    for header, found in labels_in_columns(rows, columns, settings).items():
        if new := sorted(blind & found.keys() - labels.keys()):
            labels |= {sample: found[sample] for sample in new}
            remarks.note(
                "labels_seen",
                f"The column {header!r} gives the {truth_word(settings)} of "
                f"{count(len(new), 'test sample')} ({listing(new)}), so they are scored. Only a "
                "call from an earlier run is blind.",
                serious=True,
            )
    return labels
