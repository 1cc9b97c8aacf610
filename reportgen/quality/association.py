"""How strongly the groups go with something else that is known of the samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from reportgen.arrays import Floats, Ints
from reportgen.stats.multivariate import cramers_v2
from reportgen.stats.ranks import explained_share, mid_ranks

SHUFFLES, MOST_SHUFFLED = 1999, 500
"""With more samples than that, the chi-squared distribution serves as well."""


@dataclass(frozen=True)
class Association:
    strength: float
    """From 0 to 1: the explained share of the ranks' variance, or Cramér's V squared."""
    p: float


def with_numbers(numbers: Floats, labels: Ints) -> Association | None:
    """Kruskal-Wallis. None where there is nothing to compare."""
    known = ~np.isnan(numbers)
    numbers, labels = numbers[known], labels[known]
    n_groups = len(np.unique(labels))
    if n_groups < 2 or not np.ptp(numbers):
        return None
    share = float(explained_share(mid_ranks(numbers[:, None]), labels)[0])
    return Association(share, float(chdtrc(n_groups - 1, share * (len(labels) - 1))))


def with_categories(
    categories: Sequence[str | None], labels: Ints, rng: np.random.Generator
) -> Association | None:
    """Pearson's chi-squared, with a p from shuffles, since tables of batches are sparse."""
    codes = pd.factorize(np.array(categories, dtype=object))[0]
    codes, labels = codes[codes >= 0], np.unique(labels[codes >= 0], return_inverse=True)[1]
    if not len(codes) or not min(codes.max(), labels.max()):
        return None
    observed = float(cramers_v2(codes, labels))
    if len(codes) > MOST_SHUFFLED:
        chi_squared = observed * len(codes) * min(codes.max(), labels.max())
        return Association(observed, float(chdtrc(codes.max() * labels.max(), chi_squared)))
    shuffled = rng.permuted(np.tile(labels, (SHUFFLES, 1)), axis=1)
    by_chance = np.concatenate([cramers_v2(codes, part) for part in np.array_split(shuffled, 20)])
    return Association(observed, float(1 + (by_chance >= observed - 1e-12).sum()) / (1 + SHUFFLES))
