"""Spectra that resemble another sample more than their own replicates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from reportgen.feature_table import FeatureTable, Sample
from reportgen.findings import Finding, count, listing
from reportgen.stats.multivariate import nearest_others, standardised_roots

SWAP_RATIO = 1.5


@dataclass(frozen=True)
class Mismatch:
    file: str
    sample: str
    resembles: str
    """The other sample that it matches much better than its own."""


def mismatched_replicates(samples: Sequence[Sample]) -> tuple[Mismatch, ...]:
    """Find spectra far from their own replicates, and as near to another's as replicates are."""
    spectra = [
        (i, replicate) for i, sample in enumerate(samples) for replicate in sample.replicates
    ]
    if len(samples) < 3 or len(spectra) == len(samples):
        return ()
    owners = np.array([i for i, _ in spectra])
    x = standardised_roots(np.array([replicate.measurement.values for _, replicate in spectra]))
    within = np.full(len(spectra), np.nan)
    for rows in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1):
        if len(rows) > 1:
            within[rows] = np.sort(cdist(x[rows], x[rows]), axis=1)[:, 1]
    usual = np.nanmedian(within)
    if not len(strays := np.flatnonzero(within > SWAP_RATIO * usual)):
        return ()
    nearest, between = (column[:, 0] for column in nearest_others(x, owners, 1, strays))
    swapped = (within[strays] > SWAP_RATIO * between) & (between < SWAP_RATIO * usual)
    return tuple(
        Mismatch(spectra[row][1].file, samples[owners[row]].name, samples[owners[other]].name)
        for row, other in zip(strays[swapped], nearest[swapped], strict=True)
    )


def mismatch_findings(mismatches: Sequence[Mismatch], table: FeatureTable) -> Iterator[Finding]:
    if mismatches:
        spectra = {replicate.file: replicate.name for replicate in table.replicates}
        samples = {sample.name: sample.shown_name for sample in table.samples}
        pairs = [f"{spectra[m.file]} looks like sample {samples[m.resembles]}" for m in mismatches]
        yield Finding(
            "replicate_mismatch",
            f"{count(len(pairs), 'spectrum', 'spectra')} may be mislabelled, being unlike the "
            f"other spectra of the same sample: {listing(pairs, 3)}. Nothing was dropped.",
            tuple(m.file for m in mismatches),
            serious=True,
        )
