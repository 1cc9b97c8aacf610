"""Folds and subsamples that keep a subject's samples together."""

import numpy as np

from reportgen.arrays import Ints, Mask, numbered


def membership(labels: Ints, subjects: Ints) -> tuple[Mask, Ints]:
    """Return which groups each subject has samples in, and each sample's row in that table."""
    rows = np.unique(subjects, return_inverse=True)[1]
    table = np.zeros((rows.max() + 1, labels.max() + 1), dtype=bool)
    table[rows, labels] = True
    return table, rows


def subjects_per_group(labels: Ints, subjects: Ints) -> Ints:
    return np.asarray(membership(labels, subjects)[0].sum(axis=0))


def subject_folds(
    labels: Ints,
    subjects: Ints,
    n_folds: int,
    rng: np.random.Generator,
    batches: Ints | None = None,
) -> Ints:
    """Return a fold number per sample. Subjects are dealt like cards, by group and then batch."""
    table, rows = membership(labels, subjects)
    folds, batch = np.empty(len(table), dtype=np.intp), np.zeros(len(table), dtype=np.intp)
    if batches is not None:
        batch[rows] = numbered(batches)
    folds[np.lexsort((rng.random(len(table)), batch, *table.T))] = np.arange(len(table)) % n_folds
    return folds[rows]


def subsample(labels: Ints, subjects: Ints, most: int, rng: np.random.Generator) -> Ints:
    """Return the rows of at most about `most` subjects; small groups are kept whole."""
    table, rows = membership(labels, subjects)
    if len(table) <= most:
        return np.arange(len(labels))
    stratum = np.unique(table, axis=0, return_inverse=True)[1].ravel()
    place = np.empty(len(table), dtype=np.intp)
    for members in (np.flatnonzero(stratum == s) for s in np.unique(stratum)):
        place[members] = rng.permutation(len(members))
    # Ten of each group at the least, so that a study of many groups can still be folded.
    return np.flatnonzero(place[rows] < max(10, np.sort(place)[most]))
