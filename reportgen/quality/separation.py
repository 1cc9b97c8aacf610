"""Were the groups measured apart, in time or in batches?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from reportgen.arrays import Floats, Ints, Mask
from reportgen.quality.association import SHUFFLES, Association, with_categories, with_numbers

STRONG, PROOF_P, SIGN_P = 0.5, 0.01, 0.05
NEARLY_WHOLE = 0.8

Place = Callable[[Mask], Mask]
"""Given a group's members, marks all samples that were measured where they were."""


@dataclass(frozen=True)
class Separation:
    strength: float
    p: float
    apart: bool
    """Enough to call the study confounded."""
    group: str | None = None
    """The group that stands apart, where the study as a whole does not."""


def _agreement(members: Mask, placed: Mask) -> float:
    """Return phi squared, which is 1 when the place holds the whole group and nothing else."""
    spread = members.var() * placed.var()
    excess = max((members & placed).mean() - members.mean() * placed.mean(), 0)
    return float(excess**2 / spread) if spread else 0.0


def _judge(
    overall: Association,
    labels: Ints,
    groups: Sequence[str],
    places: Sequence[Place],
    rng: np.random.Generator,
) -> Separation:
    """Judge the whole study, and then each group against the rest.

    The overall measure misses a small group, one of many, and one measured between two halves of
    another, however completely it stands apart.
    """
    if overall.strength >= STRONG and overall.p < PROOF_P:
        return Separation(overall.strength, overall.p, apart=True)

    def loneliest(shuffled: Ints) -> tuple[float, int]:
        members = {int(group): shuffled == group for group in np.unique(labels)}
        return max((_agreement(m, place(m)), g) for g, m in members.items() for place in places)

    strength, group = loneliest(labels)
    if strength >= NEARLY_WHOLE:
        shuffles = (loneliest(rng.permutation(labels))[0] for _ in range(SHUFFLES))
        as_lonely = (found for found in shuffles if found >= strength - 1e-12)
        # Past so many, p can no longer come under the limit.
        p = (1 + len([*islice(as_lonely, int(SIGN_P * (1 + SHUFFLES)))])) / (1 + SHUFFLES)
        if p <= SIGN_P:
            return Separation(strength, p, True, groups[group] if len(groups) > 2 else None)
    return Separation(overall.strength, overall.p, apart=False)


def in_time(
    seconds: Floats, labels: Ints, groups: Sequence[str], rng: np.random.Generator
) -> Separation | None:
    if not (overall := with_numbers(seconds, labels)):
        return None
    known = ~np.isnan(seconds)
    seconds = seconds[known]

    def span(strays_at_each_end: float) -> Place:
        def place(members: Mask) -> Mask:
            own = np.sort(seconds[members])
            strays = int(strays_at_each_end * len(own))
            return np.asarray((seconds >= own[strays]) & (seconds <= own[-1 - strays]))

        return place

    return _judge(overall, labels[known], groups, [span(0), span(0.05)], rng)


def in_batches(
    batches: Sequence[str | None], labels: Ints, groups: Sequence[str], rng: np.random.Generator
) -> Separation | None:
    if not (overall := with_categories(batches, labels, rng)):
        return None
    codes = pd.factorize(np.array(batches, dtype=object))[0]
    known = codes >= 0
    codes = codes[known]

    def own_batches(members: Mask) -> Mask:
        return np.asarray((np.bincount(codes, members) > np.bincount(codes) / 2)[codes])

    return _judge(overall, labels[known], groups, [own_batches], rng)
