"""Settings that were edited, and study files that were added, since a run."""

from pathlib import Path
from typing import Any

from reportgen.runs.changes import changed_settings, flatten
from reportgen.runs.record import Run
from reportgen.storage.hashing import hash_file
from reportgen.study.config import SETTINGS_FILE
from reportgen.study.settings import FACILITY_ONLY, Settings
from reportgen.study.sheet import find_table


def given_settings(settings: Settings) -> dict[str, Any]:
    """Return those that study.toml and the profile give, without the defaults."""
    return settings.model_dump(mode="json", exclude=set(FACILITY_ONLY), exclude_unset=True)


def _given_in_format_1(run: Run) -> dict[str, Any]:
    """Format 1 did not say which were defaults. One default has changed since."""
    used = flatten(run.results.provenance.settings)
    return {k: v for k, v in used.items() if (k, v) != ("preprocessing.normalization", "tic")}


def settings_edits(study_folder: Path, run: Run, settings: Settings) -> list[str]:
    """Return a sentence for each setting that was changed, apart from the recipients."""
    provenance, path = run.results.provenance, study_folder / SETTINGS_FILE
    given = flatten(provenance.given_settings)
    if run.results.format_version == 1:
        if provenance.inputs.get(SETTINGS_FILE) == (hash_file(path) if path.is_file() else None):
            return []
        given = _given_in_format_1(run)
    before, now = flatten(provenance.settings) | given, flatten(settings.portable())
    # A default that a new release changed is nobody's edit.
    typed = given.keys() | flatten(given_settings(settings)).keys()
    return [text for name, text in changed_settings(before, now).items() if name in typed]


def added_inputs(study_folder: Path, run: Run) -> list[Path]:
    """Return a key or commentary that the run did not have."""
    paths = (find_table(study_folder, "key"), study_folder / "commentary.md")
    had = run.results.provenance.inputs
    return [path for path in paths if path and path.is_file() and path.name not in had]
