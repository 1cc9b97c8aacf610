"""Paragraphs for a paper, and what the run can be traced to."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from markupsafe import Markup

from reportgen.findings import listing
from reportgen.report.client_view import ClientResults
from reportgen.report.references import Citations
from reportgen.report.sections.quality_confounding import checks
from reportgen.report.tables import Column, Table
from reportgen.spectra.windows import Window
from reportgen.verdict.words import shuffled_p_text


def build(results: ClientResults) -> dict[str, Any]:
    found = checks(results.confounding) if results.confounding else []
    return {
        "shuffled_p_text": shuffled_p_text,
        "Citations": Citations,
        "window": lambda setting: _window(setting, results.resolved),
        "n_targets": sum(map(bool, results.features.targets)),
        "audit_checks": [check.what for check in found if check.p is not None],
        "provenance": _provenance(results),
    }


def _window(setting: str, resolved: Mapping[str, Any]) -> str:
    """Describe a window over the range that was analysed."""
    window = Window.parse(resolved[f"preprocessing.{setting}"])
    ends = resolved["preprocessing.min_mz"], resolved["preprocessing.max_mz"]
    places = np.unique(np.clip(window.knots_mz, *ends))
    widths = window.ppm(places)
    if not np.ptp(widths):
        return f"{widths[0]:,.0f}\u00a0ppm"
    knots = zip(widths, places, strict=True)
    knot = '{:,.0f}\u00a0ppm at <span class="unbroken">m/z {:.0f}</span>'
    return Markup(listing([knot.format(*pair) for pair in knots], 20))


def _provenance(results: ClientResults) -> Table:
    provenance = results.provenance
    rows = {"Created": f"{results.created:%Y-%m-%d %H:%M %Z}".strip(), "Seed": provenance["seed"]}
    if results.classification:
        rows["Model fingerprint"] = results.classification.model.fingerprint
    rows |= provenance["inputs"]
    rows["All spectra together"] = provenance["spectra_sha256"]
    rows["Software"] = ", ".join(f"{name} {v}" for name, v in provenance["versions"].items())
    columns = [
        Column("Item", "what the result depends on", list(rows)),
        Column(
            "Value",
            "for a file, its SHA-256 hash, which changes if the file does",
            [str(value) for value in rows.values()],
        ),
    ]
    return Table("provenance", "Provenance", columns)
