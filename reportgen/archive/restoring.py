"""Unpacking a bundle as a study, whole or not at all."""

import secrets
import shutil
from pathlib import Path

from reportgen.errors import InputError, RunError
from reportgen.runs.bundle_names import log_beside
from reportgen.runs.bundles import STUDY_NAME, BundleSummary, verify_bundle
from reportgen.runs.sent_log import LOG_NAME
from reportgen.storage.bag import Bag, open_bag
from reportgen.storage.disk import check_writable, nearest_existing, writing_to

_UNFINISHED = ".restoring-"


def _unpack_study(bag: Bag, folder: Path) -> None:
    prefix = f"data/{STUDY_NAME}/"
    for name in (name for name in bag.files if name.startswith(prefix)):
        target = (folder / name.removeprefix(prefix)).resolve()
        if not target.is_relative_to(folder):
            raise RunError(f"{bag.path} holds {name}, which would lie outside the destination.")
        target.parent.mkdir(parents=True, exist_ok=True)
        # "x": where the file system ignores case, two names must not become one file.
        with target.open("xb") as file:
            file.writelines(bag.blocks(name))
    # With its log, the restored study does not send the report to the same people again.
    if log_beside(bag.path).exists():
        shutil.copyfile(log_beside(bag.path), folder / LOG_NAME)


def _move_in(draft: Path, destination: Path) -> None:
    if not destination.exists():
        destination.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(destination)
        return
    # The folder itself stays, since it may be a drive or the working directory. The sheet comes
    # last: until it is there, the folder is no study.
    for entry in sorted(draft.iterdir(), key=lambda entry: entry.stem.lower() == "samples"):
        entry.rename(destination / entry.name)
    for remains in destination.glob(f"{_UNFINISHED}*"):
        shutil.rmtree(remains)


def _is_empty(folder: Path) -> bool:
    return folder.is_dir() and all(p.name.startswith(_UNFINISHED) for p in folder.iterdir())


def restore_bundle(path: Path, destination: Path) -> BundleSummary:
    """Verify a bundle, and write its study into a new or empty folder."""
    if destination.exists() and not _is_empty(destination):
        raise InputError(f"{destination} is not empty. Name a new or an empty folder.")
    summary = verify_bundle(path)
    draft = nearest_existing(destination).resolve() / (_UNFINISHED + secrets.token_hex(6))
    with open_bag(path) as bag, writing_to(destination):
        check_writable(destination, sum(entry.file_size for entry in bag.files.values()))
        try:
            draft.mkdir()
            _unpack_study(bag, draft)
            _move_in(draft, destination)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return summary
