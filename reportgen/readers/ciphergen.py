"""Ciphergen's XML export of one SELDI spectrum: detector counts, and their calibration."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from reportgen.cells.xml_stream import Element, XmlStream
from reportgen.errors import InputError
from reportgen.readers.limits import MAX_POINTS, check_points
from reportgen.readers.points import Spot, check_declared, clock_time, spectrum_of
from reportgen.spectra.spectrum import Spectrum

_MEND = "Export it anew from the ProteinChip software, as XML with the raw data or as CSV."


def ciphergen_spots(stream: XmlStream) -> Iterator[Spot]:
    for spectrum in stream.elements("spectrum"):
        yield Spot("", partial(_spectrum, spectrum))


def _spectrum(root: Element) -> Spectrum:
    words = (root.findtext("tofData/tofDataSamples") or "").split(maxsplit=MAX_POINTS)
    if not words:
        raise InputError(f"has no tofDataSamples, so it is no raw Ciphergen spectrum. {_MEND}")
    check_points(len(words))
    check_declared(root.findtext("tofData/tofDataNumSamples"), len(words))
    try:
        intensity = np.array(words, dtype=np.float64)
    except ValueError:
        intensity = np.array([_number(word, "tofDataSamples") for word in words])
    volts, hertz = (
        _number(root.findtext(f"acquisitionInfo/setting/{name}"), name)
        for name in ("ionSourceVoltage", "digitizerRate")
    )
    a, b, t0, spot_factor = (
        _number(root.findtext(f"processingParameters/massCalibration/{name}"), name)
        for name in (*(f"massCalibration{c}" for c in ("A", "B", "T0")), "spotCorrectionFactor")
    )
    with np.errstate(all="ignore"):
        flight = spot_factor * np.arange(len(words)) / hertz - t0
        mz = volts * (a * flight * np.abs(flight) + b)
        if not (np.isfinite(mz).all() and (np.diff(mz) > 0).all()):
            raise InputError(f"its calibration gives no rising m/z axis. {_MEND}")
    acquired = clock_time(root.findtext(".//dateCollected") or "")
    return spectrum_of(mz, intensity, "profile", acquired=acquired)


def _number(text: str | None, name: str) -> float:
    try:
        if math.isfinite(number := float((text or "").replace(",", "."))):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} holds {(text or '')[:40]!r}, where a number was expected. {_MEND}")
