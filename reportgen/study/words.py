"""Words as people type them: what counts as the same word, and the order in which groups stand."""

import unicodedata


def folded(text: str) -> str:
    """Return what the spellings of one word share, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
