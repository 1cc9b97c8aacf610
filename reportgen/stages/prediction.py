"""Calling new spectra with a locked model."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.arrays import Floats
from reportgen.blinding.scoring import calls_table, judged
from reportgen.errors import InputError
from reportgen.extract.extractor import Extractor
from reportgen.extract.peak_tables.extractor import PeakTableExtractor
from reportgen.extract.reading import content_hash, read_their_file, rows_by_file
from reportgen.findings import listing
from reportgen.model.drift import Drift, measure_drift
from reportgen.model.model import Model
from reportgen.spectra.measurement import Exclusion, Measurement, average, for_call
from reportgen.spectra.spectrum import Spectrum
from reportgen.stages.new_samples import new_samples
from reportgen.stats.scaling import signed_root
from reportgen.study.checks import rows_by
from reportgen.study.settings import TableSettings
from reportgen.study.study import Row
from reportgen.work import Work

TRAINING = "training"
"""The status of a sample that the model was trained on."""
_WARNINGS = {
    "no_difference": "The study behind this model found no difference: its calls mean nothing.",
    "not_reproduced": "This model failed on held-out samples: do not rely on its calls.",
    "confounded": "The study behind this model was confounded: its calls may not reflect biology.",
}


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame
    """The columns of a run's test.csv."""
    notes: tuple[str, ...]
    """What was left out, and what the calls must be read with."""
    drift: Drift | None
    """None with fewer than three usable samples."""
    names: Mapping[str, str]
    """What a client sees of each sample of the table, whose own name may be a path."""
    left_out: int
    """Spectra that were listed but not called."""


def _measure_file(
    extractor: Extractor, rows: Sequence[Row], table: TableSettings
) -> tuple[list[tuple[str, Measurement | Exclusion] | InputError], list[str]]:
    """Measure rows that share a file, and say which way it was read if it is a table."""
    name, reading = rows[0].file_name, read_their_file(rows, table)
    spectra = [s for s in reading.spectra if isinstance(s, Spectrum)]
    if isinstance(extractor, PeakTableExtractor) and (how := extractor.other_scale(spectra)):
        problem = f"{name}: its values {how}. Export it as the training table was exported."
        return [InputError(problem)] * len(rows), []
    measured = [
        (content_hash(s), for_call(extractor.measure(s))) if isinstance(s, Spectrum) else s
        for s in reading.spectra
    ]
    return measured, [f"{name}: {reading.how_read}"] if reading.how_read else []


def _was_trained_on(model: Model, hashes: Iterable[str], values: Floats | None) -> bool:
    """A model before format 3 has no hashes, but holds the values of up to 300 samples."""
    if values is None:
        return False
    gaps = np.abs(model.novelty.points - model.novelty.scaling.apply(signed_root(values)))
    return bool(gaps.max(axis=1).min() < 0.006)  # They were rounded to two decimals.


def call_spectra(model: Model, paths: Sequence[Path], work: Work) -> Predictions:
    notes = [_WARNINGS[model.verdict]] if model.verdict in _WARNINGS else []
    new = new_samples(paths, model)
    rows, notes = new.rows, [*notes, *new.notes]
    files = rows_by_file(rows)
    tasks = ((model.extractor, own, new.table) for own in files)
    problems: list[str] = []
    unusable = defaultdict(list)
    replicates: dict[str, dict[str, Measurement | Exclusion]] = defaultdict(dict)
    for own, (found, how_read) in zip(
        files, work.map(_measure_file, tasks, "Calling"), strict=True
    ):
        notes += how_read
        for row, result in zip(own, found, strict=True):
            if isinstance(result, InputError):
                problems += result.problems
                continue
            intensity_hash, measured = result
            if isinstance(measured, Exclusion):
                unusable[measured.reason].append(row.file)
            elif intensity_hash in replicates[row.sample]:
                notes.append(f"Counted {row.file} once: a replicate has the same intensities.")
            replicates[row.sample].setdefault(intensity_hash, measured)
    if problems:
        raise InputError(*dict.fromkeys(problems))
    notes += [f"Could not use {listing(own)}: {reason}." for reason, own in unusable.items()]
    samples = dict(sorted(rows_by(lambda row: row.sample, rows).items()))
    calls = [
        (name, own[0].group, model.decide([*replicates[name].values()]), [r.file for r in own])
        for name, own in samples.items()
    ]
    table = calls_table(calls, model.groups)
    usable = {
        name: average(measurements)
        for name in samples
        if (measurements := [m for m in replicates[name].values() if isinstance(m, Measurement)])
    }
    known = [name for name in samples if _was_trained_on(model, replicates[name], usable.get(name))]
    if known:
        notes.append(
            f"The model was trained on {len(known):,} of these samples, so their calls prove "
            f"nothing and are not scored: {listing(known)}."
        )
    is_known = table["sample"].isin(known)
    table["status"] = ["held_out" if label else "awaiting_labels" for _, label, _, _ in calls]
    table["outcome"] = [label and judged(call.assigned, label) for _, label, call, _ in calls]
    table.loc[is_known, ["status", "outcome"]] = [TRAINING, None]
    table["called_in_run"] = None
    for name in known:
        usable.pop(name, None)
    batches = [samples[name][0].batch for name in usable]
    drift = measure_drift(model.novelty, np.array([*usable.values()]), batches)
    notes += [drift.sentence()] if drift and drift.drifted else []
    names = {name: own[0].sample_name for name, own in samples.items()}
    return Predictions(table, tuple(notes), drift, names, new.left_out)


def predict(model: Model, *paths: str | os.PathLike[str], jobs: int | None = None) -> Predictions:
    """Call the spectra in files, in folders or in one sheet, as `reportgen predict` does."""
    return call_spectra(model, [Path(path) for path in paths], Work(jobs))
