"""Averaging shrinks noise, so no group may be averaged over more spectra than another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Ints
from reportgen.feature_table import FeatureTable
from reportgen.spectra.measurement import average

NOISE_RATIO, NOISE_ERRORS = 1.25, 3
"""Counts follow the groups when averaging leaves one group so many times the noise variance of
another; or, in a large study, more of it by so many standard errors."""


def _counts_follow_groups(counts: Ints, labels: Ints) -> bool:
    noise, sizes = 1 / counts, np.bincount(labels)
    means = np.bincount(labels, noise) / sizes
    most, least = means.argmax(), means.argmin()
    error = noise.std() * np.sqrt(1 / sizes[most] + 1 / sizes[least])
    lead = means[most] - means[least]
    return bool(means[most] >= NOISE_RATIO * means[least] or lead > NOISE_ERRORS * error + 1e-9)


def fair_count(counts: Sequence[int], groups: Sequence[object]) -> int | None:
    """Return the most that may be averaged without favouring a group; None for no limit."""
    numbers = {group: i for i, group in enumerate(dict.fromkeys(groups))}
    labels = np.array([numbers[group] for group in groups])
    limits = sorted({*counts}, reverse=True)
    most = next(n for n in limits if not _counts_follow_groups(np.minimum(counts, n), labels))
    return None if most == limits[0] else most


def with_equal_replicates(table: FeatureTable) -> tuple[FeatureTable, int | None]:
    """Return the table, and how many spectra of a training sample it averages at the most."""
    samples = table.training.samples
    observed = [s.observed.value if s.observed else 0 for s in samples]
    higher = (np.array(observed) > np.median(observed or [0])).tolist()
    kinds = [(s.group, is_higher) for s, is_higher in zip(samples, higher, strict=True)]
    most = fair_count([len(s.replicates) for s in samples], kinds)
    if most is None:
        return table, None
    values = table.values.copy()
    for row, sample in enumerate(table.samples):
        if sample.set == "train":
            # Replicates are in the order of their hashes, which is as good as a draw.
            values[row] = average([r.measurement for r in sample.replicates[:most]])
    return replace(table, values=values), most
