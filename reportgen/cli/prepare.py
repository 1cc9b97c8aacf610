"""Commands that draft and change a study's sheet."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.console import StudyFolder, exit_on_failure, say

app = typer.Typer()


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The folder with the spectra.")],
    test: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Files or folders of test spectra; may be repeated."),
    ] = None,
) -> None:
    """Draft samples.csv and a commented study.toml from the spectra found."""
    from reportgen.study.draft import draft_study

    with exit_on_failure():
        for line in draft_study(folder, test or ()):
            say(line)
    say(f'These are guesses: look the sheet over. Then: reportgen check "{folder}"')


@app.command()
def split(
    study: StudyFolder,
    test: Annotated[
        float, typer.Option(metavar="FRACTION", help="The share of each group's subjects.")
    ] = 0.3,
) -> None:
    """Set aside a seeded, stratified test set in the sheet, once."""
    from reportgen.archive.earlier_runs import find_earlier_runs
    from reportgen.study.split import split_study

    with exit_on_failure():
        for line in split_study(study, test, find_earlier_runs(study, []).called_samples):
            say(line)
