"""Commands that draft and change a study's sheet."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reportgen.cli.console import StudyFolder, exit_on_failure, say, say_table

if TYPE_CHECKING:
    from reportgen.draft.paper import Choices

app = typer.Typer()
IdColumn = Annotated[
    str | None, typer.Option("--id", metavar="COLUMN", help="The list's column of IDs.")
]
GroupColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The list's column of groups.")
]
OutcomeColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="In place of groups: a number, or stages.")
]
Levels = Annotated[
    str | None, typer.Option(metavar="A,B,C", help="The stages of --outcome, from the lowest.")
]
TimeColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="In place of groups: the survival time.")
]
EventColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Whether the event happened at that time.")
]
Roles = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADER",
        help="The column of subject, experimental_unit, visit or batch, or a map's well, plate or "
        "sample; may be repeated.",
    ),
]


def _choices(
    id_column: str | None,
    group: str | None,
    outcome: str | None,
    levels: str | None,
    time: str | None,
    event: str | None,
    roles: list[str] | None,
) -> "Choices":
    from reportgen.draft.paper import Choices
    from reportgen.study.settings import OutcomeSettings

    stages = tuple(filter(None, map(str.strip, (levels or "").split(","))))
    wanted = OutcomeSettings.model_construct(column=outcome, levels=stages, time=time, event=event)
    pairs = (text.partition("=") for text in roles or ())
    return Choices(id_column, group, wanted, {role.strip(): h.strip() for role, _, h in pairs})


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The folder with the spectra.")],
    patients: Annotated[
        Path | None, typer.Option(metavar="LIST", help="The client's list, as CSV or a workbook.")
    ] = None,
    id_column: IdColumn = None,
    group: GroupColumn = None,
    outcome: OutcomeColumn = None,
    levels: Levels = None,
    time: TimeColumn = None,
    event: EventColumn = None,
    roles: Roles = None,
    plate_map: Annotated[
        Path | None, typer.Option(metavar="MAP", help="Which sample lies in which well.")
    ] = None,
    pattern: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT",
            help='Roles in the paths, as in "{group}/{visit} */{subject}.*"; may be repeated.',
        ),
    ] = None,
    across: Annotated[
        Literal["samples", "features"] | None,
        typer.Option(help="What the header of a peak table lists."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Option(metavar="PATTERN", help="A table's headers of intensities; may be repeated."),
    ] = None,
    mz: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A table's column of m/z.")
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Files or folders of test spectra; may be repeated."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Add new spectra to the sheet that is there.")
    ] = False,
) -> None:
    """Draft samples.csv and a commented study.toml from the spectra and the client's paperwork."""
    from reportgen.draft.init import draft_study
    from reportgen.draft.paperwork import Paperwork
    from reportgen.study.settings import TableSettings

    with exit_on_failure():
        paperwork = Paperwork(
            _located(patients, folder),
            _located(plate_map, folder),
            pattern or (),
            test or (),
            _choices(id_column, group, outcome, levels, time, event, roles),
            TableSettings.model_construct(across=across, values=tuple(values or ()), mz=mz),
        )
        for line in draft_study(folder, paperwork, update=update):
            say(line)
    say(f'Look the sheet over. Then: reportgen check "{folder}"')


def _located(path: Path | None, folder: Path) -> Path | None:
    """Paperwork usually lies in the study folder, and may be named from there."""
    return folder / path if path and not path.exists() and (folder / path).exists() else path


@app.command()
def plan(
    patients: Annotated[
        Path, typer.Argument(metavar="LIST", help="The client's list, as CSV or a workbook.")
    ],
    out: Annotated[Path, typer.Option(metavar="MAP.csv", help="The plate map to write.")],
    id_column: IdColumn = None,
    group: GroupColumn = None,
    outcome: OutcomeColumn = None,
    time: TimeColumn = None,
    event: EventColumn = None,
    roles: Roles = None,
    replicates: Annotated[int, typer.Option(metavar="N", min=1, help="Spots for each sample.")] = 1,
    wells: Annotated[int, typer.Option(metavar="96|384", help="Wells on a plate.")] = 96,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the random order.")] = 1,
) -> None:
    """Lay samples, QC and blanks out on plates, in a random order that is balanced."""
    from reportgen.draft.plan import plan_plates

    with exit_on_failure():
        choices = _choices(id_column, group, outcome, None, time, event, roles)
        lines, balance = plan_plates(
            patients, choices, out, replicates=replicates, wells=wells, seed=seed
        )
    say("\n".join(lines))
    say_table(balance)


@app.command()
def split(
    study: StudyFolder,
    test: Annotated[
        float, typer.Option(metavar="FRACTION", help="The share of the subjects, or of the cages.")
    ] = 0.3,
) -> None:
    """Set aside a seeded, stratified test set in the sheet, once."""
    from reportgen.draft.split import split_study
    from reportgen.runs.earlier import find_earlier_runs

    with exit_on_failure():
        for line in split_study(study, test, find_earlier_runs(study, []).called_samples):
            say(line)
