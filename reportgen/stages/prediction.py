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
from reportgen.cells.words import folded
from reportgen.draft.paths import rows_for_paths
from reportgen.errors import InputError
from reportgen.extract.extractor import Extractor
from reportgen.extract.peak_tables.extractor import PeakTableExtractor
from reportgen.extract.reading import content_hash, read_their_file, rows_by_file
from reportgen.findings import count, listing
from reportgen.model.drift import Drift, measure_drift
from reportgen.model.model import Model
from reportgen.readers import describe
from reportgen.spectra.measurement import Exclusion, Measurement, average, for_call
from reportgen.spectra.spectrum import Spectrum
from reportgen.stats.scaling import signed_root
from reportgen.study.checks import rows_by
from reportgen.study.config import usable_settings
from reportgen.study.load import OTHER_GROUP, sheet_rows
from reportgen.study.sheet import find_table, read_sheet
from reportgen.study.study import NOT_IN_LIST, Row
from reportgen.study.unlisted import unlisted_spectra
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


def _sheet(path: Path) -> Path | None:
    if path.is_dir():
        return find_table(path, "samples")
    try:
        sheet = read_sheet(path).path
    except InputError:
        # A workbook that holds no spectra was meant as a sheet, and will be told what it lacks.
        is_workbook = path.suffix.lower() in (".xlsx", ".xls", ".ods")
        return path if is_workbook and not describe(path).kind else None
    # A peak table may have a column `file` too.
    return None if describe(path).kind == "peak_table" else sheet


def _reason_to_skip(row: Row, model: Model, groups: Sequence[str]) -> str | None:
    if groups and row.group and folded(row.group) not in map(folded, groups):
        return OTHER_GROUP
    if row.exclude:
        return NOT_IN_LIST if row.exclude == NOT_IN_LIST else f"excluded: {row.exclude}"
    if row.set in ("qc", "blank"):
        return f"its set is {row.set}"
    if row.condition and model.condition and folded(row.condition) != folded(model.condition):
        return f"the model is for the condition {model.condition}"
    return None


def _rows(paths: Sequence[Path], model: Model, notes: list[str]) -> tuple[list[Row], int]:
    """Return the rows to call, and how many others are the client's."""
    sheet = _sheet(paths[0]) if len(paths) == 1 else None
    rows = sheet_rows(sheet) if sheet else rows_for_paths(paths, model.extractor.kind, notes)
    if sheet and paths[0].is_dir():
        notes += [finding.message for finding in unlisted_spectra(paths[0], rows)]
    groups = usable_settings(sheet.parent, []).study.groups if sheet else ()
    by_reason = rows_by(lambda row: _reason_to_skip(row, model, groups), rows)
    kept = by_reason.pop(None, [])
    for reason, own in by_reason.items():
        files = [row.file for row in own]
        notes.append(
            f"Left out {count(len(own), 'spectrum', 'spectra')} ({reason}): {listing(files)}."
        )
    if not kept:
        raise InputError("There is no spectrum to call.", *notes)
    if len(conditions := sorted({row.condition for row in kept})) > 1 and not model.condition:
        raise InputError(
            f"The sheet has several conditions ({listing(conditions)}), and the model names none. "
            "List only the spectra that were measured like its training spectra."
        )
    if model.condition and not all(row.condition for row in kept):
        notes.append(f"The model holds only for spectra of the condition {model.condition}.")
    others = (OTHER_GROUP, NOT_IN_LIST)
    return kept, sum(len(own) for reason, own in by_reason.items() if reason not in others)


def _measure_file(
    extractor: Extractor, rows: Sequence[Row]
) -> tuple[list[tuple[str, Measurement | Exclusion] | InputError], list[str]]:
    """Measure rows that share a file, and say which way it was read if it is a table."""
    name, reading = rows[0].file_name, read_their_file(rows)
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
    rows, left_out = _rows(paths, model, notes)
    files = rows_by_file(rows)
    tasks = ((model.extractor, own) for own in files)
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
    return Predictions(table, tuple(notes), drift, names, left_out)


def predict(model: Model, *paths: str | os.PathLike[str], jobs: int | None = None) -> Predictions:
    """Call the spectra in files, in folders or in one sheet, as `reportgen predict` does."""
    return call_spectra(model, [Path(path) for path in paths], Work(jobs))
