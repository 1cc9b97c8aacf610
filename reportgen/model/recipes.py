"""From the classifier settings to what validation should try."""

from collections.abc import Sequence

from reportgen.classify.classifier import LEADING_FEATURES, PANEL_SIZES, Recipe, Selection
from reportgen.outcomes.groups import Groups
from reportgen.stats.outcome import Outcome
from reportgen.study.settings import Settings
from reportgen.validate.cohort import Aim, Cohort
from reportgen.validate.leave_one_out import K_VALUES

AUTO_K = (3, 5, 7)
SUBJECTS_FOR_A_FOREST = 300
"""With fewer it loses to LDA, by up to 15 points."""
PUBLISHED_K, PUBLISHED_FOLDS = 3, 10
"""Of the clique pipeline."""


def n_folds(settings: Settings) -> int:
    if settings.classifier.folds != "auto":
        return settings.classifier.folds
    return PUBLISHED_FOLDS if settings.features.method == "clique" else 5


def selection(settings: Settings, *, linear: bool) -> Selection:
    wanted = settings.classifier
    most = None if wanted.max_features == "auto" else wanted.max_features
    rule = wanted.selection
    if rule == "auto":
        if wanted.panel_mz:
            rule = "all"
        elif settings.features.method == "clique":
            rule = "t_test"
        else:
            rule = "all" if linear else "wilcoxon"
    if rule == "wilcoxon" or (rule == "all" and most):
        return Selection("wilcoxon", most or LEADING_FEATURES)
    return Selection(rule, most)


def aim(settings: Settings, outcome: Outcome) -> Aim | None:
    wanted = settings.classifier
    if not (isinstance(outcome, Groups) and len(outcome.names) == 2):
        return None
    if wanted.specificity:
        return Aim(0, wanted.specificity)
    return Aim(1, wanted.sensitivity) if wanted.sensitivity else None


def recipes(settings: Settings, n_features: int, cohort: Cohort) -> tuple[Recipe, ...]:
    """Return the recipes to choose among; where LDA is one of them, it comes first."""
    if not isinstance(cohort.outcome, Groups):
        return (Recipe("ridge"),)
    method, k = settings.classifier.method, settings.classifier.k
    linear, neighbours = selection(settings, linear=True), selection(settings, linear=False)
    if method == "lda" or method == "logistic" or method == "forest":
        return (Recipe(method, linear),)
    ks: Sequence[int] = AUTO_K
    if k != "auto":
        ks = [k]
    elif method == "knn":
        ks = K_VALUES
    elif method == "kernel_knn" and settings.features.method == "clique":
        ks = [PUBLISHED_K]
    if method != "auto":
        return tuple(Recipe(method, neighbours, k) for k in ks)
    chooses_features = settings.classifier.selection == "auto" and linear == Selection()
    panels = PANEL_SIZES if chooses_features and not settings.classifier.panel_mz else ()
    # The few probabilities of a vote are too coarse for a cut-off.
    ks = () if aim(settings, cohort.outcome) else ks
    forests = [Recipe("forest", linear)] if cohort.n_units >= SUBJECTS_FOR_A_FOREST else []
    return (
        Recipe("lda", linear),
        *(Recipe("lda", Selection("wilcoxon", size)) for size in panels if size < n_features),
        *(Recipe("knn", neighbours, k) for k in ks),
        *(Recipe("kernel_knn", neighbours, k) for k in ks),
        *forests,
    )
