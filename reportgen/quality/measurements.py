"""The quality of the measurements. An outlier is named, never dropped."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from reportgen.arrays import Floats, Ints
from reportgen.feature_table import FeatureTable, Replicate
from reportgen.findings import Finding, count, listing, percent
from reportgen.quality.columns import ColumnSummary, describe_numbers, summarise_columns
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
    """A CV here is the median over the 30 strongest features. Centred values have none."""

    distance: Mapping[str, float]
    """By file, where 1 is usual. A training spectrum's is from the median of its group, and a QC
    spot's from the most similar other spot."""
    outlier_limit: float
    """For training spectra."""
    outliers: tuple[str, ...]
    """Files, farthest first: outlying training spectra, and then failed QC spots."""
    replicate_cv: float | None
    """The median over features and training samples; None without replicates."""
    sample_cvs: Mapping[str, float]
    """By training sample that has replicates."""
    mismatches: tuple[Mismatch, ...]
    pca: pd.DataFrame | None
    """sample, group, set, batch, pc1, pc2. Fitted on the training samples; group is theirs only."""
    pca_explained: tuple[float, ...]
    qc: pd.DataFrame | None
    """batch, spectra, failed, and the cv of the pooled control's other spots; with several batches
    a last row, "all batches"."""
    columns: tuple[ColumnSummary, ...]
    observed: str
    """The median and quartiles of an outcome. Of survival times, a client sees no more."""
    events: int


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


def _pool_distances(pool: Sequence[Replicate], strongest: Ints) -> dict[str, float]:
    """A failed spot resembles no other. A plate that is off has company, and counts in the CV."""
    if len(pool) < 3:
        return {}
    roots = signed_root(np.array([r.measurement.values[strongest] for r in pool]))
    roots /= np.maximum(np.abs(roots).mean(axis=0), 1e-300)
    distance = np.partition(cdist(roots, roots, "cityblock"), 1, axis=1)[:, 1]
    distance /= np.median(distance) or np.inf
    return {r.file: float(d) for r, d in zip(pool, distance, strict=True)}


def _outlier_limit(distance: Mapping[str, float]) -> float:
    mad = np.median(np.abs(np.array([*distance.values()] or [1.0]) - 1))
    return max(OUTLIER_RATIO, 1 + OUTLIER_MADS * float(mad))


def _outliers(distance: Mapping[str, float]) -> list[str]:
    limit = _outlier_limit(distance)
    return sorted((f for f in distance if distance[f] > limit), key=lambda f: -distance[f])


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


def _pool_cvs(
    pool: Sequence[Replicate], failed: Collection[str], strongest: Ints
) -> pd.DataFrame | None:
    by_batch = defaultdict(list)
    for replicate in pool:
        by_batch[replicate.batch or "not given"].append(replicate)
    parts = sorted(by_batch.items())
    if len(parts) > 1:
        parts.append(("all batches", list(pool)))
    rows = []
    for batch, own in parts:
        sound = [r.measurement.values[strongest] for r in own if r.file not in failed]
        scatter = _median(cv(np.array(sound))) if sound else np.nan
        rows.append((batch, len(own), len(own) - len(sound), scatter))
    return pd.DataFrame(rows, columns=["batch", "spectra", "failed", "cv"]) if rows else None


def assess_quality(table: FeatureTable, groups: Sequence[str], rng: np.random.Generator) -> Quality:
    training = table.training
    strongest = np.argsort(-training.values.mean(axis=0), kind="stable")[:STRONGEST]
    cvs = {name: each[strongest] for name, each in replicate_cvs(training).items()}
    if not (linear := table.features.linear):
        cvs = {}
    pool = table.in_sets("qc").replicates
    distance, in_pool = _distances(training), _pool_distances(pool, strongest)
    failed = _outliers(in_pool)
    observed = [sample.observed for sample in training.samples if sample.observed]
    pca, explained = _pca(table.in_sets("train", "test", "unlabelled", "qc"))
    return Quality(
        distance=distance | in_pool,
        outlier_limit=_outlier_limit(distance),
        outliers=(*_outliers(distance), *failed),
        replicate_cv=_median(np.array([*cvs.values()])) if cvs else None,
        sample_cvs={name: _median(each) for name, each in cvs.items()},
        mismatches=mismatched_replicates(table.in_sets("train", "test", "unlabelled").samples),
        pca=pca,
        pca_explained=explained,
        qc=_pool_cvs(pool, failed, strongest) if linear else None,
        columns=tuple(summarise_columns(training, groups, rng)),
        observed=describe_numbers(np.array([each.value for each in observed])),
        events=sum(bool(each.event) for each in observed),
    )


def _about_spectra(code: str, spectra: Sequence[Replicate], message: str) -> Iterator[Finding]:
    if spectra:
        how_many, names = count(len(spectra), "spectrum", "spectra"), [r.name for r in spectra]
        files = tuple(replicate.file for replicate in spectra)
        yield Finding(code, message.format(f"{how_many} ({listing(names, 3)})"), files)


def quality_findings(quality: Quality, table: FeatureTable) -> Iterator[Finding]:
    spectra = {r.file: r for s in table.samples if s.set != "blank" for r in s.replicates}
    pool = {r.file for r in table.in_sets("qc").replicates}
    yield from _about_spectra(
        "outliers",
        [spectra[file] for file in quality.outliers if file not in pool],
        "The analysis includes {} that looked unlike the rest.",
    )
    yield from _about_spectra(
        "failed_qc",
        [spectra[file] for file in quality.outliers if file in pool],
        f"Of the {len(pool):,} spectra of the pooled quality-control sample, {{}} looked like no "
        "other, as a failed spot does. Repeatability is judged on the rest.",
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
