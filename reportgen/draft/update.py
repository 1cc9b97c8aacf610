"""Adding to a sheet that is there already. No cell of it is changed."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.draft.account import Account
from reportgen.draft.guess import NameSource, numbered, unnumbered
from reportgen.draft.ids import find_ids
from reportgen.draft.lines import UNDER_OWN_HEADER, DraftRow
from reportgen.draft.rewrite import write_cells
from reportgen.draft.write import filled_headers, sheet_cell
from reportgen.errors import InputError
from reportgen.findings import count
from reportgen.readers import describe, source_files
from reportgen.spectra.spectrum import Kind
from reportgen.study.checks import rows_by
from reportgen.study.columns import (
    COLUMNS,
    find_header,
    is_header,
    standard_columns,
)
from reportgen.study.locate import exists
from reportgen.study.records import Records, read_records
from reportgen.study.remarks import Remarks
from reportgen.study.rows import read_rows
from reportgen.study.settings import Settings
from reportgen.study.sheet import Sheet, read_sheet
from reportgen.study.study import Row
from reportgen.study.unlisted import unlisted_files, unlisted_names

_OF_THE_SPECTRUM = ("file", "condition", "batch", "acquired", "order", "replicate")
_OF_THE_SAMPLE = ("sample", "visit")


@dataclass(frozen=True)
class Existing:
    sheet: Sheet
    settings: Settings
    records: Records
    rows: list[Row]
    problems: list[str]

    @property
    def kind(self) -> Kind | None:
        return next(
            (describe(r.path, self.settings.table).kind for r in self.rows if exists(r.path)), None
        )

    def role(self, header: str) -> str | None:
        """Return the standard column that this header, or this standard name, stands for."""
        roles = self.records.headers.items()
        return next((role for role, own in roles if header in (role, own)), None)

    @cached_property
    def by_place(self) -> dict[tuple[Path, str | None], Row]:
        """The rows by their file and the spot in it."""
        paths = {row.path for row in self.rows}
        files = {path: source_files(path)[0] for path in paths if exists(path)}
        return {(files[row.path], row.spot): row for row in self.rows if row.path in files}


def read_existing(path: Path, settings: Settings) -> Existing | None:
    """Return None for a table that lacks a `file` column, and so is only a list of samples."""
    remarks = Remarks()
    try:
        sheet = read_sheet(path, settings.columns)
    except InputError:
        return None
    records = read_records(sheet, settings.columns, remarks, settings.outcome.headers)
    rows = read_rows(path, records, settings, Remarks())
    return Existing(sheet, settings, records, rows, remarks.problems if any(sheet.rows()) else [])


def add_new_rows(existing: Existing, lines: Sequence[DraftRow], account: Account) -> list[DraftRow]:
    """Append the lines whose spectra the sheet lacks, and return them."""
    if existing.problems:
        raise InputError(*existing.problems)
    sheet, rows, folder = existing.sheet, existing.rows, existing.sheet.path.parent
    table = existing.settings.table
    files = unlisted_files(folder, {row.path for row in rows}, table)
    unlisted = set(unlisted_names(folder, rows, files, table))
    new = [
        line
        for line in lines
        if unlisted & {line.guess.file, line.guess.file.removesuffix(f"#{line.guess.spot}")}
    ]
    if not new:
        account.say(f"{sheet.path.name} lists every spectrum already, and was left as it is.")
        return []
    old = {n: row for n in lines if (row := existing.by_place.get((n.guess.path, n.guess.spot)))}
    typed = existing.records.standard
    _follow_groups({line: typed[row.number]["group"] for line, row in old.items()}, new)
    _follow_kin(existing, old, new, account)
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
            # The first day becomes a batch only when there is a second.
            for line, row in old.items() if header == "batch" else ():
                if line.is_batch_a_day:
                    cells[row.number, column] = line.cells["batch"]
        for number, line in enumerate(new, len(sheet.cells) + 1):
            if cell := sheet_cell(line, header):
                cells[number, column] = cell
    write_cells(sheet, cells, existing.settings.columns)
    account.say(f"Added {count(len(new), 'row')} to {sheet.path.name}, and changed no cell.")
    return new


def _is_needed(header: str, new: Sequence[DraftRow], *, has_groups: bool) -> bool:
    """Tell whether a column that the sheet lacks would say anything that its default does not."""
    if header == "set":
        usual = {True: ("", "train"), False: ("", "test" if has_groups else "train")}
        return any(n.cells["set"] not in usual[bool(n.cells["group"])] for n in new)
    if header == "sample":
        shared = len({line.cells["sample"] for line in new}) < len(new)
        return shared or any(line.cells["sample"] not in ("", line.guess.name) for line in new)
    return any(line.cells.get(header) for line in new)


def _follow_kin(
    existing: Existing, old: Mapping[DraftRow, Row], new: Sequence[DraftRow], account: Account
) -> None:
    """Give a new row the cells of its sample or its subject, so that one who withdrew stays out."""
    samples = rows_by(lambda row: row.sample, existing.rows)
    subjects = rows_by(lambda row: row.subject, existing.rows)
    sample_of = _renamed((line.cells["sample"], row.sample) for line, row in old.items())
    subject_of = _renamed((line.cells["subject"], row.subject) for line, row in old.items())
    left_out = {name for name, own in subjects.items() if all(row.exclude for row in own)}
    in_name = find_ids(new, left_out)
    of_sample, of_subject = _shared_cells(existing, samples), _shared_cells(existing, subjects)
    taken = samples.keys() | {line.cells["sample"] for line in new}
    free_names: dict[str, str] = {}
    kept_out, carried = [], list[str]()
    for line in new:
        name, subject = line.cells["sample"], line.cells["subject"]
        is_told = line.is_named or line.guess.basis == NameSource.PATTERN
        sample = sample_of.get(name) or (name if is_told and name == unnumbered(name) else "")
        subject = subject_of.get(subject) or subject or (name if is_told else "")
        subject = subject or "".join(in_name[line][:1])
        if sample in samples:
            subject = samples[sample][0].subject
            cells = of_sample[sample] | {"sample": sample}
        else:
            if name in samples and name not in free_names:  # Only a namesake.
                further = (numbered(unnumbered(name), n) for n in itertools.count(2))
                free_names[name] = next(each for each in further if each not in taken)
                taken.add(free_names[name])
            line.cells["sample"] = free_names.get(name, name)
            if subject not in subjects:
                continue
            # What the paperwork says of a new sample prevails, except over an exclusion.
            cells = {
                header: cell
                for header, cell in of_subject[subject].items()
                if existing.role(header) not in _OF_THE_SAMPLE
                if header == "set" or subject in left_out or not line.cells.get(header)
            } | {"subject": subject}
        line.cells |= {h: cell for h, cell in cells.items() if cell or h in ("set", "subject")}
        carried += (header for header, cell in cells.items() if cell)
        if subject in left_out:
            kept_out.append(line.guess.file)
    account.name("New rows of known subjects took over their cells under", carried)
    account.name(
        "Left out, as all other spectra of their subjects are",
        kept_out,
        "To take one in, change the cell that excludes it.",
    )


def _renamed(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the sheet's name for each drafted name, where it has just one."""
    names = defaultdict(set)
    for drafted, typed in pairs:
        names[drafted].add(typed)
    return {drafted: min(own) for drafted, own in names.items() if drafted and len(own) == 1}


def _shared_cells(existing: Existing, kin: Mapping[str, list[Row]]) -> dict[str, dict[str, str]]:
    """Return the cells on which the rows of each sample, or of each subject, agree."""
    typed, shared = dict(existing.sheet.rows()), {name: dict[str, str]() for name in kin}
    excluding = existing.settings.study.exclude_where
    for column, header in enumerate(existing.sheet.header):
        role = existing.role(header)
        if not header or (role in _OF_THE_SPECTRUM) or is_header(header, "well"):
            continue
        cells = {name: {typed[row.number][column] for row in own} for name, own in kin.items()}
        # A column that varies within one subject, such as a day's weight, is no subject's.
        varies = any(len(own - {""}) > 1 for own in cells.values())
        if not varies or role in ("set", "exclude") or find_header(header, excluding):
            key = role if role and role not in UNDER_OWN_HEADER else header
            for name, own in cells.items():
                if len(own) == 1:
                    shared[name][key] = min(own)
    return shared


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
