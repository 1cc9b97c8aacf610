"""A temporary file that threads and forked processes add to, and that no crash leaves behind."""

import mmap
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, NamedTuple

from reportgen.storage.disk import writing_to


class Extent(NamedTuple):
    offset: int
    size: int


class Scratch:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._threads = file, threading.Lock()

    def append(self, content: bytes) -> Extent:
        place = f"the temporary folder {tempfile.gettempdir()} (TMPDIR can name another)"
        with writing_to(place), self._threads, ExitStack() as held:
            if sys.platform == "linux":  # No other system forks.
                import fcntl

                # This lock needs no semaphore, and a process that is killed gives it up.
                fcntl.lockf(self._file, fcntl.LOCK_EX)
                held.callback(fcntl.lockf, self._file, fcntl.LOCK_UN)
            offset, left = self._file.seek(0, os.SEEK_END), memoryview(content)
            while left:
                left = left[self._file.write(left) :]
        return Extent(offset, len(content))

    def read(self, extent: Extent) -> bytes:
        """Threads and forked processes share the file's position, so this does without it."""
        before = extent.offset % mmap.ALLOCATIONGRANULARITY
        start, size = extent.offset - before, before + extent.size
        with mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=start) as mapped:
            return mapped[before:]


@contextmanager
def scratch_file() -> Iterator[Scratch]:
    # Without a buffer, closing cannot fail on a full disk.
    with tempfile.TemporaryFile(buffering=0) as file:
        yield Scratch(file)
