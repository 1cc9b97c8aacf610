"""From the numbers in a file to a spectrum, with a record of what was put right."""

import binascii
import zlib
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.numbers import MAX_VALUE
from reportgen.errors import InputError
from reportgen.findings import count
from reportgen.readers.headers import KILODALTONS
from reportgen.readers.limits import MAX_POINTS, check_points
from reportgen.readers.spacing import LOWEST_EVEN_MZ, is_peak_list
from reportgen.spectra.spectrum import Kind, Mode, Polarity, Spectrum

FRAGMENTS = (
    "is a fragment (LIFT or MS/MS) spectrum. Ask for the linear or reflector MS spectrum of "
    "that spot, as the instrument's folder or as mzML."
)


class Spot(NamedTuple):
    """One spectrum of a file, not yet decoded."""

    id: str
    decode: Callable[[], Spectrum]
    """Works only until the next spot is taken from the file."""
    position: str | None = None
    """Its place on the plate, by which a sheet may name it too."""
    scanned: str | None = None
    """What it is a scan of, where the file says. Replicates share it."""
    acquired: datetime | None = None
    """In a file of several, whose times mean something only if they differ."""
    columns: Mapping[str, str] = {}
    how_read: str = ""
    kind: Kind | None = None
    """Where it is known without decoding."""
    names: tuple[str, ...] = ()
    """Of the features, in a table without m/z."""
    is_numbered: bool = False
    """The id is only its place in the file."""
    worksheet: str = ""
    """Where the id begins with it, to tell the tables of a workbook apart."""
    question: str = ""
    """What `[table]` must answer before its values can be read."""


def spectrum_of(
    mz: Floats,
    intensity: Floats,
    kind: Kind | None,
    *,
    spot: str | None = None,
    acquired: datetime | None = None,
    polarity: Polarity | None = None,
    mode: Mode | None = None,
    repairs: tuple[str, ...] = (),
) -> Spectrum:
    """Check the points and put them in order. Without a kind, their spacing decides."""
    check_points(len(mz))
    for name, values in (("m/z", mz), ("intensity", intensity)):
        if not (usable := np.abs(values) < MAX_VALUE).all():
            point = int(usable.argmin())
            raise InputError(f"the {name} of point {point + 1} is {values[point]}. Export it anew.")
    mz, intensity, ordering = _in_order(mz, intensity)
    kind = kind or ("peak_list" if is_peak_list(mz) else "profile")
    if kind == "profile" and len(mz) < 2:
        raise InputError(f"holds {count(len(mz), 'point')}, not a spectrum. Export it anew.")
    if kind == "peak_list" and len(mz) and mz[0] <= 0:
        raise InputError(f"is a peak list with a peak at m/z {mz[0]:g}. Export it anew.")
    return Spectrum(mz, intensity, spot, acquired, (*repairs, *ordering), kind, polarity, mode)


def in_daltons(mz: Floats, header: str) -> tuple[Floats, tuple[str, ...]]:
    """Convert a column that is headed kDa, and refuse one that can only be in some such unit."""
    if not len(mz):
        return mz, ()
    if KILODALTONS.search(header):
        if mz.max() > 1000:
            raise InputError(f"is headed {header!r}, but runs to {mz.max():g}. Correct the unit.")
        return np.round(mz * 1000, 9), ("m/z converted from kDa",)
    if len(mz) >= 20 and mz.max() < LOWEST_EVEN_MZ:
        raise InputError(
            f"has no m/z above {mz.max():g}. If its values are in kDa, add the header "
            "'kDa,intensity'; otherwise export it with m/z, and without thousands marks."
        )
    return mz, ()


def clock_time(text: str) -> datetime | None:
    """Read an ISO time stamp as the lab's clock showed it."""
    try:
        return datetime.fromisoformat(text.strip()).replace(tzinfo=None)
    except ValueError:
        return None


def _in_order(mz: Floats, intensity: Floats) -> tuple[Floats, Floats, list[str]]:
    if (mz[1:] > mz[:-1]).all():
        return mz, intensity, []
    repairs = ["sorted by m/z"] if (mz[1:] < mz[:-1]).any() else []
    distinct, position, repeats = np.unique(mz, return_inverse=True, return_counts=True)
    if merged := len(mz) - len(distinct):
        repairs.append(f"{count(merged, 'repeated m/z value')} merged by their mean intensity")
    return distinct, np.bincount(position, intensity) / repeats, repairs


def unpack(text: str | None, dtype: str, *, compressed: bool, per_point: int = 1) -> Floats:
    """Decode an array in base64, inflating it no further than the limit on points."""
    point_bytes = np.dtype(dtype).itemsize * per_point
    most = (MAX_POINTS + 1) * point_bytes
    try:
        data = binascii.a2b_base64("".join((text or "").split()), strict_mode=True)
        if compressed and data:
            inflater = zlib.decompressobj()
            data = inflater.decompress(data, most)
            if len(data) < most and not inflater.eof:
                raise zlib.error
        check_points(len(data) // point_bytes)
        with np.errstate(invalid="ignore"):
            return np.frombuffer(data, dtype).astype(np.float64)
    except (ValueError, zlib.error):
        raise InputError("its encoded numbers are damaged. Copy or export it again.") from None


def check_declared(declared: str | None, *found: float) -> None:
    """Hold the lengths of a spectrum's arrays against the length that the file declares."""
    lengths = {f"{length:.10g}" for length in found} | ({declared.strip()} if declared else set())
    if len(lengths) > 1:
        raise InputError(
            f"is damaged: it gives its number of points as {' and '.join(sorted(lengths))[:60]}. "
            "Copy or export it again."
        )
