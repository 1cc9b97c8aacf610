"""Samples as one run records them, and as a later one knows them again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from reportgen.extract.reading import Readings
from reportgen.model.call import Call
from reportgen.runs.results_file import RecordedSample, StoredCall
from reportgen.storage.hashing import HASH_LENGTH
from reportgen.study.study import Observed, OutcomeName, Study


@dataclass(frozen=True)
class Specimen:
    """A sample is known again by its spectra, which outlast a renaming, or by its name."""

    name: str
    spectra: tuple[str, ...]
    """Hashes of their intensities."""
    label: str | None
    shown_name: str
    """For the client, since `name` is a path when the sheet names no samples."""
    observed: Observed | None = None
    """In a study without groups, what the label stands for."""


def _in_words(observed: Observed, outcome: OutcomeName | None) -> str:
    if outcome and outcome.levels:
        return outcome.levels[int(observed.value)]
    return f"{observed.value:.12g}" + {None: "", True: " event", False: " censored"}[observed.event]


def specimens_of(study: Study, readings: Readings) -> dict[str, Specimen]:
    """Return every sample of the sheet, with any label that the folder holds for it."""
    spectra = defaultdict(set)
    for reading in readings.all:
        if not reading.is_flat:
            spectra[reading.row.sample].add(reading.intensity_hash[:HASH_LENGTH])
    labels = {row.sample: row.group for row in study.rows if row.group} | {**study.test_labels}
    observed = {r.sample: r.observed for r in study.rows if r.observed} | {**study.test_observed}
    labels |= {name: _in_words(own, study.outcome) for name, own in observed.items()}
    shown = {row.sample: row.sample_name or row.sample for row in study.rows}
    return {
        name: Specimen(
            name, tuple(sorted(spectra[name])), labels.get(name), shown[name], observed.get(name)
        )
        for name in sorted(shown)
    }


def _stored(call: Call) -> StoredCall:
    chances = dict(call.probabilities)
    return StoredCall(
        assigned=call.assigned, probabilities=chances, reason=call.reason, score=call.score
    )


def blinding_record(
    specimens: Iterable[Specimen], calls: Mapping[str, Call]
) -> list[RecordedSample]:
    """Return what a run stores: every label known by then, and every call that it made."""
    return [
        RecordedSample(
            sample=specimen.name,
            spectra=specimen.spectra,
            label=specimen.label,
            call=_stored(calls[specimen.name]) if specimen.name in calls else None,
        )
        for specimen in specimens
        if specimen.name in calls or specimen.label
    ]
