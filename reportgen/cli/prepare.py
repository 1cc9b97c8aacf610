"""Commands that draft and change a study's sheet."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.console import StudyFolder, exit_on_failure, say, say_table

app = typer.Typer()
IdColumn = Annotated[
    str | None, typer.Option("--id", metavar="COLUMN", help="The list's column of IDs.")
]
GroupColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The list's column of groups.")
]


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The folder with the spectra.")],
    patients: Annotated[
        Path | None, typer.Option(metavar="LIST", help="The client's list, as CSV or a workbook.")
    ] = None,
    id_column: IdColumn = None,
    group: GroupColumn = None,
    plate_map: Annotated[
        Path | None, typer.Option(metavar="MAP", help="Which sample lies in which well.")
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
    from reportgen.draft.init import Paperwork, draft_study

    paperwork = Paperwork(
        _located(patients, folder), id_column, group, _located(plate_map, folder), test or ()
    )
    with exit_on_failure():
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
    replicates: Annotated[int, typer.Option(metavar="N", min=1, help="Spots for each sample.")] = 1,
    wells: Annotated[int, typer.Option(metavar="96|384", help="Wells on a plate.")] = 96,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the random order.")] = 1,
) -> None:
    """Lay samples, QC and blanks out on plates, in a random order balanced for the groups."""
    from reportgen.draft.plan import plan_plates

    with exit_on_failure():
        lines, balance = plan_plates(
            patients, id_column, group, out, replicates=replicates, wells=wells, seed=seed
        )
    say("\n".join(lines))
    say_table(balance)


@app.command()
def split(
    study: StudyFolder,
    test: Annotated[
        float, typer.Option(metavar="FRACTION", help="The share of each group's subjects.")
    ] = 0.3,
) -> None:
    """Set aside a seeded, stratified test set in the sheet, once."""
    from reportgen.draft.split import split_study
    from reportgen.runs.earlier import find_earlier_runs

    with exit_on_failure():
        for line in split_study(study, test, find_earlier_runs(study, []).called_samples):
            say(line)
