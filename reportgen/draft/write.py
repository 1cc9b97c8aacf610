"""Writing a draft, whole or not at all."""

import re
from collections.abc import Container, Mapping, Sequence
from importlib.resources import files
from pathlib import Path

import pandas as pd

from reportgen.draft.account import Account
from reportgen.draft.lines import DraftRow
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.storage.csv_file import csv_bytes
from reportgen.storage.disk import write_whole
from reportgen.study.columns import COLUMNS, column_key, covariate_of
from reportgen.study.config import SETTINGS_FILE, load_settings, own_tables
from reportgen.study.remarks import Remarks, toml
from reportgen.study.sheet import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TOO_LARGE, read_text

SHEET_FILE = "samples.csv"
NOTES_FILE = "notes-from-init.txt"
NewSettings = Mapping[str, Mapping[str, object]]
"""Values for study.toml, by table and key."""


def write_draft(
    folder: Path,
    lines: Sequence[DraftRow],
    settings: NewSettings,
    record: Mapping[Path, bytes],
    account: Account,
) -> None:
    outcome = [str(value) for key, value in settings["outcome"].items() if key != "levels"]
    headers = filled_headers(lines, ("set",) if outcome else ("group", "set"))
    if (
        len(lines) >= MAX_ROWS
        or len(headers) > MAX_COLUMNS
        or len(lines) * len(headers) > MAX_CELLS
    ):
        raise InputError(f"The sheet {TOO_LARGE.partition('. ')[0]}. Divide the study.")
    table = pd.DataFrame(
        [[sheet_cell(line, h) for h in headers] for line in lines], columns=headers
    )
    covariates = [header for header in headers if covariate_of(header) and header not in outcome]
    contents = {**record, **notes_file(folder, account)}
    if (folder / SETTINGS_FILE).exists():
        contents |= (amended := amended_settings(folder, settings))
        fate = "added what the options say to" if amended else "changed nothing in"
        account.say(f"Wrote {SHEET_FILE}, and {fate} {SETTINGS_FILE}.")
    else:
        adjusted = {"study": {"adjust_for": covariates}} if covariates else {}
        contents |= amended_settings(folder, {**settings, **adjusted}) or {
            folder / SETTINGS_FILE: _template().encode()
        }
        account.say(f"Wrote {SHEET_FILE} and {SETTINGS_FILE}.")
        if covariates:
            account.say(f"The tests will allow for {listing(covariates, 8)}: see adjust_for there.")
    # The sheet comes last: once it is there, the draft is not made again.
    write_whole(contents | {folder / SHEET_FILE: csv_bytes(table)})


def filled_headers(lines: Sequence[DraftRow], always: Container[str] = ()) -> list[str]:
    """Return the standard columns that are in use, and then the others."""
    headers = dict.fromkeys(header for line in lines for header in line.cells)
    filled = [h for h in headers if h in always or any(line.cells.get(h) for line in lines)]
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


def _template() -> str:
    return (files("reportgen_templates") / "study" / SETTINGS_FILE).read_text(encoding="utf-8")


def amended_settings(folder: Path, wanted: NewSettings) -> dict[Path, bytes]:
    """Return study.toml with a line for each setting that it lacks, if it lacks any."""
    path, own, present = folder / SETTINGS_FILE, own_tables(folder), load_settings(folder)
    text = old = read_text(path, Remarks()) if path.exists() else _template()
    for table, values in wanted.items():
        for key, value in reversed(list(values.items())):
            line = f"{key} = {toml(value)}"
            if key not in own.get(table, {}):
                text = _with_line(text, table, key, line)
            elif column_key(str(getattr(getattr(present, table), key))) != column_key(str(value)):
                raise InputError(
                    f"{SETTINGS_FILE} has another {key} under [{table}] than the options give. "
                    f"Remove that line, or write: {line}"
                )
    return {path: text.encode()} if text != old else {}


def _with_line(text: str, table: str, key: str, line: str) -> str:
    """Put the line first in its table, and drop the commented example that it replaces."""
    if not (heading := re.search(rf"(?m)^[ \t]*\[[ \t]*{table}[ \t]*\][^\r\n]*", text)):
        return f"{text}\n[{table}]\n{line}\n"
    head, rest = text[: heading.end()], text[heading.end() :]
    if example := re.search(rf"\n# {key} = [^#\n]*(#.*)?", _template()):
        line = f"{line:<39} {example[1]}" if example[1] else line
        rest = rest.replace(example[0], "", 1)
    return f"{head}\n{line}{rest}"
