"""Commands that stop before the report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reportgen.cli.console import (
    Jobs,
    StudyFolder,
    exit_on_failure,
    say,
    say_findings,
    work_with_progress,
)
from reportgen.cli.out_file import check_out, write_table
from reportgen.findings import count

if TYPE_CHECKING:
    from reportgen.study.study import Study

app = typer.Typer()


def _check_report(study: "Study") -> None:
    """Load the report's code only where the analyst gave it something that could be wrong."""
    if study.commentary or study.settings.branding.logo or study.settings.branding.templates:
        from reportgen.driver import check_report

        check_report(study)


@app.command()
def check(study: StudyFolder, jobs: Jobs = None) -> None:
    """Read everything and list every problem, without a report."""
    from reportgen.stages.inspection import inspect_study

    with exit_on_failure():
        found = inspect_study(study, work_with_progress(jobs), [_check_report])
    say_findings(found.findings)
    say(
        f"Ready to run. The sheet lists {count(found.listed, 'spectrum', 'spectra')}: "
        f"{found.listed - found.excluded} to use and {found.excluded} excluded."
    )


@app.command()
def features(
    study: StudyFolder,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Default: STUDY/feature_values.csv.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Stop at the feature table: a row per sample, a column per feature."""
    from reportgen.stages.inspection import inspect_study

    out = out or study / "feature_values.csv"
    with exit_on_failure():
        if study.is_dir():
            check_out(out)
        found = inspect_study(study, work_with_progress(jobs))
        write_table(found.feature_table, out)
    say_findings(found.findings)
    say(f"{count(found.features, 'feature')} in {count(len(found.feature_table), 'row')}: {out}")
