"""Joining the sheet's rows and their measurements into a feature table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC
from itertools import groupby

import numpy as np
import pandas as pd

from reportgen.arrays import Mask
from reportgen.extract.reading import Reading
from reportgen.feature_table import FeatureTable, Replicate, Sample
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement, average
from reportgen.study.covariates import categories_in, is_quantity, numbers_in
from reportgen.study.study import Row
from reportgen.study.values import MOST_REMARKS, is_unknown


def _joined(cells: Sequence[str | None]) -> str | None:
    return " + ".join(sorted({cell for cell in cells if cell})) or None


def _sample(
    rows: Sequence[Row], content_hash: str, replicates: Sequence[Replicate], numbered: bool
) -> Sample:
    times = [row.acquired for row in rows if row.acquired]
    # Times without a zone are all on one clock, and never this machine's.
    seconds = [(t if t.tzinfo else t.replace(tzinfo=UTC)).timestamp() for t in times]
    order = [row.order for row in rows if row.order is not None] if numbered else seconds
    return Sample(
        name=rows[0].sample,
        subject=rows[0].subject,
        set=rows[0].set,
        group=rows[0].group,
        observed=rows[0].observed,
        experimental_unit=next(filter(None, (row.experimental_unit for row in rows)), None),
        visit=rows[0].visit,
        batch=_joined([row.batch for row in rows]),
        order=sum(order) / len(order) if order else np.nan,
        acquired=min((time.replace(tzinfo=None) for time in times), default=None),
        content_hash=content_hash,
        replicates=tuple(replicates),
        shown_name=rows[0].sample_name,
    )


def _covariate(header: str, rows: Sequence[Sequence[Row]], training: Sequence[int]) -> pd.Series:
    """Read a column as numbers or as text. The training samples decide which."""
    typed = [row.extra.get(header) for own in rows for row in own]
    spelled = dict(zip(typed, categories_in(header, typed), strict=True))
    texts = [_joined([spelled[row.extra.get(header)] for row in own]) for own in rows]
    numbers = numbers_in(header, texts)
    trained = [numbers[i] for i in training if not is_unknown(texts[i] or "")]
    # A few words such as "adult" do not turn an age into a category.
    if is_quantity(header, trained) and trained.count(None) <= MOST_REMARKS * len(trained):
        return pd.Series(numbers, dtype=float)
    return pd.Series(texts, dtype=object)


def _detected(sample: Sample, n_features: int) -> Mask:
    each = [r.measurement.detected for r in sample.replicates if r.measurement.detected is not None]
    return np.asarray(np.any(each, axis=0)) if each else np.ones(n_features, bool)


def tabulate(
    readings: Sequence[Reading], measured: Mapping[str, Measurement | Exclusion], features: Features
) -> FeatureTable:
    """Make a row of each sample that has a usable spectrum. `readings` are sorted by sample."""
    samples, sheet_rows = [], []
    # Run numbers and times are on different scales, so the fuller record serves for all.
    rows_with = Counter(
        kind
        for r in readings
        for kind in ("order", "acquired")
        if r.row.set == "train" and getattr(r.row, kind) is not None
    )
    numbered = rows_with["order"] >= max(rows_with["acquired"], 1)
    for _, group in groupby(readings, lambda reading: reading.row.sample):
        own = list(group)
        usable = [
            (reading.row, Replicate(reading.row.file, reading.row.name, reading.row.batch, found))
            for reading in own
            if isinstance(found := measured[reading.row.file], Measurement)
        ]
        if usable:
            rows, replicates = zip(*usable, strict=True)
            samples.append(_sample(rows, min(r.intensity_hash for r in own), replicates, numbered))
            sheet_rows.append(rows)

    training = [i for i, sample in enumerate(samples) if sample.set == "train"]
    covariates = {
        name: _covariate(name, sheet_rows, training)
        for name in sorted({name for rows in sheet_rows for row in rows for name in row.extra})
        if any(row.extra.get(name) for rows in sheet_rows for row in rows)
    }
    return FeatureTable(
        np.array([average([r.measurement for r in sample.replicates]) for sample in samples]),
        tuple(samples),
        features,
        pd.DataFrame(covariates, index=pd.RangeIndex(len(samples))),
        np.array([_detected(sample, len(features)) for sample in samples]),
    )
