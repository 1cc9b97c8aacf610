"""A run folder appears whole or not at all, with the analyst's notes in it."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.errors import RunError
from reportgen.runs.record import RESULTS_NAME, copy_path, run_folder
from reportgen.runs.results_file import ResultsFile
from reportgen.storage.disk import flush_folder, make_shared_folder, write_whole, writing_to
from reportgen.storage.names import without_controls

NOTES_NAME = "notes.txt"
"""What concerns the analyst alone. It is archived, and never sent."""
_UNFINISHED = ".unfinished-"
ABANDONED_AFTER_S = 24 * 3600


class NumberTaken(Exception):
    """Another run of the same study finished first."""


def sweep(folder: Path, prefix: str) -> None:
    """Remove what killed processes left behind."""
    for remains in folder.glob(f"{prefix}*"):
        with suppress(OSError):
            if time.time() - remains.stat().st_mtime > ABANDONED_AFTER_S:
                shutil.rmtree(remains) if remains.is_dir() else remains.unlink()


def _flush(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _leave_copy(folder: Path) -> None:
    copy = copy_path(folder)
    # The run is whole by now, and must not fail for want of a second trace.
    with suppress(OSError, RunError):
        make_shared_folder(copy.parent)
        write_whole({copy: (folder / RESULTS_NAME).read_bytes()})


@contextmanager
def new_run(study_folder: Path, number: int) -> Iterator[Path]:
    """Give a hidden folder to fill, and on success give it its number in one rename."""
    final = run_folder(study_folder, number)
    # Not mkdtemp, whose folders colleagues on a shared drive cannot read.
    draft = final.with_name(_UNFINISHED + secrets.token_hex(6))
    with writing_to(final.parent):
        make_shared_folder(final.parent)
        draft.mkdir()
        sweep(final.parent, _UNFINISHED)
        try:
            yield draft
            _flush(draft)
            try:
                draft.rename(final)
            except OSError:
                if final.is_dir():
                    raise NumberTaken from None
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    flush_folder(final.parent)
    _leave_copy(final)


def _lines(results: ResultsFile) -> Iterator[str]:
    yield f"Notes on run {results.run.number:03} of {results.run.title}"
    yield "These are for the analyst. They are archived with the run, and are not for the client."
    if results.changes is not None:
        yield from ("", "Changes since the last run")
        yield from (f"- {change}" for change in results.changes or ["Nothing has changed."])
    private = [finding for finding in results.findings if finding.analyst_only]
    reported = [f for f in results.findings if f.files and not f.analyst_only]
    for heading, findings in (
        ("Findings that are not in the report", private),
        ("The files behind the report's findings", reported),
    ):
        if findings:
            yield from ("", heading)
        for finding in findings:
            yield f"- {'Warning: ' if finding.serious else ''}{finding.message}"
            yield from (f"    {file}" for file in finding.files)


def notes_bytes(results: ResultsFile) -> bytes:
    return without_controls("".join(f"{line}\n" for line in _lines(results))).encode()
