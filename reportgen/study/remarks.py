"""What comes up while a study's files are read."""

from dataclasses import dataclass, field

from reportgen.findings import Finding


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
