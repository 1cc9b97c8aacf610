"""What comes up while a study's files are read."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from reportgen.findings import Finding, listing


@dataclass
class Remarks:
    problems: list[str] = field(default_factory=list)
    """What must be mended, or could be meant in two ways."""
    findings: list[Finding] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    """By file name, the SHA-256 of the very bytes that were read."""

    def note(self, code: str, message: str, *, serious: bool = False) -> None:
        """Tell the analyst, and not the client."""
        self.findings.append(Finding(code, message, serious=serious, analyst_only=True))


def rows_named(numbers: Iterable[int]) -> str:
    """Write "row 7" or "rows 7 and 9"."""
    shown = [str(number) for number in sorted(numbers)]
    return f"{'rows' if len(shown) > 1 else 'row'} {listing(shown, most=12)}"


def toml(value: object) -> str:
    """Write a setting's value, for the analyst to copy."""
    return json.dumps(value, ensure_ascii=False)
