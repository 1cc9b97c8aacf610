"""Users' text, made fit for a page, a file name or a mail header."""

import re
import unicodedata

MAX_SLUG_LENGTH = 40
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)
"""XML forbids some, no font has others, and the rest turn the text that follows around."""


def without_controls(text: str) -> str:
    """Turn control characters into spaces. Tabs and line ends stay."""
    return text if text.isprintable() else _CONTROLS.sub(" ", text)


def as_printed(value: object) -> object:
    """For Jinja's `finalize`. Markup is left alone, since a script may need such characters."""
    return without_controls(value) if type(value) is str else value


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def slug(text: str, keep_case: bool = False) -> str:
    """Return a short name of ASCII letters, digits and hyphens; it may be empty."""
    letters = without_accents(text.replace("ß", "ss") if keep_case else text.casefold())
    return "-".join(re.findall("[A-Za-z0-9]+", letters))[:MAX_SLUG_LENGTH].rstrip("-")


def one_line(text: str) -> str:
    """Return the text with each run of line breaks, spaces and control characters as one space."""
    return " ".join(without_controls(text).split())


def header_text(text: str) -> str:
    # The email package decodes "=?...?=" in a header, and a line break can hide in there.
    return one_line(text).replace("=?", "= ?")
