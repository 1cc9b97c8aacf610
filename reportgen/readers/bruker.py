"""Bruker flex spectra: detector counts in `fid`, and their calibration in `acqu`."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.polynomial.polynomial import polyval

from reportgen.arrays import Floats
from reportgen.cells.content import MB, Hashes, read_content
from reportgen.errors import InputError
from reportgen.readers.limits import MAX_SINGLE_BYTES, check_points
from reportgen.readers.points import FRAGMENTS, clock_time, spectrum_of
from reportgen.spectra.spectrum import Mode, Polarity, Spectrum

PARAMETER_FILES = ("acqu", "acqus")
_FID_PLACES = ("fid", "[0-9]*/fid", "[0-9]*/[0-9]*/fid", "*_*/[0-9]*/[0-9]*/fid")
"""From each folder of `sample/0_A1/1/1SLin/fid`."""
_CUBIC = "V1.0CTOF2CalibrationConstants"
_HPC = "V1.0VectorDouble"
_FRAGMENT_TYPES = (1, 2, 3)
"""Post-source decay, LIFT, and a segment of post-source decay."""
_MODES: dict[str, Mode] = {"0": "linear", "1": "reflector"}
_MEND = "Copy the spot's folder from the instrument again."
_RECORD = re.compile(
    r"\n##[$.](Lift[12]|TLift|SPType|TD|BYTORDA|AQ_DATE|DELAY|DW|ML[123]|NTBCal|HPC\w+|POLARI|AQOP_m"
    r"|IONIZATION MODE)=(.*(?:\n(?!##|\$\$).*)*)"
)
Parameters = dict[str, str]


def find_fid(path: Path) -> Path | None:
    """Return the `fid` that a path stands for: itself, or the only one in a spot's folder."""
    if not path.is_dir():
        return path if path.name == "fid" else None
    with suppress(OSError):  # Reading it will then say what is wrong.
        for pattern in _FID_PLACES:
            if found := list(path.glob(pattern)):
                return found[0] if len(found) == 1 else None
    return None


def parameter_files(fid: Path) -> list[Path]:
    return [fid.with_name(name) for name in PARAMETER_FILES if fid.with_name(name).is_file()]


def read_bruker(fid: Path, hashes: Hashes | None) -> Spectrum:
    if not fid.is_file():
        raise InputError("there is no such file. Check the name and the folder.")
    if not (found := parameter_files(fid)):
        raise InputError(f"has no acqu or acqus beside it to give its calibration. {_MEND}")
    check_points(fid.stat().st_size // 4)
    # Counts may begin with the two bytes that mark gzip, so they are read as they are.
    counts = read_content(fid, MAX_SINGLE_BYTES, hashes, may_be_gzip=False)
    acqu, *_ = [read_content(path, 10 * MB, hashes) for path in found]
    return bruker_spectrum(acqu, counts)


def acquisition_time(fid: Path) -> datetime | None:
    found = [read_content(path, 10 * MB) for path in parameter_files(fid)[:1]]
    return clock_time(_parameters(b"".join(found)).get("AQ_DATE", ""))


def _parameters(acqu: bytes) -> Parameters:
    records = _RECORD.findall("\n" + acqu.decode("latin-1"))
    return {key: value.strip().strip("<>").strip() for key, value in records}


def bruker_spectrum(acqu: bytes, fid: bytes) -> Spectrum:
    parameters = _parameters(acqu)
    lift = [_number(parameters, key, 0) for key in ("Lift1", "Lift2", "TLift")]
    if (lift[0] and lift[1]) or lift[2] or _number(parameters, "SPType", 0) in _FRAGMENT_TYPES:
        raise InputError(FRAGMENTS)
    declared, points = _number(parameters, "TD"), len(fid) // 4
    repairs = (f"cut short at {points:,} of {declared:,.0f} points",) if points < declared else ()
    points = min(points, max(int(declared), 0))  # The rest is padding.
    counts = np.frombuffer(fid, ">i4" if _number(parameters, "BYTORDA") == 1 else "<i4", points)
    with np.errstate(all="ignore"):
        mz = _calibrated_mz(parameters, points)
        if not (np.isfinite(mz).all() and (np.diff(mz) > 0).all()):
            raise InputError(f"the calibration in acqu gives no rising m/z axis. {_MEND}")
    return spectrum_of(
        _high_precision_corrected(mz, parameters),
        counts.astype(np.float64),
        "profile",
        polarity=_polarity(parameters),
        mode=_MODES.get(parameters.get("AQOP_m", "")),
        acquired=clock_time(parameters.get("AQ_DATE", "")),
        repairs=repairs,
    )


def _polarity(parameters: Parameters) -> Polarity | None:
    mode, flag = parameters.get("IONIZATION MODE", ""), parameters.get("POLARI")
    if mode.endswith("-") or flag == "0":
        return "negative"
    return "positive" if mode.endswith("+") or flag == "1" else None


def _numbers(key: str, words: list[str], wanted: int) -> Floats:
    try:
        numbers = np.array([float(word.replace(",", ".")) for word in words[:wanted]])
    except ValueError:
        numbers = np.array([np.nan])
    if len(numbers) != wanted or not np.isfinite(numbers).all():
        raise InputError(f"{key} is missing from acqu, or is damaged. {_MEND}")
    return numbers


def _number(parameters: Parameters, key: str, default: float | None = None) -> float:
    if default is not None and not parameters.get(key):
        return default
    return float(_numbers(key, [parameters.get(key, "")], 1)[0])


def _calibrated_mz(parameters: Parameters, points: int) -> Floats:
    """Solve t = ML2 + B·u + ML3·u² + A3·u³ for u, where m/z = u² − E."""
    _, cubic, constants = parameters.get("NTBCal", "").partition(_CUBIC)
    if cubic:
        delay, dwell, ml2, ml1, ml3, a3, offset = _numbers("NTBCal", constants.split(), 7)
    else:
        keys = ("DELAY", "DW", "ML2", "ML1", "ML3")
        delay, dwell, ml2, ml1, ml3 = np.array([_number(parameters, key) for key in keys])
        a3 = offset = 0
    flight, b = delay + np.arange(points) * dwell - ml2, np.sqrt(1e12 / ml1)
    if cubic:
        u = flight / b
        for _ in range(20):  # Newton's method. Reading a spectrum should not load SciPy.
            miss = u * (b + u * (ml3 + u * a3)) - flight
            u = u - miss / (b + u * (2 * ml3 + 3 * u * a3))
        u[np.abs(miss) > 1e-6] = np.nan
    else:
        # This form of the root stays exact as ML3 goes to 0.
        u = 2 * flight / (b + np.sqrt(b * b + 4 * ml3 * flight))
    return np.asarray(u * np.abs(u) - offset)


def _high_precision_corrected(mz: Floats, parameters: Parameters) -> Floats:
    """Subtract the HPC polynomial, where one was fitted."""
    low, high, order = (_number(parameters, key, 0) for key in ("HPClBLo", "HPClBHi", "HPClOrd"))
    if parameters.get("HPClUse", "").lower() != "yes" or min(low, high, order) <= 0:
        return mz
    words = parameters.get("HPCStr", "").partition(_HPC)[2].split()
    coefficients = _numbers("HPCStr", words[1:], int(_numbers("HPCStr", words, 1)[0]))
    if not 0 < len(coefficients) <= 50:
        raise InputError(f"HPCStr in acqu has {len(coefficients)} coefficients. {_MEND}")
    with np.errstate(all="ignore"):
        return np.where((low <= mz) & (mz <= high), mz - polyval(mz, coefficients), mz)
