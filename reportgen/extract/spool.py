"""Raw spectra wait on disk between stages, so that each file is parsed once and none is held."""

import mmap
import os
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from reportgen.forks import shared_lock
from reportgen.spectra.spectrum import Spectrum


class Place(NamedTuple):
    offset: int
    points: int
    intensity_bytes: int


class Spool:
    """Whoever parses a spectrum writes it, since handing it on would take as long as parsing."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch, self._lock = scratch, shared_lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _OutOfReach, ()

    def write(self, spectrum: Spectrum) -> Place | Spectrum:
        """Return the spectrum's place, or the spectrum itself if it was not written."""
        if spectrum.kind != "profile":
            return spectrum
        narrow = spectrum.intensity.astype(np.float32)
        # Counts fit in half the space.
        intensity = narrow if np.array_equal(narrow, spectrum.intensity) else spectrum.intensity
        with self._lock:
            offset = self._scratch.seek(0, os.SEEK_END)
            self._scratch.write(np.ascontiguousarray(spectrum.mz).data)
            self._scratch.write(np.ascontiguousarray(intensity).data)
            self._scratch.flush()
        return Place(offset, len(intensity), intensity.itemsize)

    def keep(self, written: Place | Spectrum) -> "Kept":
        place = self.write(written) if isinstance(written, Spectrum) else written
        return Held(place) if isinstance(place, Spectrum) else Spooled(self, *place)

    def read(self, offset: int, size: int) -> bytes:
        """Threads and forked processes share the file's position, so this does without it."""
        before = offset % mmap.ALLOCATIONGRANULARITY
        with mmap.mmap(
            self._scratch.fileno(), before + size, access=mmap.ACCESS_READ, offset=offset - before
        ) as mapped:
            return mapped[before:]


class _OutOfReach:
    """The spool as a cluster's worker has it."""

    def write(self, spectrum: Spectrum) -> Spectrum:
        return spectrum


@dataclass(frozen=True)
class Spooled:
    spool: Spool
    offset: int
    points: int
    intensity_bytes: int

    def load(self) -> Spectrum:
        stored = self.spool.read(self.offset, self.points * (8 + self.intensity_bytes))
        intensity = np.frombuffer(stored, f"f{self.intensity_bytes}", offset=8 * self.points)
        return Spectrum(np.frombuffer(stored, count=self.points), intensity.astype(float))

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker cannot reach the spool, and is sent the spectrum itself."""
        return Held, (self.load(),)


@dataclass(frozen=True)
class Held:
    """A peak list or a table's row is no larger than its feature values, and stays in memory."""

    spectrum: Spectrum

    @property
    def points(self) -> int:
        return len(self.spectrum.mz)

    def load(self) -> Spectrum:
        return self.spectrum


Kept = Spooled | Held
