"""What a command did and what it could not settle, in lines that fit a screen."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from reportgen.findings import listing
from reportgen.study.remarks import Remarks

MOST_NAMES = 12


@dataclass
class Account:
    lines: list[str] = field(default_factory=list)
    in_full: list[str] = field(default_factory=list)
    """The lists that were too long for the screen."""

    def say(self, *lines: str) -> None:
        self.lines += lines

    def name(self, what: str, names: Iterable[str], advice: str = "") -> None:
        """Say `what` of these names, if there are any."""
        if names := list(dict.fromkeys(names)):
            self.say(f"{what}: {self.shortened(what, names)}. {advice}".strip())

    def shortened(self, what: str, names: Sequence[str]) -> str:
        """Return the list as it fits the screen, and keep the whole of a long one."""
        if len(names) > MOST_NAMES:
            self.in_full.append("\n  ".join([f"{what}:", *names]))
        return listing(names, MOST_NAMES)

    def repeat(self, remarks: Remarks) -> None:
        self.say(*(finding.message for finding in remarks.findings))
