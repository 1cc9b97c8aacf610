"""Raw spectra wait on disk between stages, so that each file is parsed once and none is held."""

import os
import threading
from dataclasses import dataclass
from typing import IO

import numpy as np

from reportgen.spectrum import Spectrum


class Spool:
    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._lock = threading.Lock()

    def put(self, spectrum: Spectrum) -> "Spooled | Held":
        if spectrum.kind != "profile":
            return Held(spectrum)
        narrow = spectrum.intensity.astype(np.float32)
        # Counts fit in half the space.
        intensity = narrow if np.array_equal(narrow, spectrum.intensity) else spectrum.intensity
        with self._lock:
            offset = self._scratch.seek(0, os.SEEK_END)
            self._scratch.write(spectrum.mz.tobytes())
            self._scratch.write(intensity.tobytes())
        return Spooled(self, offset, len(intensity), intensity.itemsize)

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._scratch.seek(offset)
            return self._scratch.read(size)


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


@dataclass(frozen=True)
class Held:
    """A peak list or a table's row is no larger than its feature values, and stays in memory."""

    spectrum: Spectrum

    @property
    def points(self) -> int:
        return len(self.spectrum.mz)

    def load(self) -> Spectrum:
        return self.spectrum
