"""The rule that decides the verdict."""

from dataclasses import dataclass
from typing import Literal

from reportgen.blinding.scoring import Scoring
from reportgen.difference.compare import GroupComparison
from reportgen.markers.replication import Replication
from reportgen.quality.confounding import Confounding
from reportgen.stats.agreement import BatchAgreement
from reportgen.validate.accuracy import Accuracy
from reportgen.verdict.words import Words

Code = Literal["difference", "not_reproduced", "no_difference", "confounded", "descriptive"]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that the verdict of a study with a model rests on."""

    words: Words
    smallest_group: int | None
    """In subjects, or in cages and the like where each counts once."""
    comparison: GroupComparison
    confounding: Confounding
    accuracy: Accuracy
    agreement: BatchAgreement | None
    replication: Replication | None
    test: Scoring | None

    @property
    def is_reproduced(self) -> bool:
        """Whether the model's cut-off carries over is another question, and has no say here."""
        accuracy = self.accuracy
        is_lost = accuracy.lost_in(accuracy.test) or accuracy.lost_in(accuracy.new_batch)
        # Where new samples are ranked well, something carries, though the leading peaks may not.
        lead = accuracy.headline
        carries = lead.source != "cross_validation" and lead.ranks_well
        return not (is_lost or (self.agreement and self.agreement.fails and not carries))

    @property
    def code(self) -> Code:
        comparison = self.comparison
        seem_to_differ = comparison.test.differ or comparison.unadjusted.differ
        if comparison.confounders or (seem_to_differ and self.confounding.causes):
            return "confounded"
        if not comparison.test.differ:
            return "no_difference"
        return "difference" if self.is_reproduced else "not_reproduced"
