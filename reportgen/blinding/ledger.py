"""Which calls were made before their labels entered the folder. The runs are the record."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.blinding.basis import Basis
from reportgen.blinding.specimens import Specimen
from reportgen.cells.words import folded
from reportgen.findings import listing
from reportgen.model.call import Call
from reportgen.runs.earlier import EarlierRuns
from reportgen.runs.record import Run
from reportgen.runs.results_file import RecordedSample
from reportgen.study.groups import placeholders
from reportgen.study.study import Study

EXCLUDED = "excluded"
"""The reason for no call. What the analyst typed about it is not for the client."""


@dataclass(frozen=True)
class BlindCall:
    run: int
    fingerprint: str
    call: Call
    name: str
    spectra: tuple[str, ...]
    groups_then: tuple[str, ...]
    """That its model chose among."""
    groups: tuple[str, ...]
    """The same under today's names; fewer, if some have been merged."""
    merged_then: Mapping[str, str]
    """What `[groups]` did in that run, by folded name."""
    basis: Basis


@dataclass
class History:
    blind_calls: list[BlindCall] = field(default_factory=list)
    """Oldest first, up to the run in which the label first appeared."""
    of_record: BlindCall | None = None
    """The last of them, unless only an upgrade of the software brought it about."""
    first_label: str | None = None

    def add(self, call: BlindCall) -> None:
        self.blind_calls.append(call)
        if not (self.of_record and call.basis.is_mere_upgrade_of(self.of_record.basis)):
            self.of_record = call


def _without_placeholders(run: Run, study: Study) -> Sequence[RecordedSample]:
    """Format 1 took "?" or "blinded" in a test sample's cell for its label."""
    entries = run.results.blinding_record
    if run.results.format_version > 1:
        return entries
    unknown = placeholders({entry.label or "" for entry in entries}, study.settings)
    return [
        entry.model_copy(update={"label": None}) if entry.label in unknown else entry
        for entry in entries
        if entry.call or entry.label not in unknown
    ]


class _Record:
    """What one earlier run saw and called, with its groups named as they are today."""

    def __init__(self, run: Run, study: Study, present: Mapping[str, Specimen]) -> None:
        self.run, self._study, entries = run, study, _without_placeholders(run, study)
        self.by_name = {entry.sample: entry for entry in entries}
        self.by_spectrum = {key: entry for entry in entries for key in entry.spectra}
        self._basis = Basis.of_run(run)
        merges = run.results.provenance.settings.get("groups", {})
        self._merged = {folded(old): new for new, olds in merges.items() for old in olds}
        became = defaultdict(set)
        for specimen in present.values():
            for entry in self.entries(specimen)[:1]:
                if entry.label and specimen.label:
                    became[entry.label].add(specimen.label)
        in_use = {specimen.label for specimen in present.values()}
        # A group was renamed or merged in the sheet if it has gone, and all of it bears one name.
        self._renamed = {
            old: new
            for old, (new, *others) in became.items()
            if not others and old in run.results.groups and old not in in_use
        }

    def entries(self, specimen: Specimen) -> list[RecordedSample]:
        """Return what was recorded under its name, and then under its spectra."""
        by_name = [self.by_name[specimen.name]] if specimen.name in self.by_name else []
        return by_name + self.entries_of_spectra(specimen)

    def entries_of_spectra(self, specimen: Specimen) -> list[RecordedSample]:
        return [self.by_spectrum[key] for key in specimen.spectra if key in self.by_spectrum]

    def today(self, group: str) -> str:
        return self._renamed.get(group) or self._study.current_group(group)

    def blind_call(self, entry: RecordedSample) -> BlindCall:
        call, results = entry.call, self.run.results
        assert call and results.model
        chances: dict[str, float] = defaultdict(float)
        for group, chance in call.probabilities.items():
            chances[self.today(group)] += chance
        reason = EXCLUDED if call.reason.startswith(EXCLUDED) else call.reason
        return BlindCall(
            run=self.run.number,
            fingerprint=results.model.fingerprint,
            call=Call(self.today(call.assigned), dict(chances), reason, score=call.score),
            name=entry.sample,
            spectra=entry.spectra,
            groups_then=results.groups,
            groups=tuple(dict.fromkeys(map(self.today, results.groups))),
            merged_then=self._merged,
            basis=self._basis,
        )


class Ledger:
    """The earlier runs, to look the present samples up in."""

    def __init__(self, earlier: EarlierRuns, study: Study, present: Mapping[str, Specimen]) -> None:
        self.earlier, self.present = earlier, present
        self.basis = Basis.of_study(study, present)
        self._lost = earlier.lost
        self._records = [_Record(run, study, present) for run in earlier.own]
        self._of_other_studies = [_Record(run, study, {}) for run in earlier.of_other_studies]

    def history(self, specimen: Specimen) -> History:
        history = History()
        # Another study's names mean nothing here, but a label that it saw has been seen.
        for record in self._of_other_studies:
            if labels := [e.label for e in record.entries_of_spectra(specimen) if e.label]:
                return History(first_label=labels[0])
        previous, was_there, may_have_been_seen = 0, False, False
        for record in self._records:
            entries = record.entries(specimen)
            if labels := [entry.label for entry in entries if entry.label]:
                history.first_label = record.today(labels[0])
                break
            # A run that is lost may have seen the label, so no call after it is known to be blind.
            was_there |= bool(entries)
            follows_loss = any(previous < number < record.run.number for number in self._lost)
            may_have_been_seen |= was_there and follows_loss
            previous = record.run.number
            # The client holds the calls by name, so swapping two names does not swap their calls.
            own = [e for e in entries if e.sample == specimen.name or e.sample not in self.present]
            if own and not may_have_been_seen:
                history.add(record.blind_call(own[0]))
        return history

    def problems(self) -> list[str]:
        if not (reused := self._reused_names()):
            return []
        return [
            f"Earlier runs scored {listing(reused)}, which now have other spectra and no "
            "label. Give new specimens new names, or put the labels of the old ones back."
        ]

    def _reused_names(self) -> list[str]:
        """Return samples that were called and scored, and are back unlabelled with new spectra."""
        return [
            name
            for name, specimen in self.present.items()
            if specimen.spectra
            and not specimen.label
            and not any(record.entries_of_spectra(specimen) for record in self._records)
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
                if entry.call and name not in names and spectra.isdisjoint(entry.spectra)
            }
        )
