"""Read a study folder, and list all that is wrong with it at once."""

from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path

from reportgen.cells.words import folded
from reportgen.errors import InputError, suggest
from reportgen.findings import Finding, listing
from reportgen.storage.names import without_controls
from reportgen.study import checks
from reportgen.study.config import SETTINGS_FILE, own_tables, read_settings
from reportgen.study.further_columns import check_values, columns_in_use
from reportgen.study.groups import choose_groups, merge_findings, merge_problems, merged_groups
from reportgen.study.labels import read_labels
from reportgen.study.library import read_library
from reportgen.study.names import with_names
from reportgen.study.outcomes import outcome_headers, outcome_name, settings_for
from reportgen.study.records import Records, read_records
from reportgen.study.remarks import Remarks
from reportgen.study.replicates import with_numbered_replicates_joined
from reportgen.study.rows import read_rows
from reportgen.study.settings import OutcomeSettings, Settings, TableSettings
from reportgen.study.sheet import find_sheet, read_sheet, read_text
from reportgen.study.study import Observed, OutcomeName, Row, Study
from reportgen.study.units import unit_faults, unit_findings, unit_name, with_restarts_apart
from reportgen.study.unlisted import unlisted_files, unlisted_spectra
from reportgen.study.visits import visits_in_order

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
    name, chosen = sheet.path.name, settings.study
    records = read_records(sheet, settings.columns, remarks, settings.outcome.headers)
    listed = read_rows(sheet.path, records, settings, remarks, called_blind)
    listed = with_numbered_replicates_joined(listed, records, name, remarks)
    unit = unit_name(records.headers.get("experimental_unit", ""))
    listed = with_restarts_apart(listed, unit, chosen.shared_units, remarks)
    faults = [
        *checks.file_faults(listed),
        *checks.design_faults(listed, settings.outcome),
        *unit_faults(listed, unit),
    ]
    rows = checks.sound_rows(listed, faults, name, problems)
    visits = visits_in_order(listed, chosen.visits, name, problems)
    if len(visits) < 2:
        visits, rows = (), [replace(row, visit=None) for row in rows]
    outcome = outcome_name(settings.outcome, records.extra_headers)
    if outcome:
        problems += _outcome_problems(settings, listed, outcome.name, is_sound=not problems)
    groups, reference = ((), None) if outcome else choose_groups(settings, listed, remarks)
    library = read_library(folder, settings.features.library, remarks)
    no_spectra = [folder / settings.features.library] if settings.features.library else []
    unlisted = unlisted_files(folder, {*no_spectra, *(row.path for row in listed)}, settings.table)
    labels, key_groups = read_labels(
        sheet.path, listed, groups, _with_sheet_outcome(settings, records), unlisted, remarks
    )
    sheet_groups = {record["group"] for record in records.standard.values()}
    problems += merge_problems(settings, (sheet_groups | key_groups) - {""})
    used = columns_in_use(settings, records, problems)
    check_values(listed, used, settings, name, remarks)
    settings = _with_sheet_conditions(folder, settings, listed, problems)
    commentary = _commentary(folder / COMMENTARY_FILE, remarks)
    return Study(
        folder=folder,
        settings=_with_sheet_groups(settings, groups, reference),
        rows=tuple(with_names(_as_analysed(row, groups, records, settings) for row in rows)),
        groups=groups,
        reference_group=reference,
        test_labels={sample: t for sample, t in labels.items() if isinstance(t, str)},
        test_observed={sample: t for sample, t in labels.items() if isinstance(t, Observed)},
        outcome=outcome,
        unit_name=unit if any(row.experimental_unit for row in rows) else "",
        visits=visits,
        library=library,
        columns=frozenset(
            role for role in records.headers if any(r[role] for r in records.standard.values())
        ),
        commentary=commentary,
        input_hashes=remarks.hashes,
        findings=(
            *remarks.findings,
            *merge_findings(settings, groups),
            *unlisted_spectra(folder, listed, unlisted, settings.table),
            *checks.lookalike_names(rows),
            *_untrained_labels(listed),
            *unit_findings(rows, unit),
        ),
        adjust_for=used.adjust_for,
        compare_with=used.compare_with,
        report_columns=used.shown,
        merged_groups=merged_groups(settings),
    )


def sheet_rows(
    sheet_path: Path, outcome: OutcomeName | None = None, table: TableSettings | None = None
) -> list[Row]:
    """Read a sheet to be called. Paths start at its folder, and every row keeps its truth.

    `outcome` and `table` are the model's. The sheet need not have the outcome's columns, and its
    folder may have its own `[table]`.
    """
    remarks = Remarks()
    settings = read_settings(sheet_path.parent, remarks)
    sheet = read_sheet(sheet_path, settings.columns)
    chosen = settings_for(outcome, settings.outcome) if outcome else settings.outcome
    records = read_records(sheet, settings.columns, remarks, chosen.headers)
    if not outcome_headers(chosen, records.extra_headers):
        chosen = OutcomeSettings()
    if table is None or settings.table != TableSettings():
        table = settings.table
    settings = settings.model_copy(update={"outcome": chosen, "table": table})
    rows = read_rows(sheet_path, records, settings, remarks)
    checks.sound_rows(rows, checks.file_faults(rows), sheet_path.name, remarks.problems)
    if remarks.problems:
        raise InputError(*remarks.problems)
    return with_names(rows)


def _outcome_problems(
    settings: Settings, rows: list[Row], name: str, *, is_sound: bool
) -> Iterator[str]:
    if settings.study.groups or settings.groups:
        yield (
            f"{SETTINGS_FILE}: a study with an [outcome] has no groups to choose or merge. Remove "
            "[groups] and [study] groups. To leave a group out, use exclude_where under [study]."
        )
    values = {row.observed for row in rows if row.set == "train" and not row.exclude} - {None}
    if is_sound and len(values) < 2:
        yield (
            f"The training samples have {'only one value' if values else 'no value'} of {name!r}, "
            f"so there is nothing to predict. Fill it in, or mend [outcome] in {SETTINGS_FILE}."
        )


def _with_sheet_outcome(settings: Settings, records: Records) -> Settings:
    """Name the outcome with the sheet's unit, so that a key in another unit is not taken for it."""
    chosen = settings.outcome
    headers = outcome_headers(chosen, records.extra_headers)
    spelled = dict(zip(("time", "event") if chosen.time else ("column",), headers, strict=False))
    return settings.model_copy(update={"outcome": chosen.model_copy(update=spelled)})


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


def _as_analysed(row: Row, groups: tuple[str, ...], records: Records, settings: Settings) -> Row:
    if row.set != "train":
        # A cage that was named after its group would give that away.
        unit = row.experimental_unit and records.standard[row.number]["experimental_unit"]
        return replace(row, group=None, observed=None, experimental_unit=unit)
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
        return without_controls("\n".join(read_text(path, remarks).splitlines()))
    except InputError as error:
        remarks.problems.append(f"{path.name}: {error}")
        return ""
