"""A run folder appears whole or not at all."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reportgen.runs.record import RESULTS_NAME, copy_path, run_folder
from reportgen.storage.disk import flush_folder, make_shared_folder, writing_to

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
    unfinished = copy.with_suffix(".unfinished")
    # The run is whole by now, and must not fail for want of a second trace.
    with suppress(OSError):
        make_shared_folder(copy.parent)
        with unfinished.open("wb") as file:
            file.write((folder / RESULTS_NAME).read_bytes())
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(copy)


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
