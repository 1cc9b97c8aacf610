"""Finding a client's IDs in the names of spectra. A name that could mean two IDs gets both."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from reportgen.cells.words import folded
from reportgen.draft.guess import USUAL_REPLICATES, NameSource
from reportgen.draft.lines import DraftRow
from reportgen.draft.words import RUN, Parts, batch_of, parts

_NAMED_BY_WELL = (NameSource.FILE, NameSource.SPOT_ID, NameSource.SCANS, NameSource.SPOT_FOLDER)
_BRUKER_WELL = re.compile(r"_0_[A-P]\d\d?(_\d+)?$")
"""flexControl ends a name with the well and the shot, as in P7_0_C12_1."""


@dataclass(frozen=True)
class Hit:
    ids: tuple[str, ...]
    start: int
    end: int
    place: int | None
    """For an ID that is only a number: which of the name's numbers it is."""
    prefix: str


class IdFinder:
    def __init__(self, ids: Collection[str]) -> None:
        self._ids = ids
        self._by_parts: dict[Parts, list[str]] = defaultdict(list)
        for name in ids:
            self._by_parts[parts(name)].append(name)
        self._by_parts.pop((), None)
        self._longest = max(map(len, self._by_parts), default=0)

    def whole(self, *names: str) -> list[str]:
        """Return the IDs that the first of these names to be one is."""
        for name in names:
            if found := [name] if name in self._ids else self._by_parts.get(parts(name)):
                return found
        return []

    def within(self, name: str) -> list[Hit]:
        hits = list(self._hits(folded(name)))
        return [
            hit
            for hit in hits
            if not any(o is not hit and o.start <= hit.start and hit.end <= o.end for o in hits)
        ]

    def _hits(self, name: str) -> Iterator[Hit]:
        runs, own = list(RUN.finditer(name)), parts(name)
        for start in range(len(own)):
            for end in range(start + 1, min(start + self._longest, len(own)) + 1):
                # C12b may be another patient than C12.
                rest = name[runs[end - 1].end() :]
                goes_on = re.match(r"[0-9]|[^\W\d_](?![^\W\d_])", rest)
                if (ids := self._by_parts.get(own[start:end])) and not goes_on:
                    is_number = end == start + 1 and own[start].isdecimal()
                    place = sum(map(str.isdecimal, own[:start])) if is_number else None
                    yield Hit(tuple(ids), start, end, place, "".join(own[:start][-1:]))


def find_ids(
    lines: Sequence[DraftRow], ids: Collection[str], plates: Container[str] = ()
) -> dict[DraftRow, list[str]]:
    """Return the IDs that each line may mean, by its own name and by its folders.

    A study has its IDs at one level of the paths. Where two levels disagree, as the plate P1 does
    with the spectrum P007 on it, the one that holds far more IDs is believed. `plates` are the
    folders that are known to be no ID.
    """
    finder = IdFinder(ids)
    levels = [*_in_folders(lines, finder, plates), _in_names(lines, finder, ids)]
    sizes = [len({name for own in level.values() for name in own}) for level in levels]
    outvoted = set()
    for upper, lower in combinations(range(len(levels)), 2):
        shared = levels[upper].keys() & levels[lower].keys()
        pairs = ((levels[upper][line], levels[lower][line]) for line in shared)
        if any(below and set(above).isdisjoint(below) for above, below in pairs):
            if sizes[lower] > sizes[upper]:
                outvoted.add(upper)
            elif sizes[upper] >= 2 * sizes[lower]:
                outvoted.add(lower)
    believed = [level for i, level in enumerate(levels) if i not in outvoted]
    found = {}
    for line in lines:
        wells = {parts(well)[start:] for well in line.unmapped_wells for start in (0, 1)}
        meant = [level[line] for level in believed if level.get(line)]
        agreed = set(meant[0]).intersection(*meant) if meant else set()
        names = dict.fromkeys(name for own in meant for name in own if name in agreed or not agreed)
        found[line] = [name for name in names if parts(name) not in wells]
    return found


def _in_names(
    lines: Sequence[DraftRow], finder: IdFinder, ids: Collection[str]
) -> dict[DraftRow, list[str]]:
    """Find an ID that is a line's whole name, or else a part of it."""
    found, hits = {}, {}
    for line in lines:
        guess, sample = line.guess, line.own_name
        files = () if line.is_mapped else (guess.file, guess.file.rpartition("/")[2])
        is_told = line.is_mapped or guess.basis == NameSource.PATTERN
        stems = () if is_told or guess.well or guess.is_numbered else (guess.stem,)
        if exact := next((name for name in (*files, *stems) if name in ids), None):
            found[line] = [exact]
        elif (guess.is_numbered or guess.basis == NameSource.WELL) and not (
            line.is_named or is_told
        ):
            continue  # The third row of a table is not the patient 3.
        elif whole := finder.whole(*stems, sample):
            found[line] = whole
        elif line.is_mapped:
            # The map's `P7_2` is of the patient P7, but its `Pool 7` is not of the patient 7.
            hits[line] = [h for h in finder.within(sample) if h.start == 0 and h.place is None]
        elif not (guess.well and guess.basis in _NAMED_BY_WELL):  # The well C12 is no patient.
            hits[line] = finder.within(_BRUKER_WELL.sub("", sample))
    _drop_other_numbers(hits)
    # Beside the file 12, the file Pool12 is not of that patient.
    prefixes = defaultdict(set, {tuple(own): {""} for own in found.values()})
    for own in hits.values():
        for hit in own:
            prefixes[hit.ids].add(
                hit.prefix if hit.place is not None and hit.prefix.isalpha() else ""
            )
    for line, own in hits.items():
        # If both C12 and H12 hold the ID 12, it is not known which is meant.
        if own and all(len(prefixes[hit.ids]) == 1 for hit in own):
            found[line] = list(dict.fromkeys(name for hit in own for name in hit.ids))
    return found


def _in_folders(
    lines: Sequence[DraftRow], finder: IdFinder, plates: Container[str]
) -> list[dict[DraftRow, list[str]]]:
    """Return the IDs at each depth of the folders. A file of many spectra counts as a folder."""
    inside = defaultdict(list)
    for line in lines:
        guess, path = line.guess, line.guess.folders
        if guess.basis in (NameSource.SPOT_ID, NameSource.SCANS) and guess.kind != "peak_table":
            path = (*path, guess.path.stem)
        if not (line.is_mapped or line.unmapped_wells or guess.basis == NameSource.PATTERN):
            for depth, name in enumerate(path):
                if not (batch_of([name]) or name in plates):
                    inside[path[: depth + 1]].append(line)
    n_folders = Counter(map(len, inside))
    ids = {}
    for path, own in inside.items():
        # Patients are many and have few samples each. With plates it is the other way round.
        if len({n.cells["sample"] for n in own}) <= max(USUAL_REPLICATES, n_folders[len(path)]):
            hits = [h for h in finder.within(path[-1]) if h.place is None or path[-1].isdecimal()]
            ids[path] = [name for hit in hits for name in hit.ids]

    def form(path: tuple[str, ...]) -> tuple[int, str]:
        return len(path), re.sub(r"\d+", "0", path[-1])

    # The folder P1 says what P2 is, even where the list has no such ID.
    forms = {form(path) for path, own in ids.items() if own}
    levels: dict[int, dict[DraftRow, list[str]]] = defaultdict(dict)
    for path in sorted((path for path in inside if form(path) in forms), key=len):
        for line in inside[path]:
            levels[len(path)][line] = ids.get(path, [])
    return list(levels.values())


def _drop_other_numbers(hits: dict[DraftRow, list[Hit]]) -> None:
    """Of the numbers in P17_2, the ID is in the place that holds far more of the list's IDs."""
    at_place = defaultdict(set)
    for own in hits.values():
        for hit in own:
            at_place[hit.place].add(hit.ids)
    most = max(map(len, at_place.values()), default=0)
    for line, own in hits.items():
        hits[line] = [h for h in own if h.place is None or 2 * len(at_place[h.place]) > most]
