"""From the records of a sheet to rows: names, groups, sets and their defaults."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Mapping
from pathlib import Path

from reportgen.cells.words import folded, is_missing
from reportgen.errors import suggest
from reportgen.findings import count, listing
from reportgen.study.columns import column_key, find_header, is_header
from reportgen.study.covariates import meaning
from reportgen.study.dates import read_order, read_times
from reportgen.study.groups import merged_groups, named_groups, placeholders
from reportgen.study.locate import locate
from reportgen.study.outcomes import outcome_headers, read_outcome
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks, rows_named
from reportgen.study.replicates import with_scans_joined
from reportgen.study.settings import Settings
from reportgen.study.study import SET_NAMES, Observed, Row, SetName
from reportgen.study.values import is_unknown, limit_findings, without_codes

_NOT_EXCLUDED = (
    *("none", "no", "n", "false", "0", "0.0", "ok", "keep", "include", "included"),
    *("nein", "falsch", "non", "faux", "falso", "нет", "ложь"),
)
_POOLS = ("pool", "pooled", "pooledqc", "qcpool")


def read_rows(
    sheet: Path, records: Records, settings: Settings, remarks: Remarks, called: Container[str] = ()
) -> list[Row]:
    """Return a row for each record, with its truth whatever its set. `called` were called blind."""
    cells = records.standard
    for column in ("subject", "batch", "experimental_unit", "visit"):
        _empty_unknown(column, cells.values())
    for column in ("group", "condition", "batch", "experimental_unit", "visit"):
        merge_spellings(column, cells.values(), remarks)
    excluded = _excluded(records, settings, remarks)
    has_outcome = bool(settings.outcome.headers)
    group_of = _groups(cells.values(), settings, Remarks() if has_outcome else remarks)
    groups = {number: group_of[record["group"]] for number, record in cells.items()}
    given = _given_sets(records, groups, settings, remarks)
    specimens = [number for number in cells if given.get(number) not in ("qc", "blank")]
    observed = _observed(sheet.name, records, specimens, excluded, settings, remarks)
    known = observed.keys() if has_outcome else {n for n in specimens if groups[n]}
    order = read_order(records, sheet.name, remarks)
    times = read_times(records, settings.study.date_order, sheet.name, remarks)
    locations = locate(sheet.parent, (record["file"] for record in cells.values()))
    of_outcome = outcome_headers(settings.outcome, records.extra_headers)
    rows = []
    for number, record in cells.items():
        file, path, spot = locations[record["file"]]
        sample = unicodedata.normalize("NFC", record["sample"]) or file
        # A sample that had no name was called under that of its file.
        is_test = sample in called or file in called or (known and number not in known)
        own_set = given.get(number) or ("test" if is_test else "train")
        is_control = own_set in ("qc", "blank")
        extra = {h: cell for h, cell in records.extra[number].items() if h not in of_outcome}
        row = Row(
            number=number,
            file=file,
            path=path,
            spot=spot,
            sample=sample,
            subject=unicodedata.normalize("NFC", record["subject"]) or sample,
            set=own_set,
            group=None if has_outcome else groups[number] or None,
            observed=observed.get(number),
            experimental_unit=None if is_control else record["experimental_unit"] or None,
            visit=None if is_control else record["visit"] or None,
            condition=record["condition"],
            batch=record["batch"] or None,
            acquired=times.get(number),
            order=order.get(number),
            exclude=excluded.get(number),
            extra=without_codes(extra, settings.study.missing),
        )
        rows.append(row)
    return with_scans_joined(rows, called, settings.table, remarks)


def _observed(
    sheet: str,
    records: Records,
    specimens: Collection[int],
    excluded: Container[int],
    settings: Settings,
    remarks: Remarks,
) -> dict[int, Observed]:
    """An excluded row keeps its outcome, but raises no question."""
    chosen, missing = settings.outcome, settings.study.missing
    if not chosen.headers:
        return {}
    everyone = {number: records.extra[number] for number in specimens}
    used = {number: cells for number, cells in everyone.items() if number not in excluded}
    lenient = read_outcome(chosen, everyone, sheet, Remarks(), missing)
    subjects = {n: cells["subject"] or cells["sample"] for n, cells in records.standard.items()}
    observed = read_outcome(chosen, used, sheet, remarks, missing, subjects)
    if observed and not chosen.levels:
        header = outcome_headers(chosen, records.extra_headers)[0]
        by_sample = {records.standard[n]["sample"] or n: used[n][header] for n in observed}
        remarks.findings += limit_findings(header, by_sample.values())
    return {number: each for number, each in lenient.items() if number in excluded} | observed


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


def _excluded(records: Records, settings: Settings, remarks: Remarks) -> dict[int, str]:
    """Return the reason of each row that is left out, by the sheet or by `exclude_where`."""
    reasons = {
        number: reason
        for number, record in records.standard.items()
        if not is_missing(reason := record["exclude"]) and folded(reason) not in _NOT_EXCLUDED
    }
    for name, values in settings.study.exclude_where.items():
        roles = [
            role
            for role, header in records.headers.items()
            if column_key(name) in (column_key(role), column_key(header))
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
        wanted, present = {meaning(value): value for value in values}, set(column.values())
        if "" in wanted and header in outcome_headers(settings.outcome, records.extra_headers):
            # An outcome that is NA, or one of the client's codes, is lacking too.
            typed = without_codes({cell: cell for cell in present}, settings.study.missing)
            unknown = {meaning(cell) for cell in present if is_unknown(typed[cell])}
            wanted |= dict.fromkeys(unknown - set(map(meaning, settings.outcome.levels)), "")
        for number, cell in column.items():
            if meaning(cell) in wanted:
                reasons.setdefault(number, f"{header or name} is {cell or 'empty'}")
        found = {wanted.get(meaning(cell)) for cell in present}
        if unused := sorted(set(wanted.values()) - found):
            remarks.note(
                "nothing_excluded",
                f"exclude_where finds no row with {listing([*map(repr, unused)])} under {name!r}. "
                f"That column holds {listing([*map(repr, sorted(present))], 8)}.",
                serious=True,
            )
    return reasons


def _given_sets(
    records: Records, groups: Mapping[int, str], settings: Settings, remarks: Remarks
) -> dict[int, SetName]:
    """Return the sets that the sheet gives: under `set`, or as a group or a type of control."""
    given = {
        number: own
        for number, record in records.standard.items()
        if (own := SET_NAMES.get(folded(record["set"])))
    }
    # Pooled specimens may be one of two groups, or all that a study has.
    real = {column_key(group) for group in groups.values()} - {"", "qc", "blank", *_POOLS}
    has_room = len(real) > 1 or bool(settings.outcome.headers)
    pools = set(_POOLS if has_room else ()) - set(map(column_key, named_groups(settings)))
    columns = [(groups, pools)] + [
        ({number: cells[header] for number, cells in records.extra.items()}, set(_POOLS))
        for header in records.extra_headers
        if is_header(header, "type")
    ]
    pooled = []
    for column, pool_words in columns:
        sets: dict[str, SetName] = {"qc": "qc", "blank": "blank"}
        sets |= dict.fromkeys(pool_words, "qc")
        words = {number: column_key(cell) for number, cell in column.items()}
        present = set(words.values())
        for number, word in words.items():
            if word in sets and number not in given and not present <= {word, "blank"}:
                given[number] = sets[word]
                if word in pool_words:
                    pooled.append(number)
    if pooled:
        remarks.note(
            "pools_are_qc",
            f"The sheet's pools ({rows_named(pooled)}) were taken for QC. If they are samples, "
            "give them the set train.",
        )
    return given
