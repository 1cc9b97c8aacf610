"""The client's list of patients or samples, read as it came."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.cells.words import SPREADSHEET_ERROR, folded, is_missing, whole_numbers
from reportgen.draft.account import Account
from reportgen.draft.paper import Choices, Paper, Record, distinct_headers, record_of
from reportgen.draft.words import parts
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.columns import (
    column_key,
    covariate_of,
    is_header,
    is_label,
    role_of,
)
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, only_table, read_tables


@dataclass(frozen=True)
class PatientList:
    paper: Paper
    ids: str
    """The header of the ID column."""
    group: str | None
    """The header of the group column."""
    rows: dict[str, list[Record]]
    """By ID, the other cells of each of its rows."""

    @cached_property
    def visit(self) -> str | None:
        return self.paper.column("visit")

    def visits(self, patient: str) -> list[str]:
        cells = (row.get(self.visit or "", "") for row in self.rows[patient])
        return list(dict.fromkeys(cell for cell in cells if not is_missing(cell)))

    def record(self, patient: str, visit: str | None = None) -> dict[str, str]:
        """Return what the rows of an ID agree on, and above that what those of its visit do."""
        rows = self.rows[patient]
        own = _values([row for row in rows if visit and row.get(self.visit or "") == visit])
        return {
            header: cells[0] if len(cells) == 1 else ""
            for header, shared in _values(rows).items()
            for cells in [own.get(header) or shared]
        }

    def is_undecided(self, patient: str, visit: str | None = None) -> bool:
        """Tell whether its rows give different groups or outcomes."""
        record, values = self.record(patient, visit), _values(self.rows[patient])
        asked = (self.group, *self.paper.outcome_headers)
        return any(h in asked and len(values[h]) > 1 and not record[h] for h in record)


def _values(rows: Sequence[Record]) -> dict[str, list[str]]:
    """Return each column's different values. An empty cell, as REDCap leaves many, is none."""
    if len(rows) == 1:
        return {header: [cell] if cell else [] for header, cell in rows[0].items()}
    return {
        header: list(
            {folded(r[header]): r[header] for r in rows if not is_missing(r[header])}.values()
        )
        for header in next(iter(rows), ())
    }


def read_patients(path: Path, choices: Choices, account: Account) -> PatientList:
    named = (choices.id, choices.group, *choices.outcome.headers)
    wanted = [column_key(name) for name in named if name]

    def score(cells: Sequence[str]) -> int:
        named = sum(key in map(column_key, cells) for key in wanted)
        usual = sum(bool(role_of(c) or covariate_of(c) or is_label(c)) for c in cells)
        return 100 * named + 10 * min(usual, 9) + min(sum(map(bool, cells)), 2)

    remarks = Remarks()
    sheets = read_tables(path, score, "the column of IDs", remarks)
    # A worksheet of notes scores less, but one with both named columns is a rival.
    least = 100 * len(wanted) or 10
    sheets = [each for each in sheets if score(each.header) >= least] or [
        max(sheets, key=lambda each: score(each.header))
    ]
    # The plate map may be a worksheet of the same workbook.
    sheets = [each for each in sheets if any(map(is_label, each.header))] or sheets
    if len({tuple(map(column_key, each.header)) for each in sheets}) > 1:
        only_table(sheets)
    headers = distinct_headers(sheets)
    typed = [record_of(headers, cells) for sheet in sheets for _, cells in sheet.rows()]
    ids = _id_column(Paper(path.name, typed or [record_of(headers, headers)], choices))
    rows: dict[str, list[Record]] = {}
    for sheet in sheets:
        own = _rows_by_id(sheet, headers, ids, remarks, account)
        # Cases and controls may have a worksheet each, but so may an old and a new version.
        if rows.keys() & own.keys():
            only_table(sheets)
        rows |= own
    if remarks.problems or not rows:
        raise InputError(*remarks.problems or [f"{path.name}: has no ID under {ids!r}."])
    if len(sheets) > 1:
        account.name(
            f"Worksheets of {path.name} that were read", (str(s.worksheet) for s in sheets)
        )
    account.repeat(remarks)
    _name_lookalikes(rows, path.name, account)
    paper = Paper(path.name, [{ids: i, **row} for i, own in rows.items() for row in own], choices)
    group = paper.group()
    labels = [repr(header) for header in paper.headers if is_label(header) and header != ids]
    if labels and not (group or choices.outcome.headers):
        raise InputError(
            f"{path.name}: {listing(labels)} could each hold the groups. Name one with --group."
        )
    patients = PatientList(paper, ids, None if group == ids else group, rows)
    _name_repeats(patients, account)
    return patients


def _rows_by_id(
    sheet: Sheet, headers: Sequence[str], ids: str, remarks: Remarks, account: Account
) -> dict[str, list[Record]]:
    source, column = sheet.path.name, headers.index(ids)
    typed = sheet.data_rows(column, remarks)
    names = whole_numbers(cells[column] for cells in typed.values())
    most_words = max(
        (len(cells[column].split()) for cells in typed.values() if sum(map(bool, cells)) > 1),
        default=len(max(names, key=len, default="")),
    )
    rows: dict[str, list[Record]] = defaultdict(list)
    nameless = []
    for number, cells in typed.items():
        if any(cells[len(headers) :]):
            remarks.problems.append(
                f"{source}, row {number}: has more cells than the header. Name every column, "
                "or put quotes around a cell that holds the separator."
            )
        record = record_of(headers, cells)
        name = names[record.pop(ids)]
        is_footnote = not any(record.values()) and len(name.split()) > most_words + 1
        if is_missing(name) or SPREADSHEET_ERROR.fullmatch(name) or is_footnote:
            nameless.append(f"row {number}")
        else:
            rows[name].append(record)
    account.name(f"Rows of {source} without an ID, which were left out", nameless)
    return rows


def _name_lookalikes(ids: Iterable[str], source: str, account: Account) -> None:
    alike = defaultdict(list)
    for name in ids:
        alike[parts(name)].append(name)
    account.name(
        f"IDs in {source} that are spelled almost alike, and were kept apart",
        (" / ".join(names) for names in alike.values() if len(names) > 1),
        "If they mean one patient, spell them alike.",
    )


def _id_column(paper: Paper) -> str:
    if paper.choices.id:
        return paper.named("--id", paper.choices.id)
    samples, subjects = paper.usual("sample"), paper.usual("subject")
    plain = [header for header in paper.headers if is_header(header, "id")]
    coded = [header for header in paper.headers if _holds_codes(paper, header)]
    usual = samples or subjects or plain or [h for h in paper.headers[:1] if h in coded]
    if len(usual) == 1 and paper.counts_rows(usual[0]):
        # A row's number is no ID, unless the list has nothing else that could be.
        usual = list(dict.fromkeys([*usual, *subjects, *plain, *coded]))
    if len(usual) != 1:
        headers = usual or paper.headers
        raise InputError(
            f"{paper.name}: which column holds the IDs? Name it, as in --id "
            f'"{min(headers, key=paper.counts_rows)}". It could be '
            f"{listing([*map(repr, headers)], 12)}."
        )
    return usual[0]


def _holds_codes(paper: Paper, header: str) -> bool:
    """Tell whether nearly every row has a cell of its own that is like P17."""
    cells = paper.cells(header)
    codes = {cell for cell in cells if re.fullmatch(r"[^\W\d]\S*\d\S*", cell)}
    return len(codes) >= 0.9 * len(cells) and not is_header(header, "well")


def _name_repeats(patients: PatientList, account: Account) -> None:
    """Several rows of one ID are expected only where each is of another visit."""
    repeated = {
        patient: _values(rows)
        for patient, rows in patients.rows.items()
        if len(rows) > max(1, len(patients.visits(patient)))
    }
    unequal = {h: None for own in repeated.values() for h, cells in own.items() if len(cells) > 1}
    account.name(
        f"IDs that stand more than once in {patients.paper.name}",
        repeated,
        f"Where their rows disagree ({listing(list(unequal), 5)}), the value was left empty."
        if unequal
        else "Their rows agree.",
    )
