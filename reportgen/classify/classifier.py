"""A classifier: feature selection, scaling and a rule, all fitted on the same samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal

import numpy as np
from scipy.special import fdtri

from reportgen.arrays import Floats, Ints
from reportgen.classify.forest import TREES, TREES_TO_CHOOSE_BY, Forest, fit_forest
from reportgen.classify.linear import Linear, fit_logistic, fit_weighted_lda
from reportgen.classify.neighbours import Neighbours
from reportgen.classify.ridge import Ridge, fit_ridge
from reportgen.stats.ranks import by_wilcoxon, f_ratios, t_test_p
from reportgen.stats.scaling import Scaling, knees_of, signed_root, soft_log

LEADING_FEATURES = 30
PANEL_SIZES = (1, 3, 10)
GAP_IN_F = 2.0
T_TEST_LEVEL = 0.05
NO_CALL = -1


@dataclass(frozen=True)
class Selection:
    rule: Literal["wilcoxon", "t_test", "all"] = "all"
    most: int | None = None


LEADING = Selection("wilcoxon", LEADING_FEATURES)


@dataclass(frozen=True)
class Recipe:
    method: Literal["knn", "kernel_knn", "lda", "logistic", "forest", "ridge"]
    selection: Selection = Selection()
    k: int = 0

    @property
    def name(self) -> str:
        """The method, or "panel" for LDA on a few leading features."""
        few = self.selection.rule == "wilcoxon" and self.selection.most in PANEL_SIZES
        return "panel" if self.method == "lda" and few else self.method

    @property
    def has_neighbours(self) -> bool:
        return self.method in ("knn", "kernel_knn")


@dataclass(frozen=True, eq=False)
class Classifier:
    recipe: Recipe
    columns: Ints
    scaling: Scaling
    rule: Linear | Neighbours | Forest | Ridge
    knees: Floats | None
    """None in a stored model that was trained on square roots."""
    cut_off: float | None = None
    """A higher last score is called the second group, or of high risk."""

    def predict(self, values: Floats) -> Floats:
        """Return each row's probabilities, or its one score, from the values of all features."""
        used = values[:, self.columns]
        evened = signed_root(used) if self.knees is None else soft_log(used, self.knees)
        return self.rule.predict(self.scaling.apply(evened))


def leads(probabilities: Floats) -> Floats:
    """Return how far the likeliest group leads the next."""
    ranked = np.sort(probabilities, axis=-1)
    return np.asarray(ranked[..., -1] - ranked[..., -2])


def assign(probabilities: Floats, p_diff: float) -> Ints:
    """Return the likeliest group, or NO_CALL where it leads by less than `p_diff`."""
    return np.where(leads(probabilities) >= p_diff, probabilities.argmax(axis=-1), NO_CALL)


def fit_quantity(
    values: Floats, target: Floats, log_shift: float | None
) -> tuple[Classifier, Floats]:
    """Fit ridge regression on the classifiers' scale. Also return each row's left-out score."""
    knees = knees_of(values)
    logs = soft_log(values, knees)
    scaling = Scaling.fit(logs)
    rule, left_out = fit_ridge(scaling.apply(logs), target, log_shift)
    return Classifier(Recipe("ridge"), np.arange(values.shape[1]), scaling, rule, knees), left_out


class Training:
    """Labelled samples, and what several recipes fitted on them have in common."""

    def __init__(self, values: Floats, labels: Ints, n_groups: int) -> None:
        self.values, self.labels, self.n_groups = values, labels, n_groups
        self.knees = knees_of(values)
        logs = soft_log(values, self.knees)
        self.scaling = Scaling.fit(logs)
        self.standardised = self.scaling.apply(logs)

    @cached_property
    def _wilcoxon_order(self) -> Ints:
        return by_wilcoxon(self.values, self.labels)

    @cached_property
    def _t_test_passes(self) -> Ints:
        """The features that pass, best first; the best one alone where none does."""
        p = t_test_p(self.values, self.labels)
        return np.argsort(p, kind="stable")[: max(int((p < T_TEST_LEVEL).sum()), 1)]

    @cached_property
    def _falling_f(self) -> tuple[Floats, float]:
        """The features' F, and the F that chance reaches in one study of twenty."""
        ratios, between, within = f_ratios(self.standardised, self.labels)
        return np.sort(ratios)[::-1], fdtri(between, within, 1 - T_TEST_LEVEL / len(ratios))

    def stands_out(self, recipe: Recipe) -> bool:
        """Whether this is a panel that leaves out no clear marker, nor any near its weakest."""
        size = recipe.selection.most or 0
        if recipe.name != "panel" or size >= self.values.shape[1]:
            return False
        ratios, by_chance = self._falling_f
        return bool(ratios[size] < min(ratios[size - 1] / GAP_IN_F, by_chance))

    def columns(self, selection: Selection) -> Ints:
        if selection.rule == "all":
            return np.arange(self.values.shape[1])
        order = self._wilcoxon_order if selection.rule == "wilcoxon" else self._t_test_passes
        return np.sort(order[: selection.most])

    def leading_columns(self, selection: Selection) -> Ints:
        """Return the features used or, where all are, the leading ones."""
        return self.columns(LEADING if selection.rule == "all" else selection)

    def standardise(self, values: Floats) -> Floats:
        return self.scaling.apply(soft_log(values, self.knees))

    def _rule(self, recipe: Recipe, columns: Ints, trees: int) -> Linear | Neighbours | Forest:
        x = self.standardised.take(columns, axis=1)
        if recipe.method == "forest":
            return fit_forest(x, self.labels, self.n_groups, trees)
        if not recipe.has_neighbours:
            fit = fit_weighted_lda if recipe.method == "lda" else fit_logistic
            return fit(x, self.labels, self.n_groups)
        return Neighbours(x, self.labels, self.n_groups, recipe.k, recipe.method == "kernel_knn")

    def fit(
        self, recipe: Recipe, sharpness: float = 1.0, cut_off: float | None = None
    ) -> Classifier:
        columns = self.columns(recipe.selection)
        rule = self._rule(recipe, columns, TREES)
        if not isinstance(rule, Neighbours):
            rule = replace(rule, sharpness=sharpness)
        scaling = Scaling(self.scaling.mean[columns], self.scaling.sd[columns])
        return Classifier(recipe, columns, scaling, rule, self.knees[columns], cut_off)

    def scores(self, recipes: Sequence[Recipe], values: Floats) -> Floats:
        """Return uncalibrated scores of new samples: recipes by samples by groups."""
        x = self.standardise(values)
        scores = []
        # Nearest-neighbour recipes on the same features share one search.
        for _, alike in groupby(recipes, lambda r: r.selection if r.has_neighbours else r):
            first, *others = alike
            columns = self.columns(first.selection)
            rule = self._rule(first, columns, TREES_TO_CHOOSE_BY)
            if not isinstance(rule, Neighbours):
                scores += [rule.scores(x[:, columns])] * (1 + len(others))
            else:
                found = rule.search(x[:, columns], max(r.k for r in recipes) + 1)
                scores += [found.vote(r.k, r.method == "kernel_knn") for r in (first, *others)]
        return np.array(scores)
