"""The two small types that all processing works on."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from reportgen.arrays import Floats

Kind = Literal["profile", "peak_list", "peak_table"]
Polarity = Literal["positive", "negative"]
Mode = Literal["linear", "reflector"]
KIND_NAMES: dict[Kind, str] = {
    "profile": "profile spectra",
    "peak_list": "peak lists",
    "peak_table": "peak tables",
}


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One measurement, on a strictly rising m/z axis."""

    mz: Floats
    intensity: Floats
    id: str | None = None
    """Its name, where a file holds several; a sheet addresses it as `file#id`."""
    acquired: datetime | None = None
    repairs: tuple[str, ...] = ()
    """What reading had to put right, such as "sorted by m/z"."""
    kind: Kind = "profile"
    """A peak list may be empty. A row of a peak table has the table's m/z values, and NaN where
    its cell is blank or NA; a zero stays a zero."""
    polarity: Polarity | None = None
    mode: Mode | None = None
    """This and the polarity are known only where the file records them."""
    names: tuple[str, ...] = ()
    """Of a table's features. Where they have no m/z, that is NaN and the names are in order."""

    def __post_init__(self) -> None:
        if self.mz.ndim != 1 or self.mz.shape != self.intensity.shape:
            raise ValueError("m/z and intensity must be two vectors of one length")
        may_be_missing = self.kind == "peak_table"
        usable = ~np.isinf(self.intensity) if may_be_missing else np.isfinite(self.intensity)
        if not usable.all():
            raise ValueError("intensity must be finite")
        if self.has_mz and not (np.isfinite(self.mz).all() and (self.mz[1:] > self.mz[:-1]).all()):
            raise ValueError("m/z must be finite, and rise strictly")

    @property
    def has_mz(self) -> bool:
        return not (self.names and np.isnan(self.mz[0]))


@dataclass(frozen=True, eq=False)
class PeakList:
    """The peaks of one spectrum, by rising m/z."""

    mz: Floats
    height: Floats
    snr: Floats

    def __len__(self) -> int:
        return len(self.mz)
