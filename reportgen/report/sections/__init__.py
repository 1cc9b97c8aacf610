"""The report's sections, in order: first the client's part, then the technical record.

Each is a module and a template of the same name. The module's `build(results)` gives the template
its tables and figures, or None where the section does not apply.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from reportgen.report.client_view import ClientResults
from reportgen.report.sections import (
    added_value,
    appendix,
    calls,
    classifier,
    classifier_details,
    clustering,
    conditions,
    feature_details,
    features,
    limits,
    methods,
    preprocessing,
    quality,
    replication,
    samples,
    semi_supervised,
    summary,
    test,
    visits,
)
from reportgen.study.settings import SectionName


@dataclass(frozen=True)
class ReportSection:
    title: str
    build: Callable[[ClientResults], dict[str, Any] | None]
    setting: SectionName
    """The name in `[report] sections` that shows it."""
    for_client: bool = False


SECTIONS = {
    "summary": ReportSection("Summary", summary.build, "summary", for_client=True),
    "samples": ReportSection("Who was studied", samples.build, "quality", for_client=True),
    "features": ReportSection("Markers", features.build, "features", for_client=True),
    "visits": ReportSection("Time course", visits.build, "features", for_client=True),
    "replication": ReportSection(
        "Do the markers repeat?", replication.build, "features", for_client=True
    ),
    "classifier": ReportSection("Accuracy", classifier.build, "classifier", for_client=True),
    "added_value": ReportSection("Added value", added_value.build, "classifier", for_client=True),
    "test": ReportSection("Test", test.build, "test", for_client=True),
    "limits": ReportSection("Limits and notes", limits.build, "summary"),
    "preprocessing": ReportSection("Pre-processing", preprocessing.build, "preprocessing"),
    "quality": ReportSection("Quality and confounding", quality.build, "quality"),
    "feature_details": ReportSection("Features in detail", feature_details.build, "features"),
    "classifier_details": ReportSection(
        "Classifier in detail", classifier_details.build, "classifier"
    ),
    "calls": ReportSection("Test calls", calls.build, "test"),
    "conditions": ReportSection("Conditions", conditions.build, "conditions"),
    "clustering": ReportSection("Clustering", clustering.build, "clustering"),
    "semi_supervised": ReportSection(
        "Semi-supervised learning", semi_supervised.build, "semi_supervised"
    ),
    "methods": ReportSection("Methods and provenance", methods.build, "methods"),
    "appendix": ReportSection("Appendix: all features", appendix.build, "appendix"),
}
TITLES = {name: section.title for name, section in SECTIONS.items()}
