"""Laying samples out on plates, so that neither plate nor order goes with group, age or sex."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from string import ascii_uppercase

import numpy as np

from reportgen.arrays import Floats
from reportgen.errors import InputError

SHAPES = {96: (8, 12), 384: (16, 24)}
"""Rows and columns, by the number of wells."""
QC, BLANK = "QC", "blank"
WELLS_PER_QC = 15
FEWEST_QC = 3
BLANKS = 2
ORDERS_TRIED = 200


@dataclass(frozen=True)
class Tube:
    name: str
    unit: str
    """Its subject, or that subject's cage or litter."""
    group: str
    """For a number or survival, the band in which it lies."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """The outcome and the age, by header, where they are known."""
    categories: Mapping[str, str] = field(default_factory=dict)
    """Sex, site and visit, by header."""


Plate = list[str]
"""The sample in each well, row by row from A1, which is also the order of measurement."""


def well_at(index: int, wells: int) -> str:
    row, column = divmod(index, SHAPES[wells][1])
    return f"{ascii_uppercase[row]}{column + 1}"


def whole_units(memberships: Sequence[Sequence[str]]) -> list[str]:
    """Name the unit of each sample, given the names of its subject, its cage and so on.

    Samples that share any of these are one unit, as are two cages that one mouse has lived in.
    """
    leader: dict[str, str] = {}

    def top(name: str) -> str:
        while leader.setdefault(name, name) != name:
            name = leader[name]
        return name

    for names in memberships:
        tops = set(map(top, names))
        leader |= dict.fromkeys(tops, min(tops))
    return [top(names[0]) for names in memberships]


def lay_out(specimens: Sequence[Tube], replicates: int, wells: int, seed: int) -> list[Plate]:
    """Fill as few plates as will do, evenly. All spots of a subject or cage share one."""
    rng = np.random.default_rng(seed)
    room = (wells - BLANKS - _qc_wells(wells)) // replicates
    by_unit = defaultdict(list)
    for specimen in sorted(specimens, key=lambda specimen: specimen.name):
        by_unit[specimen.unit].append(specimen)
    units = list(by_unit.values())
    if len(largest := max(units, key=len)) > room:
        raise InputError(
            f"{largest[0].unit} would need {len(largest) * replicates} wells, and its samples must "
            f"share a plate of {wells} with QC and blanks. Use fewer --replicates, or more --wells."
        )
    deals = (_deal(units, n, rng) for n in count(math.ceil(len(specimens) / room)))
    plates = next(deal for deal in deals if max(map(len, deal)) <= room)
    # Each round holds every sample once, so replicates lie apart and drift averages out.
    return [
        _with_controls([s.name for _ in range(replicates) for s in _ordered(plate, rng)])
        for plate in plates
    ]


def _deal(units: Sequence[list[Tube]], n_plates: int, rng: np.random.Generator) -> list[list[Tube]]:
    """Sort by group, sex, site and age, and deal like cards: each plate gets its share of all."""

    def stratum(own: list[Tube]) -> tuple[list[str], list[str]]:
        return sorted({specimen.group for specimen in own}), list(own[0].categories.values())

    shuffled = [units[i] for i in rng.permutation(len(units))]
    shuffled.sort(key=lambda own: (stratum(own), list(own[0].numbers.values())))
    plates: list[list[Tube]] = [[] for _ in range(n_plates)]
    for _, alike in groupby(shuffled, stratum):
        members = list(alike)
        for start in range(0, len(members), n_plates):
            # Unshuffled, the first plate would always get the youngest of each hand.
            hand = members[start : start + n_plates]
            for i in rng.permutation(len(hand)):
                min(plates, key=len).extend(hand[i])
    return plates


def _ordered(specimens: Sequence[Tube], rng: np.random.Generator) -> list[Tube]:
    """Spread each group evenly at random, many times, and keep the order with the least trend."""
    n, traits = len(specimens), _traits(specimens)
    groups = np.array([specimen.group for specimen in specimens])
    places = np.empty((ORDERS_TRIED, n))
    for group in np.unique(groups):
        size = int((groups == group).sum())
        ranks = rng.random((ORDERS_TRIED, size)).argsort(axis=1)
        places[:, groups == group] = (ranks + rng.random((ORDERS_TRIED, size))) / size
    orders = places.argsort(axis=1)
    trends = np.abs(orders.argsort(axis=1) @ traits).max(axis=1)
    return [specimens[i] for i in orders[trends.argmin()]]


def _traits(specimens: Sequence[Tube]) -> Floats:
    """Return a column of mean 0 and length 1 for each number, and for each group or category."""
    labels = [{("", s.group), *s.categories.items()} for s in specimens]
    columns = [[float(label in own) for own in labels] for label in sorted(set().union(*labels))]
    for header in sorted({header for s in specimens for header in s.numbers}):
        usual = np.median([s.numbers[header] for s in specimens if header in s.numbers])
        columns.append([s.numbers.get(header, float(usual)) for s in specimens])
    centred = np.array(columns).T - np.mean(columns, axis=1)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9))


def _qc_wells(spots: int) -> int:
    return max(FEWEST_QC, spots // WELLS_PER_QC)


def _with_controls(samples: Plate) -> Plate:
    """Begin and end with a blank and a QC, and put more QC at even steps between."""
    n_qc, plate = _qc_wells(len(samples)), list(samples)
    for i in reversed(range(n_qc)):
        plate.insert(round(i * len(samples) / (n_qc - 1)), QC)
    return [BLANK, *plate, BLANK]
