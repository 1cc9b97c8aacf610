"""A walk through XML that holds one row or spectrum at a time, and fetches nothing."""

import io
from collections.abc import Iterator
from typing import IO

from lxml import etree

from reportgen.errors import InputError

Element = etree._Element
MAX_ELEMENTS_HELD = 500_000


class XmlStream:
    def __init__(self, content: IO[bytes] | io.BufferedIOBase) -> None:
        self._events = etree.iterparse(
            content,
            events=("start", "end"),
            resolve_entities=False,
            no_network=True,
            load_dtd=False,
            remove_comments=True,
            remove_pis=True,
            huge_tree=True,  # One spectrum's numbers may pass libxml2's 10 MB.
        )
        root = next(self._events)[1]
        if root.getroottree().docinfo.doctype:
            raise InputError(
                "has a DOCTYPE, which can pull in other files and which no instrument writes. "
                "Export it anew, or remove that declaration."
            )
        self.root_name = name_of(root)

    def elements(self, *names: str) -> Iterator[Element]:
        """Yield each such element once it is complete, and then forget its content."""
        held = 0
        for event, element in self._events:
            if event == "start":
                held += 1
                if held > MAX_ELEMENTS_HELD:
                    raise InputError(
                        f"holds more than the limit of {MAX_ELEMENTS_HELD:,} XML elements beside "
                        "its spectra. Export fewer spectra to each file."
                    )
            elif name_of(element) in names:
                yield element
                held -= sum(1 for _ in element.iter())
                element.clear()
                while (earlier := element.getprevious()) is not None and earlier.tag == element.tag:
                    next(element.iterancestors()).remove(earlier)


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]
