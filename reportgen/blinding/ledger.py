"""Which calls were made before their labels entered the folder. The runs are the record."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from reportgen.extract.reading import Readings
from reportgen.findings import listing
from reportgen.model.call import Call
from reportgen.runs.record import Run
from reportgen.study.study import Study

HASH_LENGTH = 16


@dataclass(frozen=True)
class Specimen:
    """A sample as later runs know it again: by its spectra, which outlast a renaming, or name."""

    name: str
    spectra: tuple[str, ...]
    """Hashes of their intensities."""
    label: str | None


def specimens_of(study: Study, readings: Readings) -> dict[str, Specimen]:
    """Return every sample of the sheet, with any label that the folder holds for it."""
    spectra = defaultdict(set)
    for reading in readings.all:
        if not reading.is_flat:
            spectra[reading.row.sample].add(reading.intensity_hash[:HASH_LENGTH])
    labels = {row.sample: row.group for row in study.rows if row.group} | {**study.test_labels}
    return {
        name: Specimen(name, tuple(sorted(spectra[name])), labels.get(name))
        for name in sorted({row.sample for row in study.rows})
    }


@dataclass(frozen=True)
class BlindCall:
    run: int
    fingerprint: str
    call: Call
    name: str
    spectra: tuple[str, ...]
    groups: tuple[str, ...]
    """That its model chose among."""


@dataclass
class History:
    blind_calls: list[BlindCall] = field(default_factory=list)
    """Oldest first, up to the run in which the label first appeared."""
    first_label: str | None = None

    @property
    def of_record(self) -> BlindCall | None:
        return self.blind_calls[-1] if self.blind_calls else None


def blinding_record(specimens: Sequence[Specimen], calls: Mapping[str, Call]) -> list[Any]:
    """Return what a run stores: every label known by then, and every call that it made."""
    return [
        {
            "sample": specimen.name,
            "spectra": list(specimen.spectra),
            "label": specimen.label,
            "call": call
            and {
                "assigned": call.assigned,
                "probabilities": dict(call.probabilities),
                "reason": call.reason,
            },
        }
        for specimen in specimens
        if (call := calls.get(specimen.name)) or specimen.label
    ]


class _Record:
    """What one earlier run saw and called, with its groups named as they are today."""

    def __init__(self, run: Run, present: Mapping[str, Specimen]) -> None:
        self.run, entries = run, run.results["blinding_record"]
        self.by_name = {entry["sample"]: entry for entry in entries}
        self.by_spectrum = {key: entry for entry in entries for key in entry["spectra"]}
        became = defaultdict(set)
        for entry in entries:
            if entry["label"] and (now := present.get(entry["sample"])) and now.label:
                became[entry["label"]].add(now.label)
        in_use = {specimen.label for specimen in present.values()}
        # A group was renamed if all of it, and nothing else, now bears a name that is new.
        self._renamed = {
            old: new
            for old, (new, *others) in became.items()
            if not others
            and old in run.results["groups"]
            and old not in in_use
            and new not in run.results["groups"]
            and sum(new in names for names in became.values()) == 1
        }

    def today(self, group: str) -> str:
        return self._renamed.get(group, group)

    def blind_call(self, entry: Mapping[str, Any]) -> BlindCall:
        call = entry["call"]
        chances = {self.today(group): p for group, p in call["probabilities"].items()}
        return BlindCall(
            self.run.number,
            self.run.results["model"]["fingerprint"],
            Call(self.today(call["assigned"]), chances, call["reason"]),
            entry["sample"],
            tuple(entry["spectra"]),
            tuple(map(self.today, self.run.results["groups"])),
        )


class Ledger:
    """The earlier runs, to look the present samples up in."""

    def __init__(self, runs: Sequence[Run], present: Mapping[str, Specimen]) -> None:
        self.runs, self.present = runs, present
        self._records = [_Record(run, present) for run in runs]

    def history(self, specimen: Specimen) -> History:
        history = History()
        for record in self._records:
            entries = [record.by_name[specimen.name]] if specimen.name in record.by_name else []
            entries += [record.by_spectrum[k] for k in specimen.spectra if k in record.by_spectrum]
            if labels := [entry["label"] for entry in entries if entry["label"]]:
                history.first_label = record.today(labels[0])
                break
            # The client holds the calls by name, so a call never moves between names in use.
            own = (
                entry
                for entry in entries
                if entry["sample"] == specimen.name or entry["sample"] not in self.present
            )
            if entry := next(own, None):
                history.blind_calls.append(record.blind_call(entry))
        return history

    def problems(self) -> list[str]:
        reused = self._reused_names()
        return [
            f"Earlier runs scored {listing(reused)}, which now have other spectra and no "
            "label. Give new specimens new names, or put the labels of the old ones back."
        ] * bool(reused)

    def _reused_names(self) -> list[str]:
        """Return samples that were called and scored, and are back unlabelled with new spectra."""
        return [
            name
            for name, specimen in self.present.items()
            if specimen.spectra
            and not specimen.label
            and not any(key in r.by_spectrum for r in self._records for key in specimen.spectra)
            and (history := self.history(specimen)).first_label
            and history.of_record
        ]

    def withdrawn(self, present: Sequence[Specimen]) -> list[str]:
        """Return the samples that an earlier run called, and that are not among `present`."""
        names = {specimen.name for specimen in present}
        spectra = {key for specimen in present for key in specimen.spectra}
        return sorted(
            {
                name
                for record in self._records
                for name, entry in record.by_name.items()
                if entry["call"] and name not in names and spectra.isdisjoint(entry["spectra"])
            }
        )
