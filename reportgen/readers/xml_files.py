"""XML formats, told apart by their root element. No entity is resolved, and nothing is fetched."""

import io
import re
from collections.abc import Callable, Iterator

from lxml import etree

from reportgen.cells.xml_stream import XmlStream
from reportgen.errors import InputError
from reportgen.readers.ciphergen import ciphergen_spots
from reportgen.readers.mzml import mzml_spots
from reportgen.readers.mzxml import mzxml_spots
from reportgen.readers.points import Spot
from reportgen.readers.sniff import ASK_FOR_EXPORT

_SCAN_NUMBER = re.compile(r"(.*\b(scan|index|spectrum|scanId)=)?\d+")
_READERS: dict[str, Callable[[XmlStream], Iterator[Spot]]] = {
    "indexedmzML": mzml_spots,
    "mzML": mzml_spots,
    "mzXML": mzxml_spots,
    "spectrum": ciphergen_spots,
}


def xml_spots(data: bytes) -> Iterator[Spot]:
    try:
        stream = XmlStream(io.BytesIO(data))
        if stream.root_name == "mSD":
            raise InputError(f"is an mMass document, which cannot be read. {ASK_FOR_EXPORT}.")
        if stream.root_name not in _READERS:
            raise InputError(
                f"is XML of a kind that cannot be read (<{stream.root_name[:40]}>), such as "
                f"Shimadzu's own. {ASK_FOR_EXPORT}."
            )
        for spot in _READERS[stream.root_name](stream):
            yield spot._replace(is_numbered=bool(_SCAN_NUMBER.fullmatch(spot.id)))
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"the XML is damaged or cut short at line {max(error.lineno or 0, 1)}. "
            "Copy or export it again."
        ) from None
