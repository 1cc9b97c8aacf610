"""May a run's report go to the study's client? `send` and `export` both ask here."""

from pathlib import Path

from reportgen.archive.contents import added_inputs, settings_edits
from reportgen.archive.sealing import contents_of
from reportgen.errors import InputError
from reportgen.runs.earlier import EarlierRuns, differ
from reportgen.runs.record import Run
from reportgen.study.settings import Settings


def objections(
    study_folder: Path, run: Run, settings: Settings, runs: EarlierRuns, needs_spectra: bool = True
) -> list[str]:
    """Refuse the report of another client or study. Of an own one, return all that outdates it."""
    about, client = run.results.run, settings.study.client
    if differ(about.client, client):
        raise InputError(
            f"Report {run.number:03} was made for {about.client}, but this study is now for "
            f"{client}. Run the study again."
        )
    if run.number in runs.other_studies_numbers:
        whose = f" for {about.client}" if about.client else ""
        raise InputError(
            f"Report {run.number:03} is of another study ({about.title}{whose}), whose spectra "
            "this folder no longer lists. Run the study again."
        )
    return [
        *(
            f"Run {later.number:03} supersedes it: {later.results.run.reason}"
            for later in runs.own
            if later.results.run.supersedes == run.number
        ),
        *settings_edits(study_folder, run, settings),
        *contents_of(study_folder, run, settings, runs).changes(needs_spectra),
        *(
            f"{path} was added since run {run.number:03}."
            for path in added_inputs(study_folder, run)
        ),
    ]
