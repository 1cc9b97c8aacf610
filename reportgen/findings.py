"""What a reader must know before believing a report."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    files: tuple[str, ...] = ()
    serious: bool = False
    """Could change what the reader concludes; the others are matters of record."""
    analyst_only: bool = False
    """For the console and notes.txt. Any other message may reach a client, and so names samples,
    never files or subjects."""


def count(n: int, singular: str, plural: str = "") -> str:
    """Write "1 sample" or "3 samples"."""
    return f"{n:,} {singular if n == 1 else plural or singular + 's'}"


def listing(names: Sequence[str], most: int = 4) -> str:
    """Write "a, b and c", or "a, b, c, d and 7 more"."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def percent(proportion: float) -> str:
    """Write whole percents, but never round up to a perfect score or down to none."""
    if 0 < proportion < 0.01:
        return "<1\u00a0%"
    if 0.995 <= proportion < 1:
        return f"{min(100 * proportion, 99.9):.1f}\u00a0%"
    return f"{100 * proportion:.0f}\u00a0%"


def p_text(p: float) -> str:
    """Write "p = 0.030" or "p < 0.001", in one unbreakable piece."""
    shown = f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
    return "p\u00a0<\u00a00.001" if p < 0.001 else f"p\u00a0=\u00a0{shown}"
