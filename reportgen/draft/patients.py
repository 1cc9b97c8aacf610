"""The client's list of patients or samples, read as it came."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.draft.account import Account
from reportgen.draft.lines import chosen_column, group_column
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.columns import candidates, column_key, covariate_of, is_label, role_of
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import only_table, read_tables
from reportgen.study.words import NOTHING, SPREADSHEET_ERROR, folded


@dataclass(frozen=True)
class PatientList:
    name: str
    records: dict[str, dict[str, str]]
    """By ID, the other cells. Where the rows of one ID disagree, the cell is empty."""
    group: str | None
    """The header of the group column."""
    undecided: frozenset[str]
    """The IDs whose rows give different groups."""


def read_patients(
    path: Path, id_column: str | None, group: str | None, account: Account
) -> PatientList:
    wanted = [column_key(name) for name in (id_column, group) if name]

    def score(cells: Sequence[str]) -> int:
        named = sum(key in map(column_key, cells) for key in wanted)
        usual = sum(bool(role_of(c) or covariate_of(c) or is_label(c)) for c in cells)
        return 100 * named + 10 * min(usual, 9) + min(sum(map(bool, cells)), 2)

    remarks = Remarks()
    sheets = read_tables(path, score, "the column of IDs", remarks)
    # A worksheet of notes scores less, but one with both named columns is a rival.
    least = 100 * len(wanted) or 10
    sheet = only_table(
        [each for each in sheets if score(each.header) >= least]
        or [max(sheets, key=lambda each: score(each.header))]
    )
    headers = [
        f"{header} (column {i + 1})" if header and header in sheet.header[:i] else header
        for i, header in enumerate(sheet.header)
    ]
    ids = _id_column(id_column, headers, path.name)
    group = group_column(group, [header for header in headers if header != ids], path.name)
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    nameless = []
    for number, cells in sheet.data_rows(headers.index(ids), remarks).items():
        if any(cells[len(headers) :]):
            remarks.problems.append(
                f"{path.name}, row {number}: has more cells than the header. Name every column, "
                "or put quotes around a cell that holds the separator."
            )
        record = {header: cell for header, cell in zip(headers, cells, strict=False) if header}
        if folded(name := record.pop(ids)) in NOTHING or SPREADSHEET_ERROR.fullmatch(name):
            nameless.append(f"row {number}")
        else:
            rows[name].append(record)
    if remarks.problems or not rows:
        raise InputError(*remarks.problems or [f"{path.name}: has no ID under {ids!r}."])
    account.repeat(remarks)
    account.name(f"Rows of {path.name} without an ID, which were left out", nameless)
    return _merged(path.name, rows, group, account)


def _id_column(name: str | None, headers: Sequence[str], source: str) -> str:
    if name:
        return chosen_column("--id", name, headers, source)
    found = candidates(headers)
    usual = [headers[i] for i in found.get("sample") or found.get("subject", [])]
    usual = usual or [header for header in headers if column_key(header) == "id"]
    if len(usual) != 1:
        raise InputError(
            f"{source}: which column holds the IDs? Name it with --id. There are "
            f"{listing([repr(header) for header in headers if header], 12)}."
        )
    return usual[0]


def _merged(
    name: str, rows: dict[str, list[dict[str, str]]], group: str | None, account: Account
) -> PatientList:
    """Keep, of an ID that stands twice, only what its rows agree on."""
    records, differing = {}, {}
    for patient, (first, *others) in rows.items():
        unequal = [h for h in first if any(folded(o[h]) != folded(first[h]) for o in others)]
        records[patient] = first | dict.fromkeys(unequal, "")
        if others:
            differing[patient] = unequal
    headers = list(dict.fromkeys(header for own in differing.values() for header in own))
    account.name(
        f"IDs that stand more than once in {name}",
        differing,
        f"Where their rows disagree ({listing(headers, 5)}), the value was left empty."
        if headers
        else "Their rows agree.",
    )
    undecided = frozenset(patient for patient, own in differing.items() if group in own)
    return PatientList(name, records, group, undecided)
