"""From a table's row to feature values, with all that was learned from the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.extractor import unlike_training
from reportgen.extract.normalisation import MOST_SPECTRA, Normalisation, total_factor
from reportgen.extract.peak_tables.scale import (
    BASES,
    HIGHEST_LOGARITHM,
    Scale,
    logged_beside,
    plain_beside,
)
from reportgen.extract.pooling import nearest
from reportgen.findings import count, listing
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import Kind, Spectrum

LOOKS_LOGGED = Exclusion("other_scale", "its values look logged, unlike the training table's")
LOOKS_PLAIN = Exclusion(
    "other_scale", "its values look like plain intensities, and the training table's look logged"
)


def match_columns(features: Features, mz: Floats) -> tuple[Ints, Mask]:
    """Return each feature's nearest column, and whether that lies within the feature."""
    columns = nearest(mz, features.mz)
    return columns, np.abs(mz[columns] - features.mz) <= features.width_da / 2


def cells_of(features: Features, rows: Sequence[Spectrum]) -> Floats:
    """Return the rows' cells by feature, with NaN where a table has no such column."""
    found = (match_columns(features, row.mz) for row in rows)
    return np.array(
        [np.where(has, r.intensity[at], np.nan) for r, (at, has) in zip(rows, found, strict=True)]
    )


def cell_values(cells: Floats, scale: Scale) -> Floats:
    """Undo a known logarithm. A missing peak is NaN, whether it was written so or as a zero."""
    if scale == "centred":
        return cells
    cells = np.where(cells == 0, np.nan, cells)
    return BASES[scale] ** cells if scale in BASES else cells


@dataclass(frozen=True, eq=False)
class PeakTableExtractor:
    kind: ClassVar[Kind] = "peak_table"
    features: Features
    scale: Scale
    median_sum: float
    """Of the training rows; `median_tic` scales to it."""
    normalisation: Normalisation
    is_rare: Mask
    """By feature: most training rows lack it, so a new table need not have its column."""
    stand_ins: Floats
    """By feature, the value of a missing peak."""

    def other_scale(self, table: Sequence[Spectrum]) -> str | None:
        """Say how the rows of one file differ in scale from training; one row may not show it."""
        rows = [row for row in table if row.kind == self.kind]
        if not rows:
            return None
        cells = cells_of(self.features, rows[:: 1 + len(rows) // MOST_SPECTRA])
        if self.scale == "linear" and logged_beside(cells, self.median_sum, self.stand_ins):
            return "look logged or centred, and the model was trained on plain intensities"
        if plain_beside(cells, self.scale, self.median_sum):
            trained = "logarithms" if self.scale == "logged" else "logarithms or centred values"
            return f"look like plain intensities, and the model was trained on {trained}"
        return None

    def unnormalised(self, spectrum: Spectrum) -> Measurement | Exclusion:
        """Measure up to the first step of normalisation, with NaN for a missing peak."""
        cells = spectrum.intensity
        if not np.array_equal(spectrum.mz, self.features.mz):
            columns, matched = match_columns(self.features, spectrum.mz)
            if len(lacking := self.features.mz[~matched & ~self.is_rare]):
                return Exclusion(
                    "short_range",
                    f"its table lacks {count(len(lacking), 'peak')} of the training table "
                    f"(m/z {listing([f'{mz:.1f}' for mz in lacking], 3)})",
                )
            cells = np.where(matched, cells[columns], np.nan)
        if self.scale in BASES and (cells > HIGHEST_LOGARITHM).any():
            return Exclusion("not_logged", "its values are too large to be logarithms")
        values = cell_values(cells, self.scale)
        found = ~np.isnan(values)
        peaks, total = int(np.count_nonzero(found)), float(values.sum(where=found))
        if not peaks:
            return Exclusion("no_signal", "no signal: every value is blank or 0")
        method = self.normalisation.method
        if method != "none" and total <= 0:
            return Exclusion("no_signal", "its total is not positive, so it cannot be normalised")
        # A quotient needs no first step, and without one the table keeps its unit.
        first_step = "none" if method in ("pqn", "standard") else method
        factor = total_factor(first_step, total, total, self.median_sum)
        peaks_mz = self.features.mz if peaks == len(values) else self.features.mz[found]
        return Measurement(factor * values, factor, peaks_mz, peaks)

    def normalised(self, spectrum: Spectrum) -> Measurement | Exclusion:
        measured = unlike_training(spectrum, self.kind, None) or self.unnormalised(spectrum)
        if isinstance(measured, Exclusion):
            return measured
        return self.normalisation.apply(measured, self.features)

    def filled(self, measured: Measurement | Exclusion) -> Measurement | Exclusion:
        if isinstance(measured, Exclusion) or measured.peaks == len(self.features):
            return measured
        missing = np.isnan(measured.values)
        return replace(measured, values=np.where(missing, self.stand_ins, measured.values))

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        measured = self.filled(self.normalised(spectrum))
        if isinstance(measured, Exclusion) or self.scale in BASES:
            return measured
        return replace(measured, no_call=self._off_scale(cells_of(self.features, [spectrum])))

    def _off_scale(self, row: Floats) -> Exclusion | None:
        """The novelty check misses this: normalised logarithms look like a very average sample."""
        if self.scale == "logged" and (row > HIGHEST_LOGARITHM).sum() > (row > 0).sum() / 2:
            return LOOKS_PLAIN
        if self.scale != "linear":
            return None
        # Where training rows had negative values, a weak row may have many.
        if (self.stand_ins[~self.is_rare] == 0).any():
            row = np.maximum(row, 0)
        return LOOKS_LOGGED if logged_beside(row, self.median_sum, self.stand_ins) else None
