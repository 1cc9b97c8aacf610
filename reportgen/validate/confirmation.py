"""How many subjects it takes to confirm a model."""

import math
from dataclasses import replace

from reportgen.stats.intervals import Z_95
from reportgen.stats.sample_size import NextStudy
from reportgen.validate.performance import Performance

MARGIN = 0.1
MARGIN_OF_C = 0.05
"""The C index has half the range of a correlation."""


def to_confirm(plan: NextStudy, found: Performance) -> NextStudy:
    """Size the next study so that the figures' intervals reach MARGIN to either side."""
    if found.groups:
        # For the least favourable figure that the intervals leave open.
        shares = [min(max(0.5, own.low), own.high, 0.9) for own in found.groups.recall if own]
        subjects, margin = max(p * (1 - p) for p in shares) * (Z_95 / MARGIN) ** 2, MARGIN
    else:
        margin = MARGIN_OF_C if found.figure == "c_index" else MARGIN
        half = (found.leading.high - found.leading.low) / 2
        subjects = min(max(found.worth * (half / margin) ** 2, 30), (Z_95 / MARGIN) ** 2)
    return replace(plan, subjects_per_group=math.ceil(subjects), margin=margin)
