"""mzML (HUPO-PSI). Its terms are known here by accession, so no vocabulary is needed."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from reportgen.arrays import Floats
from reportgen.cells.xml_stream import Element, XmlStream, name_of
from reportgen.errors import InputError
from reportgen.readers.points import FRAGMENTS, Spot, check_declared, spectrum_of, unpack
from reportgen.readers.sniff import IMAGING
from reportgen.spectra.spectrum import Kind, Polarity, Spectrum

_MS_LEVEL, _MSN, _CENTROID = "MS:1000511", "MS:1000580", "MS:1000127"
_MZ_ARRAY, _INTENSITY_ARRAY = "MS:1000514", "MS:1000515"
_ZLIB, _UNCOMPRESSED = "MS:1000574", "MS:1000576"
_NUMPRESS = {"MS:1002312", "MS:1002313", "MS:1002314", "MS:1002746", "MS:1002747", "MS:1002748"}
_DTYPES = {"MS:1000521": "<f4", "MS:1000523": "<f8", "MS:1000519": "<i4", "MS:1000522": "<i8"}
_POLARITIES: dict[str, Polarity] = {"MS:1000130": "positive", "MS:1000129": "negative"}
_SCAN_START = "MS:1000016"
_SECONDS = {"UO:0000010": 1, "UO:0000031": 60, "MS:1000038": 60, "UO:0000028": 0.001}
_IMAGING = "IMS:"
Terms = dict[str, str]


def mzml_spots(stream: XmlStream) -> Iterator[Spot]:
    shared: dict[str, Terms] = {}
    for element in stream.elements("referenceableParamGroup", "spectrum", "chromatogram"):
        if name_of(element) == "referenceableParamGroup":
            shared[element.get("id", "")] = _terms(element, {})
        elif name_of(element) == "spectrum":
            if any(
                term.get("accession", "").startswith(_IMAGING)
                for term in element.iter("{*}cvParam")
            ):
                raise InputError(IMAGING)
            name, position = element.get("id", ""), element.get("spotID") or None
            decode = partial(_spectrum, element, name, shared)
            yield Spot(name, decode, position, scanned=position, acquired=_acquired(element))


def _terms(element: Element, shared: dict[str, Terms]) -> Terms:
    terms: Terms = {}
    for reference in element.iterfind("{*}referenceableParamGroupRef"):
        terms |= shared.get(reference.get("ref", ""), {})
    own = element.iterfind("{*}cvParam")
    return terms | {term.get("accession", ""): term.get("value", "") for term in own}


def _spectrum(element: Element, spot: str, shared: dict[str, Terms]) -> Spectrum:
    terms = _terms(element, shared)
    has_precursor = element.find("{*}precursorList/{*}precursor") is not None
    if has_precursor or (terms.get(_MS_LEVEL) or ("2" if _MSN in terms else "1")) not in ("0", "1"):
        raise InputError(FRAGMENTS)
    kind: Kind | None = "peak_list" if _CENTROID in terms else None
    scan_terms = [_terms(scan, shared) for scan in element.iterfind("{*}scanList/{*}scan")]
    stated = (_POLARITIES[t] for own in (terms, *scan_terms) for t in own if t in _POLARITIES)
    polarity = next(stated, None)
    if kind and element.get("defaultArrayLength") == "0":
        return spectrum_of(np.array([]), np.array([]), kind, spot=spot, polarity=polarity)
    mz, intensity = (_array(element, array, shared) for array in (_MZ_ARRAY, _INTENSITY_ARRAY))
    check_declared(element.get("defaultArrayLength"), len(mz), len(intensity))
    return spectrum_of(mz, intensity, kind, spot=spot, polarity=polarity)


def _array(spectrum: Element, kind: str, shared: dict[str, Terms]) -> Floats:
    for array in spectrum.iterfind(".//{*}binaryDataArray"):
        if kind not in (terms := _terms(array, shared)):
            continue
        dtype = next((_DTYPES[term] for term in terms if term in _DTYPES), None)
        if not dtype or terms.keys() & _NUMPRESS or not terms.keys() & {_ZLIB, _UNCOMPRESSED}:
            raise InputError(
                "packs its numbers in a way that cannot be read, such as Numpress. "
                "Export it with zlib compression or none."
            )
        return unpack(array.findtext("{*}binary"), dtype, compressed=_ZLIB in terms)
    raise InputError("lacks its m/z or its intensity array. Export it anew.")


def _acquired(spectrum: Element) -> datetime | None:
    """Add the scan's start to the run's, in UT. The run's alone may be that of a conversion."""
    run = next(spectrum.iterancestors("{*}run"), None)
    scan = spectrum.find(f".//{{*}}cvParam[@accession='{_SCAN_START}']")
    if run is None or scan is None:
        return None
    unit = 60 if scan.get("unitName") == "minute" else 1
    try:
        start = datetime.fromisoformat(run.get("startTimeStamp", "").strip())
        start = start.astimezone(UTC).replace(tzinfo=None) if start.tzinfo else start
        seconds = float(scan.get("value", "")) * _SECONDS.get(scan.get("unitAccession", ""), unit)
        return start + timedelta(seconds=seconds)
    except (ValueError, OverflowError):
        return None
