"""From the records of a sheet to rows: names, groups, sets and their defaults."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Container
from pathlib import Path

from reportgen.cells.words import folded, is_missing
from reportgen.errors import suggest
from reportgen.findings import count, listing
from reportgen.study.columns import column_key, find_header
from reportgen.study.dates import read_order, read_times
from reportgen.study.groups import merged_groups, placeholders
from reportgen.study.locate import locate
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks
from reportgen.study.replicates import with_scans_joined
from reportgen.study.settings import Settings
from reportgen.study.study import SET_NAMES, Row, SetName

_NOT_EXCLUDED = (
    *("none", "no", "n", "false", "0", "0.0", "ok", "keep", "include", "included"),
    *("nein", "falsch", "non", "faux", "falso", "нет", "ложь"),
)
_YES_OR_NO = {"y": "yes", "true": "yes", "n": "no", "false": "no"}


def read_rows(
    sheet: Path, records: Records, settings: Settings, remarks: Remarks, called: Container[str] = ()
) -> list[Row]:
    """Return a row for each record, with its group whatever its set. `called` were called blind."""
    cells = records.standard
    for column in ("subject", "batch"):
        _empty_unknown(column, cells.values())
    for column in ("group", "condition", "batch"):
        merge_spellings(column, cells.values(), remarks)
    excluded = _excluded_where(records, settings, remarks)
    group_of = _groups(cells.values(), settings, remarks)
    groups = {folded(group) for group in group_of.values()}
    default_set = {group: _default_set(group, groups) for group in group_of.values()}
    order = read_order(records, sheet.name, remarks)
    times = read_times(records, settings.study.date_order, sheet.name, remarks)
    locations = locate(sheet.parent, (record["file"] for record in cells.values()))
    rows = []
    for number, record in cells.items():
        file, path, spot = locations[record["file"]]
        sample = unicodedata.normalize("NFC", record["sample"]) or file
        group, reason = group_of[record["group"]], record["exclude"]
        is_kept = is_missing(reason) or folded(reason) in _NOT_EXCLUDED
        # A sample that had no name was called under that of its file.
        usual_set = "test" if sample in called or file in called else default_set[group]
        row = Row(
            number=number,
            file=file,
            path=path,
            spot=spot,
            sample=sample,
            subject=unicodedata.normalize("NFC", record["subject"]) or sample,
            set=SET_NAMES.get(folded(record["set"])) or usual_set,
            group=group or None,
            condition=record["condition"],
            batch=record["batch"] or None,
            acquired=times.get(number),
            order=order.get(number),
            exclude=excluded.get(number) if is_kept else reason,
            extra=records.extra[number],
        )
        rows.append(row)
    return with_scans_joined(rows, called, remarks)


def _empty_unknown(column: str, records: Collection[dict[str, str]]) -> None:
    """R writes NA into an empty cell, and that must not make one person of all those rows."""
    typed = {record[column] for record in records}
    unknown = {cell for cell in typed if is_missing(cell)}
    if (known := typed - unknown) and all(re.fullmatch("[A-Z]{2,3}", cell) for cell in known):
        unknown.discard("NA")  # Somebody's initials.
    for record in records:
        if record[column] in unknown:
            record[column] = ""


def merge_spellings(column: str, records: Collection[dict[str, str]], remarks: Remarks) -> None:
    """Give `Cancer` beside `cancer` the spelling that most rows have."""
    typed = Counter(record[column] for record in records)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for cell, n in typed.items():
        spellings[folded(cell)][unicodedata.normalize("NFC", cell)] += n
    usual = {word: max(seen, key=lambda s: (seen[s], s)) for word, seen in spellings.items()}
    meant = {cell: usual[folded(cell)] for cell in typed}
    for record in records:
        record[column] = meant[record[column]]
    merged = [
        f"{listing(others)} counted as {usual[word]!r}"
        for word, seen in sorted(spellings.items())
        if (others := sorted(repr(spelling) for spelling in seen if spelling != usual[word]))
    ]
    if merged:
        remarks.note("spellings_merged", f"In the sheet's {column} column, {listing(merged, 6)}.")


def _groups(
    records: Collection[dict[str, str]], settings: Settings, remarks: Remarks
) -> dict[str, str]:
    """Return what each cell of the group column stands for; "" is no group."""
    typed = Counter(record["group"] for record in records)
    if empty := sorted(placeholders(typed, settings)):
        remarks.note(
            "no_label",
            f"The group {listing([repr(cell) for cell in empty])} was read as no label, in "
            f"{count(sum(typed[cell] for cell in empty), 'row')}. If it is a real group, list the "
            "groups under [study] in study.toml.",
        )
    new_names = merged_groups(settings)
    return {cell: "" if cell in empty else new_names.get(folded(cell), cell) for cell in typed}


def _value(cell: str) -> str:
    """People write yes as Y or TRUE, and programs write 1 as 1.0 beside empty cells."""
    word = folded(cell)
    return _YES_OR_NO.get(word) or re.sub(r"^(\d+)[.,]0$", r"\1", word)


def _excluded_where(records: Records, settings: Settings, remarks: Remarks) -> dict[int, str]:
    """Return the reason of each row that `exclude_where` leaves out."""
    reasons: dict[int, str] = {}
    for name, values in settings.study.exclude_where.items():
        roles = [
            role
            for role, header in records.headers.items()
            if column_key(name) in (role, column_key(header))
        ]
        if header := find_header(name, records.extra_headers):
            column = {number: cells[header] for number, cells in records.extra.items()}
        elif roles:
            column = {number: cells[roles[0]] for number, cells in records.standard.items()}
        else:
            headers = [*records.extra_headers, *records.headers.values()]
            remarks.problems.append(
                f"study.toml: [study] exclude_where names {name!r}, and the sheet has no such "
                f"column.{suggest(name, headers) or f' It has {listing(headers, 12)}.'}"
            )
            continue
        wanted, present = {_value(value): value for value in values}, set(column.values())
        for number, cell in column.items():
            if _value(cell) in wanted:
                reasons.setdefault(number, f"{header or name} is {cell or 'empty'}")
        if unused := sorted(wanted[v] for v in wanted.keys() - map(_value, present)):
            remarks.note(
                "nothing_excluded",
                f"exclude_where finds no row with {listing([*map(repr, unused)])} under {name!r}. "
                f"That column holds {listing([*map(repr, sorted(present))], 8)}.",
                serious=True,
            )
    return reasons


def _default_set(group: str, groups: set[str]) -> SetName:
    word = folded(group)
    if not word:
        return "train" if groups <= {"", "qc", "blank"} else "test"
    if word in ("qc", "blank") and not groups <= {word, "blank"}:
        return SET_NAMES[word]
    return "train"
