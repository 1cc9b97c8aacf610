"""Finding a client's IDs in the names of spectra. A name that could mean two IDs gets both."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reportgen.cells.words import folded
from reportgen.draft.guess import NameSource
from reportgen.draft.lines import DraftRow

_RUN = re.compile(r"[0-9]+|[^\W\d_]+")
Parts = tuple[str, ...]


def parts(name: str) -> Parts:
    """Return a name's runs of letters and of digits, so that P-007 and p7 are alike."""
    return tuple(run.lstrip("0") or "0" for run in _RUN.findall(folded(name)))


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
        runs, own = list(_RUN.finditer(name)), parts(name)
        for start in range(len(own)):
            for end in range(start + 1, min(start + self._longest, len(own)) + 1):
                # C12b may be another patient than C12.
                rest = name[runs[end - 1].end() :]
                goes_on = re.match(r"[0-9]|[^\W\d_](?![^\W\d_])", rest)
                if (ids := self._by_parts.get(own[start:end])) and not goes_on:
                    is_number = end == start + 1 and own[start].isdecimal()
                    place = sum(map(str.isdecimal, own[:start])) if is_number else None
                    yield Hit(tuple(ids), start, end, place, "".join(own[:start][-1:]))


def find_ids(lines: Sequence[DraftRow], ids: Collection[str]) -> dict[DraftRow, list[str]]:
    """Return the IDs that each line may mean: its whole name, or else a part of its name."""
    finder = IdFinder(ids)
    found, hits = {}, {}
    for line in lines:
        guess, sample = line.guess, line.cells["sample"]
        own_names = () if line.is_mapped else (guess.file, guess.file.rpartition("/")[2])
        found[line] = [name for name in own_names if name in ids][:1] or finder.whole(
            *([] if line.is_mapped or guess.well else [guess.stem]), sample
        )
        if not found[line] and line.is_mapped:
            # The map's `P7_2` is of the patient P7, but its `Pool 7` is not of the patient 7.
            hits[line] = [h for h in finder.within(sample) if h.start == 0 and h.place is None]
        elif not found[line]:
            # The well C12 is not the patient C12.
            in_sample = [] if guess.well or sample.startswith("0_") else finder.within(sample)
            hits[line] = in_sample or _in_folders(line, finder)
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
        is_clear = all(len(prefixes[hit.ids]) == 1 for hit in own)
        found[line] = list(dict.fromkeys(i for hit in own for i in hit.ids)) if is_clear else []
    for line, own_ids in found.items():
        wells = {parts(well)[start:] for well in line.unmapped_wells for start in (0, 1)}
        found[line] = [name for name in own_ids if parts(name) not in wells]
    return found


def _in_folders(line: DraftRow, finder: IdFinder) -> list[Hit]:
    guess = line.guess
    names = [
        *guess.folders,
        *([guess.path.stem] if guess.basis in (NameSource.SPOT_ID, NameSource.SCANS) else []),
    ]
    return [
        Hit(hit.ids, hit.start, hit.end, None, "")
        for name in names
        for hit in finder.within(name)
        if hit.place is None or len(parts(name)) == 1
    ]


def _drop_other_numbers(hits: dict[DraftRow, list[Hit]]) -> None:
    """Of the numbers in P17_2, the ID is in the place that holds far more of the list's IDs."""
    at_place = defaultdict(set)
    for own in hits.values():
        for hit in own:
            at_place[hit.place].add(hit.ids)
    most = max(map(len, at_place.values()), default=0)
    for line, own in hits.items():
        hits[line] = [h for h in own if h.place is None or 2 * len(at_place[h.place]) > most]
