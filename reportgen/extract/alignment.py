"""Correcting each spectrum's mass scale against peaks that most training spectra share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np
from numpy.polynomial import polynomial

from reportgen.arrays import Floats
from reportgen.extract.isotopes import lightest_only
from reportgen.extract.pooling import gather, nearest
from reportgen.findings import Finding
from reportgen.spectra.measurement import Exclusion, Measurement
from reportgen.spectra.spectrum import PeakList
from reportgen.spectra.windows import Window
from reportgen.work import Work

MATCH_PPM = 3000.0
NARROW_MATCH_PPM = 500.0
"""Also tried for narrow peaks, many of which fit within the usual reach."""
LINEAR_FROM, QUADRATIC_FROM = 3, 6
MOSTLY_ALIGNED = 0.9
MOST_SPECTRA = 400
"""More add nothing to the choice of references."""
NOT_ALIGNED = Exclusion("not_aligned", "alignment failed: too few reference peaks match")
NO_ALIGNMENT = Finding(
    "no_alignment",
    "The spectra share too few peaks to be aligned, so each keeps its own mass scale.",
)


@dataclass(frozen=True)
class Shift:
    """How far a spectrum reads high, in ppm, as a polynomial in log m/z."""

    coefficients: tuple[float, ...] = (0.0,)
    span_mz: tuple[float, float] = (1.0, 1.0)
    """The outermost matches. Beyond them the shift is held, as a quadratic would run away."""
    matches: int = 0
    """Zero for a spectrum that was left as it is."""

    def ppm(self, mz: Floats) -> Floats:
        position = np.log(np.clip(mz, *self.span_mz) / self.span_mz[0])
        return np.asarray(polynomial.polyval(position, self.coefficients))

    def aligned(self, measured_mz: Floats) -> Floats:
        return measured_mz / (1 + 1e-6 * self.ppm(measured_mz))

    def measured(self, aligned_mz: Floats) -> Floats:
        return aligned_mz * (1 + 1e-6 * self.ppm(aligned_mz))


def landmarks_of(peaks: PeakList, isotopes: bool, match_ppm: float = MATCH_PPM) -> Floats:
    """Return the peaks that no neighbour of like size could be mistaken for."""
    peaks = lightest_only(peaks) if isotopes else peaks
    close = np.diff(np.log(peaks.mz)) < match_ppm * 1e-6
    crowded = np.zeros(len(peaks), dtype=bool)
    crowded[:-1] |= close & (peaks.height[1:] > peaks.height[:-1] / 2)
    crowded[1:] |= close & (peaks.height[:-1] > peaks.height[1:] / 2)
    return peaks.mz[~crowded]


def _offsets_ppm(found_mz: Floats, references_mz: Floats) -> Floats:
    if not len(found_mz):
        return np.full(len(references_mz), np.inf)
    return np.asarray((found_mz[nearest(found_mz, references_mz)] / references_mz - 1) * 1e6)


def fit_shift(
    landmarks: Floats, references_mz: Floats, peak_width: Window, match_ppm: float = MATCH_PPM
) -> Shift:
    offsets = _offsets_ppm(landmarks, references_mz)
    matched = np.abs(offsets) <= match_ppm
    mz, offsets = references_mz[matched], offsets[matched]
    if len(mz) < LINEAR_FROM:
        return Shift()
    half_width = peak_width.ppm(mz) / 2
    residual = offsets - median(offsets.tolist())
    for _ in range(5):
        # Tukey's biweight, at no less than half a peak width.
        reach = np.maximum(half_width, 4 * median(np.abs(residual).tolist()))
        weight = np.maximum(1 - (residual / reach) ** 2, 0)
        used = mz[weight > 0]
        if len(used) < LINEAR_FROM:
            return Shift()
        degree = 2 if len(used) >= QUADRATIC_FROM else 1
        powers = np.log(mz.clip(used[0], used[-1]) / used[0])[:, None] ** np.arange(degree + 1)
        coefficients = np.linalg.lstsq(powers * weight[:, None], offsets * weight)[0]
        residual = offsets - powers @ coefficients
    # Any spectrum matches a few references by chance, but such matches are few and do not agree.
    agreeing = int((np.abs(residual) <= half_width).sum())
    if agreeing < max(LINEAR_FROM, len(mz) / 2, min(len(landmarks), len(references_mz)) / 4):
        return Shift()
    return Shift(tuple(coefficients.tolist()), (float(used[0]), float(used[-1])), agreeing)


def choose_references(
    landmarks: Sequence[Floats], peak_width: Window, match_ppm: float = MATCH_PPM
) -> Floats:
    """Return the m/z of well-separated peaks that more than half of the spectra share."""
    pooled = np.concatenate(landmarks)
    reach = Window(peak_width.knots_mz, tuple(max(w, match_ppm) for w in peak_width.knots_ppm))
    # The mean, since the median of two batches that read apart would jump between them.
    rough = np.array(
        [pooled[g].mean() for g in gather(pooled, reach) if len(g) > len(landmarks) / 2]
    )

    shifts = [fit_shift(mz, rough, peak_width, match_ppm) for mz in landmarks]
    aligned = [shift.aligned(mz) for shift, mz in zip(shifts, landmarks, strict=True)]
    offsets = np.array([_offsets_ppm(mz, rough) for mz in aligned])
    # Unlike organisms have different proteins of nearly one mass; those stay apart when aligned.
    agree = np.abs(offsets) <= peak_width.ppm(rough) / 2
    shared = agree.mean(axis=0) > 0.5
    if shared.sum() < LINEAR_FROM:
        return np.empty(0)
    correction = np.nanmedian(np.where(agree, offsets, np.nan)[:, shared], axis=0)
    return np.asarray(rough[shared] * (1 + 1e-6 * correction))


@dataclass(frozen=True, eq=False)
class Alignment:
    references_mz: Floats
    """Empty when spectra are not aligned."""
    peak_width: Window
    isotopes: bool = False
    """They are resolved, so only the lightest peak of a molecule is matched."""
    match_ppm: float = MATCH_PPM
    required: bool = False
    """Nearly all training spectra could be aligned, so one that cannot is unlike them."""

    def shift(self, peaks: PeakList) -> Shift:
        landmarks = landmarks_of(peaks, self.isotopes, self.match_ppm)
        return fit_shift(landmarks, self.references_mz, self.peak_width, self.match_ppm)

    def shifts(self, peak_lists: Sequence[PeakList], work: Work) -> list[Shift]:
        return list(work.map(self.shift, zip(peak_lists), "Aligning"))

    def recorded(self, measured: Measurement, shift: Shift) -> Measurement:
        """Add to a measurement how its spectrum was aligned."""
        return replace(
            measured,
            shift_ppm=median(shift.ppm(self.references_mz).tolist()) if shift.matches else np.nan,
            matches=shift.matches,
            not_aligned=bool(len(self.references_mz)) and not shift.matches,
            no_call=NOT_ALIGNED if self.required and not shift.matches else measured.no_call,
        )


def fit_alignment(
    peak_lists: Sequence[PeakList],
    peak_width: Window,
    isotopes: bool,
    work: Work,
    wanted: bool = True,
) -> tuple[Alignment, list[Shift]]:
    """Return the alignment, and the shift of each of these training spectra."""

    def within(match_ppm: float) -> tuple[Alignment, list[Shift]]:
        some = peak_lists[:: 1 + len(peak_lists) // MOST_SPECTRA]
        landmarks = [landmarks_of(peaks, isotopes, match_ppm) for peaks in some]
        references = choose_references(landmarks, peak_width, match_ppm)
        alignment = Alignment(references, peak_width, isotopes, match_ppm)
        shifts = alignment.shifts(peak_lists, work)
        return replace(alignment, required=_aligned(shifts) >= MOSTLY_ALIGNED * len(shifts)), shifts

    if not wanted:
        return Alignment(np.empty(0), peak_width), [Shift()] * len(peak_lists)
    tried = [within(MATCH_PPM)]
    if min(peak_width.knots_ppm) < NARROW_MATCH_PPM:
        tried.append(within(NARROW_MATCH_PPM))
    return max(tried, key=lambda pair: (_aligned(pair[1]), len(pair[0].references_mz)))


def _aligned(shifts: Sequence[Shift]) -> int:
    return sum(shift.matches > 0 for shift in shifts)
