"""Writing a draft, whole or not at all."""

import json
import os
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import pandas as pd

from reportgen.draft.account import Account
from reportgen.draft.lines import DraftRow
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.storage.csv_file import csv_bytes
from reportgen.storage.disk import writing_to
from reportgen.study.columns import COLUMNS, covariate_of
from reportgen.study.config import SETTINGS_FILE
from reportgen.study.sheet import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TOO_LARGE

SHEET_FILE = "samples.csv"
NOTES_FILE = "notes-from-init.txt"
_ALWAYS = ("file", "sample", "group", "set")


def write_draft(folder: Path, lines: Sequence[DraftRow], account: Account) -> None:
    headers = filled_headers(lines)
    if (
        len(lines) >= MAX_ROWS
        or len(headers) > MAX_COLUMNS
        or len(lines) * len(headers) > MAX_CELLS
    ):
        raise InputError(f"The sheet {TOO_LARGE.partition('. ')[0]}. Divide the study.")
    table = pd.DataFrame(
        [[sheet_cell(line, h) for h in headers] for line in lines], columns=headers
    )
    covariates = [header for header in headers if covariate_of(header)]
    contents = notes_file(folder, account)
    if (folder / SETTINGS_FILE).exists():
        account.say(f"Wrote {SHEET_FILE}, and left {SETTINGS_FILE} as it is.")
    else:
        contents[folder / SETTINGS_FILE] = _settings(covariates)
        account.say(f"Wrote {SHEET_FILE} and {SETTINGS_FILE}.")
        if covariates:
            account.say(f"The tests will allow for {listing(covariates, 8)}: see adjust_for there.")
    # The sheet comes last: once it is there, the draft is not made again.
    write_all(contents | {folder / SHEET_FILE: csv_bytes(table)})


def filled_headers(lines: Sequence[DraftRow]) -> list[str]:
    """Return the standard columns that are in use, and then the others."""
    headers = dict.fromkeys(header for line in lines for header in line.cells)
    filled = [h for h in headers if h in _ALWAYS or any(line.cells.get(h) for line in lines)]
    return sorted(filled, key=lambda header: header not in COLUMNS)


def sheet_cell(line: DraftRow, header: str) -> str:
    cell = line.cells.get(header, "")
    if header == "subject":
        return cell or line.cells["sample"]
    # A row that began with "# " would be read as a comment.
    return f"./{cell}" if header == "file" and cell.startswith("#") else cell


def notes_file(folder: Path, account: Account) -> dict[Path, bytes]:
    """Return the file that holds the lists which were cut short on the screen, if any were."""
    if not account.in_full:
        return {}
    account.say(f"The long lists above are given in full in {NOTES_FILE}.")
    return {folder / NOTES_FILE: ("\n\n".join(account.in_full) + "\n").encode(errors="replace")}


def _settings(covariates: Sequence[str]) -> bytes:
    text = (files("reportgen_templates") / "study" / SETTINGS_FILE).read_text(encoding="utf-8")
    if covariates:
        line = f"adjust_for = {json.dumps(covariates, ensure_ascii=False)}"
        head, _, rest = text.partition("# adjust_for = ")
        text = f"{head}{line:<39} #{rest.partition('#')[2]}"
    return text.encode()


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write every file under a hidden name, and give them their names only when all are whole."""
    hidden = {path: path.with_name(f".{path.name}.{os.getpid()}.part") for path in contents}
    new: list[Path] = []
    with writing_to(next(iter(contents)).parent):
        try:
            for path, content in contents.items():
                hidden[path].write_bytes(content)
            for path in contents:
                new += [] if path.exists() else [path]
                hidden[path].replace(path)
        except BaseException:
            for path in (*hidden.values(), *new):
                if path.exists():
                    path.unlink()
            raise
