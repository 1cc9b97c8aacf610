"""Which of the spectra that `predict` is given it calls, and how it reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.draft.paths import rows_for_paths
from reportgen.errors import InputError
from reportgen.extract.peak_tables.extractor import PeakTableExtractor, table_settings
from reportgen.extract.peak_tables.scale import BASES
from reportgen.findings import count, listing
from reportgen.model.model import Model
from reportgen.readers import describe
from reportgen.study.checks import rows_by
from reportgen.study.config import usable_settings
from reportgen.study.load import OTHER_GROUP, sheet_rows
from reportgen.study.settings import TableSettings
from reportgen.study.sheet import find_table, read_sheet
from reportgen.study.study import NOT_IN_LIST, Row
from reportgen.study.unlisted import unlisted_spectra


@dataclass(frozen=True, eq=False)
class NewSamples:
    rows: Sequence[Row]
    table: TableSettings
    """As for the training table, unless a study.toml beside the sheet says otherwise."""
    notes: Sequence[str]
    left_out: int
    """Spectra of this client that were listed, but are not called."""


def _sheet(path: Path, table: TableSettings) -> Path | None:
    if path.is_dir():
        return find_table(path, "samples")
    try:
        sheet = read_sheet(path).path
    except InputError:
        # A workbook that holds no spectra was meant as a sheet, and will be told what it lacks.
        is_workbook = path.suffix.lower() in (".xlsx", ".xls", ".ods")
        return path if is_workbook and not describe(path, table).kind else None
    # A peak table may have a column `file` too.
    return None if describe(path, table).kind == "peak_table" else sheet


def _reason_to_skip(row: Row, model: Model, groups: Sequence[str]) -> str | None:
    if groups and row.group and folded(row.group) not in map(folded, groups):
        return OTHER_GROUP
    if row.exclude:
        return NOT_IN_LIST if row.exclude == NOT_IN_LIST else f"excluded: {row.exclude}"
    if row.set in ("qc", "blank"):
        return f"its set is {row.set}"
    if row.condition and model.condition and folded(row.condition) != folded(model.condition):
        return f"the model is for the condition {model.condition}"
    return None


def _check_scale(stated: str, model: Model) -> None:
    extractor = model.extractor
    if not isinstance(extractor, PeakTableExtractor):
        return
    if stated != extractor.scale and {stated, extractor.scale} <= {"linear", *BASES}:
        raise InputError(
            f'study.toml gives the new table the scale "{stated}", but the model was trained on '
            f'"{extractor.scale}". Export it as the training table was exported.'
        )


def new_samples(paths: Sequence[Path], model: Model) -> NewSamples:
    """Take the spectra in files, in folders or in one sheet."""
    notes: list[str] = []
    table, groups = table_settings(model.extractor), tuple[str, ...]()
    if sheet := _sheet(paths[0], table) if len(paths) == 1 else None:
        settings = usable_settings(sheet.parent, [])
        _check_scale(settings.for_condition(model.condition).preprocessing.table_scale, model)
        table = settings.table if settings.table.model_fields_set else table
        rows, groups = sheet_rows(sheet, model.outcome, table), settings.study.groups
        if paths[0].is_dir():
            notes += [finding.message for finding in unlisted_spectra(paths[0], rows, table=table)]
    else:
        rows = rows_for_paths(paths, model.extractor.kind, notes, table)
    by_reason = rows_by(lambda row: _reason_to_skip(row, model, groups), rows)
    kept = by_reason.pop(None, [])
    for reason, own in by_reason.items():
        files = [row.file for row in own]
        notes.append(
            f"Left out {count(len(own), 'spectrum', 'spectra')} ({reason}): {listing(files)}."
        )
    if not kept:
        raise InputError("There is no spectrum to call.", *notes)
    if len(conditions := sorted({row.condition for row in kept})) > 1 and not model.condition:
        raise InputError(
            f"The sheet has several conditions ({listing(conditions)}), and the model names none. "
            "List only the spectra that were measured like its training spectra."
        )
    if model.condition and not all(row.condition for row in kept):
        notes.append(f"The model holds only for spectra of the condition {model.condition}.")
    others = (OTHER_GROUP, NOT_IN_LIST)
    left_out = sum(len(own) for reason, own in by_reason.items() if reason not in others)
    return NewSamples(kept, table, notes, left_out)
