"""What could not be checked, what holds for every study, and the lesser findings."""

from typing import Any

from reportgen.report.client_view import ClientResults
from reportgen.report.sections import quality_confounding


def build(results: ClientResults) -> dict[str, Any]:
    checks = quality_confounding.checks(results.confounding) if results.confounding else []
    if results.resolved["unchecked"]:
        # That list already names the checks that need raw spectra.
        checks = [check for check in checks if not check.needs_spectra]
    if results.confounding and not results.confounding.is_recorded:
        # A finding says so of the batches and the order of measurement.
        checks = [check for check in checks if check.needs_spectra]
    return {
        "unchecked": [check.what for check in checks if check.p is None],
        "notes": [f for f in results.findings if not f.serious],
    }
