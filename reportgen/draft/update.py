"""Adding to a sheet that is there already. No cell of it is changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.draft.account import Account
from reportgen.draft.guess import Guess
from reportgen.draft.lines import DraftRow
from reportgen.draft.rewrite import write_cells
from reportgen.draft.write import filled_headers, notes_file, sheet_cell, write_all
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers import describe, source_files
from reportgen.spectra.spectrum import Kind
from reportgen.study.columns import COLUMNS, candidates, covariate_of, find_header, standard_columns
from reportgen.study.config import load_settings
from reportgen.study.locate import exists
from reportgen.study.records import Records, read_records
from reportgen.study.remarks import Remarks
from reportgen.study.rows import read_rows
from reportgen.study.settings import Settings
from reportgen.study.sheet import Sheet, read_sheet, read_table
from reportgen.study.study import Row
from reportgen.study.unlisted import unlisted_files, unlisted_names

_OF_THE_SAMPLE = ("sample", "subject", "group", "set")


@dataclass(frozen=True)
class Existing:
    sheet: Sheet
    settings: Settings
    records: Records
    rows: list[Row]
    problems: list[str]

    @property
    def kind(self) -> Kind | None:
        return next((describe(row.path).kind for row in self.rows if exists(row.path)), None)

    @cached_property
    def by_place(self) -> dict[tuple[Path, str | None], Row]:
        """The rows by their file and the spot in it."""
        paths = {row.path for row in self.rows}
        files = {path: source_files(path)[0] for path in paths if exists(path)}
        return {(files[row.path], row.spot): row for row in self.rows if row.path in files}


def read_existing(path: Path) -> Existing | None:
    """Return None for a table that lacks a `file` column, and so is only a list of samples."""
    settings, remarks = load_settings(path.parent), Remarks()
    try:
        sheet = read_sheet(path, settings.columns)
    except InputError:
        return None
    records = read_records(sheet, settings.columns, remarks)
    rows = read_rows(path, records, settings, Remarks())
    return Existing(sheet, settings, records, rows, remarks.problems if any(sheet.rows()) else [])


def add_new_rows(existing: Existing, lines: Sequence[DraftRow], account: Account) -> list[DraftRow]:
    """Append the lines whose spectra the sheet lacks, and return them."""
    if existing.problems:
        raise InputError(*existing.problems)
    sheet, rows, folder = existing.sheet, existing.rows, existing.sheet.path.parent
    unlisted = set(unlisted_names(folder, rows, unlisted_files(folder, {r.path for r in rows})))
    new = [
        line
        for line in lines
        if unlisted & {line.guess.file, line.guess.file.removesuffix(f"#{line.guess.spot}")}
    ]
    if not new:
        account.say(f"{sheet.path.name} lists every spectrum already, and was left as it is.")
        return []
    _follow_the_sheet(existing, lines, new)
    places = standard_columns(sheet.header, existing.settings.columns)
    cells, width = {}, len(sheet.header)
    for header in filled_headers(new):
        own = None if header in COLUMNS else find_header(header, sheet.header)
        column = sheet.header.index(own) if own else places.get(header)
        if column is None and not _is_needed(header, new, has_groups=any(r.group for r in rows)):
            continue
        if column is None:
            column, width = width, width + 1
            cells[sheet.header_number, column] = header
        for number, line in enumerate(new, len(sheet.cells) + 1):
            cells[number, column] = sheet_cell(line, header)
    write_cells(sheet, cells, existing.settings.columns)
    if notes := notes_file(folder, account):
        write_all(notes)
    account.say(f"Added {count(len(new), 'row')} to {sheet.path.name}, and changed no other.")
    return new


def _is_needed(header: str, new: Sequence[DraftRow], *, has_groups: bool) -> bool:
    """Tell whether a column that the sheet lacks would say anything that its default does not."""
    if header == "set":
        usual = {True: ("", "train"), False: ("", "test" if has_groups else "train")}
        return any(n.cells["set"] not in usual[bool(n.cells["group"])] for n in new)
    if header == "sample":
        shared = len({line.cells["sample"] for line in new}) < len(new)
        return shared or any(line.cells["sample"] not in ("", line.guess.sample) for line in new)
    return any(line.cells.get(header) for line in new)


def _follow_the_sheet(
    existing: Existing, lines: Sequence[DraftRow], new: Sequence[DraftRow]
) -> None:
    """Carry the analyst's own names and groups over to new replicates and neighbours."""
    typed = existing.records.standard
    old = {n: row for n in lines if (row := existing.by_place.get((n.guess.path, n.guess.spot)))}
    _follow_groups({line: typed[row.number]["group"] for line, row in old.items()}, new)
    replicates = defaultdict(list)
    for line, row in old.items():
        replicates[line.cells["sample"]].append(row)
    names = {row.sample for row in existing.rows}
    for line in new:
        kin, cells = replicates.get(line.cells["sample"], []), line.cells
        if len({row.sample for row in kin}) == 1:
            cells |= {column: typed[kin[0].number][column] for column in _OF_THE_SAMPLE}
            cells |= {header: cell for header, cell in kin[0].extra.items() if covariate_of(header)}
            cells["sample"] = kin[0].sample
        elif cells["sample"] in names and not line.is_named:
            cells["sample"] += " (new)"  # Only a namesake.


def _follow_groups(old: dict[DraftRow, str], new: Sequence[DraftRow]) -> None:
    """Keep a guessed group only as far as such guesses hold for the rows that are there."""
    in_folder, as_guessed = defaultdict(set), defaultdict(set)
    for line, group in old.items():
        for folder in line.guess.folders if group else ():
            in_folder[folded(folder)].add(group)
        if group and line.cells["group"]:
            as_guessed[line.cells["group"]].add(group)
    groups = set(old.values()) - {""}
    meant = {folded(group): group for group in groups}
    meant |= {name: min(own) for name, own in in_folder.items() if len(own) == 1 < len(groups)}
    guesses_hold = not old or (
        len(as_guessed) > 1 and all(len(g) == 1 for g in as_guessed.values())
    )
    for line in new:
        if line.is_group_guessed:
            guessed = line.cells["group"]
            named = [meant[folded(f)] for f in (*line.guess.folders, guessed) if folded(f) in meant]
            line.cells["group"] = named[0] if named else guessed if guesses_hold else ""
            line.cells["set"] = ""


def add_file_column(path: Path, guesses: Sequence[Guess], account: Account) -> None:
    """Complete a list of samples, one of whose columns names exactly one spectrum a row."""
    by_name = defaultdict(list)
    for guess in guesses:
        for name in {guess.stem, guess.file.rpartition("/")[2]}:
            by_name[name].append(guess.file)
    sheet = read_table(path, lambda c: len(candidates(c)) or any(c), "a column 'file'", Remarks())
    for column, header in enumerate(sheet.header):
        rows = sheet.data_rows(column, Remarks())
        named = {number: by_name.get(cells[column], []) for number, cells in rows.items()}
        if rows and all(len(own) == 1 for own in named.values()):
            width = len(sheet.header)
            cells = {(number, width): own[0] for number, own in named.items()}
            write_cells(sheet, cells | {(sheet.header_number, width): "file"}, None)
            account.say(
                f"{path.name} names {count(len(rows), 'spectrum', 'spectra')} under {header!r}. "
                "Added the column 'file' to it, and changed no other."
            )
            return
    raise InputError(
        f"{path.name} is there already, and is never overwritten. It has no column 'file', only "
        f"{listing([repr(header) for header in sheet.header if header], 8)}. If it is the client's "
        "list, rename it and give it with --patients."
    )
