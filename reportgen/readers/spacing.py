"""What the steps between m/z values show: a whole profile, one with gaps, or a peak list."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.cells.numbers import MAX_VALUE
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.limits import check_points
from reportgen.spectra.spectrum import Kind, Spectrum

UNEVEN = 1.5
"""A step this many times as long as expected has lost a point."""
LOWEST_EVEN_MZ = 50
"""Towards m/z 0, time-of-flight steps shrink too fast to be compared."""
WIDEST_BRIDGE = 0.02
"""As a fraction of m/z: several peak widths."""


def is_peak_list(mz: Floats) -> bool:
    """Peaks fall anywhere, while the points of a profile lie on a grid even where some are gone."""
    upper = mz[np.searchsorted(mz, LOWEST_EVEN_MZ) :]
    jumps = _jumps(upper)
    if jumps.sum() <= max(2, 0.3 * len(jumps)):
        return False
    are_isotopes = np.mean(np.abs(np.diff(upper) - 1.003) < 0.05) > 0.2 and (upper % 1).any()
    is_finer = np.quantile(np.diff(upper), 0.1) < 0.9
    if len(mz) < 300 or (are_isotopes and not is_finer):
        return True
    return bool(np.mean(_missing_points(upper) > 0) > 0.7)


def kind_of_text(mz: Floats, *, has_peak_columns: bool = False) -> Kind:
    """Text does not say what it holds, and a few peaks may be evenly spaced by chance."""
    if not (mz[1:] > mz[:-1]).all():
        mz = np.unique(mz)
    if not len(mz):
        return "peak_list"
    if mz[-1] < LOWEST_EVEN_MZ or not np.abs(mz).max() < MAX_VALUE:
        return "profile"
    if len(mz) < 300 and (len(mz) == 1 or np.median(np.diff(mz)) > 0.002 * np.median(mz)):
        return "peak_list" if mz[0] > 0 else "profile"
    if has_peak_columns and _jumps(mz[mz >= LOWEST_EVEN_MZ]).sum() >= len(mz) // 20:
        return "peak_list"
    return "peak_list" if is_peak_list(mz) else "profile"


def with_dropped_zeros(spectrum: Spectrum) -> Spectrum:
    """Put back the zero points that an export left out, so that a gap is never read as a slope."""
    mz, intensity = spectrum.mz, spectrum.intensity
    first = int(np.searchsorted(mz, LOWEST_EVEN_MZ))
    if spectrum.kind != "profile" or not (jumps := int(_jumps(mz[first:]).sum())):
        return spectrum
    missing = np.concatenate([np.zeros(first), _missing_points(mz[first:]), [0]])
    gaps = np.flatnonzero(missing)
    # Gaps begin and end with a jump; a grid that merely changes its spacing has hardly any.
    if not 0 < len(gaps) <= 2 * jumps:
        return spectrum
    _refuse_filtered(intensity, gaps, missing.sum())
    are_zeros = _falls_to_zero(intensity, gaps) and not _cut_from_a_level(intensity, missing)
    lost = gaps[_in_the_signal(intensity, gaps)] if are_zeros else gaps
    repairs = _bridges(mz, lost[missing[lost] > 2])
    missing[lost] = 0
    if restored := int(missing.sum()):
        check_points(len(mz) + restored)
        places = (np.arange(len(mz)) + np.cumsum(missing) - missing).astype(np.intp)
        intensity = np.zeros(places[-1] + 1)
        intensity[places] = spectrum.intensity
        mz = np.interp(np.arange(len(intensity)), places, mz)
        repairs = [f"{count(restored, 'dropped zero point')} restored", *repairs]
    repairs = list(dict.fromkeys([*spectrum.repairs, *repairs]))
    return replace(spectrum, mz=mz, intensity=intensity, repairs=tuple(repairs))


def _refuse_filtered(intensity: Floats, gaps: Ints, missing_points: float) -> None:
    """Where only zeros were dropped, some of the points beside the gaps come very near to zero."""
    edges = intensity[np.union1d(gaps, gaps + 1)]
    floor, edge = intensity.min(), np.median(edges)
    if len(gaps) < 5 or missing_points < 0.05 * len(intensity) or floor <= 1e-3 * intensity.max():
        return
    smallest_step = np.diff(np.unique(intensity)).min(initial=floor)
    # The lowest of n edges lies about 2/n as far above the cut as their median does.
    by_chance = max(0.5, 20 / len(edges)) * (edge - floor)
    if floor > max(2.5 * smallest_step, by_chance) and edge <= np.quantile(intensity, 0.4):
        raise InputError(
            f"holds only the points above a threshold of about {floor:.3g}, so its background and "
            "noise are gone and its peaks cannot be measured. Export it again without that filter."
        )


def _in_the_signal(intensity: Floats, gaps: Ints) -> Mask:
    """Return the gaps that begin or end far too high to have fallen to zero, as the rest do."""
    heights = np.abs(np.pad(intensity, 2))
    usual = 10 * np.median(heights[np.concatenate([gaps, gaps + 1]) + 2]) + 0.01 * heights.max()
    is_high = np.zeros(len(gaps), dtype=bool)
    for edge, inward in ((gaps + 2, -1), (gaps + 3, 1)):
        near = heights[[edge, edge + inward, edge + 2 * inward]]
        is_high |= near[0] > usual + 5 * np.abs(np.diff(near, axis=0)).max(axis=0)
    return is_high


def _bridges(mz: Floats, gaps: Ints) -> list[str]:
    spans = [f"from m/z {mz[gap]:.1f} to {mz[gap + 1]:.1f}" for gap in gaps]
    for gap, span in zip(gaps, spans, strict=True):
        if mz[gap + 1] - mz[gap] > WIDEST_BRIDGE * mz[gap]:
            raise InputError(
                f"has no points {span}, in the midst of its signal: lines were lost. "
                "Export it anew."
            )
    return [f"no points {listing(spans)}, bridged by a straight line"] if spans else []


def _jumps(mz: Floats) -> Mask:
    """Return where a step is much longer or shorter than the one before it."""
    steps = np.diff(mz)
    longer, shorter = np.maximum(steps[1:], steps[:-1]), np.minimum(steps[1:], steps[:-1])
    jumps: Mask = longer > UNEVEN * shorter
    return longer > UNEVEN * shorter + _rounding(mz) if jumps.any() else jumps


def _rounding(mz: Floats) -> Floats:
    """Return the unit to which each m/z was rounded on export, which alone makes steps uneven."""
    digits = np.floor(np.log10(mz))
    units = [np.full(len(mz), 10.0**-decimals) for decimals in range(4)]
    units += [10.0 ** (digits + 1 - significant) for significant in (5, 6, 7)]
    fitting = [unit for unit in units if (np.abs(mz / unit - np.rint(mz / unit)) < 1e-4).all()]
    single_precision = mz * 2.0**-23
    return np.asarray(1.001 * np.max([*fitting, single_precision], axis=0)[2:])


def _missing_points(mz: Floats) -> Floats:
    """Count, for each step, what it skips of the grid that most points follow."""
    steps = np.diff(mz)
    shapes = [mz[:-1] ** power for power in (0.5, 0, 1)]  # Time of flight, even, logarithmic.
    grids = [shape * np.quantile(steps / shape, 0.1) for shape in shapes]
    grid = max(grids, key=lambda grid: int((np.abs(steps / grid - 1) < 0.1).sum()))
    is_gap = steps > UNEVEN * grid + np.pad(_rounding(mz), (1, 0), mode="edge")
    grid = grid * np.mean((steps / grid)[~is_gap])
    return np.where(is_gap, np.rint(steps / grid) - 1, 0)


def _cut_from_a_level(intensity: Floats, missing: Floats) -> bool:
    """Noise on a background may touch zero, but does not stay there for a few long stretches."""
    gaps = np.flatnonzero(missing)
    if len(gaps) >= 10 or np.median(missing[gaps]) <= 2:
        return False
    sides = [intensity[max(gap - 9, 0) : gap + 1] for gap in gaps]
    sides += [intensity[gap + 1 : gap + 11] for gap in gaps]
    near_zero = 1e-3 * intensity.max()
    return bool(np.mean([side.min() > max(side.max() / 3, near_zero) for side in sides]) > 0.5)


def _falls_to_zero(intensity: Floats, gaps: Ints) -> bool:
    """Does the signal fade out beside the gaps? If not, it was lines that were lost, not zeros."""
    edge = np.median(np.abs(np.concatenate([intensity[gaps], intensity[gaps + 1]])))
    if (intensity == 0).sum() > len(gaps):  # This export keeps zeros.
        return bool(edge == 0)
    last_step = np.abs(intensity[gaps] - intensity[np.maximum(gaps - 1, 0)]).mean()
    within_reach = edge <= 5 * last_step + 1e-3 * np.abs(intensity).max()
    is_lowest = len(gaps) >= 10 and edge <= np.quantile(intensity, 0.25)
    is_near_zero = np.abs(intensity).min() <= 0.01 * np.abs(intensity).max() + 1
    return bool(within_reach or (is_lowest and is_near_zero))
