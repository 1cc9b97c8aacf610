"""Pictures of profile spectra, and their raw signal."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Floats
from reportgen.extract.pictures import (
    MOST_GEL_CELLS,
    MOST_ROWS,
    Example,
    Gel,
    Profiles,
    Trace,
    Traces,
    evenly,
    in_gel_order,
)
from reportgen.extract.profiles.areas import Areas
from reportgen.extract.profiles.clean import Preprocessing
from reportgen.extract.profiles.extractor import Prepared
from reportgen.extract.profiles.raw_signal import raw_signal
from reportgen.extract.reading import Reading
from reportgen.feature_table import FeatureTable, Replicate, Sample, number_groups
from reportgen.spectra.spectrum import Spectrum
from reportgen.study.contrasts import sides

STEPS_PER_WIDTH, MOST_POINTS = 8, 100_000
MOST_PROFILE_CELLS = 8_000_000
MOST_RAW_POINTS = 16_384
MOST_TRACE_POINTS, MOST_POINTS_PER_TRACE = 3_000_000, 40_000
MOST_BLANKS = 40


def outline_mz(mz: Floats, most_points: int) -> Floats:
    """Divide the points into equal columns, and return two places in each."""
    size = max(2, -(-2 * len(mz) // most_points))
    columns = len(mz) // size
    places = size * np.arange(columns)[:, None] + np.array([0.25, 0.75]) * size - 0.5
    return np.asarray(np.interp(places.ravel(), np.arange(len(mz)), mz))


def outline(mz: Floats, intensity: Floats, at: Floats) -> NDArray[np.float32]:
    """Return the lowest and the highest point of each column of `at`, in the order of its slope.

    With two points to a column, that is the spectrum itself.
    """
    borders: Floats = np.r_[-np.inf, (at[1:-1:2] + at[2::2]) / 2]
    starts = np.searchsorted(mz, borders)
    ends = np.r_[starts[1:], len(mz)] - 1
    starts = np.minimum(starts, len(mz) - 1)
    low, high = np.minimum.reduceat(intensity, starts), np.maximum.reduceat(intensity, starts)
    rises = intensity[starts] <= intensity[ends]
    pairs = np.column_stack([np.where(rises, low, high), np.where(rises, high, low)])
    # A spectrum that is coarser than the columns leaves some of them empty.
    empty = ends < starts
    pairs[empty] = np.interp(at.reshape(-1, 2)[empty], mz, intensity)
    return pairs.ravel().astype(np.float32)


class ProfileDetails:
    def __init__(self, steps: Preprocessing) -> None:
        self._steps = steps
        self._readings: dict[str, Reading] = {}
        self._prepared: dict[str, Prepared] = {}
        self._peaks_mz: dict[str, Floats] = {}
        grid = self._steps.peak_width.steps(self._steps.min_mz, self._steps.max_mz, STEPS_PER_WIDTH)
        self._grid = grid[:: 1 + len(grid) // MOST_POINTS]
        self._from_gel: dict[str, NDArray[np.float32]] = {}
        """Spectra on the grid, which the gel leaves for the profiles so that each is read once."""

    def add(self, reading: Reading, prepared: Prepared, peaks_mz: Floats) -> None:
        file = reading.row.file
        self._readings[file], self._prepared[file], self._peaks_mz[file] = (
            reading,
            prepared,
            peaks_mz,
        )

    def raw_signals(self, table: FeatureTable) -> Mapping[str, Sequence[Floats | None]]:
        def mean(signals: Sequence[Floats | None]) -> Floats | None:
            recorded = [signal for signal in signals if signal is not None]
            return np.mean(recorded, axis=0) if recorded else None

        raw = [[raw_signal(self._load(file)) for file in sample.files] for sample in table.samples]
        return {
            "low_mass": [mean([r.low_mass for r in sample]) for sample in raw],
            "totals": [mean([r.totals for r in sample]) for sample in raw],
        }

    def _load(self, file: str) -> Spectrum:
        return self._readings[file].spooled.load()

    def _signal(self, replicate: Replicate, spectrum: Spectrum) -> tuple[Floats, Floats]:
        mz, signal = self._steps.signal(spectrum, self._prepared[replicate.file].cleaned)
        return mz, signal * replicate.measurement.norm_factor

    def _on_grid(
        self, replicate: Replicate, spectrum: Spectrum, grid: Floats
    ) -> NDArray[np.float32]:
        at = self._prepared[replicate.file].shift.measured(grid)
        areas = Areas(*self._signal(replicate, spectrum))
        return areas.mean_around(at, np.gradient(grid)).astype(np.float32)

    def _of_samples(self, samples: Sequence[Sample], grid: Floats) -> NDArray[np.float32]:
        profiles = np.empty((len(samples), len(grid)), dtype=np.float32)
        for profile, sample in zip(profiles, samples, strict=True):
            own = [
                self._from_gel.pop(r.file)
                if grid is self._grid and r.file in self._from_gel
                else self._on_grid(r, self._load(r.file), grid)
                for r in sample.replicates
            ]
            profile[:] = np.mean(own, axis=0)
        return profiles

    def _instrument_mz(self, table: FeatureTable) -> Floats:
        return self._steps.trimmed(self._load(table.training.samples[0].files[0]))[0]

    def whole_spectra(self, table: FeatureTable) -> NDArray[np.float32]:
        """Return each sample's profile at about the instrument's own spacing."""
        mz = self._instrument_mz(table)
        return self._of_samples(table.samples, mz[:: 1 + (len(mz) - 1) // MOST_RAW_POINTS])

    def example(self, table: FeatureTable) -> Example:
        spectra = table.training.replicates
        typical = sorted(spectra, key=lambda r: self._prepared[r.file].cleaned.signal_area)[
            len(spectra) // 2
        ]
        file, prepared = typical.file, self._prepared[typical.file]
        spectrum = self._load(file)
        mz, processed = self._signal(typical, spectrum)
        peaks_mz = prepared.shift.measured(self._peaks_mz[file])
        return Example(
            file=file,
            mz=mz,
            raw=self._steps.trimmed(spectrum)[1],
            background=np.interp(mz, self._steps.background_mz, prepared.cleaned.background),
            processed=processed,
            peaks_mz=peaks_mz,
            peak_heights=np.interp(peaks_mz, mz, processed),
        )

    def _trace(self, file: str, spectrum: Spectrum, columns: Floats) -> Trace:
        prepared = self._prepared[file]
        peaks_mz = prepared.shift.measured(self._peaks_mz[file])
        heights = np.interp(peaks_mz, spectrum.mz, spectrum.intensity)
        raw = outline(*self._steps.trimmed(spectrum), columns)
        return Trace(peaks_mz, heights, raw, prepared.cleaned.background)

    def gel(self, table: FeatureTable, groups: Sequence[str]) -> Gel:
        spectra = in_gel_order(table, groups)
        shown = evenly(spectra, MOST_ROWS)
        blanks = evenly([r.file for r in table.in_sets("blank").replicates], MOST_BLANKS)
        points = min(MOST_TRACE_POINTS // (len(shown) + len(blanks)), MOST_POINTS_PER_TRACE)
        columns = outline_mz(self._instrument_mz(table), points)
        pooled = max(2, 1 + len(shown) * len(self._grid) // MOST_GEL_CELLS)
        used = len(self._grid) // pooled * pooled
        rows, traces = [], {}
        for _, replicate in shown:
            spectrum = self._load(replicate.file)
            on_grid = self._on_grid(replicate, spectrum, self._grid)
            rows.append(np.max([on_grid[i:used:pooled] for i in range(pooled)], axis=0))
            traces[replicate.file] = self._trace(replicate.file, spectrum, columns)
            if len(self._from_gel) * len(self._grid) < MOST_PROFILE_CELLS:
                self._from_gel[replicate.file] = on_grid
        traces |= {file: self._trace(file, self._load(file), columns) for file in blanks}
        return Gel(
            mz=self._grid[:used].reshape(-1, pooled).mean(axis=1),
            intensity=np.array(rows),
            files=tuple(r.file for _, r in shown),
            lanes=tuple(lane for lane, _ in shown),
            peaks_mz=tuple(self._peaks_mz[r.file] for _, r in shown),
            of_spectra=len(spectra),
            traces=Traces(traces, columns, self._steps.background_mz),
        )

    def profiles(
        self, table: FeatureTable, groups: Sequence[str], reference: str | None = None
    ) -> Profiles:
        names: Sequence[str | None] = groups or [None]
        members = [[s for s in table.training.samples if s.group == group] for group in names]
        most = min(MOST_ROWS, MOST_PROFILE_CELLS // len(self._grid))
        if sum(map(len, members)) > most:
            members = [evenly(own, max(most // len(members), 5)) for own in members]
        samples = [sample for own in members for sample in own]
        profiles, labels = self._of_samples(samples, self._grid), number_groups(samples, groups)
        parts = {g: profiles[labels == i] for i, g in enumerate(groups)} or {
            "all samples": profiles
        }
        return Profiles(
            mz=self._grid,
            quartiles={name: _quartiles(part) for name, part in parts.items()},
            differences={
                (name_1, name_2): _quartiles(profiles[second])[1] - _quartiles(profiles[first])[1]
                for name_1, name_2, first, second in sides(labels, groups, reference)
            },
            samples=len(samples),
        )


def _quartiles(profiles: NDArray[np.float32]) -> Floats:
    # Sorting first makes the selection several times quicker.
    return np.asarray(np.quantile(np.sort(profiles.T), [0.25, 0.5, 0.75], axis=1), dtype=float)
