"""The evidence on new samples taken together: which piece leads, and does the model carry over?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.stats.intervals import Z_ONE_SIDED
from reportgen.validate.cohort import Aim
from reportgen.validate.performance import Performance

CarryOver = Literal["holds", "cut_off_moves", "not_shown"]


@dataclass(frozen=True, eq=False)
class Accuracy:
    cross_validation: Performance
    new_batch: Performance | None = None
    test: Performance | None = None
    aim: Aim | None = None
    """A cut-off for a job gives up balanced accuracy on purpose."""

    @property
    def strongest_first(self) -> list[Performance]:
        """A test that hardly has a group comes last."""
        found = [each for each in (self.test, self.new_batch, self.cross_validation) if each]
        return sorted(found, key=lambda each: each.source == "test" and not each.is_whole)

    @property
    def headline(self) -> Performance:
        return self.strongest_first[0]

    def lost_in(self, held: Performance | None) -> bool:
        """Did the ranking lose over half of its lead there, and more than noise explains?

        No cut-off plays a part, so a batch that merely lies higher does not count against it.
        """
        promised = self.cross_validation
        if not (held and held.ranking and promised.ranking and promised.ranking.value > 0.5):
            return False
        before, after = promised.ranking.value, held.ranking.value
        worths = np.array([promised.worth_in_pairs, held.worth_in_pairs])
        common = np.average([before, after], weights=worths)
        noise = np.sqrt(common * (1 - common) * (1 / worths).sum())
        return bool(before - after > max((before - 0.5) / 2, Z_ONE_SIDED * noise))

    def works_in(self, found: Performance) -> bool:
        return found.ranks_well if self.aim else found.is_shown

    @property
    def test_falls_short(self) -> bool:
        """A test that is merely too small to show anything does not."""
        test, promised = self.test, self.cross_validation.leading.value
        return bool(test and not self.works_in(test) and test.leading.high < promised)

    @property
    def carry_over(self) -> CarryOver:
        lead = self.headline
        if lead.source != "test" and self.test_falls_short:
            return "not_shown"
        if lead is not self.cross_validation and lead.ranks_well and self._has_moved(lead):
            return "cut_off_moves"
        return "holds" if self.works_in(lead) else "not_shown"

    def _has_moved(self, lead: Performance) -> bool:
        aimed = lead.groups.recall[self.aim.label] if self.aim and lead.groups else None
        misses_aim = bool(self.aim and aimed and aimed.high < self.aim.share)
        return misses_aim or lead.is_shifted or self._falls_short_of_its_ranking(lead)

    def _falls_short_of_its_ranking(self, lead: Performance) -> bool:
        """Is the leading figure's gain over a guess under two thirds of what this ranking gave in
        cross-validation, and beyond noise?"""
        promised = self.cross_validation
        if not (lead.ranking and promised.ranking and promised.ranking.value > 0.5):
            return False
        if lead.groups and lead.groups.counts[:, -1].any():
            return False  # Samples that could not be judged are wrong at any cut-off.
        kept = min((lead.ranking.value - 0.5) / (promised.ranking.value - 0.5), 1)
        gain = kept * (promised.leading.value - lead.chance)
        return lead.leading.value - lead.chance < gain - max(gain / 3, 0.5 / np.sqrt(lead.worth))
