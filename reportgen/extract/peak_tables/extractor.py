"""From a table's row to feature values, with all that was learned from the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.extract.extractor import Extractor, unlike_training
from reportgen.extract.normalisation import MOST_SPECTRA, Normalisation, total_factor
from reportgen.extract.peak_tables.scale import (
    BASES,
    HIGHEST_LOGARITHM,
    RowShape,
    Scale,
    UsualRows,
)
from reportgen.extract.pooling import nearest
from reportgen.findings import count, listing
from reportgen.spectra.features import Features
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import Kind, Spectrum
from reportgen.study.settings import TableSettings


def match_columns(features: Features, row: Spectrum) -> tuple[Ints, Mask]:
    """Return each feature's column, by its name or as the nearest, and whether there is one."""
    if not features.has_mz:
        places = {name: i for i, name in enumerate(row.names)}
        columns = np.array([places.get(name, -1) for name in features.names], dtype=np.intp)
        return columns, columns >= 0
    columns = nearest(row.mz, features.mz)
    return columns, np.abs(row.mz[columns] - features.mz) <= features.width_da / 2


def _has_the_same_columns(features: Features, row: Spectrum) -> bool:
    return np.array_equal(row.mz, features.mz) if features.has_mz else row.names == features.names


def cells_of(features: Features, row: Spectrum) -> Floats:
    """Return a row's cells by feature, with NaN where its table has no such column."""
    if _has_the_same_columns(features, row):
        return row.intensity
    columns, matched = match_columns(features, row)
    return np.where(matched, row.intensity[columns], np.nan)


def table_settings(extractor: Extractor) -> TableSettings:
    """Return how the training table was read, so that new tables are read alike."""
    return extractor.table if isinstance(extractor, PeakTableExtractor) else TableSettings()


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
    zero_is_missing: bool = True
    """Not among the logarithms of ratios."""
    usual: UsualRows | None = None
    table: TableSettings = field(default_factory=TableSettings)

    def cells(self, row: Spectrum) -> Floats:
        """A missing peak is NaN, whether it was written so or as a zero."""
        cells = cells_of(self.features, row)
        is_missing = self.zero_is_missing and self.scale != "centred"
        return np.where(cells == 0, np.nan, cells) if is_missing else cells

    def values(self, cells: Floats) -> Floats:
        """Undo a known logarithm."""
        if self.scale in BASES:
            return np.asarray(BASES[self.scale] ** np.minimum(cells, HIGHEST_LOGARITHM))
        return cells

    def other_scale(self, table: Sequence[Spectrum]) -> str | None:
        """Say how these rows differ in scale from the training rows, if most of them do.

        The novelty check would miss it: normalised logarithms look like a very average sample.
        """
        rows = [
            self.cells(r) for r in table[:: 1 + len(table) // MOST_SPECTRA] if r.kind == self.kind
        ]
        usual = self.usual or UsualRows.from_stand_ins(self.stand_ins, self.scale)
        # Intensities are normalised, or compared, in any unit. Only logarithms can pass for them.
        could_be_logs = [not (cells > HIGHEST_LOGARITHM).any() for cells in rows]
        is_normalised = self.normalisation.method != "none"
        off = [
            (is_low or self.scale != "linear")
            and not usual.fit(RowShape.of(cells, self.scale), is_normalised=is_normalised)
            for cells, is_low in zip(rows, could_be_logs, strict=True)
        ]
        if 2 * sum(off) <= len(off):
            return None
        if self.scale == "linear":
            return "look logged or centred, and the model was trained on plain intensities"
        if 2 * sum(could_be_logs) < len(rows):
            return "look like plain intensities, and the model was trained on logarithms"
        return "are on another scale than those that the model was trained on"

    def unnormalised(self, spectrum: Spectrum) -> Measurement | Exclusion:
        """Measure up to the first step of normalisation, with NaN for a missing peak."""
        if not _has_the_same_columns(self.features, spectrum):
            matched = match_columns(self.features, spectrum)[1]
            if len(lacking := np.flatnonzero(~matched & ~self.is_rare)):
                return Exclusion(
                    "short_range",
                    f"its table lacks {count(len(lacking), 'peak')} of the training table "
                    f"({listing([*map(self.features.label, lacking.tolist())], 3)})",
                )
        values = self.values(self.cells(spectrum))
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
        return Measurement(factor * values, factor, peaks_mz, peaks, detected=found)

    def normalised(self, spectrum: Spectrum) -> Measurement | Exclusion:
        measured = unlike_training(spectrum, self.kind) or self.unnormalised(spectrum)
        if isinstance(measured, Exclusion):
            return measured
        return self.normalisation.apply(measured, self.features)

    def filled(self, measured: Measurement | Exclusion) -> Measurement | Exclusion:
        if isinstance(measured, Exclusion):
            return measured
        missing = np.isnan(measured.values)
        values = np.where(missing, self.stand_ins, measured.values)
        return replace(measured, values=values, filled_in=missing)

    def measure(self, spectrum: Spectrum) -> Measurement | Exclusion:
        measured = self.filled(self.normalised(spectrum))
        if isinstance(measured, Measurement) and (how := self.other_scale([spectrum])):
            return replace(measured, no_call=Exclusion("other_scale", f"its values {how}"))
        return measured
