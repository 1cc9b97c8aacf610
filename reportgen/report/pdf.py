"""The PDF, through WeasyPrint."""

import gc
import logging
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from io import BytesIO, StringIO

from reportgen.errors import RunError
from reportgen.findings import Finding, count, listing

_CONDA = "conda install -c conda-forge pango"
_INSTALL = {
    "linux": "sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 "
    "(Fedora: sudo dnf install pango)",
    "darwin": "brew install pango "
    "(on Apple silicon, also: export DYLD_FALLBACK_LIBRARY_PATH=/opt/homebrew/lib)",
    "win32": "conda env create -f environment.yml",
}
_NO_GLYPH = re.compile(r"\.notdef glyph .*\(U\+([0-9A-F]+)\)", re.DOTALL)
_FONT_NOTICE = (
    '<style>@page :first { @top-left { content: "A question mark stands for each letter that no '
    'font could print. Please ask the lab for a complete copy." !important } }</style>'
)


class Printer:
    """Raises RunError, with the install line, on a system without Pango."""

    def __init__(self) -> None:
        try:
            # Without Pango, WeasyPrint prints advice of its own before it raises.
            with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
                from weasyprint import HTML, Attachment
                from weasyprint.text.fonts import FontConfiguration
                from weasyprint.urls import URLFetcher
        except OSError:
            raise RunError(
                "The PDF was not written, because the Pango library is missing. Install it, "
                f"then run again: {_INSTALL.get(sys.platform, _CONDA)}"
            ) from None
        # Only what the page itself holds: no local file and no address can be drawn in.
        fetcher = URLFetcher(allowed_protocols=["data"])
        self._html, self._fonts = partial(HTML, url_fetcher=fetcher), FontConfiguration()
        self._attachment = Attachment
        self.warnings: list[Finding] = []
        """About the PDFs made so far, for the analyst."""

    def pdf(self, html: str, attachments: Mapping[str, bytes]) -> bytes:
        with _letters_without_font() as missing:
            pdf = self._print(html, attachments)
        if not missing:
            return pdf
        # PDF/A forbids the empty box that stands for such a letter.
        self.warnings.append(_font_warning(sorted(missing)))
        head, body_tag, body = str(html).partition("<body")
        printable = body.translate(dict.fromkeys(map(ord, missing), "?"))
        return self._print(head + _FONT_NOTICE + body_tag + printable, attachments)

    def _print(self, html: str, attachments: Mapping[str, bytes]) -> bytes:
        files = [
            self._attachment(file_obj=BytesIO(content), name=name, relationship="Data")
            for name, content in attachments.items()
        ]
        with _collector_paused():
            document = self._html(string=html).render(self._fonts)
            return bytes(document.write_pdf(pdf_variant="pdf/a-3b", attachments=files))


def print_pdf(html: str, attachments: Mapping[str, bytes]) -> tuple[bytes, list[Finding]]:
    """Return the PDF, and what the analyst should know about it."""
    printer = Printer()
    return printer.pdf(html, attachments), printer.warnings


def _font_warning(letters: Sequence[str]) -> Finding:
    named = listing([f"{letter} (U+{ord(letter):04X})" for letter in letters])
    return Finding(
        "missing_font",
        f"No font on this machine has {count(len(letters), 'letter')} that the PDF needs: {named}. "
        "The PDF shows a question mark for each. Install a font that has them (on Debian, "
        "fonts-noto-core or fonts-noto-cjk), then run again.",
        serious=True,
        analyst_only=True,
    )


@contextmanager
def _letters_without_font() -> Iterator[set[str]]:
    """Collect the letters that WeasyPrint cannot draw, of which it tells only its log."""
    letters: set[str] = set()

    def note(record: logging.LogRecord) -> bool:
        if found := _NO_GLYPH.match(record.getMessage()):
            letters.add(chr(int(found[1], 16)))
        return not found

    log = logging.getLogger("weasyprint")
    log.addFilter(note)
    try:
        yield letters
    finally:
        log.removeFilter(note)


@contextmanager
def _collector_paused() -> Iterator[None]:
    # Layout makes millions of objects that all stay alive; looking for garbage only costs time.
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
