"""Finding replicates that the sheet does not declare, by their names or by their likeness."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from reportgen.arrays import Floats, Ints
from reportgen.feature_table import FeatureTable, Sample
from reportgen.stats.multivariate import nearest_others, unit_rows
from reportgen.stats.ranks import normal_scores
from reportgen.study.replicates import replicate_mark
from reportgen.study.study import MIN_SUBJECTS

USUAL_SPOTS, MOST_SPOTS = 4, 12
"""Of one specimen."""
CLEAR_GAP = 3.0
"""Twins lie apart from everyone else by this many times the usual gap between neighbours."""
MIN_SETS, MIN_SHARE_OF_TWINS = 3, 0.15
MOST_SCREENED, MOSTLY = 400, 0.75
T = TypeVar("T", int, str)
Twins = list[list[Sample]]


def _largest_set(samples: Sequence[Sample]) -> int:
    """A set of over half a group could be the group itself, as WT_rep1 to WT_rep3 are.

    Only the groups' sizes are seen. A search within the groups would find what it then tests.
    """
    sizes = Counter(sample.group for sample in samples if sample.group).values()
    compared = [n for n in sizes if n >= MIN_SUBJECTS] or sizes
    return min(min(compared, default=len(samples)) // 2, MOST_SPOTS)


def twins_by_name(table: FeatureTable) -> Twins:
    """Find sets such as P07_rep1 and P07_rep2, among samples that name no subject."""
    by_stem, most, largest = defaultdict(list), {}, _largest_set(table.samples)
    for sample in table.samples:
        if sample.subject == sample.name and (mark := replicate_mark(sample.name)):
            by_stem[mark.stem].append(sample)
            # Many bare numbers to one stem are a series, such as plate1_1 to plate1_9.
            most[mark.stem] = largest if mark.is_plain else min(largest, USUAL_SPOTS)
    sets = [own for stem, own in by_stem.items() if 1 < len(own) <= most[stem]]
    return sets if len(sets) > 1 else []


def _individual_patterns(values: Floats) -> Floats:
    """Weigh down what many samples share, such as a group's or a plate's effect."""
    z = normal_scores(values)
    z = unit_rows((z - z.mean(axis=0)).T).T
    wide = z.shape[1] > len(z)
    variances, axes = np.linalg.eigh(z @ z.T if wide else z.T @ z)
    variances = np.maximum(variances, 0)
    scores = axes * np.sqrt(variances) if wide else z @ axes
    return unit_rows(scores / np.sqrt(variances + 3 * variances.mean() + 1e-12))


class _Circles:
    """A sample's circle is itself and its neighbours up to the widest gap between them."""

    def __init__(self, table: FeatureTable) -> None:
        self._x, self._subjects = _individual_patterns(table.values), table.subjects
        self._largest = _largest_set(table.samples)
        self._reach = min((self._subjects.max() + 1) // 2, MOST_SPOTS)
        self._circle: dict[int, frozenset[int]] = {}
        self._gap: dict[int, float] = {}
        self._usual_gap = 0.0

    def _survey(self, wanted: Iterable[int]) -> None:
        if not (rows := sorted(set(wanted) - self._circle.keys())):
            return
        nearest, distances = nearest_others(self._x, self._subjects, self._reach, np.array(rows))
        ranks = np.arange(1, self._reach)
        # Among independent samples the kth gap shrinks as 1/k, and is exponential (Rényi 1953).
        gaps = np.diff(np.log(distances), axis=1) * ranks
        self._usual_gap = self._usual_gap or float(np.median(gaps) / np.log(2))
        gaps[:, ranks >= self._largest] = 0
        for row, own, others in zip(rows, gaps, nearest.tolist(), strict=True):
            self._circle[row] = frozenset([row, *others[: own.argmax() + 1]])
            self._gap[row] = own.max()

    def closed(self, rows: Sequence[int]) -> set[frozenset[int]]:
        """Return those circles of these rows that all their members share, behind a clear gap."""
        self._survey(rows)
        clear = CLEAR_GAP * self._usual_gap
        circles = {self._circle[row] for row in rows if self._gap[row] > clear}
        self._survey(row for circle in circles for row in circle)
        return {c for c in circles if all(self._circle[r] == c and self._gap[r] > clear for r in c)}

    def nearest(self, rows: Ints) -> list[frozenset[int]]:
        """Pair each of these rows with its nearest among them."""
        if len(np.unique(self._subjects[rows])) < 2:
            return []
        found = nearest_others(self._x[rows], self._subjects[rows], 1, np.arange(len(rows)))[0]
        return list(map(frozenset, np.column_stack([rows, rows[found[:, 0]]]).tolist()))


def joined(sets: Iterable[Iterable[T]]) -> list[list[T]]:
    """Join the sets that share a member."""
    members = [list(own) for own in sets]
    everyone = DisjointSet(member for own in members for member in own)
    for first, *others in members:
        for other in others:
            everyone.merge(first, other)
    return sorted(map(sorted, everyone.subsets()))


def twins_by_likeness(table: FeatureTable) -> Twins:
    """Find small sets that are each other's nearest, if the study has many."""
    table = table.in_content_order().one_per_subject()
    if len(np.unique(table.subjects)) < 2 * USUAL_SPOTS:
        return []

    circles, screened = _Circles(table), range(min(len(table), MOST_SCREENED))
    clear = circles.closed(screened)
    share = sum(row in screened for circle in clear for row in circle) / len(screened)
    if len(clear) < MIN_SETS or share < MIN_SHARE_OF_TWINS:
        return []
    found, groups = list(circles.closed(range(len(table)))), [s.group or "" for s in table.samples]
    # Sets that mix the groups are families or neighbours. Those that do not are replicates, and
    # then noisier ones are among the rest. Missing one can make a false difference, whereas
    # joining a stranger only loses power.
    if np.mean([len({groups[row] for row in own} - {""}) < 2 for own in found]) > MOSTLY:
        rest = np.setdiff1d(np.arange(len(table)), [row for own in found for row in own])
        for group in sorted({*groups}):
            found += circles.nearest(rest[np.array(groups)[rest] == group])
    return [[table.samples[row] for row in own] for own in joined(found)]


def find_twins(table: FeatureTable) -> Twins:
    """Names are the surer sign, so likeness counts only among the samples that they leave."""
    by_name = twins_by_name(table)
    named = {sample.name for own in by_name for sample in own[1:]}
    rest = [row for row, sample in enumerate(table.samples) if sample.name not in named]
    return by_name + twins_by_likeness(table.take(rest))
