"""Users' text, made fit for a file name or a mail header."""

import re
import unicodedata

MAX_SLUG_LENGTH = 40


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def slug(text: str, keep_case: bool = False) -> str:
    """Return a short name of ASCII letters, digits and hyphens; it may be empty."""
    letters = without_accents(text.replace("ß", "ss") if keep_case else text.casefold())
    return "-".join(re.findall("[A-Za-z0-9]+", letters))[:MAX_SLUG_LENGTH].rstrip("-")


def one_line(text: str) -> str:
    """Return the text with each run of line breaks, spaces and control characters as one space."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def header_text(text: str) -> str:
    # The email package decodes "=?...?=" in a header, and a line break can hide in there.
    return one_line(text).replace("=?", "= ?")
