"""Opening a study: its settings, sheet, spectra and earlier runs, with all problems at once."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from reportgen.blinding.ledger import Ledger, specimens_of
from reportgen.errors import InputError
from reportgen.extract.reading import Readings, read_study
from reportgen.extract.spool import Spool
from reportgen.runs.record import called_samples, read_runs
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


@contextmanager
def take_in(
    folder: Path, work: Work, before_run: int | None = None, checks: Sequence[Check] = ()
) -> Iterator[Intake]:
    """Read a study and its spectra; raise one InputError that lists every problem."""
    problems: list[str] = []
    runs = read_runs(folder, problems, before_run)
    study = load_study(folder, problems, called_samples(runs))
    for check in checks:
        try:
            check(study)
        except InputError as error:
            problems += error.problems
    # One thread for linear algebra: the matrices are small, and sums then never change order.
    with tempfile.TemporaryFile() as scratch, threadpool_limits(1):
        readings = read_study(study, Spool(scratch), work, problems)
        ledger = Ledger(runs, specimens_of(study, readings))
        if problems := problems or ledger.problems():
            raise InputError(*dict.fromkeys(problems))
        yield Intake(study, readings, ledger)
