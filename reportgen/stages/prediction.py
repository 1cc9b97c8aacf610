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
from reportgen.model.call import Call
from reportgen.model.drift import Drift, measure_drift
from reportgen.model.model import Model
from reportgen.spectra.measurement import Exclusion, Measurement, average, for_call
from reportgen.spectra.spectrum import Spectrum
from reportgen.stages.new_samples import NewSamples, new_samples
from reportgen.storage.hashing import HASH_LENGTH
from reportgen.study.checks import rows_by
from reportgen.study.settings import TableSettings
from reportgen.study.study import Row
from reportgen.verdict.words import Words
from reportgen.work import Work

TRAINING = "training"
"""The status of a sample that the model was trained on."""


@dataclass(frozen=True, eq=False)
class Predictions:
    table: pd.DataFrame
    """The columns of a run's test.csv."""
    calls: tuple[Call, ...]
    """One for each of its rows."""
    notes: tuple[str, ...]
    """What was left out, and what the calls must be read with."""
    drift: Drift | None
    """None with fewer than three usable samples."""
    names: Mapping[str, str]
    """What a client sees of each sample of the table, whose own name may be a path."""
    left_out: int
    """Spectra that were listed but not called."""


def study_verdict(model: Model) -> tuple[str, str]:
    """Return what the calls must be read with: a headline, and its reason."""
    words = Words(model.groups, model.outcome)
    found = f"a link between the peaks and {words.topic}" if model.outcome else "a difference"
    return {
        "difference": (
            f"The study behind this model found {found}.",
            "That study’s report says how well the model does on new samples.",
        ),
        "no_difference": (
            f"Do not rely on these calls: the study behind this model found no {words.difference}.",
            "The model did no better than chance there, so a call is no better than a guess.",
        ),
        "confounded": (
            "These calls may not reflect biology: the study behind this model was confounded.",
            "Its samples also differed in something else, such as when or how they were measured. "
            "The model may have learnt that instead.",
        ),
        "not_reproduced": (
            "Do not rely on these calls: the model’s accuracy was not reproduced.",
            "It did well in cross-validation, but failed on samples that were kept apart.",
        ),
    }[model.verdict]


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


def _measure(
    model: Model, new: NewSamples, work: Work, notes: list[str]
) -> dict[str, dict[str, Measurement | Exclusion]]:
    """Return each sample's replicates, by the hashes of their intensities."""
    files = rows_by_file(new.rows)
    tasks = ((model.extractor, own, new.table) for own in files)
    problems: list[str] = []
    unusable = defaultdict(list)
    replicates: dict[str, dict[str, Measurement | Exclusion]] = defaultdict(dict)
    results = work.map(_measure_file, tasks, "Calling")
    for own, (found, how_read) in zip(files, results, strict=True):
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
    return replicates


def _trained_on(
    model: Model, hashes: Mapping[str, Iterable[str]], values: Mapping[str, Floats]
) -> set[str]:
    """Know training samples by a spectrum's hash or, in another export or a model before format 3,
    by their values. The model holds those of up to 300 samples, to two decimals."""
    spectra, novelty = set(model.training_spectra), model.novelty
    return {
        name
        for name, own in values.items()
        if any(key[:HASH_LENGTH] in spectra for key in hashes[name])
        or novelty.distance(own) < min(0.005, novelty.typical / 50)
    }


def call_spectra(model: Model, paths: Sequence[Path], work: Work) -> Predictions:
    new = new_samples(paths, model)
    notes = [] if model.verdict == "difference" else [study_verdict(model)[0]]
    notes += new.notes
    replicates = _measure(model, new, work, notes)
    samples = dict(sorted(rows_by(lambda row: row.sample, new.rows).items()))
    values = {
        name: average(usable)
        for name in samples
        if (usable := [m for m in replicates[name].values() if isinstance(m, Measurement)])
    }
    if known := _trained_on(model, replicates, values):
        notes.append(
            f"The model was trained on {len(known):,} of these samples ({listing(sorted(known))}). "
            "Calls of its own training samples prove nothing, and are not scored."
        )
    calls = tuple(model.decide([*replicates[name].values()]) for name in samples)
    truths = [own[0].observed if model.outcome else own[0].group for own in samples.values()]
    files = ([row.file for row in own] for own in samples.values())
    entries = list(zip(samples, truths, calls, files, strict=True))
    table = calls_table(entries, model.groups, model.outcome)
    table["status"] = [
        TRAINING if name in known else "held_out" if truth else "awaiting_labels"
        for name, truth, _, _ in entries
    ]
    if not model.outcome:
        table["outcome"] = [
            judged(call.assigned, str(truth)) if truth and name not in known else None
            for name, truth, call, _ in entries
        ]
    table["called_in_run"] = None
    fresh = [name for name in values if name not in known]
    batches = [samples[name][0].batch for name in fresh]
    drift = measure_drift(model.novelty, np.array([values[name] for name in fresh]), batches)
    if drift and drift.drifted:
        notes.append(drift.sentence())
    names = {name: own[0].sample_name for name, own in samples.items()}
    return Predictions(table, calls, tuple(notes), drift, names, new.left_out)


def predict(model: Model, *paths: str | os.PathLike[str], jobs: int | None = None) -> Predictions:
    """Call the spectra in files, in folders or in one sheet, as `reportgen predict` does."""
    return call_spectra(model, [Path(path) for path in paths], Work(jobs))
