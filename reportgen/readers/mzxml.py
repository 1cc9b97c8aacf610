"""mzXML, whose spots go by their scan numbers."""

from collections.abc import Iterator
from functools import partial

from reportgen.cells.xml_stream import Element, XmlStream, name_of
from reportgen.errors import InputError
from reportgen.readers.points import FRAGMENTS, Spot, check_declared, spectrum_of, unpack
from reportgen.spectra.spectrum import Kind, Polarity, Spectrum

_TRUE = ("1", "true")
_POLARITIES: dict[str, Polarity] = {"+": "positive", "-": "negative"}
_DTYPES = {"32": ">f4", "64": ">f8"}


def mzxml_spots(stream: XmlStream) -> Iterator[Spot]:
    is_centroided = False
    for element in stream.elements("dataProcessing", "scan"):
        if name_of(element) == "dataProcessing":
            is_centroided |= element.get("centroided") in _TRUE
            continue
        maldi = element.find("{*}maldi")
        place = [maldi.get(key) for key in ("plateID", "spotID")] if maldi is not None else []
        decode = partial(_spectrum, element, is_centroided)
        yield Spot(element.get("num", ""), decode, scanned="/".join(filter(None, place)) or None)


def _spectrum(scan: Element, by_default_centroided: bool) -> Spectrum:
    if scan.get("msLevel", "1") not in ("0", "1") or scan.find("{*}precursorMz") is not None:
        raise InputError(FRAGMENTS)
    peaks = scan.find("{*}peaks")
    if peaks is None:
        raise InputError("has a scan without data. Export it anew.")
    dtype = _DTYPES.get(peaks.get("precision", "32"))
    compression = peaks.get("compressionType", "none")
    layout = peaks.get("contentType") or peaks.get("pairOrder", "m/z-int")
    is_usual = layout == "m/z-int" and peaks.get("byteOrder", "network") == "network"
    if not (dtype and is_usual and compression in ("none", "zlib")):
        raise InputError("packs its numbers in a way that cannot be read. Export it as mzML.")
    pairs = unpack(peaks.text, dtype, compressed=compression == "zlib", per_point=2)
    mz, intensity = pairs[::2].copy(), pairs[1::2].copy()
    check_declared(scan.get("peaksCount"), len(mz), len(intensity))
    flag = scan.get("centroided")
    is_list = flag in _TRUE or (flag is None and by_default_centroided and len(mz) < 300)
    polarity = _POLARITIES.get(scan.get("polarity", ""))
    kind: Kind | None = "peak_list" if is_list else None
    return spectrum_of(mz, intensity, kind, spot=scan.get("num"), polarity=polarity)
