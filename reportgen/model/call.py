"""What a model says of one sample."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    assigned: str
    """A group, a stage, a risk group or a number in words; or UNDEFINED."""
    probabilities: Mapping[str, float]
    """By group; empty for a sample that the model cannot judge."""
    reason: str = ""
    """Why it is UNDEFINED."""
    distance: float | None = None
    """To the nearest training sample, as a multiple of what is typical among those."""
    score: float | None = None
    """In place of probabilities: the number, the place among the stages, or the risk."""

    @property
    def is_judged(self) -> bool:
        return bool(self.probabilities) or self.score is not None
