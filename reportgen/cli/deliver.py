"""Commands that archive and send a finished run."""

from pathlib import Path
from typing import Annotated

import typer

from reportgen.cli.console import (
    EXIT_FAILED,
    RunNumber,
    StudyFolder,
    chosen_run,
    exit_on_failure,
    say,
    say_table,
    work_with_progress,
)
from reportgen.errors import InputError, RunError

app = typer.Typer()
archive = typer.Typer(help="Seal runs into bundles, check and restore them.", no_args_is_help=True)
app.add_typer(archive, name="archive")

Bundle = Annotated[Path, typer.Argument(metavar="BUNDLE", help="The bundle's zip file.")]


@app.command()
def send(
    study: StudyFolder,
    number: RunNumber = None,
    to: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="Replaces [email] to; may be given several times."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only write a draft (.eml).")] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Include those who have it, or may.")
    ] = False,
    mark_sent: Annotated[
        bool, typer.Option("--mark-sent", help="Record that you sent the report yourself.")
    ] = False,
) -> None:
    """Email the latest report to the recipients who have not had it."""
    from reportgen.mail import sending
    from reportgen.study.config import load_settings

    with exit_on_failure():
        if dry_run and mark_sent:
            raise InputError("--dry-run makes a draft and --mark-sent follows it: give only one.")
        run, settings = chosen_run(study, number), load_settings(study)
        delivery = (
            sending.mark_sent(study, run, settings, to=to or (), again=again)
            if mark_sent
            else sending.send_report(
                study, run, settings, to=to or (), dry_run=dry_run, again=again
            )
        )
    for line in delivery.lines:
        say(line)
    if delivery.failed:
        raise typer.Exit(EXIT_FAILED)


@archive.command()
def add(study: StudyFolder, number: RunNumber = None) -> None:
    """Seal the latest run, with its spectra and settings, into a bundle."""
    from reportgen.archive.sealing import add_bundle
    from reportgen.study.config import load_settings

    with exit_on_failure():
        bundle = add_bundle(study, chosen_run(study, number), load_settings(study))
    say(f"Archived and verified: {bundle}")


@archive.command("list")
def list_(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="An archive or a study; default the profile's."),
    ] = None,
    client: Annotated[
        str, typer.Option(metavar="TEXT", help="Only clients whose name contains this.")
    ] = "",
) -> None:
    """Show the bundles in a folder, oldest first, and to whom each report was sent."""
    from reportgen.archive.listing import HEADER, list_bundles
    from reportgen.study.config import load_profile

    with exit_on_failure():
        if not (place := folder or load_profile().archive.folder):
            raise InputError(
                "The facility profile has no [archive] folder. Name an archive folder or a study."
            )
        rows, problems = list_bundles(Path(place), client)
    if rows:
        say_table([HEADER, *rows])
    else:
        say(f"There is no bundle in {place}{f' for the client {client!r}' if client else ''}.")
    for problem in problems:
        say(problem, error=True)
    if problems:
        raise typer.Exit(EXIT_FAILED)


def _rerun(bundle: Path) -> None:
    from tempfile import TemporaryDirectory

    from reportgen import driver
    from reportgen.archive.rerun import compare_runs
    from reportgen.archive.restoring import restore_bundle
    from reportgen.runs.record import run_folder

    with TemporaryDirectory(prefix="reportgen-") as scratch:
        study, out = Path(scratch, "study"), Path(scratch, "rerun")
        number = restore_bundle(bundle, study).run
        say(f"{bundle} is intact. Analysing run {number:03} again.")
        out.mkdir()
        try:
            driver.rerun(study, number, out, work_with_progress())
        except InputError as error:
            raise RunError(
                "The bundle is intact, but the software installed here cannot analyse it. Its "
                f"bundle.json lists the versions that did.\n{error}"
            ) from None
        comparison = compare_runs(run_folder(study, number), out)
    for line in comparison.lines:
        say(line)
    if comparison.differences:
        raise typer.Exit(EXIT_FAILED)


@archive.command()
def verify(
    bundle: Bundle,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="Also analyse again and compare the results.")
    ] = False,
) -> None:
    """Name any file in a bundle that is changed, missing or added."""
    from reportgen.runs.bundles import verify_bundle

    with exit_on_failure():
        if rerun:
            _rerun(bundle)
        else:
            verify_bundle(bundle)
            say(f"{bundle} is intact.")


@archive.command()
def restore(
    bundle: Bundle,
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
) -> None:
    """Unpack a bundle as a study that runs."""
    from reportgen.archive.restoring import restore_bundle

    with exit_on_failure():
        label = restore_bundle(bundle, destination)
    say(f"Restored the study, with run {label.run:03}, to {destination}")
