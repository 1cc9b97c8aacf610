"""Read a study folder, and list all that is wrong with it at once."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reportgen.errors import InputError, suggest
from reportgen.findings import Finding, listing
from reportgen.hashing import hash_file
from reportgen.readers.content import decode, read_content
from reportgen.readers.limits import MB
from reportgen.study import checks
from reportgen.study.columns import covariate_of, find_header, role_of, standard_columns
from reportgen.study.config import SETTINGS_FILE, own_tables, usable_settings
from reportgen.study.folders import USUAL_REFERENCES
from reportgen.study.guess import rows_for_paths
from reportgen.study.key import read_key
from reportgen.study.names import with_names
from reportgen.study.rows import read_rows
from reportgen.study.settings import Settings, StudySettings
from reportgen.study.sheet import (
    Table,
    find_sheet,
    find_table,
    folded,
    read_sheet,
)
from reportgen.study.study import Row, Study

__all__ = ["OTHER_GROUP", "load_study", "rows_for_paths", "sheet_rows"]

OTHER_GROUP = "its group is not among those chosen for analysis"
COMMENTARY_FILE = "commentary.md"
_UNREAD_KEY = re.compile(r"key(\.(csv|tsv|txt|xls[xmb]?|ods|numbers))+", re.IGNORECASE)


def load_study(folder: Path, problems: list[str], called_blind: Container[str] = ()) -> Study:
    """Append every problem of settings, sheet and key, and return what is usable.

    Raises, with all problems so far, only when no sheet can be read. Samples that were
    `called_blind` stay test samples when their groups are filled in, unless `set` says otherwise.
    """
    settings = usable_settings(folder, problems)
    try:
        table = read_sheet(find_sheet(folder))
    except InputError as error:
        raise InputError(*problems, *error.problems) from None
    findings: list[Finding] = []
    listed = read_rows(table, problems, findings, called_blind)
    faults = [*checks.file_faults(listed), *checks.design_faults(listed)]
    rows = checks.sound_rows(listed, faults, table.path.name, problems)
    groups, reference = _groups(settings.study, listed, problems)
    settings = _with_sheet_conditions(folder, settings, listed, problems)
    settings = _with_sheet_groups(settings, groups, reference)
    key, key_labels = _key(folder, settings, listed, problems)
    labels = {row.sample: row.group for row in _outside_training(rows, groups) if row.group}
    findings += checks.unlisted_spectra(folder, listed)
    findings += checks.lookalike_names(rows)
    findings += _untrained_labels(listed)
    inputs = [table.path, folder / SETTINGS_FILE, key, folder / COMMENTARY_FILE]
    headers = list(listed[0].extra) if listed else []
    usual = [h for h in headers if covariate_of(h) and any(row.extra[h] for row in rows)]
    adjust_for = _headers("[study] adjust_for", settings.study.adjust_for, usual, headers, problems)
    shown = _headers("[report] columns", settings.report.columns, adjust_for, headers, problems)
    return Study(
        folder=folder,
        settings=settings,
        rows=tuple(_as_analysed(row, groups) for row in with_names(rows)),
        groups=groups,
        reference_group=reference,
        test_labels=dict(sorted((labels | key_labels).items())),
        columns=_filled_columns(table),
        commentary=_commentary(folder / COMMENTARY_FILE, problems),
        input_hashes={path.name: hash_file(path) for path in inputs if path and path.is_file()},
        findings=tuple(findings),
        adjust_for=adjust_for,
        report_columns=shown,
    )


def _headers(
    setting: str,
    names: Sequence[str] | None,
    default: Sequence[str],
    headers: Sequence[str],
    problems: list[str],
) -> tuple[str, ...]:
    found = []
    for name in default if names is None else names:
        if header := find_header(name, headers):
            found.append(header)
        elif not role_of(name):
            problems.append(f"{SETTINGS_FILE}: {setting} names {name!r}, which is no column.")
    return tuple(found)


def sheet_rows(sheet_path: Path) -> list[Row]:
    """Read a sheet on its own. Paths start at its folder, and every row keeps its group."""
    problems: list[str] = []
    rows = read_rows(read_sheet(sheet_path), problems, [], ())
    checks.sound_rows(rows, checks.file_faults(rows), sheet_path.name, problems)
    if problems:
        raise InputError(*problems)
    return with_names(rows)


def _groups(
    chosen: StudySettings, rows: list[Row], problems: list[str]
) -> tuple[tuple[str, ...], str | None]:
    """Return the training groups to analyse, the reference first, and the reference."""
    known = {folded(row.group): row.group for row in rows if row.group and row.set == "train"}

    def find(setting: str, name: str, among: dict[str, str]) -> str | None:
        if folded(name) not in among:
            problems.append(
                f"{SETTINGS_FILE}: [study] {setting} names {name!r}, which is not among the "
                f"training groups to analyse ({listing(sorted(among.values()), 10) or 'none'})."
                f"{suggest(name, among.values())}"
            )
        return among.get(folded(name))

    wanted = {folded(g): g for name in chosen.groups if (g := find("groups", name, known))}
    in_use = {row.group for row in rows if row.set == "train" and not row.exclude}
    # A group that was excluded whole is no longer asked about, unless the settings name it.
    groups = wanted or {word: group for word, group in known.items() if group in in_use}
    if chosen.reference_group:
        reference = find("reference_group", chosen.reference_group, groups)
    else:
        reference = next((groups[word] for word in USUAL_REFERENCES if word in groups), None)
    return tuple(sorted(groups.values(), key=lambda group: (group != reference, group))), reference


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
    known = {folded(row.condition): row.condition for row in rows if row.condition}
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


def _key(
    folder: Path, settings: Settings, rows: list[Row], problems: list[str]
) -> tuple[Path | None, dict[str, str]]:
    try:
        path = find_table(folder, "key")
    except InputError as error:
        problems.extend(error.problems)
        return None, {}
    if not path:
        # Labels that no run has seen would later pass for having come after the calls.
        problems += [
            f"{other.name} is not read as the key. Save it as key.csv or key.xlsx, or move it away."
            for other in sorted(folder.iterdir())
            if _UNREAD_KEY.fullmatch(other.name)
        ]
    return path, read_key(path, settings.key, rows, problems) if path else {}


def _outside_training(rows: list[Row], groups: tuple[str, ...]) -> list[Row]:
    """Return the rows whose labels are only ever scored; excluded ones first, so others prevail."""
    trained = {r.sample for r in rows if r.set == "train" and r.group in groups and not r.exclude}
    outside = [
        row
        for row in rows
        if row.set in ("test", "unlabelled") or (row.set == "train" and row.group not in groups)
    ]
    return sorted((r for r in outside if r.sample not in trained), key=lambda r: not r.exclude)


def _as_analysed(row: Row, groups: tuple[str, ...]) -> Row:
    if row.set != "train":
        return replace(row, group=None)
    if row.group and row.group not in groups and not row.exclude:
        return replace(row, exclude=OTHER_GROUP)
    return row


def _untrained_labels(rows: list[Row]) -> Iterator[Finding]:
    trained = {row.group for row in rows if row.set == "train" and row.group}
    strangers = [r for r in rows if r.set == "test" and r.group and r.group not in trained]
    for group, own in sorted(checks.rows_by(lambda row: str(row.group), strangers).items()):
        yield Finding(
            "untrained_group",
            f"The sheet gives test samples the group {group!r}, which no training sample has, so "
            f"no call of them can be correct.{suggest(group, trained)}",
            tuple(sorted(row.file for row in own)),
            serious=True,
        )


def _filled_columns(table: Table) -> frozenset[str]:
    columns = standard_columns(table.header).items()
    return frozenset(column for _, cells in table.rows() for column, i in columns if cells[i])


def _commentary(path: Path, problems: list[str]) -> str:
    try:
        return "\n".join(decode(read_content(path, MB)).splitlines()) if path.exists() else ""
    except InputError as error:
        problems.append(f"{path.name}: {error}")
        return ""
