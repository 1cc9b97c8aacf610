"""Read a study folder, and list all that is wrong with it at once."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.errors import InputError, suggest
from reportgen.findings import Finding, listing
from reportgen.study import checks
from reportgen.study.columns import covariate_of, find_header, role_of
from reportgen.study.config import SETTINGS_FILE, own_tables, read_settings
from reportgen.study.groups import choose_groups, merge_findings, merge_problems, merged_groups
from reportgen.study.labels import read_labels
from reportgen.study.names import with_names
from reportgen.study.records import Records, read_records
from reportgen.study.remarks import Remarks
from reportgen.study.rows import read_rows
from reportgen.study.settings import Settings
from reportgen.study.sheet import find_sheet, read_sheet, read_text
from reportgen.study.study import Row, Study
from reportgen.study.unlisted import unlisted_files, unlisted_spectra

OTHER_GROUP = "its group is not among those chosen for analysis"
COMMENTARY_FILE = "commentary.md"


def load_study(folder: Path, problems: list[str], called_blind: Container[str] = ()) -> Study:
    """Append every problem of settings, sheet and key, and return what is usable.

    Raises, with all problems so far, only when no sheet can be read. Samples that were
    `called_blind` stay test samples when their groups are filled in, unless `set` says otherwise.
    """
    remarks = Remarks(problems)
    settings = read_settings(folder, remarks)
    try:
        sheet = read_sheet(find_sheet(folder), settings.columns, remarks)
    except InputError as error:
        raise InputError(*problems, *error.problems) from None
    records = read_records(sheet, settings.columns, remarks)
    listed = read_rows(sheet.path, records, settings, remarks, called_blind)
    faults = [*checks.file_faults(listed), *checks.design_faults(listed)]
    rows = checks.sound_rows(listed, faults, sheet.path.name, problems)
    groups, reference = choose_groups(settings, listed, remarks)
    unlisted = unlisted_files(folder, {row.path for row in listed})
    labels, key_groups = read_labels(sheet.path, listed, groups, settings, unlisted, remarks)
    sheet_groups = {record["group"] for record in records.standard.values()}
    problems += merge_problems(settings, (sheet_groups | key_groups) - {""})
    adjust_for, report_columns = _covariates(settings, records, problems)
    settings = _with_sheet_conditions(folder, settings, listed, problems)
    commentary = _commentary(folder / COMMENTARY_FILE, remarks)
    return Study(
        folder=folder,
        settings=_with_sheet_groups(settings, groups, reference),
        rows=tuple(with_names(_as_analysed(row, groups, settings) for row in rows)),
        groups=groups,
        reference_group=reference,
        test_labels=labels,
        columns=frozenset(
            role for role in records.headers if any(r[role] for r in records.standard.values())
        ),
        commentary=commentary,
        input_hashes=remarks.hashes,
        findings=(
            *remarks.findings,
            *merge_findings(settings, groups),
            *unlisted_spectra(folder, listed, unlisted),
            *checks.lookalike_names(rows),
            *_untrained_labels(listed),
        ),
        adjust_for=adjust_for,
        report_columns=report_columns,
        merged_groups=merged_groups(settings),
    )


def sheet_rows(sheet_path: Path) -> list[Row]:
    """Read a sheet to be called. Paths start at its folder, and every row keeps its group."""
    remarks = Remarks()
    settings = read_settings(sheet_path.parent, remarks)
    sheet = read_sheet(sheet_path, settings.columns)
    rows = read_rows(sheet_path, read_records(sheet, settings.columns, remarks), settings, remarks)
    checks.sound_rows(rows, checks.file_faults(rows), sheet_path.name, remarks.problems)
    if remarks.problems:
        raise InputError(*remarks.problems)
    return with_names(rows)


def _covariates(
    settings: Settings, records: Records, problems: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the headers of the columns to adjust for, and of those that the client sees."""
    headers = records.extra_headers

    def resolve(setting: str, names: Sequence[str], allowed: Container[str]) -> tuple[str, ...]:
        usual = {covariate_of(header): header for header in reversed(headers)}
        found = {name: find_header(name, headers) or usual.get(folded(name)) for name in names}
        for name in (name for name, header in found.items() if not header):
            own = find_header(name, records.headers.values())
            role = next(
                (r for r, header in records.headers.items() if header == own), role_of(name)
            )
            if role not in allowed:
                hint = suggest(name, headers) or f" It has {listing(headers, 12) or 'none'}."
                problems.append(
                    f"{SETTINGS_FILE}: {setting} names {name!r}, which is not among the sheet's "
                    f"further columns.{f' That is the {role} column.' if role else hint}"
                )
        return tuple(dict.fromkeys(filter(None, found.values())))

    wanted, shown = settings.study.adjust_for, settings.report.columns
    if wanted is None:
        wanted = tuple(
            header
            for header in headers
            if covariate_of(header) and any(cells[header] for cells in records.extra.values())
        )
    # Batch and run order are always allowed for and shown, so naming them does no harm.
    always = ("batch", "order", "acquired")
    adjust_for = resolve("[study] adjust_for", wanted, always)
    shown = adjust_for if shown is None else shown
    return adjust_for, resolve("[report] columns", shown, (*always, "sample", "group", "set"))


def _with_sheet_groups(
    settings: Settings, groups: tuple[str, ...], reference: str | None
) -> Settings:
    """Spell the groups of the settings as the sheet does."""
    spelled = {
        "groups": settings.study.groups and groups,
        "reference_group": settings.study.reference_group and reference,
    }
    return settings.model_copy(update={"study": settings.study.model_copy(update=spelled)})


def _with_sheet_conditions(
    folder: Path, settings: Settings, rows: list[Row], problems: list[str]
) -> Settings:
    """Spell the conditions of the settings as the sheet does."""
    known = {folded(name): name for name in {row.condition for row in rows} if name}
    # The profile may know conditions that this study does not use.
    named_here = own_tables(folder).get("conditions") if settings.conditions else None
    for name in settings.conditions:
        if folded(name) not in known and isinstance(named_here, dict) and name in named_here:
            problems.append(
                f'{SETTINGS_FILE}: [conditions."{name}"] is not among the conditions of the sheet '
                f"({listing(sorted(known.values()), 10) or 'none'}).{suggest(name, known.values())}"
            )
    spelled = {
        known[folded(n)]: own for n, own in settings.conditions.items() if folded(n) in known
    }
    return settings.model_copy(update={"conditions": spelled})


def _as_analysed(row: Row, groups: tuple[str, ...], settings: Settings) -> Row:
    if row.set != "train":
        return replace(row, group=None)
    if row.group and row.group not in groups and settings.study.groups:
        return replace(row, exclude=OTHER_GROUP)
    return row


def _untrained_labels(rows: list[Row]) -> Iterator[Finding]:
    trained = {row.group for row in rows if row.set == "train" and row.group}
    strangers = [r for r in rows if r.set == "test" and r.group and r.group not in trained]
    if groups := sorted({str(row.group) for row in strangers}):
        yield Finding(
            "untrained_group",
            f"The sheet gives test samples the group {listing([*map(repr, groups)])}, which no "
            f"training sample has, so no call of them can be correct.{suggest(groups[0], trained)}",
            tuple(sorted(row.file for row in strangers)),
            serious=True,
            analyst_only=True,
        )


def _commentary(path: Path, remarks: Remarks) -> str:
    if not path.exists():
        return ""
    try:
        return "\n".join(read_text(path, remarks).splitlines())
    except InputError as error:
        remarks.problems.append(f"{path.name}: {error}")
        return ""
