"""The graph methods and their supervised rival, each set up on the data it works from."""

from collections.abc import Callable

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.classify.estimators import ShrinkageLDA
from reportgen.explore.graphs import LLGC, UNLABELLED, BarebonesLLGC, GraphMethod, SparseGraph
from reportgen.explore.multi_step import MultiStepFeatures
from reportgen.stats.multivariate import standardised_roots

Learner = Callable[[Ints], tuple[Ints, Floats]]
"""From labels, some of them -1, to every sample's call (-1 for none) and its score."""


def graph_learner(method: str, values: Floats, profiles: Floats) -> Learner:
    if method == "bb_llgc":
        return multi_step_learner(profiles, MultiStepFeatures())
    if method == "llgc":
        return _on_one_graph(LLGC(), standardised_roots(values))
    return _on_one_graph(SparseGraph(), profiles.astype(float))


def multi_step_learner(profiles: Floats, steps: MultiStepFeatures) -> Learner:
    """These features depend on the labels, so they are extracted anew for every set of them."""
    return lambda labels: _calls(BarebonesLLGC().fit(steps.fit_transform(profiles, labels), labels))


def supervised_learner(values: Floats) -> Learner:
    def learn(labels: Ints) -> tuple[Ints, Floats]:
        given = labels != UNLABELLED
        scaled = standardised_roots(values, like=values[given])
        lda = ShrinkageLDA().fit(scaled[given], labels[given])
        return lda.predict(scaled), lda.predict_proba(scaled).max(axis=1)

    return learn


def _on_one_graph(method: GraphMethod, x: Floats) -> Learner:
    graph = method.graph(x)
    return lambda labels: _calls(method.fit_graph(graph, labels))


def _calls(fitted: GraphMethod) -> tuple[Ints, Floats]:
    return fitted.transduction_, np.max(fitted.label_distributions_, axis=1)
