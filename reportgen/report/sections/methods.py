"""A paragraph for a paper, and what the run can be traced to."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from markupsafe import Markup

from reportgen.extract.profiles.clean import Preprocessing
from reportgen.findings import listing
from reportgen.report.client_view import ClientResults
from reportgen.report.sections.quality_confounding import checks
from reportgen.report.tables import Column, Table
from reportgen.windows import Window

_REFERENCES = {
    "snip": "Ryan CG, Clayton E, Griffin WL, Sie SH, Cousens DR. SNIP, a statistics-sensitive "
    "background treatment for the quantitative analysis of PIXE spectra in geoscience "
    "applications. Nucl Instrum Methods Phys Res B 1988;34:396–402.",
    "cliques": "Gentleman R, Vandal AC. Computational algorithms for censored-data problems using "
    "intersection graphs. J Comput Graph Stat 2001;10:403–421.",
    "fdr": "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. J R Stat Soc B 1995;57:289–300.",
    "lda": "Ledoit O, Wolf M. A well-conditioned estimator for large-dimensional covariance "
    "matrices. J Multivar Anal 2004;88:365–411.",
    "kernel_knn": "Hechenbichler K, Schliep K. Weighted k-nearest-neighbor techniques and ordinal "
    "classification. Discussion Paper 399, SFB 386, Ludwig-Maximilians-Universität München, 2004.",
    "nested": "Varma S, Simon R. Bias in error estimation when using cross-validation for model "
    "selection. BMC Bioinformatics 2006;7:91.",
    "permutation": "Ojala M, Garriga GC. Permutation tests for studying classifier performance. "
    "J Mach Learn Res 2010;11:1833–1863.",
    "confounding": "Baggerly KA, Morris JS, Coombes KR. Reproducibility of SELDI-TOF protein "
    "patterns in serum: comparing datasets from different experiments. Bioinformatics "
    "2004;20:777–785.",
    "exact": "Clopper CJ, Pearson ES. The use of confidence or fiducial limits illustrated in the "
    "case of the binomial. Biometrika 1934;26:404–413.",
    "stability": "Hennig C. Cluster-wise assessment of cluster stability. Comput Stat Data Anal "
    "2007;52:258–271.",
    "llgc": "Zhou D, Bousquet O, Lal TN, Weston J, Schölkopf B. Learning with local and global "
    "consistency. Adv Neural Inf Process Syst 2004;16:321–328.",
    "sparse_graph": "Yan S, Wang H. Semi-supervised learning by sparse representation. Proc SIAM "
    "Int Conf Data Mining 2009:792–801.",
}


@dataclass
class Citations:
    """Numbers the references in the order that the paragraph cites them."""

    cited: list[str] = field(default_factory=list)

    def __call__(self, key: str) -> str:
        if key not in _REFERENCES:
            return ""
        if _REFERENCES[key] not in self.cited:
            self.cited.append(_REFERENCES[key])
        return f"\u00a0[{self.cited.index(_REFERENCES[key]) + 1}]"


def build(results: ClientResults) -> dict[str, Any]:
    found = checks(results.confounding) if results.confounding else []
    return {
        "Citations": Citations,
        "window": _window,
        "audit_checks": [check.what for check in found if check.p is not None],
        "provenance": _provenance(results),
    }


def _window(window: Window, steps: Preprocessing) -> str:
    """Describe a window over the range that was analysed."""
    places = np.unique(np.clip(window.knots_mz, steps.min_mz, steps.max_mz))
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
