"""The quality of the measurements. An outlier is named, never dropped."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints
from reportgen.feature_table import FeatureTable, Replicate
from reportgen.findings import Finding, count, listing, percent
from reportgen.quality.columns import ColumnSummary, summarise_columns
from reportgen.quality.replicates import (
    Mismatch,
    mismatch_findings,
    mismatched_replicates,
)
from reportgen.stats.multivariate import principal_axes, standardised_roots
from reportgen.stats.scaling import signed_root
from reportgen.stats.variation import cv, replicate_cvs

STRONGEST = 30
OUTLIER_RATIO, OUTLIER_MADS = 2.0, 7.5
"""An outlier is twice as far as usual, and 5 robust SD beyond it."""
POOR_CV = 0.3


@dataclass(frozen=True, eq=False)
class Quality:
    """A CV here is the median over the 30 strongest features."""

    distance: Mapping[str, float]
    """By file, for training spectra: from the median of its group, where 1 is usual."""
    outlier_limit: float
    outliers: tuple[str, ...]
    """Files beyond that limit, farthest first."""
    replicate_cv: float | None
    """The median over features and training samples; None without replicates."""
    sample_cvs: Mapping[str, float]
    """By training sample that has replicates."""
    mismatches: tuple[Mismatch, ...]
    pca: pd.DataFrame | None
    """sample, group, set, batch, pc1, pc2. Fitted on the training samples; group is theirs only."""
    pca_explained: tuple[float, ...]
    qc: pd.DataFrame | None
    """batch, spectra, cv of the pooled control; with several batches a last row, "all batches"."""
    columns: tuple[ColumnSummary, ...]


def _distances(training: FeatureTable) -> dict[str, float]:
    spectra = training.replicates
    if len(spectra) < 6:
        return {}
    roots = signed_root(np.array([r.measurement.values for r in spectra]))
    groups = np.array([s.group or "" for s in training.samples for _ in s.replicates])
    residual = roots - np.median(roots, axis=0)
    for group in np.unique(groups):
        if (own := groups == group).sum() >= 3:
            residual[own] -= np.median(residual[own], axis=0)
    size = np.abs(residual)
    distance = (size / np.maximum(size.mean(axis=0), 1e-300)).mean(axis=1)
    distance /= np.median(distance) or 1.0
    return {r.file: float(d) for r, d in zip(spectra, distance, strict=True)}


def _pca(table: FeatureTable) -> tuple[pd.DataFrame | None, tuple[float, ...]]:
    training = table.training
    if len(training) < 3 or len(table.features) < 2:
        return None, ()
    fitted = standardised_roots(training.values)
    axes = principal_axes(fitted, 2)
    scores = pd.DataFrame(
        [(s.name, s.group, s.set, s.batch) for s in table.samples],
        columns=["sample", "group", "set", "batch"],
    )
    scores[["pc1", "pc2"]] = standardised_roots(table.values, like=training.values) @ axes.T
    return scores, tuple(((fitted @ axes.T).var(axis=0) / (fitted.var(axis=0).sum() or 1)).tolist())


def _median(values: Floats) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else np.nan


def _pool_cvs(pool: Sequence[Replicate], strongest: Ints) -> pd.DataFrame | None:
    by_batch = defaultdict(list)
    for replicate in pool:
        by_batch[replicate.batch or "not given"].append(replicate)
    parts = sorted(by_batch.items()) + [("all batches", list(pool))] * (len(by_batch) > 1)
    rows = [
        (batch, len(own), _median(cv(np.array([r.measurement.values[strongest] for r in own]))))
        for batch, own in parts
    ]
    return pd.DataFrame(rows, columns=["batch", "spectra", "cv"]) if rows else None


def assess_quality(table: FeatureTable, groups: Sequence[str], rng: np.random.Generator) -> Quality:
    training = table.training
    strongest = np.argsort(-training.values.mean(axis=0), kind="stable")[:STRONGEST]
    cvs = {name: each[strongest] for name, each in replicate_cvs(training).items()}
    distance = _distances(training)
    mad = np.median(np.abs(np.array([*distance.values()] or [1.0]) - 1))
    limit = max(OUTLIER_RATIO, 1 + OUTLIER_MADS * float(mad))
    pca, explained = _pca(table.in_sets("train", "test", "unlabelled", "qc"))
    return Quality(
        distance=distance,
        outlier_limit=limit,
        outliers=tuple(
            sorted((f for f in distance if distance[f] > limit), key=lambda f: -distance[f])
        ),
        replicate_cv=_median(np.array([*cvs.values()])) if cvs else None,
        sample_cvs={name: _median(each) for name, each in cvs.items()},
        mismatches=mismatched_replicates(table.in_sets("train", "test", "unlabelled").samples),
        pca=pca,
        pca_explained=explained,
        qc=_pool_cvs(table.in_sets("qc").replicates, strongest),
        columns=tuple(summarise_columns(training, groups, rng)),
    )


def _about_spectra(code: str, spectra: Sequence[Replicate], message: str) -> Iterator[Finding]:
    if spectra:
        how_many, names = count(len(spectra), "spectrum", "spectra"), [r.name for r in spectra]
        files = tuple(replicate.file for replicate in spectra)
        yield Finding(code, message.format(f"{how_many} ({listing(names, 3)})"), files)


def quality_findings(quality: Quality, table: FeatureTable) -> Iterator[Finding]:
    spectra = {r.file: r for s in table.samples if s.set != "blank" for r in s.replicates}
    yield from _about_spectra(
        "outliers",
        [spectra[file] for file in quality.outliers],
        "The analysis includes {} that looked unlike the rest.",
    )
    yield from _about_spectra(
        "saturated",
        [r for r in spectra.values() if r.measurement.saturated_points],
        "In {}, the tallest peak is cut off at the top, and so reads too low.",
    )
    yield from _about_spectra(
        "not_aligned",
        [r for r in spectra.values() if r.measurement.not_aligned],
        "The mass scale of {} could not be corrected, because too few reference peaks matched.",
    )
    yield from mismatch_findings(quality.mismatches, table)
    pool_cv = None if quality.qc is None else quality.qc["cv"].iloc[-1]
    repeats = {"one sample": quality.replicate_cv, "the pooled quality-control sample": pool_cv}
    for what, value in repeats.items():
        if value is not None and value > POOR_CV:
            yield Finding(
                "poor_repeatability",
                f"Repeated measurements of {what} scatter by {percent(value)} for a typical strong "
                "peak. That is poor, and can hide a true difference.",
            )
