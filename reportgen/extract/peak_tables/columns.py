"""Which columns of the training tables become features."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.extract.peak_tables.extractor import match_columns
from reportgen.extract.reading import Reading
from reportgen.extract.targets import Targets, feature_at, joined_names
from reportgen.findings import Finding, count, listing
from reportgen.spectra.features import Features
from reportgen.spectra.spectrum import Spectrum
from reportgen.study.settings import Settings


def _columns_of(row: Spectrum, tolerance: float) -> Features:
    gaps = np.diff(row.mz, prepend=-np.inf, append=np.inf)
    width_da = np.minimum(2 * tolerance * row.mz, np.minimum(gaps[1:], gaps[:-1]))
    return Features("table", row.mz, width_da, names=row.names)


def shared_columns(
    training: Sequence[Reading], settings: Settings, tolerance: float, findings: list[Finding]
) -> Features:
    """Return the columns in range that all training tables have: a gap would follow the file."""
    tables = {reading.mz_hash: reading.spooled.load() for reading in training}
    rows = Counter(reading.mz_hash for reading in training)
    columns = _columns_of(tables[max(sorted(rows), key=rows.__getitem__)], tolerance)
    columns = columns.where(np.all([match_columns(columns, t)[1] for t in tables.values()], axis=0))
    if not len(columns):
        raise InputError(
            "The training tables have no feature in common. Export all samples in one table, or "
            "raise features.tolerance."
        )
    lost: set[str] = set()
    for row in tables.values():
        unshared = np.delete(np.arange(len(row.mz)), match_columns(columns, row)[0])
        lost.update(map(_columns_of(row, tolerance).label, unshared.tolist()))
    if lost:
        message = (
            f"Left out, {count(len(lost), 'peak')} of the table ({listing(sorted(lost), 3)}): not "
            "all training tables have a column there."
        )
        findings.append(Finding("columns_left_out", message))
    if not columns.has_mz:
        return columns
    low, high = settings.preprocessing.min_mz, settings.preprocessing.max_mz
    low, high = 0 if low == "auto" else low, np.inf if high == "auto" else high
    if not (within := (columns.mz >= low) & (columns.mz <= high)).any():
        raise InputError(
            f"The table's columns run from m/z {columns.mz[0]:.1f} to {columns.mz[-1]:.1f}, and "
            "none lies between preprocessing.min_mz and max_mz. Correct those."
        )
    return columns.where(within)


def with_target_names(columns: Features, targets: Targets) -> Features:
    if targets.mz and not columns.has_mz:
        raise InputError("features.targets: the table has names and no m/z. Take the targets out.")
    names, problems = list(columns.targets), []
    for name, mz in sorted(targets.on_scale_of(columns).items()):
        if (at := feature_at(columns, mz)) is None:
            problems.append(
                f"features.targets: the table has no column for {name} (m/z {targets.mz[name]:g}). "
                f"Its range is m/z {columns.mz[0]:.1f} to {columns.mz[-1]:.1f}, and the nearest "
                f"column is at {columns.mz[np.abs(columns.mz - mz).argmin()]:.1f}. Correct the "
                "target's m/z, or take it out."
            )
        else:
            names[at] = joined_names(names[at], name)
    if problems:
        raise InputError(*problems)
    return replace(columns, targets=tuple(names))
