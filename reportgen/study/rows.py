"""From the cells of a sheet to rows: names, sets and their defaults."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from reportgen.errors import suggest
from reportgen.findings import Finding, listing
from reportgen.study.columns import COLUMNS, column_key, standard_columns
from reportgen.study.dates import read_dates
from reportgen.study.locate import locate
from reportgen.study.sheet import Table, folded
from reportgen.study.study import UNDEFINED, Row, SetName

SET_NAMES: dict[str, SetName] = {
    "train": "train",
    "training": "train",
    "test": "test",
    "testing": "test",
    "unlabelled": "unlabelled",
    "unlabeled": "unlabelled",
    "qc": "qc",
    "blank": "blank",
}
_NOTHING = ("", "-", "na", "n/a", "nan", "nat", "none", "null")
"""Stands for an empty cell, but only in columns that hold no names."""
_NOT_EXCLUDED = (*_NOTHING, "no", "n", "false", "0", "0.0")
_SPREADSHEET_ERROR = re.compile(
    r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!|CALC!|UNCALCULATED!)"
)
Record = dict[str, str]


def read_rows(
    table: Table, problems: list[str], findings: list[Finding], called_blind: Container[str]
) -> list[Row]:
    """Return the rows whose cells make sense, each with its group whatever its set."""
    sheet = table.path.name
    records, extras = _records(table, problems, findings)
    for column in ("group", "condition", "batch"):
        _merge_spellings(column, records.values(), findings)
    typed = {n: r["acquired"] for n, r in records.items() if folded(r["acquired"]) not in _NOTHING}
    times = read_dates(typed, sheet, problems, findings)
    groups = {folded(record["group"]) for record in records.values()}
    locations = locate(table.path.parent, (record["file"] for record in records.values()))
    rows = []
    for number, record in records.items():
        file, path, spot = locations[record["file"]]
        sample = unicodedata.normalize("NFC", record["sample"]) or file
        # A sample that had no name was called under that of its file.
        was_called = sample in called_blind or file in called_blind
        usual_set = "test" if was_called else _default_set(record["group"], groups)
        row = Row(
            number=number,
            file=file,
            path=path,
            spot=spot,
            sample=sample,
            subject=unicodedata.normalize("NFC", record["subject"]) or sample,
            set=SET_NAMES.get(folded(record["set"])) or usual_set,
            group=record["group"] or None,
            condition=record["condition"],
            batch=record["batch"] or None,
            acquired=times.get(number),
            order=float(record["order"]) if record["order"].isdecimal() else None,
            exclude=None if folded(record["exclude"]) in _NOT_EXCLUDED else record["exclude"],
            extra=extras[number],
        )
        rows.append(row)
    return rows


def _records(
    table: Table, problems: list[str], findings: list[Finding]
) -> tuple[dict[int, Record], dict[int, Record]]:
    """Return the standard cells and the other cells of each sound row, by its number."""
    standard, extra = _columns(table, problems, findings)
    records, extras, width = {}, {}, len(table.header)
    if not any(table.rows()):
        problems.append(f"{table.path.name}: has a header but no rows. List a spectrum a row.")
    for number, cells in table.rows():
        record = {name: cells[standard[name]] if name in standard else "" for name in COLUMNS}
        if fault := _fault(record, cells[width:]):
            problems.append(f"{table.path.name}, row {number}: {fault}")
        else:
            records[number] = record
            extras[number] = {name: cells[i] for name, i in extra.items()}
    return records, extras


def _columns(
    table: Table, problems: list[str], findings: list[Finding]
) -> tuple[dict[str, int], dict[str, int]]:
    """Return the positions of the standard columns and of the others that have a name."""
    header = table.header
    standard = standard_columns(header)
    keys = Counter(map(column_key, header))
    for column, i in standard.items():
        if keys[column_key(header[i])] > 1:
            problems.append(
                f"{table.path.name}, row {table.header_number}: two columns are named "
                f"{header[i]!r}. Rename or remove one."
            )
        elif not column_key(header[i]).startswith(column):
            message = f"The sheet's column {header[i]!r} was read as {column!r}."
            findings.append(Finding("column_renamed", message, analyst_only=True))
    extra: dict[str, int] = {}
    for i, name in enumerate(header):
        if name and i not in standard.values():
            extra[f"{name} (column {i + 1})" if name in extra else name] = i
    return standard, extra


def _fault(record: Record, beyond_header: list[str]) -> str | None:
    if stray := next(filter(None, beyond_header), None):
        return (
            f"{stray!r} stands beyond the last column. Name that column, or put quotes around "
            "a cell that holds the separator."
        )
    if not record["file"]:
        found = listing([repr(cell) for cell in record.values() if cell]) or "other columns"
        return f"there is no file beside {found}. Name the spectrum, or delete the row."
    for column, cell in record.items():
        if _SPREADSHEET_ERROR.fullmatch(cell):
            return (
                f"{column} holds the spreadsheet error {cell}. Type the value, or empty the cell."
            )
        if re.search(r"[\0\r\n]", cell) and column != "exclude":
            return f"{column} holds a line break or binary data, in {cell[:60]!r}. Remove it."
    if folded(record["set"]) not in (*SET_NAMES, *_NOTHING):
        return (
            f"the set {record['set']!r} is none of train, test, unlabelled, qc and blank."
            f"{suggest(record['set'], SET_NAMES.values())}"
        )
    if folded(record["group"]) == folded(UNDEFINED):
        return (
            f"a group cannot be named {record['group']!r}, which is the call for a sample that "
            "fits no group. Rename it, or empty the cell if the group is not known."
        )
    return None


def _merge_spellings(column: str, records: Iterable[Record], findings: list[Finding]) -> None:
    """Give `Cancer` beside `cancer` the spelling that most rows have."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        spellings[folded(record[column])][unicodedata.normalize("NFC", record[column])] += 1
    usual = {word: max(seen, key=lambda s: (seen[s], s)) for word, seen in spellings.items()}
    for record in records:
        record[column] = usual[folded(record[column])]
    for word, seen in sorted(spellings.items()):
        if others := sorted(repr(spelling) for spelling in seen if spelling != usual[word]):
            message = (
                f"In the sheet's {column} column, {listing(others)} counted as {usual[word]!r}."
            )
            findings.append(Finding("spellings_merged", message))


def _default_set(group: str, groups: set[str]) -> SetName:
    word = folded(group)
    if not word:
        return "train" if groups <= {"", "qc", "blank"} else "test"
    if word in ("qc", "blank") and not groups <= {word, "blank"}:
        return SET_NAMES[word]
    return "train"
