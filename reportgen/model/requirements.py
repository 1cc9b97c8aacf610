"""Classifier settings that the measured samples cannot meet."""

from collections.abc import Sequence

from reportgen.errors import InputError
from reportgen.extract.extraction import Extraction, all_failed
from reportgen.model.panel import panel_columns
from reportgen.study.study import MIN_SUBJECTS


def _check(extraction: Extraction) -> None:
    wanted, samples = extraction.settings.classifier, len(extraction.table.training)
    panel_columns(extraction.table.features, wanted.panel_mz)
    has_neighbours = wanted.method not in ("lda", "logistic") and samples >= 2 * MIN_SUBJECTS
    if has_neighbours and wanted.k != "auto" and wanted.k > samples // 2:
        raise InputError(
            f"classifier.k is {wanted.k}, too many neighbours for {samples} training samples in "
            f"cross-validation. Make it {samples // 2} or less."
        )


def unmet_requirements(conditions: Sequence[Extraction]) -> dict[str, str]:
    """Return the reason for each condition that falls short; raise if all do."""
    reasons = {}
    for extraction in conditions:
        try:
            _check(extraction)
        except InputError as error:
            reasons[extraction.condition] = " ".join(error.problems)
    if len(reasons) == len(conditions):
        raise all_failed(reasons)
    return reasons
