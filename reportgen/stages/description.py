"""What the samples look like, whatever the verdict: pictures, quality and likeness."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.difference.setup import Setup
from reportgen.explore.semi_supervised_results import SemiSupervised
from reportgen.explore.stages import learn_semi_supervised
from reportgen.extract.extraction import Extraction
from reportgen.extract.pictures import Example, Gel, Profiles
from reportgen.findings import Finding
from reportgen.quality.measurements import Quality, assess_quality, quality_findings
from reportgen.stats.randomness import stage_rng


@dataclass(frozen=True, eq=False)
class Description:
    example: Example | None
    gel: Gel | None
    profiles: Profiles | None
    quality: Quality
    semi_supervised: SemiSupervised | None
    findings: Sequence[Finding]


def describe(setup: Setup, best: Extraction) -> Description:
    """The groups that were set aside are described too."""
    table, details = setup.fair.tables[best.condition], best.fit.details
    groups, reference = setup.groups_in(best), setup.reference_in(best)
    described, seed = (*groups, *setup.set_aside), best.settings.study.seed
    quality = assess_quality(table, described, stage_rng(seed, "quality"))
    semi_supervised, not_learned = learn_semi_supervised(best, groups, bool(reference))
    return Description(
        example=details.example(table),
        gel=details.gel(table, described),
        profiles=details.profiles(best.table, groups, reference),
        quality=quality,
        semi_supervised=semi_supervised,
        findings=[*quality_findings(quality, table), *not_learned],
    )
