"""Which columns of the training tables become features."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError
from reportgen.extract.peak_tables.extractor import match_columns
from reportgen.extract.reading import Reading
from reportgen.extract.targets import feature_at, joined_names
from reportgen.findings import Finding, count, listing
from reportgen.spectra.features import Features
from reportgen.study.settings import Settings


def _left_out(mz: Floats, why: str) -> Finding:
    names = listing([f"{each:.1f}" for each in mz], 3)
    message = f"Left out, {count(len(mz), 'peak')} of the table (m/z {names}): {why}."
    return Finding("columns_left_out", message)


def shared_columns(
    training: Sequence[Reading], settings: Settings, tolerance: float, findings: list[Finding]
) -> Features:
    """Return the columns in range that all training tables have: a gap would follow the file."""
    tables = {reading.mz_hash: reading.spooled.load().mz for reading in training}
    rows = Counter(reading.mz_hash for reading in training)
    mz = tables[max(sorted(rows), key=rows.__getitem__)]
    gaps = np.diff(mz, prepend=-np.inf, append=np.inf)
    width_da = np.minimum(2 * tolerance * mz, np.minimum(gaps[1:], gaps[:-1]))
    columns = Features("table", mz, width_da)
    columns = columns.where(np.all([match_columns(columns, t)[1] for t in tables.values()], axis=0))
    if not len(columns):
        raise InputError(
            "The training tables have no m/z in common. Export all samples in one table, or raise "
            "features.tolerance."
        )
    unshared = [np.delete(own, match_columns(columns, own)[0]) for own in tables.values()]
    if len(lost := np.unique(np.concatenate(unshared))):
        findings.append(_left_out(lost, "not all training tables have a column there"))
    low, high = settings.preprocessing.min_mz, settings.preprocessing.max_mz
    low, high = 0 if low == "auto" else low, np.inf if high == "auto" else high
    if not (within := (columns.mz >= low) & (columns.mz <= high)).any():
        raise InputError(
            f"The table's columns run from m/z {columns.mz[0]:.1f} to {columns.mz[-1]:.1f}, and "
            "none lies between preprocessing.min_mz and max_mz. Correct those."
        )
    return columns.where(within)


def with_target_names(columns: Features, targets: Mapping[str, float]) -> Features:
    names, problems = list(columns.targets), []
    for name, mz in sorted(targets.items()):
        if (at := feature_at(columns, mz)) is None:
            problems.append(
                f"features.targets: the table has no column for {name} (m/z {mz:g}). Its range is "
                f"m/z {columns.mz[0]:.1f} to {columns.mz[-1]:.1f}, and the nearest column is at "
                f"{columns.mz[np.abs(columns.mz - mz).argmin()]:.1f}. Correct the target's m/z, or "
                "take it out."
            )
        else:
            names[at] = joined_names(names[at], name)
    if problems:
        raise InputError(*problems)
    return replace(columns, targets=tuple(names))
