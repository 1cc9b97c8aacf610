"""Reading all of a study but its spectra. This needs no slow library, so it can start at once."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.archive.earlier_runs import EarlierRuns, find_earlier_runs
from reportgen.archive.edits import given_settings
from reportgen.storage.hashing import hash_bytes
from reportgen.study.config import SETTINGS_FILE, usable_settings
from reportgen.study.load import load_study
from reportgen.study.study import Study


@dataclass(frozen=True, eq=False)
class Paperwork:
    study: Study
    earlier: EarlierRuns
    given_settings: Mapping[str, Any]
    study_toml: bytes | None
    """As it was when the analysis began."""
    problems: Sequence[str]
    """To be listed together with those of the spectra."""


def _settings_file(study: Study) -> bytes | None:
    with suppress(OSError):
        content = (study.folder / SETTINGS_FILE).read_bytes()
        if hash_bytes(content) == study.input_hashes.get(SETTINGS_FILE):
            return content
    return None


def read_paperwork(folder: Path, before_run: int | None = None) -> Paperwork:
    problems: list[str] = []
    earlier = find_earlier_runs(folder, problems, before_run)
    study = load_study(folder, problems, earlier.called_samples)
    given = given_settings(usable_settings(folder, []))
    return Paperwork(study, earlier, given, _settings_file(study), problems)
