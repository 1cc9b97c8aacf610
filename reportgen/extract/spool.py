"""Raw spectra wait on disk between stages, so that each file is parsed once and none is held."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from reportgen.spectra.spectrum import Spectrum
from reportgen.storage.scratch import Extent, Scratch


class Place(NamedTuple):
    extent: Extent
    points: int


@dataclass(frozen=True)
class Spool:
    """Whoever parses a spectrum writes it, since handing it on would take as long as parsing."""

    scratch: Scratch

    def __reduce__(self) -> tuple[Any, ...]:
        return _OutOfReach, ()

    def write(self, spectrum: Spectrum) -> Place | Spectrum:
        """Return the spectrum's place, or the spectrum itself if it was not written."""
        if spectrum.kind != "profile":
            return spectrum
        narrow = spectrum.intensity.astype(np.float32)
        # Counts fit in half the space.
        intensity = narrow if np.array_equal(narrow, spectrum.intensity) else spectrum.intensity
        extent = self.scratch.append(spectrum.mz.tobytes() + intensity.tobytes())
        return Place(extent, len(intensity))

    def keep(self, written: Place | Spectrum) -> "Kept":
        place = self.write(written) if isinstance(written, Spectrum) else written
        return Held(place) if isinstance(place, Spectrum) else Spooled(self.scratch, *place)


class _OutOfReach:
    """The spool as a cluster's worker has it."""

    def write(self, spectrum: Spectrum) -> Spectrum:
        return spectrum


@dataclass(frozen=True)
class Spooled:
    scratch: Scratch
    extent: Extent
    points: int

    def load(self) -> Spectrum:
        stored, width = self.scratch.read(self.extent), self.extent.size // self.points - 8
        intensity = np.frombuffer(stored, f"f{width}", offset=8 * self.points)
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
