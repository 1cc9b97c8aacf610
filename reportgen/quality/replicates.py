"""Do replicates agree, and are there replicates that the sheet does not declare?"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from reportgen.arrays import Floats, Ints
from reportgen.feature_table import FeatureTable, Sample
from reportgen.findings import Finding, count, listing
from reportgen.multivariate import (
    squared_distances,
    standardised_roots,
)

USUAL_SPOTS, MOST_SPOTS = 4, 12
"""Of one specimen. A set beyond the usual counts only if it is at most half of its group."""
TWIN_GAP = 0.7
"""Twins lie closer to each other than this share of the distance to anyone else."""
MIN_SHARE_OF_TWINS = 0.2
SWAP_RATIO = 1.5
BLOCK_ROWS = 500
_REPLICATE_MARK = re.compile(
    r"(.+?)(?:(?P<plain>\s*\(\d{1,2}\)|[ _.-]*(?:rep(?:licate)?|dup|spot)[ _.-]?\d{1,2})"
    r"|(?<=\d)[ _.-]+[rt]?\d|(?<=\d)[ _.-]?[a-d])(?:\.[a-z]{2,5}){0,2}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mismatch:
    file: str
    sample: str
    resembles: str
    """The other sample that it matches much better than its own."""


def _nearest_others(x: Floats, owners: Ints, how_many: int) -> tuple[Ints, Floats]:
    """Return each row's nearest rows of other owners, and their distances."""
    rows, distances = [], []
    for start in range(0, len(x), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        squared = np.maximum(squared_distances(x[block], x), 1e-12)
        squared[owners[block, None] == owners] = np.inf
        rows.append(np.argsort(squared, axis=1)[:, :how_many].copy())
        distances.append(np.sqrt(np.take_along_axis(squared, rows[-1], axis=1)))
    return np.concatenate(rows), np.concatenate(distances)


def mismatched_replicates(samples: Sequence[Sample]) -> tuple[Mismatch, ...]:
    """Find spectra far from their own replicates, and as near to another's as replicates are."""
    spectra = [
        (i, replicate) for i, sample in enumerate(samples) for replicate in sample.replicates
    ]
    if len(samples) < 3 or len(spectra) == len(samples):
        return ()
    owners = np.array([i for i, _ in spectra])
    x = standardised_roots(np.array([replicate.measurement.values for _, replicate in spectra]))
    nearest, between = (column[:, 0] for column in _nearest_others(x, owners, 1))
    within = np.full(len(spectra), np.nan)
    for rows in np.split(np.arange(len(owners)), np.flatnonzero(np.diff(owners)) + 1):
        if len(rows) > 1:
            within[rows] = np.sort(cdist(x[rows], x[rows]), axis=1)[:, 1]
    usual = np.nanmedian(within)
    swapped = (within > SWAP_RATIO * np.maximum(between, usual)) & (between < SWAP_RATIO * usual)
    return tuple(
        Mismatch(spectra[i][1].file, samples[owners[i]].name, samples[owners[nearest[i]]].name)
        for i in np.flatnonzero(swapped)
    )


def _largest_sets(samples: Sequence[Sample]) -> Ints:
    """Return how large a set of replicates each sample can be in; larger is its whole group."""
    sizes = Counter(sample.group for sample in samples if sample.group)
    return np.clip([sizes[sample.group or ""] // 2 for sample in samples], USUAL_SPOTS, MOST_SPOTS)


def _twins_by_name(samples: Sequence[Sample]) -> list[list[Sample]]:
    by_stem, most = defaultdict(list), {}
    for sample, largest in zip(samples, _largest_sets(samples), strict=True):
        if match := _REPLICATE_MARK.fullmatch(sample.name):
            by_stem[match[1]].append(sample)
            # Many bare numbers to one stem are a series, such as plate1_1 to plate1_9.
            most[match[1]] = largest if match["plain"] else USUAL_SPOTS
    sets = [s for stem, s in by_stem.items() if 1 < len({x.subject for x in s}) <= most[stem]]
    return sets if len(sets) > 1 else []


def _twins_by_likeness(table: FeatureTable) -> list[list[Sample]]:
    """Find small sets that are each other's nearest, with a wide gap to everyone else."""
    samples, subjects = table.samples, table.subjects
    if (half := len(np.unique(subjects)) // 2) < USUAL_SPOTS:
        return []
    x = standardised_roots(table.values)
    nearest, distances = _nearest_others(x, subjects, min(half, MOST_SPOTS))
    gaps = distances[:, :-1] / distances[:, 1:]
    gaps[np.arange(gaps.shape[1]) + 2 > _largest_sets(samples)[:, None]] = 1
    circles = {
        row: frozenset([row, *nearest[row, : gaps[row].argmin() + 1].tolist()])
        for row in np.flatnonzero(gaps.min(axis=1) < TWIN_GAP).tolist()
    }
    mutual = {c for c in circles.values() if all(circles.get(member) == c for member in c)}
    if len(mutual) < 2 or sum(map(len, mutual)) < MIN_SHARE_OF_TWINS * len(samples):
        return []
    return [[samples[i] for i in circle] for circle in sorted(map(sorted, mutual))]


def independence_findings(table: FeatureTable) -> Iterator[Finding]:
    """Look among training and test samples: twins across the two flatter the test."""
    table = table.in_sets("train", "test")
    for how, twins in (
        ("their names", _twins_by_name(table.samples)),
        ("the likeness of their spectra", _twins_by_likeness(table)),
    ):
        if twins:
            yield Finding(
                "undeclared_replicates",
                f"By {how}, {count(sum(map(len, twins)), 'sample')} fall into "
                f"{count(len(twins), 'set')} that look like replicates, such as "
                f"{listing([s.name for s in twins[0]])}. They were counted as independent; if they "
                "are not, accuracy and p values are too good. Declare them in the sheet's sample "
                "or subject column.",
                tuple(file for twin in twins for sample in twin for file in sample.files),
                serious=True,
            )


def mismatch_findings(mismatches: Sequence[Mismatch]) -> Iterator[Finding]:
    if mismatches:
        pairs = [f"{m.file} (like {m.resembles})" for m in mismatches]
        yield Finding(
            "replicate_mismatch",
            f"Another sample matches {count(len(pairs), 'spectrum', 'spectra')} much better than "
            f"the declared replicates do: {listing(pairs, 3)}. Check for a mix-up; nothing was "
            "dropped.",
            tuple(m.file for m in mismatches),
            serious=True,
        )
