"""Which groups are compared with which."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from reportgen.arrays import Ints, Mask

MOST_GROUPS_IN_PAIRS = 4
THE_REST = "all other groups pooled"


def sides(
    labels: Ints, groups: Sequence[str], reference: str | None = None
) -> Iterator[tuple[str, str, Mask, Mask]]:
    """Yield each pair of groups or, where they are many, the reference or the rest against each."""
    if len(groups) <= MOST_GROUPS_IN_PAIRS:
        for a, b in combinations(range(len(groups)), 2):
            yield groups[a], groups[b], labels == a, labels == b
    elif reference in groups:
        a = groups.index(reference)
        for b in (b for b in range(len(groups)) if b != a):
            yield groups[a], groups[b], labels == a, labels == b
    else:
        for b, group in enumerate(groups):
            yield THE_REST, group, labels != b, labels == b
