"""The classifiers of the comparison. Only this needs scikit-learn, which is slow to load."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA, KernelPCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from reportgen.arrays import Floats, Ints
from reportgen.classify import estimators
from reportgen.classify.classifier import LEADING, Training
from reportgen.classify.forest import fit_forest
from reportgen.study.settings import ClassifierName, ComparisonSettings

COMPONENTS = 20
ON_ALL_FEATURES = ("lda", "logistic", "svm", "src", "forest")
"""The others drown in features that say nothing, and get the leading ones."""


def make_estimator(method: ClassifierName, n_groups: int, seed: int) -> Any:
    """Return an unfitted estimator, for features that are already on a common scale."""
    return {
        "knn": estimators.ProbabilisticKNN(standardize=False),
        "kernel_knn": estimators.KernelKNN(standardize=False),
        "lda": estimators.ShrinkageLDA(weighted=True),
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


def calls(training: Training, values: Floats, settings: ComparisonSettings, seed: int) -> Ints:
    known, new = training.standardised, training.standardise(values)
    leading: Ints | slice = slice(None)
    if settings.reduction == "none":
        leading = training.columns(LEADING)
    else:
        known, new = _reduce(known, new, settings.reduction)
    found = []
    for method in settings.methods:
        used = slice(None) if method in ON_ALL_FEATURES else leading
        if method == "forest":
            found.append(
                fit_forest(known, training.labels, training.n_groups).scores(new).argmax(1)
            )
            continue
        estimator = make_estimator(method, len(np.unique(training.labels)), seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            found.append(estimator.fit(known[:, used], training.labels).predict(new[:, used]))
    return np.array(found)


def inputs(method: str, reduction: str, n_features: int) -> str:
    if reduction != "none":
        kind = "kernel " if reduction == "kernel_pca" else ""
        return f"up to {COMPONENTS} {kind}principal components"
    everything = method in ON_ALL_FEATURES or n_features <= (LEADING.most or 0)
    return f"all {n_features} features" if everything else f"the leading {LEADING.most} features"
