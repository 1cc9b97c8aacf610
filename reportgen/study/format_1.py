"""Opening a sheet that was analysed in format 1, which knew fewer headers and placeholders."""

from collections.abc import Container

from reportgen.findings import listing
from reportgen.study.checks import design_faults
from reportgen.study.columns import PREFERRED_HEADERS, column_key
from reportgen.study.groups import placeholders
from reportgen.study.records import read_records
from reportgen.study.remarks import Remarks
from reportgen.study.rows import read_rows
from reportgen.study.settings import Settings
from reportgen.study.sheet import Sheet
from reportgen.study.study import SET_NAMES
from reportgen.study.words import folded


def fitted_to_format_1(
    sheet: Sheet, settings: Settings, called: Container[str], remarks: Remarks
) -> Settings:
    """Return settings that read the sheet as format 1 did, if it would be refused otherwise."""
    trial = Remarks()
    records = read_records(sheet, settings.columns, trial)
    rows = read_rows(sheet.path, records, settings, Remarks(), called)
    if not (faults := [*trial.problems, *(message for _, message in design_faults(rows))]):
        return settings
    unread = {
        role: ""
        for role, header in records.headers.items()
        if getattr(settings.columns, role) is None
        and (role == "order" or column_key(header) not in PREFERRED_HEADERS)
    }
    trained = {
        record["group"]
        for record in records.standard.values()
        if SET_NAMES.get(folded(record["set"])) == "train"
    }
    groups = {name: (name,) for name in sorted(placeholders(trained, settings))}
    if not (unread or groups):
        return settings
    kept = [f"{records.headers[role]!r} is not the {role}" for role in unread]
    kept += [f"{name!r} is a group" for name in groups]
    remarks.note(
        "read_as_before",
        f"{sheet.path.name} was read as in its earlier runs, where {listing(kept)}. Otherwise it "
        f"would be refused: {faults[0]}",
        serious=True,
    )
    columns = settings.columns.model_copy(update=unread)
    return settings.model_copy(update={"columns": columns, "groups": groups | settings.groups})
