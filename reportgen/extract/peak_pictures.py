"""Pictures of peak lists and peak tables, in which each peak is drawn as a narrow bell."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.extract.pictures import (
    MOST_ROWS,
    Gel,
    Profiles,
    Trace,
    Traces,
    evenly,
    in_gel_order,
)
from reportgen.extract.pooling import nearest
from reportgen.feature_table import FeatureTable
from reportgen.spectra.features import Features
from reportgen.study.contrasts import sides

GEL_COLUMNS = 1500
MARGIN = 1.01
BAND = (0.35, 1.0, 0.35)
"""The darkness of a gel's columns around a peak, so that a band can be seen."""
BELL_WIDTHS = np.array([-0.49, -0.3, -0.15, 0, 0.15, 0.3, 0.49])
BELL = np.array([0, 0.25, 0.7, 1, 0.7, 0.25, 0])


class PeakDetails:
    def __init__(self, peaks_of: Callable[[str], tuple[Floats, Floats]]) -> None:
        """`peaks_of` gives the m/z and heights of a file's peaks as listed."""
        self._peaks_of = peaks_of

    def example(self, table: FeatureTable) -> None:
        return None

    def raw_signals(self, table: FeatureTable) -> Mapping[str, Sequence[Floats | None]]:
        return {}

    def whole_spectra(self, table: FeatureTable) -> NDArray[np.float32]:
        return table.values.astype(np.float32)

    def gel(self, table: FeatureTable, groups: Sequence[str]) -> Gel | None:
        if not table.features.has_mz:
            return None
        spectra = in_gel_order(table, groups)
        shown = evenly(spectra, MOST_ROWS)
        traces = {r.file: Trace(*self._peaks_of(r.file)) for _, r in shown}
        mz = np.geomspace(
            table.features.mz[0] / MARGIN, table.features.mz[-1] * MARGIN, GEL_COLUMNS
        )
        # Logarithms may lie far above zero, or below it.
        lowest = min(trace.peak_heights.min() for trace in traces.values())
        floor = 0.0 if table.features.linear else lowest
        intensity = np.zeros((len(shown), len(mz)), dtype=np.float32)
        for row, (_, replicate) in zip(intensity, shown, strict=True):
            measured = replicate.measurement
            heights = traces[replicate.file].peak_heights * measured.norm_factor - floor
            inside = (measured.peaks_mz > mz[0]) & (measured.peaks_mz < mz[-1])
            at = nearest(mz, measured.peaks_mz[inside])
            for step, darkness in enumerate(BAND, start=-(len(BAND) // 2)):
                columns = np.clip(at + step, 0, len(mz) - 1)
                np.maximum.at(row, columns, (darkness * heights[inside]).astype(np.float32))
        return Gel(
            mz=mz,
            intensity=intensity,
            files=tuple(r.file for _, r in shown),
            lanes=tuple(lane for lane, _ in shown),
            peaks_mz=tuple(r.measurement.peaks_mz for _, r in shown),
            of_spectra=len(spectra),
            traces=Traces(traces),
        )

    def profiles(
        self, table: FeatureTable, groups: Sequence[str], reference: str | None = None
    ) -> Profiles | None:
        if not table.features.has_mz:
            return None
        training = table.training
        values, labels = training.values, training.labels(groups)
        parts = {group: labels == i for i, group in enumerate(groups) if (labels == i).any()}
        quartiles = {
            name: np.quantile(np.sort(values[rows].T), [0.25, 0.5, 0.75], axis=1)
            for name, rows in (parts or {"all samples": np.ones(len(values), dtype=bool)}).items()
        }
        return Profiles(
            mz=_bell_mz(table.features),
            quartiles={name: _bells(own) for name, own in quartiles.items()},
            differences={
                (name_1, name_2): _bells(_medians(values[second]) - _medians(values[first]))
                for name_1, name_2, first, second in sides(labels, groups, reference)
            },
            samples=len(values),
        )


def _medians(values: Floats) -> Floats:
    return np.asarray(np.median(np.ascontiguousarray(values.T), axis=1))


def _bell_mz(features: Features) -> Floats:
    gaps = np.diff(features.mz, prepend=-np.inf, append=np.inf)
    width_da = np.minimum(features.width_da, np.minimum(gaps[1:], gaps[:-1]))
    return np.asarray((features.mz[:, None] + width_da[:, None] * BELL_WIDTHS).ravel())


def _bells(heights: Floats) -> Floats:
    """Turn a value per feature, along the last axis, into a curve over `_bell_mz`."""
    return np.asarray((heights[..., None] * BELL).reshape(*heights.shape[:-1], -1))
