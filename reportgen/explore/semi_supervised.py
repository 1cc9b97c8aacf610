"""Can the samples that have no diagnosis be called, and do they help?"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reportgen.arrays import Floats, Ints
from reportgen.explore import hidden_labels
from reportgen.explore.graphs import UNLABELLED
from reportgen.explore.learners import Learner, graph_learner, supervised_learner
from reportgen.explore.semi_supervised_results import (
    SUPERVISED,
    Calls,
    Evaluation,
    SemiSupervised,
)
from reportgen.study.settings import SemiSupervisedSettings
from reportgen.study.study import UNDEFINED
from reportgen.validate.folds import subjects_per_group, subsample

MAX_LABELLED, MAX_UNLABELLED = 300, 300


def learn_from_unlabelled(
    values: Floats,
    profiles: NDArray[np.floating],
    samples: Sequence[str],
    subjects: ArrayLike,
    labels: Ints,
    groups: Sequence[str],
    has_reference: bool,
    settings: SemiSupervisedSettings,
    seed: int,
    unaligned: Sequence[str] = (),
) -> SemiSupervised:
    """Call the samples labelled -1 by each graph method, and measure the methods.

    `values` is the plain feature table and `profiles` the processed spectra on one grid, each with
    a row per sample. `labels` index `groups`, every one of which has a labelled sample. The samples
    named in `unaligned` join no graph, and so are UNDEFINED.
    """
    rng = np.random.default_rng(seed)
    subject_numbers = np.unique(subjects, return_inverse=True)[1]
    known, unknown = np.flatnonzero(labels != UNLABELLED), np.flatnonzero(labels == UNLABELLED)
    used = known[subsample(labels[known], known, MAX_LABELLED, rng)]
    usable = unknown[~np.isin(samples, unaligned)[unknown]]
    n_graphs = max(1, math.ceil(len(usable) / MAX_UNLABELLED))

    methods: tuple[str, ...] = tuple(dict.fromkeys(settings.methods))
    calls = np.full((len(methods), len(labels)), UNLABELLED)
    scores = np.zeros(calls.shape)
    for share in np.array_split(rng.permutation(usable), n_graphs):
        rows = np.union1d(used, share)
        spectra = np.asarray(profiles[rows])
        learners = {method: graph_learner(method, values[rows], spectra) for method in methods}
        for i, learn in enumerate(learners.values()):
            calls[i, rows], scores[i, rows] = learn(labels[rows])
    calls, scores = calls[:, unknown], scores[:, unknown]

    evaluation = None
    if (
        subjects_per_group(labels[used], subject_numbers[used]).min()
        > hidden_labels.MIN_GIVEN_SUBJECTS
    ):
        # The graphs are alike, so the last one built stands for all.
        learners[SUPERVISED] = supervised_learner(values[rows])
        trial = hidden_labels.Trial.plan(
            labels[rows], subject_numbers[rows], settings.hidden_fraction, rng
        )
        evaluation = _evaluate(trial, learners, spectra, has_reference, rng)
    return SemiSupervised(
        groups=tuple(groups),
        has_reference=has_reference,
        n_labelled=len(known),
        unlabelled=tuple(samples[i] for i in unknown.tolist()),
        unaligned=tuple(unaligned),
        calls=tuple(_named(m, calls[i], scores[i], groups) for i, m in enumerate(methods)),
        n_unanimous=int(((calls == calls[0]) & (calls != UNLABELLED)).all(axis=0).sum()),
        n_graphs=n_graphs,
        n_labelled_used=len(used),
        evaluation=evaluation,
    )


def _named(method: str, calls: Ints, scores: Floats, groups: Sequence[str]) -> Calls:
    return Calls(
        method,
        tuple(UNDEFINED if call == UNLABELLED else groups[call] for call in calls),
        tuple(float(score) or None for score in scores),
    )


def _evaluate(
    trial: hidden_labels.Trial,
    learners: Mapping[str, Learner],
    profiles: Floats,
    has_reference: bool,
    rng: np.random.Generator,
) -> Evaluation:
    hits = {method: trial.run(learn) for method, learn in learners.items()}
    rows = {m: hidden_labels.performance(m, trial, hits, has_reference) for m in learners}
    n_labelled = int((trial.labels != UNLABELLED).sum())
    return Evaluation(
        hidden_fraction=float(trial.hidden.sum(axis=1).mean() / n_labelled),
        rounds=len(trial.hidden),
        n_labelled=n_labelled,
        n_unlabelled=len(trial.labels) - n_labelled,
        supervised=rows.pop(SUPERVISED),
        methods=tuple(rows.values()),
        chance=1 / (int(trial.labels.max()) + 1),
        curve=hidden_labels.learning_curve(trial, learners, hits, rng),
        ablations=hidden_labels.ablations(trial, profiles, hits["bb_llgc"], has_reference)
        if "bb_llgc" in hits
        else (),
    )
