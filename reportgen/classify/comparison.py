"""Other classifiers, untuned, on the same folds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import PCA, KernelPCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from reportgen.arrays import Floats, Ints
from reportgen.classify import estimators, metrics
from reportgen.classify.classifier import LEADING, Training
from reportgen.classify.cohort import Candidate, Cohort
from reportgen.classify.margins import within_noise
from reportgen.classify.splitters import Split
from reportgen.study.settings import ClassifierName, ComparisonSettings
from reportgen.work import Work

MOST_SUBJECTS = 400
CALLS_WANTED = 150
"""The folds are repeated until each method has called so many subjects."""
COMPONENTS = 20
ON_ALL_FEATURES = ("lda", "logistic", "svm", "src")
"""The others drown in features that say nothing, and get the leading ones."""


@dataclass(frozen=True)
class MethodScore:
    method: str
    balanced_accuracy: float
    interval: metrics.Interval
    within_noise_of_best: bool
    inputs: str
    """What it was given, in words."""


@dataclass(frozen=True)
class Comparison:
    scores: tuple[MethodScore, ...]
    """Best first."""
    subjects: int
    """How many took part; a large study is subsampled."""


def make_estimator(method: ClassifierName, n_groups: int, seed: int) -> Any:
    """Return an unfitted estimator, for features that are already on a common scale."""
    return {
        "knn": estimators.ProbabilisticKNN(standardize=False),
        "kernel_knn": estimators.KernelKNN(standardize=False),
        "lda": estimators.ShrinkageLDA(),
        "logistic": LogisticRegression(class_weight="balanced", max_iter=2000),
        "svm": SVC(class_weight="balanced"),
        "naive_bayes": GaussianNB(priors=np.full(n_groups, 1 / n_groups), var_smoothing=1e-3),
        "neural_network": MLPClassifier(
            (16,), solver="lbfgs", alpha=1.0, max_iter=100, random_state=seed
        ),
        "src": estimators.SparseRepresentation(standardize=False),
    }[method]


def _reduce(training: Floats, new: Floats, reduction: str) -> tuple[Floats, Floats]:
    n = min(COMPONENTS, len(training) - 1, training.shape[1])
    reducer = (
        PCA(n, svd_solver="full")
        if reduction == "pca"
        else KernelPCA(n, kernel="rbf", eigen_solver="dense")
    )
    components = reducer.fit_transform(training)
    # One common divisor: scaling each component would blow the last ones' noise up.
    scale = components.std() or 1.0
    return components / scale, reducer.transform(new) / scale


def _calls(training: Training, values: Floats, settings: ComparisonSettings, seed: int) -> Ints:
    known, new = training.standardised, training.standardise(values)
    leading: Ints | slice = slice(None)
    if settings.reduction == "none":
        leading = training.columns(LEADING)
    else:
        known, new = _reduce(known, new, settings.reduction)
    calls = []
    for method in settings.methods:
        used = slice(None) if method in ON_ALL_FEATURES else leading
        estimator = make_estimator(method, len(np.unique(training.labels)), seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            calls.append(estimator.fit(known[:, used], training.labels).predict(new[:, used]))
    return np.array(calls)


def _inputs(method: str, reduction: str, n_features: int) -> str:
    if reduction != "none":
        return f"up to {COMPONENTS} {'kernel ' * (reduction == 'kernel_pca')}principal components"
    everything = method in ON_ALL_FEATURES or n_features <= (LEADING.most or 0)
    return f"all {n_features} features" if everything else f"the leading {LEADING.most} features"


def compare_classifiers(
    candidate: Candidate,
    cohort: Cohort,
    splits: Sequence[Split],
    settings: ComparisonSettings,
    rng: np.random.Generator,
    work: Work,
) -> Comparison:
    cohort = candidate.within(cohort).subsampled(MOST_SUBJECTS, rng)
    repeats = min(splits[-1].repeat + 1, -(-CALLS_WANTED // cohort.n_subjects))
    splits = [
        Split(s.repeat, *(np.intersect1d(rows, cohort.rows) for rows in (s.training, s.held_out)))
        for s in splits
        if s.repeat < repeats and np.isin(s.held_out, cohort.rows).any()
    ]
    seed = int(rng.integers(2**31))
    scores = np.full((len(settings.methods), repeats, len(cohort.labels), cohort.n_groups), np.nan)
    for split in work.track(splits, "Comparing classifiers", len(splits)):
        training = candidate.training(cohort.on(split.training))
        calls = _calls(training, candidate.values[split.held_out], settings, seed)
        scores[:, split.repeat, split.held_out] = np.eye(cohort.n_groups)[calls]

    accuracy = metrics.balanced_accuracy(scores, cohort.labels, cohort.weights).mean(axis=1)
    order = np.argsort(-accuracy, kind="stable")
    close = within_noise(scores, cohort, splits, int(order[0]))
    ranked = tuple(
        MethodScore(
            settings.methods[i],
            float(accuracy[i]),
            metrics.cross_validation_interval(accuracy[i], cohort.effective_sizes),
            bool(close[i]),
            _inputs(settings.methods[i], settings.reduction, candidate.values.shape[1]),
        )
        for i in order
    )
    return Comparison(ranked, cohort.n_subjects)
