"""A report that is issued in place of an earlier one."""

from dataclasses import dataclass

from reportgen.errors import InputError
from reportgen.storage.names import one_line


@dataclass(frozen=True)
class Correction:
    number: int
    """Of the run that is replaced."""
    reason: str
    """In the analyst's words, for the client."""


def correction_from(supersedes: int | None, reason: str | None) -> Correction | None:
    reason = one_line(reason or "")
    if supersedes is None and not reason:
        return None
    if supersedes is None or not reason:
        raise InputError(
            "--supersedes and --reason go together: give the number of the report that is "
            "replaced, and the reason as the client should read it."
        )
    return Correction(supersedes, reason)
