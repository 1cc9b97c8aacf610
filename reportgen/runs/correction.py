"""A report that is issued in place of an earlier one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Correction:
    number: int
    """Of the run that is replaced."""
    reason: str
    """In the analyst's words, for the client."""
