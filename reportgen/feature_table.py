"""The table that joins extraction to all that follows: samples by features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, Mask, joined_by
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Measurement
from reportgen.study.study import Observed, SetName


@dataclass(frozen=True, eq=False)
class Replicate:
    """One usable spectrum of a sample."""

    file: str
    name: str
    """What a client sees of it."""
    batch: str | None
    measurement: Measurement


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    subject: str
    set: SetName
    group: str | None = None
    """Of training samples only."""
    batch: str | None = None
    """A sample whose replicates were spread over batches belongs to their combination."""
    order: float = np.nan
    """When it was measured, on any scale that rises with time; NaN where that is not recorded."""
    acquired: datetime | None = None
    content_hash: str = ""
    """Orders the samples, so that no result depends on their names."""
    replicates: tuple[Replicate, ...] = ()
    shown_name: str = ""
    """What a client sees of it: `name`, unless that is a path."""
    observed: Observed | None = None
    """In place of a group. Of training samples only."""
    experimental_unit: str | None = None
    """Its cage, litter, family, culture or clone."""
    visit: str | None = None

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(replicate.file for replicate in self.replicates)


@dataclass(frozen=True, eq=False)
class FeatureTable:
    values: Floats
    """Samples by features; a sample's value is the mean of its replicates."""
    samples: tuple[Sample, ...]
    features: Features
    covariates: pd.DataFrame
    """The sheet's other columns, a row per sample: numbers with NaN, or text with None."""
    detected: Mask | None = None
    """Samples by features: did any replicate show the peak? None is as if all did."""

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.covariates), len(self.features)) or len(
            self.samples
        ) != len(self.values):
            raise ValueError("values must have a row per sample and a column per feature")

    def __len__(self) -> int:
        return len(self.samples)

    def take(self, rows: Sequence[int] | Ints) -> "FeatureTable":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return replace(
            self,
            values=self.values[np.asarray(rows, dtype=np.intp)],
            samples=tuple(self.samples[row] for row in rows),
            covariates=self.covariates.iloc[rows].reset_index(drop=True),
            detected=None if self.detected is None else self.detected[np.asarray(rows, np.intp)],
        )

    def in_sets(self, *sets: SetName) -> "FeatureTable":
        return self.take([row for row, sample in enumerate(self.samples) if sample.set in sets])

    @cached_property
    def training(self) -> "FeatureTable":
        return self.in_sets("train")

    def in_content_order(self) -> "FeatureTable":
        return self.take(sorted(range(len(self)), key=lambda row: self.samples[row].content_hash))

    @property
    def names(self) -> list[str]:
        return [sample.name for sample in self.samples]

    @property
    def batches(self) -> list[str | None]:
        return [sample.batch for sample in self.samples]

    @property
    def experimental_units(self) -> list[str | None]:
        return [sample.experimental_unit for sample in self.samples]

    @property
    def filled_in(self) -> Mask:
        """Values that stand in for a missing peak. A profile is measured even without one."""
        if self.detected is None or self.features.method in ("integral", "clique"):
            return np.zeros(self.values.shape, bool)
        return ~self.detected

    @property
    def order(self) -> Floats:
        return np.array([sample.order for sample in self.samples], dtype=float)

    @property
    def replicates(self) -> list[Replicate]:
        return [replicate for sample in self.samples for replicate in sample.replicates]

    @property
    def subjects(self) -> Ints:
        return number_subjects(self.samples)

    def labels(self, groups: Sequence[str]) -> Ints:
        return number_groups(self.samples, groups)

    def subjects_by_group(self, groups: Sequence[str]) -> dict[str, int]:
        counts = Counter(group for group, _ in {(s.group, s.subject) for s in self.samples})
        return {group: counts[group] for group in groups}

    def one_per_subject(self) -> "FeatureTable":
        """Keep a sample of each subject in each of its groups; more would inflate significance."""
        first: dict[tuple[str, str | None], int] = {}
        for row, sample in enumerate(self.samples):
            first.setdefault((sample.subject, sample.group), row)
        return self.take(list(first.values()))

    def to_frame(self) -> pd.DataFrame:
        """Return feature_values.csv."""
        names = [(sample.name, sample.group, sample.set) for sample in self.samples]
        return pd.concat(
            [
                pd.DataFrame(names, columns=["sample", "group", "set"]),
                pd.DataFrame(self.values, columns=self.features.ids, copy=False),
            ],
            axis=1,
        )


def number_groups(samples: Sequence[Sample], groups: Sequence[str]) -> Ints:
    """Return each sample's place among the groups; -1 for one that is in none."""
    numbers: dict[str | None, int] = {group: i for i, group in enumerate(groups)}
    return np.array([numbers.get(sample.group, -1) for sample in samples], dtype=np.intp)


def number_subjects(samples: Sequence[Sample]) -> Ints:
    """Number the subjects as they come, so that their names decide nothing."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(s.subject, len(numbers)) for s in samples], dtype=np.intp)


def number_units(samples: Sequence[Sample]) -> Ints | None:
    """Number the cages or the like; None without any. A subject that moved joins its cages."""
    cages = pd.factorize(pd.Series([s.experimental_unit for s in samples], dtype=object))[0]
    if (cages < 0).all():
        return None
    subjects = number_subjects(samples)
    return joined_by(subjects, np.where(cages < 0, -1 - subjects, cages))
