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
    subject: str
    group: str
    age: float | None = None
    categories: Mapping[str, str] = field(default_factory=dict)
    """Sex and site, by header."""


Plate = list[str]
"""The sample in each well, row by row from A1, which is also the order of measurement."""


def well_at(index: int, wells: int) -> str:
    row, column = divmod(index, SHAPES[wells][1])
    return f"{ascii_uppercase[row]}{column + 1}"


def lay_out(specimens: Sequence[Tube], replicates: int, wells: int, seed: int) -> list[Plate]:
    """Fill as few plates as will do, evenly. All of a subject's spots lie on one plate."""
    rng = np.random.default_rng(seed)
    room = (wells - BLANKS - _qc_wells(wells)) // replicates
    by_subject = defaultdict(list)
    for specimen in sorted(specimens, key=lambda specimen: specimen.name):
        by_subject[specimen.subject].append(specimen)
    subjects = list(by_subject.values())
    if (most := max(map(len, subjects))) > room:
        raise InputError(
            f"One subject would need {most * replicates} wells, and its samples must share a "
            f"plate of {wells} with QC and blanks. Use fewer --replicates, or more --wells."
        )
    deals = (_deal(subjects, n, rng) for n in count(math.ceil(len(specimens) / room)))
    plates = next(deal for deal in deals if max(map(len, deal)) <= room)
    # Each round holds every sample once, so replicates lie apart and drift averages out.
    return [
        _with_controls([s.name for _ in range(replicates) for s in _ordered(plate, rng)])
        for plate in plates
    ]


def _deal(
    subjects: Sequence[list[Tube]], n_plates: int, rng: np.random.Generator
) -> list[list[Tube]]:
    """Sort by group, sex, site and age, and deal like cards: each plate gets its share of all."""

    def stratum(own: list[Tube]) -> tuple[list[str], list[str]]:
        return sorted(specimen.group for specimen in own), list(own[0].categories.values())

    shuffled = [subjects[i] for i in rng.permutation(len(subjects))]
    shuffled.sort(key=lambda own: (stratum(own), own[0].age or 0))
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
    """Return a column of mean 0 and length 1 for age, and for each group, sex and site."""
    labels = [{("", s.group), *s.categories.items()} for s in specimens]
    columns = [[float(label in own) for own in labels] for label in sorted(set().union(*labels))]
    if ages := [specimen.age for specimen in specimens if specimen.age is not None]:
        usual = sum(ages) / len(ages)
        columns.append([usual if s.age is None else s.age for s in specimens])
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
