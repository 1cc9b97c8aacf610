"""The sheet's further columns that the settings put to use, and whether their cells can be."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from reportgen.cells.words import folded
from reportgen.errors import suggest
from reportgen.findings import listing
from reportgen.study.checks import rows_by
from reportgen.study.columns import covariate_of, find_column, find_header, role_of
from reportgen.study.covariates import is_quantity, meaning, numbers_in
from reportgen.study.dates import looks_like_date
from reportgen.study.outcomes import outcome_headers
from reportgen.study.records import Records
from reportgen.study.remarks import Remarks, rows_named
from reportgen.study.settings import Settings
from reportgen.study.study import Row
from reportgen.study.values import (
    age_problems,
    are_remarks,
    code_problems,
    is_unknown,
    limit_findings,
    number_problems,
)

_ALWAYS_USED = ("batch", "order", "acquired", "experimental_unit", "visit")
"""Naming one of these does no harm."""
_TELLS_OF_SURVIVAL = re.compile(r"surviv|follow.?up|death|\b(os|pfs|dfs|rfs|efs|dss)\b|time to")


class ColumnsInUse(NamedTuple):
    """Headers, as in `Row.extra`."""

    adjust_for: tuple[str, ...]
    compare_with: tuple[str, ...]
    shown: tuple[str, ...]


def columns_in_use(settings: Settings, records: Records, problems: list[str]) -> ColumnsInUse:
    outcome = outcome_headers(settings.outcome, records.extra_headers)
    headers = [header for header in records.extra_headers if header not in outcome]
    roles = {header: role for role, header in records.headers.items()}
    roles |= dict.fromkeys(outcome, "outcome")

    def resolve(setting: str, names: Sequence[str], allowed: Container[str]) -> tuple[str, ...]:
        usual = {covariate_of(header): header for header in reversed(headers)}
        found = {name: find_column(name, headers) or usual.get(folded(name)) for name in names}
        for name in (name for name, header in found.items() if not header):
            own = find_header(name, roles) or find_column(name, outcome)
            if (role := roles[own] if own else role_of(name)) not in allowed:
                hint = suggest(name, headers) or f" It has {listing(headers, 12) or 'none'}."
                problems.append(
                    f"study.toml: {setting} names {name!r}, which is not among the sheet's "
                    f"further columns.{f' That is the {role} column.' if role else hint}"
                )
        return tuple(dict.fromkeys(filter(None, found.values())))

    def cells(header: str) -> list[str]:
        return [record[header] for record in records.extra.values()]

    def is_private(header: str) -> bool:
        """A time or a date of death could identify a patient."""
        if not settings.outcome.time:
            return False
        words = folded(header).replace("_", " ")
        return bool(_TELLS_OF_SURVIVAL.search(words)) or any(map(looks_like_date, cells(header)))

    wanted = settings.study.adjust_for
    if wanted is None:
        wanted = tuple(header for header in headers if covariate_of(header) and any(cells(header)))
    adjust_for = resolve("[study] adjust_for", wanted, _ALWAYS_USED)
    compare_with = resolve("[study] compare_with", settings.study.compare_with, ())
    shown = tuple(header for header in adjust_for if not is_private(header))
    if (named := settings.report.columns) is not None:
        private = [*filter(is_private, headers), *(outcome if settings.outcome.time else ())]
        problems += [
            f"study.toml: [report] columns names {name!r}. Survival times and dates reach the "
            "client only in summary, since they could identify a patient. Remove it."
            for name in named
            if find_column(name, private)
        ]
        always = (*_ALWAYS_USED, "sample", "group", "set", "outcome")
        shown = resolve("[report] columns", named, always)
    return ColumnsInUse(adjust_for, compare_with, shown)


def check_values(
    rows: Sequence[Row], used: ColumnsInUse, settings: Settings, sheet: str, remarks: Remarks
) -> None:
    """Ask about the cells that would mislead the analysis, and note those that are limits."""
    rows = [row for row in rows if row.set in ("train", "test") and not row.exclude]
    problems, missing = remarks.problems, settings.study.missing
    quantities = {}
    if (outcome := settings.outcome.headers) and not settings.outcome.levels:
        quantities[outcome[0]] = {row.number: row.observed.value for row in rows if row.observed}
    for header in dict.fromkeys((*used.adjust_for, *used.compare_with)):
        cells = {row.number: row.extra[header] for row in rows}
        numbers = numbers_in(header, [*cells.values()])
        if impossible := [*age_problems(sheet, header, cells, missing)]:
            problems += impossible
            continue
        if header in used.compare_with:
            problems += _unusable_for_comparing(rows, header, sheet)
        if not is_quantity(header, numbers):
            continue
        # A rare remark in place of a covariate is a gap, and the report says how many there are.
        # To the clinic's test, every value counts.
        if header in used.compare_with or not are_remarks([*cells.values()], numbers):
            problems += number_problems(sheet, header, cells, numbers, missing)
        found = {row: n for row, n in zip(cells, numbers, strict=True) if n is not None}
        by_sample = {row.sample: cells[row.number] for row in rows if row.number in found}
        remarks.findings += limit_findings(header, by_sample.values())
        quantities[header] = found
    if "missing" not in settings.study.model_fields_set:
        for header, found in quantities.items():
            problems += code_problems(sheet, header, found)


def _unusable_for_comparing(rows: Sequence[Row], header: str, sheet: str) -> list[str]:
    known = [row for row in rows if not is_unknown(row.extra[header])]
    if not any(row.set == "train" for row in known):
        return [f"{sheet}: no training sample has a value under {header!r}, to compare with."]
    return [
        f"{sheet}, {rows_named(row.number for row in own)}: the replicates of {sample!r} have "
        f"different values under {header!r}. Give them one."
        for sample, own in rows_by(lambda row: row.sample, known).items()
        if len({meaning(row.extra[header]) for row in own}) > 1
    ]
