"""The client's list of patients or samples, read as it came."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.cells.words import SPREADSHEET_ERROR, folded, is_missing, whole_numbers
from reportgen.draft.account import Account
from reportgen.draft.ids import parts
from reportgen.draft.lines import chosen_column, group_column
from reportgen.errors import InputError
from reportgen.findings import listing
from reportgen.study.columns import candidates, column_key, covariate_of, is_label, role_of
from reportgen.study.remarks import Remarks
from reportgen.study.sheet import Sheet, only_table, read_tables


@dataclass(frozen=True)
class PatientList:
    name: str
    ids: str
    """The header of the ID column."""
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
    sheets = [each for each in sheets if score(each.header) >= least] or [
        max(sheets, key=lambda each: score(each.header))
    ]
    # The plate map may be a worksheet of the same workbook.
    sheets = [each for each in sheets if any(map(is_label, each.header))] or sheets
    if len({tuple(map(column_key, each.header)) for each in sheets}) > 1:
        only_table(sheets)
    headers = _headers(sheets)
    ids = _id_column(id_column, headers, path.name)
    others = [header for header in headers if header != ids]
    group = group_column(group, others, path.name)
    if not group and (labels := [repr(header) for header in others if is_label(header)]):
        raise InputError(
            f"{path.name}: {listing(labels)} could each hold the groups. Name one with --group."
        )
    rows: dict[str, list[dict[str, str]]] = {}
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
    return _merged(path.name, ids, rows, group, account)


def _headers(sheets: Sequence[Sheet]) -> list[str]:
    """Return a header of its own, on one line, for each column that holds anything."""
    typed = [" ".join(header.split()) for header in sheets[0].header]
    filled = {i for s in sheets for _, cells in s.rows() for i, cell in enumerate(cells) if cell}
    return [
        f"{header} (column {i + 1})"
        if header and header in typed[:i]
        else header or (f"column {i + 1}" if i in filled else "")
        for i, header in enumerate(typed)
    ]


def _rows_by_id(
    sheet: Sheet, headers: Sequence[str], ids: str, remarks: Remarks, account: Account
) -> dict[str, list[dict[str, str]]]:
    source, column = sheet.path.name, headers.index(ids)
    typed = sheet.data_rows(column, remarks)
    names = whole_numbers(cells[column] for cells in typed.values())
    most_words = max(
        (len(cells[column].split()) for cells in typed.values() if sum(map(bool, cells)) > 1),
        default=len(max(names, key=len, default="")),
    )
    rows: dict[str, list[dict[str, str]]] = defaultdict(list)
    nameless = []
    for number, cells in typed.items():
        if any(cells[len(headers) :]):
            remarks.problems.append(
                f"{source}, row {number}: has more cells than the header. Name every column, "
                "or put quotes around a cell that holds the separator."
            )
        record = {header: cell for header, cell in zip(headers, cells, strict=False) if header}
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
    name: str, ids: str, rows: dict[str, list[dict[str, str]]], group: str | None, account: Account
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
    return PatientList(name, ids, records, group, undecided)
