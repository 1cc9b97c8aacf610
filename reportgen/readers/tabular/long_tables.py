"""Tables with a row for each peak of each spectrum, as Biomarker Wizard writes them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.cells.grid import Grid
from reportgen.cells.words import text_of
from reportgen.errors import InputError
from reportgen.findings import count, listing
from reportgen.readers.headers import (
    PEAK_NUMBER,
    PEAK_PROPERTY,
    REPLICATE,
    names_a_label,
    names_a_measure,
    names_an_id,
    peak_descriptions,
)
from reportgen.readers.limits import check_table
from reportgen.readers.points import Spot, in_daltons, spectrum_of
from reportgen.readers.spacing import kind_of_text
from reportgen.readers.tabular.peak_lists import (
    ListHeader,
    check_widths,
    column_numbers,
    point_rows,
)
from reportgen.readers.tabular.table import PeakTable, Spots, shared_samples

SAME_PEAK = 0.005
"""How far, as a fraction of m/z, a peak may lie from the others of its cluster."""
_WHOLE = re.compile(r" *\d{1,9}")


@dataclass(frozen=True)
class _Peaks:
    """Each row of the file."""

    spectrum: Ints
    mz: Floats
    intensity: Floats


def id_columns(grid: Grid, header: ListHeader) -> list[int]:
    """Return the columns that tell the spectra apart; none in the list of a single spectrum."""
    rows = [row for n, row in grid.top if n > header.row and len(row) >= len(header.names)]
    rows = [row for row in rows if re.search(r"\d", row[header.mz])]  # Not units, or a comment.
    others = [
        i
        for i, name in enumerate(header.names)
        if i not in (header.mz, header.intensity)
        and not (PEAK_NUMBER.fullmatch(name) or PEAK_PROPERTY.search(name) or names_a_measure(name))
        and rows
        and rows[0][i]
    ]
    gapped = [i for i in others if not all(row[i] for row in rows)]

    def repeats(place: int) -> bool:
        return len({row[place] for row in rows}) < len(rows)

    # Sorted by peak, the top rows repeat a peak instead.
    by_peak = repeats(header.mz) or any(
        repeats(i) for i, name in enumerate(header.names) if rows and PEAK_NUMBER.fullmatch(name)
    )
    names = {i: header.names[i] for i in others if i not in gapped and (by_peak or repeats(i))}
    ids = [i for i, name in names.items() if names_an_id(name) or REPLICATE.fullmatch(name)]
    ids = ids or [i for i, name in names.items() if i == 0 and not names_a_label(name)]
    of_peaks = peak_descriptions(header.names)
    rest = [i for i, name in names.items() if i not in ids and name not in of_peaks]
    # A name in only the first row of each spectrum is found too, so that it can be asked for.
    return ids + _starting_anew(grid, header, rest) or _starting_anew(grid, header, gapped)


def _starting_anew(grid: Grid, header: ListHeader, places: list[int]) -> list[int]:
    """Return the columns that change, but only where the m/z start again from below."""
    last: dict[int, object] = dict.fromkeys(places)
    changed, last_mz, rises, falls = set(), 0.0, 0, 0
    for _, cells in grid.below(header.row):
        if not last:
            break
        if len(cells) <= max(header.mz, *last) or not (mz := _WHOLE.match(str(cells[header.mz]))):
            continue
        for i, before in list(last.items()):
            if cells[i] not in ("", before):
                last[i] = cells[i]
                if before is not None and float(mz[0]) >= last_mz:
                    del last[i]
                elif before is not None:
                    changed.add(i)
        rises, falls = rises + (float(mz[0]) > last_mz), falls + (float(mz[0]) < last_mz)
        last_mz = float(mz[0])
    # In one list that is sorted otherwise, the m/z fall all the time.
    return sorted(changed & last.keys()) if rises > 2 * falls else []


def long_spots(grid: Grid, header: ListHeader, ids: list[int]) -> Spots:
    rows = point_rows(grid, header)
    check_widths(rows, header)
    texts = {
        i: [text_of(cells[i]) for _, cells in rows]
        for i, name in enumerate(header.names)
        if name and i not in (header.mz, header.intensity) and not PEAK_PROPERTY.search(name)
    } | {i: [text_of(cells[i]) for _, cells in rows] for i in ids if not header.names[i]}
    id_label, names = _names({header.names[i]: texts[i] for i in ids})
    if "" in names:
        raise InputError(f"row {rows[names.index('')][0]} has no {id_label}. Fill it in.")
    spectrum, first_rows = _numbered(names)
    mz, _ = in_daltons(column_numbers(rows, header, header.mz), header.names[header.mz])
    peaks = _Peaks(spectrum, mz, column_numbers(rows, header, header.intensity))
    clusters = [own for i, own in texts.items() if PEAK_NUMBER.fullmatch(header.names[i])]
    labels = {id_label: [names[row] for row in first_rows]} | {
        header.names[i]: [own[row] for row in first_rows]
        for i, own in texts.items()
        if own == [own[row] for row in first_rows[spectrum].tolist()]
    }
    layout = (
        f"a row a peak of one spectrum, m/z under {header.names[header.mz]!r} and intensity under "
        f"{header.names[header.intensity]!r}"
    )
    check_table(len(first_rows), 1)
    if len(first_rows) > 1 and (matched := _matched(peaks, clusters[0] if clusters else None)):
        axis, column, moved = matched
        check_table(len(first_rows), len(axis))
        values = np.full((len(first_rows), len(axis)), np.nan)
        values[spectrum, column] = peaks.intensity
        strays = [labels[id_label][i] for i in np.unique(spectrum[moved])]
        remarks = []
        if strays:
            remarks.append(
                f"In {listing(strays)}, the numbers of {count(len(moved), 'peak')} do not fit "
                "their m/z, and the m/z was believed."
            )
        table = PeakTable(axis, len(values), labels, lambda: values, layout, remarks, id_label)
        return table.spots
    return partial(_as_lists, peaks, labels, id_label, layout)


def _names(columns: Mapping[str, list[str]]) -> tuple[str, list[str]]:
    """Name the spectra by one column if it is enough, and else by all, as in `S1_2`."""
    keys = list(zip(*columns.values(), strict=True))
    spectra = len(set(keys))
    for header, texts in columns.items():
        if len(set(texts)) == spectra:
            return header, texts
    return " and ".join(columns), ["_".join(key) for key in keys]


def _numbered(names: Sequence[str]) -> tuple[Ints, Ints]:
    """Number the names in their order; return each row's number, and each name's first row."""
    seen: dict[str, int] = {}
    numbers = np.array([seen.setdefault(name, len(seen)) for name in names], dtype=np.intp)
    return numbers, np.unique(numbers, return_index=True)[1]


def _split(values: Floats, by: Ints) -> list[Floats]:
    return np.split(values[np.argsort(by, kind="stable")], np.cumsum(np.bincount(by))[:-1])


def _matched(peaks: _Peaks, clusters: list[str] | None) -> tuple[Floats, Ints, Ints] | None:
    """Return the shared m/z axis, each row's place on it, and the rows that had to be moved.

    None means that the peaks are not matched across spectra, as where each spectrum merely
    numbers its own.
    """
    moved = np.array([], dtype=np.intp)
    if clusters is None:
        axis, column = np.unique(peaks.mz, return_inverse=True)
        if 2 * len(column) <= len(axis) * (peaks.spectrum.max() + 1):
            return None
    else:
        column = _numbered(clusters)[0]
        axis = np.array([np.median(own) for own in _split(peaks.mz, column)])
        moved = np.flatnonzero(np.abs(peaks.mz - axis[column]) > SAME_PEAK * axis[column])
        if len(moved) > len(column) / 10:
            return None
        # Where one number of a spectrum is wrong, its others may be off by a near neighbour.
        doubtful = np.flatnonzero(np.isin(peaks.spectrum, peaks.spectrum[moved]))
        order = np.argsort(axis)
        borders = (axis[order][1:] + axis[order][:-1]) / 2
        nearest = order[np.searchsorted(borders, peaks.mz[doubtful])]
        moved = doubtful[nearest != column[doubtful]]
        column[doubtful] = nearest
        if (np.abs(peaks.mz - axis[column]) > SAME_PEAK * axis[column]).any():
            return None
    is_one_to_one = len(np.unique(peaks.spectrum * len(axis) + column)) == len(column)
    if not is_one_to_one and clusters is None:
        raise InputError(
            "has the same m/z more than once for one spectrum. If those rows are replicates, add a "
            "column `replicate` that numbers them."
        )
    return (axis, column, moved) if is_one_to_one else None


def _as_lists(
    peaks: _Peaks, labels: Mapping[str, list[str]], id_label: str, layout: str, worksheet: str
) -> Iterator[Spot]:
    names = labels[id_label]
    samples = shared_samples(labels, id_label, len(names))
    how_read = (
        f"Read as {count(len(names), 'spectrum', 'spectra')}, each with m/z values of its own, "
        f"with {layout}. They go by the names under {id_label!r}."
    )
    own = zip(
        _split(peaks.mz, peaks.spectrum), _split(peaks.intensity, peaks.spectrum), strict=True
    )
    for i, (mz, intensity) in enumerate(own):
        name = f"{worksheet}/{names[i]}" if worksheet else names[i]
        found = ~np.isnan(intensity)
        yield Spot(
            name,
            partial(spectrum_of, mz[found], intensity[found], kind_of_text(mz), spot=name),
            columns={header: texts[i] for header, texts in labels.items()},
            scanned=samples[i],
            how_read=how_read,
        )
