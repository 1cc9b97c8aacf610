"""The spectra as the report draws them: bounded in size, however large the study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.feature_table import FeatureTable, Replicate

T = TypeVar("T")

MOST_ROWS, MOST_GEL_CELLS = 400, 3_000_000
_LANES = ("train", "test", "unlabelled", "qc")


@dataclass(frozen=True, eq=False)
class Example:
    """A typical training spectrum, before and after, on its own points."""

    file: str
    mz: Floats
    raw: Floats
    background: Floats
    processed: Floats
    """Normalised, and less the background if that is subtracted."""
    peaks_mz: Floats
    peak_heights: Floats
    """On the scale of `processed`."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One spectrum as it was measured. A peak list, or a table's row, has only its peaks."""

    peaks_mz: Floats
    peak_heights: Floats
    raw: NDArray[np.float32] | None = None
    """At `Traces.mz`."""
    background: NDArray[np.float32] | None = None
    """At `Traces.background_mz`."""


@dataclass(frozen=True, eq=False)
class Traces:
    """The spectra that a reader can look at one by one: those of the gel, and the blanks."""

    by_file: Mapping[str, Trace]
    mz: Floats | None = None
    background_mz: Floats | None = None


@dataclass(frozen=True, eq=False)
class Gel:
    """Processed, aligned spectra: training by group, then test, unlabelled and QC."""

    mz: Floats
    """Column centres, rising in steps of a constant share of the peak width."""
    intensity: NDArray[np.float32]
    """Spectra by columns; at most 400 rows and 3 million cells."""
    files: tuple[str, ...]
    lanes: tuple[str, ...]
    """Each row's group or, outside the training set, its set's name."""
    peaks_mz: tuple[Floats, ...]
    of_spectra: int
    """How many there are in all; more than the rows in a large study."""
    traces: Traces


@dataclass(frozen=True, eq=False)
class Profiles:
    """The training samples' processed spectra, summarised by group."""

    mz: Floats
    """About eight points to a peak width."""
    quartiles: Mapping[str, Floats]
    """By group: rows of the 25th, 50th and 75th percentile. "all samples" without groups."""
    differences: Mapping[tuple[str, str], Floats]
    """By (group_1, group_2) of each contrast: the median of the second less that of the first."""
    samples: int
    """How many went in; fewer than all in a large study."""


def in_gel_order(table: FeatureTable, groups: Sequence[str]) -> list[tuple[str, Replicate]]:
    """Return each spectrum but the blanks, with its lane: the groups first, then the other sets."""
    place = {lane: i for i, lane in enumerate(dict.fromkeys([*groups, *_LANES]))}
    samples = [sample for sample in table.samples if sample.set != "blank"]
    samples.sort(key=lambda sample: (sample.set != "train", place[sample.group or sample.set]))
    return [(s.group or s.set, replicate) for s in samples for replicate in s.replicates]


def evenly(items: Sequence[T], most: int) -> list[T]:
    """Return at most so many items, spread over all of them."""
    places = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[place] for place in places]
