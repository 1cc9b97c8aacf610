"""Who has which report: the study's log, and the logs beside its bundles, taken together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from email.headerregistry import Address
from functools import partial
from pathlib import Path

from reportgen.errors import RunError
from reportgen.mail.delivery import ASK_THEM
from reportgen.mail.news import is_unchanged
from reportgen.runs import sent_log
from reportgen.runs.bundle_names import bundle_names, bundle_path, copy_beside, log_beside
from reportgen.runs.record import Run
from reportgen.runs.sent_log import LOG_NAME, Attempt, delivered, in_doubt
from reportgen.study.settings import Settings


@dataclass
class Standing:
    """The recipients, parted by whether the report may go to them."""

    owed: list[Address] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Why each of the others is left out."""
    has_doubts: bool = False


class Logbook:
    """The attempts to deliver `run`, and the study's other runs. Make it under the lock."""

    def __init__(
        self, study_folder: Path, run: Run, settings: Settings, study_runs: Sequence[Run]
    ) -> None:
        self.run, self.bundle = run, bundle_path(study_folder, run, settings)
        self._log = study_folder / LOG_NAME
        self._earlier = [other for other in study_runs if other.number < run.number]
        self._later = [other for other in study_runs if other.number > run.number]
        beside = [
            log_beside(name.path)
            for name in bundle_names(study_folder, settings)
            if any(name.is_of(other.sha256) for other in (*study_runs, run))
        ]
        self.notes: list[str] = []
        found: list[Attempt] = []
        for path in (self._log, *beside):
            attempts, unreadable = sent_log.read_log(path)
            found += attempts
            self.notes += [
                f"{path}, line {n}, cannot be read and is not counted." for n in unreadable
            ]
        self._attempts = list(dict.fromkeys(found))

    def attempts(self, run: Run | None = None) -> list[Attempt]:
        return [attempt for attempt in self._attempts if attempt.concerns(run or self.run)]

    def last_sent(self, addresses: Sequence[str], or_in_doubt: bool = False) -> Run | None:
        """Return the latest earlier report that all these addresses have."""
        for run in reversed(self._earlier):
            own = self.attempts(run)
            have = delivered(own).keys() | (in_doubt(own) if or_in_doubt else ())
            if have.issuperset(address.lower() for address in addresses):
                return run
        return None

    def _twin_sent_to(self, address: str) -> Run | None:
        """Return a report that tells the same under another number, if the address may have it."""
        last = self.last_sent([address], or_in_doubt=True)
        if last and is_unchanged(last, self.run):
            return last
        for later in self._later:
            own = self.attempts(later)
            if address in delivered(own) | in_doubt(own) and is_unchanged(self.run, later):
                return later
        return None

    def standing(self, recipients: Sequence[Address]) -> Standing:
        standing = Standing()
        for recipient in recipients:
            address, attempts, what = recipient.addr_spec, self.attempts(), "the report"
            key = address.lower()
            is_tried = key in delivered(attempts) | in_doubt(attempts)
            if not is_tried and (twin := self._twin_sent_to(key)):
                attempts = self.attempts(twin)
                what = f"report {twin.number:03}, made from the same data and settings"
            if sent := delivered(attempts).get(key):
                standing.notes.append(f"{address} already has {what} (sent {sent.time[:10]}).")
            elif tried := in_doubt(attempts).get(key):
                standing.has_doubts = True
                standing.notes.append(
                    f"{address} may already have {what}: the attempt of {tried.time[:10]} ended "
                    f"before the server's answer was recorded. {ASK_THEM}"
                )
            else:
                standing.owed.append(recipient)
        return standing

    def open_logs(self) -> None:
        """Fail before the server is called, if a log cannot be written."""
        for path in (self._log, log_beside(self.bundle)):
            sent_log.append(path, [])

    def add(self, attempt: Attempt) -> None:
        """Write to both logs, even if one fails: they may lie on different disks."""
        self._attempts.append(attempt)
        writes = [partial(sent_log.append, self._log, [attempt])]
        if self.bundle.exists():
            writes.append(partial(copy_beside, self.bundle, self.run, self._attempts))
        failures = []
        for write in writes:
            try:
                write()
            except RunError as error:
                failures.append(error)
        if failures:
            raise failures[0]
