"""Opening a study: its settings, sheet, spectra and earlier runs, with all problems at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.blinding.ledger import Ledger
from reportgen.blinding.specimens import specimens_of
from reportgen.errors import InputError
from reportgen.extract.reading import Readings, read_study
from reportgen.extract.spool import Spool
from reportgen.runs.changes import given_settings
from reportgen.runs.earlier import find_earlier_runs
from reportgen.runs.other_clients import reused_spectra
from reportgen.storage.hashing import HASH_LENGTH, hash_bytes
from reportgen.storage.scratch import scratch_file
from reportgen.study.config import SETTINGS_FILE, usable_settings
from reportgen.study.load import load_study
from reportgen.study.study import Study
from reportgen.work import Work

Check = Callable[[Study], None]
"""Raises InputError for what a later stage would stumble on, so that all is listed at once."""


@dataclass(frozen=True, eq=False)
class Intake:
    study: Study
    readings: Readings
    ledger: Ledger
    given_settings: Mapping[str, Any]
    study_toml: bytes | None
    """As it was when the analysis began."""

    @property
    def number(self) -> int:
        return self.ledger.earlier.next_number


def measurements_of(readings: Readings) -> dict[str, str]:
    """Return, by file, what identifies each spectrum of a sample. Clients share QC and blanks."""
    return {
        reading.row.file: reading.intensity_hash[:HASH_LENGTH]
        for reading in readings.all
        if reading.row.set not in ("qc", "blank") and not reading.is_flat
    }


def _settings_file(study: Study) -> bytes | None:
    with suppress(OSError):
        content = (study.folder / SETTINGS_FILE).read_bytes()
        if hash_bytes(content) == study.input_hashes.get(SETTINGS_FILE):
            return content
    return None


@contextmanager
def take_in(
    folder: Path, work: Work, checks: Sequence[Check] = (), number: int | None = None
) -> Iterator[Intake]:
    """Read a study for run `number`, or the next; raise one InputError with every problem.

    With `checks` a report is in view, so it is also asked whose spectra these are.
    """
    problems: list[str] = []
    earlier = find_earlier_runs(folder, problems, number)
    study = load_study(folder, problems, earlier.called_samples)
    given, study_toml = given_settings(usable_settings(folder, [])), _settings_file(study)
    for check in checks:
        try:
            check(study)
        except InputError as error:
            problems += error.problems
    # One thread for linear algebra: the matrices are small, and sums then never change order.
    with scratch_file() as scratch, threadpool_limits(1):
        readings = read_study(study, Spool(scratch), work, problems)
        if checks:
            problems += reused_spectra(earlier, study, measurements_of(readings))
        ledger = Ledger(earlier, study, specimens_of(study, readings))
        if problems := problems or ledger.problems():
            raise InputError(*dict.fromkeys(problems))
        yield Intake(study, readings, ledger, given, study_toml)
