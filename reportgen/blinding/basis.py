"""What a run's model rested on, to tell an upgrade of the software from a change of mind."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from reportgen.blinding.specimens import Specimen
from reportgen.model.fingerprint import METHOD_VERSION
from reportgen.runs.changes import flatten, given_settings
from reportgen.runs.record import Run
from reportgen.study.settings import PER_CONDITION
from reportgen.study.study import Study

_SHAPES_THE_MODEL = (*PER_CONDITION, "conditions", "study.seed", "study.adjust_for")


@dataclass(frozen=True, eq=False)
class Basis:
    method_version: int
    training: Mapping[str, str]
    """The group of each training spectrum, by its hash."""
    settings: Mapping[str, Any]
    """By dotted name."""
    given: Mapping[str, Any]
    """Those of the settings that are not defaults."""

    @classmethod
    def of_run(cls, run: Run) -> Self:
        provenance = run.results.provenance
        training = {
            key: entry.label
            for entry in run.results.blinding_record
            if entry.label and not entry.call
            for key in entry.spectra
        }
        settings, given = flatten(provenance.settings), flatten(provenance.given_settings)
        return cls(provenance.method_version, training, settings, given)

    @classmethod
    def of_study(cls, study: Study, specimens: Mapping[str, Specimen]) -> Self:
        tested = {row.sample for row in study.rows if row.set == "test"}
        training = {
            key: specimen.label
            for specimen in specimens.values()
            if specimen.label and specimen.name not in tested
            for key in specimen.spectra
        }
        settings, given = study.settings.portable(), given_settings(study.settings)
        return cls(METHOD_VERSION, training, flatten(settings), flatten(given))

    def is_mere_upgrade_of(self, earlier: "Basis") -> bool:
        return _is_mere_upgrade(self, earlier)

    def share_of_spectra(self, other: "Basis") -> float:
        """Return the share of all their training spectra that both have."""
        either = self.training.keys() | other.training.keys()
        return len(self.training.keys() & other.training.keys()) / max(len(either), 1)


@lru_cache(maxsize=64)  # It is asked for every test sample.
def _is_mere_upgrade(now: Basis, earlier: Basis) -> bool:
    return (
        now.method_version != earlier.method_version
        and now.training == earlier.training
        and all(
            earlier.settings.get(name) == value
            for name, value in now.given.items()
            if name.startswith(_SHAPES_THE_MODEL) and name != "features.library"
        )
    )
