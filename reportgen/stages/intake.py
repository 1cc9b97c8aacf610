"""Opening a study: its settings, sheet, spectra and earlier runs, with all problems at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.blinding.ledger import Ledger
from reportgen.blinding.specimens import specimens_of
from reportgen.errors import InputError
from reportgen.extract.reading import Readings, read_study
from reportgen.extract.spool import Spool
from reportgen.stages.paperwork import Paperwork
from reportgen.storage.disk import scratch_file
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


@contextmanager
def take_in(paperwork: Paperwork, work: Work, checks: Sequence[Check] = ()) -> Iterator[Intake]:
    """Read a study's spectra; raise one InputError that lists every problem."""
    study, problems = paperwork.study, [*paperwork.problems]
    for check in checks:
        try:
            check(study)
        except InputError as error:
            problems += error.problems
    # One thread for linear algebra: the matrices are small, and sums then never change order.
    with scratch_file() as scratch, threadpool_limits(1):
        readings = read_study(study, Spool(scratch), work, problems)
        ledger = Ledger(paperwork.earlier, study, specimens_of(study, readings))
        if problems := problems or ledger.problems():
            raise InputError(*dict.fromkeys(problems))
        yield Intake(study, readings, ledger, paperwork.given_settings, paperwork.study_toml)
