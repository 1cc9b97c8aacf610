"""Writing to disks that may be full, read-only or shared with colleagues."""

import errno
import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from reportgen.errors import RunError

_CAUSES = {
    errno.ENOSPC: "the disk is full. Free some space",
    errno.EDQUOT: "the disk is full, as far as your quota goes. Free some space",
    errno.EFBIG: "the disk is full, or allows no file so large. Free some space",
    errno.EROFS: "the disk is read-only. Have it made writable",
    errno.EACCES: "it is read-only for you. Ask its owner for permission to write",
    errno.EPERM: "it is read-only for you. Ask its owner for permission to write",
}


def _cause(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0, f"{error}. Mend that")


@contextmanager
def writing_to(place: Path | str) -> Iterator[None]:
    """Turn a failure to write into a RunError that names the place, the cause and a remedy."""
    try:
        yield
    except OSError as error:
        raise RunError(f"Cannot write to {place}: {_cause(error)}, and try again.") from None


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """Write every file under a hidden name, and give them their names only when all are whole."""
    targets = [path.resolve() for path in contents]
    hidden = [path.with_name(f".unfinished-{secrets.token_hex(6)}") for path in targets]
    try:
        for (path, content), part in zip(contents.items(), hidden, strict=True):
            with writing_to(path), part.open("xb") as file:
                with suppress(OSError):  # There may be no earlier file, or no modes on this drive.
                    shutil.copymode(path, part)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for target, part in zip(targets, hidden, strict=True):
            with writing_to(target):
                part.replace(target)
    finally:
        for part in hidden:
            with suppress(OSError):
                part.unlink()


@contextmanager
def locked(lock_file: Path) -> Iterator[None]:
    """Take turns with other commands, a colleague's too, that name the same file."""
    from filelock import FileLock

    with ExitStack() as held:
        with writing_to(lock_file):
            held.enter_context(FileLock(lock_file))
        share(lock_file)
        yield


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def check_writable(folder: Path, needed_bytes: int = 0) -> None:
    """Fail now, and leave nothing behind, if the folder could not be made and filled later."""
    with writing_to(folder):
        existing = nearest_existing(folder)
        with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
            probe.write(b"\0")
        free = shutil.disk_usage(existing).free
    if free < needed_bytes:
        raise RunError(
            f"Cannot write to {folder}: the disk is too full. It has {free / 1e6:,.1f} MB free, "
            f"and about {needed_bytes / 1e6:,.1f} MB are needed. Free some space, and try again."
        )


def share(path: Path) -> None:
    """Let those who may write in a folder also write to what we made in it, whatever the umask."""
    with suppress(OSError):  # Only the owner can, and some network drives have no modes.
        parent = path.parent.stat()
        # A folder of ours in /tmp, where everybody keeps their own files, is not everybody's.
        if path.is_dir() and parent.st_mode & stat.S_ISVTX and parent.st_mode & stat.S_IWOTH:
            return
        rights = 0o7 if path.is_dir() else 0o6
        if parent.st_mode & stat.S_IWOTH:
            path.chmod(path.stat().st_mode | rights << 3 | rights)
        elif parent.st_mode & stat.S_IWGRP:
            if path.stat().st_gid != parent.st_gid:
                shutil.chown(path, group=parent.st_gid)
            path.chmod(path.stat().st_mode | rights << 3)


def make_shared_folder(folder: Path) -> None:
    with suppress(FileExistsError):
        folder.mkdir(parents=True)
        share(folder)


def flush_folder(folder: Path) -> None:
    """Make a new name in the folder outlast a power cut. Windows cannot, and need not."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
