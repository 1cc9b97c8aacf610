"""From the cells of a sheet to records: which column plays which role, and which rows are sound."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from reportgen.cells.words import (
    SPREADSHEET_ERROR,
    folded,
    is_missing,
    is_missing_number,
    number_in,
)
from reportgen.errors import suggest
from reportgen.findings import listing
from reportgen.study.columns import COLUMNS, candidates, column_key, find_column
from reportgen.study.groups import says_nothing
from reportgen.study.names import printable
from reportgen.study.remarks import Remarks
from reportgen.study.settings import ColumnSettings
from reportgen.study.sheet import Sheet
from reportgen.study.study import SET_NAMES, UNDEFINED

_CLOCK = re.compile(r"\d\d?:\d\d(:[\d.]+)?( ?[ap]m)?", re.IGNORECASE)


@dataclass(frozen=True)
class Records:
    standard: dict[int, dict[str, str]]
    """By row number, the cell of every standard column; empty where there is no such column."""
    extra: dict[int, dict[str, str]]
    """By row number, the cells of the other columns."""
    headers: Mapping[str, str]
    """The header under which each standard column was found."""
    extra_headers: tuple[str, ...]


def read_records(
    sheet: Sheet, chosen: ColumnSettings, remarks: Remarks, outcome: Sequence[str] = ()
) -> Records:
    """The columns that `outcome` names are further columns, whatever their headers."""
    name, header = sheet.path.name, sheet.header
    possible = candidates(header, chosen)
    rows = sheet.data_rows(possible["file"][0], remarks)
    if not rows:
        remarks.problems.append(f"{name}: has a header but no rows. List a spectrum a row.")
    clock = _clock_column(possible.get("acquired", []), rows.values())
    of_outcome = {find_column(title, header) for title in outcome}
    possible = {
        role: positions
        for role, positions in possible.items()
        if getattr(chosen, role)
        or role in ("file", "group")
        or header[positions[0]] not in of_outcome
    }
    if not (chosen.visit or _is_time_course(possible, rows.values(), bool(outcome))):
        possible.pop("visit", None)
    standard = _choose_columns(sheet, possible, rows.values(), chosen, remarks)
    # Beside an outcome, the group only marks QC and blanks. A replicate may be a whole experiment.
    also_further = ("replicate", "group") if outcome else ("replicate",)
    taken = {clock, *(i for role, i in standard.items() if role not in also_further)}
    extra: dict[str, int] = {}
    for i, title in enumerate(map(printable, header)):
        if title and (i not in taken or header[i] in of_outcome):
            extra[f"{title} (column {i + 1})" if title in extra else title] = i
    records = Records({}, {}, {role: header[i] for role, i in standard.items()}, tuple(extra))
    for number, cells in rows.items():
        record = {role: cells[standard[role]] if role in standard else "" for role in COLUMNS}
        if clock is not None and record["acquired"]:
            record["acquired"] += f" {cells[clock]}"
        if fault := _fault(record, cells[len(header) :]):
            remarks.problems.append(f"{name}, row {number}: {fault}")
        else:
            records.standard[number] = {
                role: cell if role == "file" else printable(cell) for role, cell in record.items()
            }
            records.extra[number] = {title: printable(cells[i]) for title, i in extra.items()}
    return records


def _is_time_course(
    possible: Mapping[str, list[int]], rows: Collection[list[str]], has_outcome: bool
) -> bool:
    """Where each group has one visit, as `before` and `after` do, the visit adds nothing."""
    named = [] if has_outcome else possible.get("group", [])[:1]
    groups = [i for i in named if not all(says_nothing(cells[i]) for cells in rows)]
    for i in possible.get("visit", ()):
        seen = {
            (folded(cells[i]), *(folded(cells[group]) for group in groups))
            for cells in rows
            if not any(says_nothing(cells[column]) for column in (i, *groups))
        }
        if len(seen) > len({each[1:] for each in seen}):
            return True
    return False


def _clock_column(positions: list[int], rows: Collection[list[str]]) -> int | None:
    """Take a column of times of day out of the candidates, where it completes one of dates."""
    for i in positions if len(positions) == 2 else ():
        if all(_CLOCK.fullmatch(cells[i]) for cells in rows if cells[i]):
            positions.remove(i)
            return i
    return None


def _choose_columns(
    sheet: Sheet,
    possible: Mapping[str, list[int]],
    rows: Collection[list[str]],
    chosen: ColumnSettings,
    remarks: Remarks,
) -> dict[str, int]:
    name, header = sheet.path.name, sheet.header
    for role, title in chosen:
        if title and role not in possible:
            remarks.problems.append(
                f"study.toml: [columns] {role} names {title!r}, and {name} has no such column."
                f"{suggest(title, header) or f' It has {listing([*filter(None, header)], 12)}.'}"
            )
    standard, renamed = {}, []
    for role, positions in possible.items():
        columns = {i: [cells[i] for cells in rows] for i in positions}
        first, *rivals = [i for i in positions if any(columns[i])] or positions
        keys = [column_key(header[i]) for i in positions]
        is_given = getattr(chosen, role) is not None
        if keys == ["order"] and not is_given and _holds_words(columns[first]):
            continue  # A bacterium's order is a word.
        standard[role] = first
        if len(set(keys)) < len(keys):
            remarks.problems.append(
                f"{name}, row {sheet.header_number}: two columns are named {header[first]!r}. "
                "Rename or remove one."
            )
        elif role != "replicate" and any(_differ(role, columns[first], columns[i]) for i in rivals):
            remarks.problems.append(
                f"{name}: {listing([repr(header[i]) for i in (first, *rivals)])} could each be the "
                f'{role} column. Say which under [columns] in study.toml, as in {role} = "'
                f'{header[first]}".'
            )
        elif not is_given and not column_key(header[first]).startswith(column_key(role)):
            renamed.append(f"{header[first]!r} was read as {role!r}")
    if renamed:
        remarks.note("column_renamed", f"Of the sheet's columns, {listing(renamed, 10)}.")
    return standard


def _holds_words(cells: list[str]) -> bool:
    return any(cells) and all(number_in(cell) is None for cell in cells)


def _differ(role: str, one: list[str], other: list[str]) -> bool:
    """Two columns of names that divide the rows alike give one result, whichever is taken."""
    if role in ("acquired", "order"):
        return one != other
    pairs = {(a, b) for a, b in zip(one, other, strict=True) if not is_missing(b)}
    return not len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def _fault(record: Mapping[str, str], beyond_header: list[str]) -> str | None:
    if stray := next(filter(None, beyond_header), None):
        return (
            f"{stray!r} stands beyond the last column. Name that column, or put quotes around "
            "a cell that holds the separator."
        )
    if not record["file"]:
        found = listing([repr(cell) for cell in record.values() if cell]) or "other columns"
        return f"there is no file beside {found}. Name the spectrum, or delete the row."
    for column, cell in record.items():
        if cell[:1] == "#" and SPREADSHEET_ERROR.fullmatch(cell):
            return (
                f"{column} holds the spreadsheet error {cell}. Type the value, or empty the cell."
            )
        if not cell.isprintable() and re.search(r"[\0\r\n]", cell) and column != "exclude":
            return f"{column} holds a line break or binary data, in {cell[:60]!r}. Remove it."
    if (word := folded(record["set"])) not in SET_NAMES and not is_missing_number(word):
        return (
            f"the set {record['set']!r} is none of train, test, unlabelled, qc and blank."
            f"{suggest(record['set'], SET_NAMES.values())}"
        )
    if folded(record["group"]) == UNDEFINED.lower():
        return (
            f"a group cannot be named {record['group']!r}, which is the call for a sample that "
            "fits no group. Rename it, or empty the cell if the group is not known."
        )
    return None
