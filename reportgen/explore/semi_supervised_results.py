"""What semi-supervised learning found, ready to be drawn. Proportions run from 0 to 1."""

from dataclasses import asdict, dataclass

import pandas as pd

SUPERVISED = "supervised"


@dataclass(frozen=True)
class HiddenLabelScore:
    """How one method called samples whose labels were hidden. UNDEFINED counts as wrong."""

    method: str
    """A graph method's name in the settings, or "supervised" (shrinkage LDA)."""
    accuracy: float
    """The share of hidden samples called correctly."""
    balanced_accuracy: float
    """That share within each group, averaged over the groups."""
    sensitivity: float
    """That average without the reference group; over all groups when there is no reference."""
    specificity: float | None
    """That share in the reference group; None without one."""
    undefined: float
    """The share that no label reached."""
    gain: float
    """Balanced accuracy minus the supervised model's, on the same folds."""
    gain_margin: float
    """A gain or loss smaller than this is within noise (95 %, allowing for the methods tried)."""
    helps: bool
    """The gain exceeds its margin."""
    hurts: bool
    """The loss exceeds its margin."""


@dataclass(frozen=True)
class LearningCurve:
    n_labelled: tuple[int, ...]
    """Labelled samples given to the methods (the mean over folds), rising."""
    accuracy: dict[str, tuple[float, ...]]
    """For each graph method and "supervised", the accuracy at each of those numbers."""


@dataclass(frozen=True)
class Ablation:
    """`bb_llgc` with one step of its feature extraction left out."""

    steps: str
    """One of all steps, without the t-test, without wavelets and entropy, without PCA."""
    accuracy: float
    """As in `HiddenLabelScore`."""
    sensitivity: float
    """As in `HiddenLabelScore`."""
    change: float
    """Accuracy minus that with all steps: negative when the missing step was of use."""
    within_noise: bool
    """The change is no larger than the folds' scatter explains."""


@dataclass(frozen=True)
class Evaluation:
    """The methods, measured by hiding the labels of whole subjects."""

    hidden_fraction: float
    """The share of labels hidden at a time, as really used."""
    rounds: int
    """How many times labels were hidden and called."""
    n_labelled: int
    """Labelled samples that took part: all, or a subsample of a large study."""
    n_unlabelled: int
    """Unlabelled samples that took part, likewise."""
    methods: tuple[HiddenLabelScore, ...]
    """The graph methods, in the order of the settings."""
    supervised: HiddenLabelScore
    """Shrinkage LDA on the feature table, given the same labels and no unlabelled sample."""
    chance: float
    """The balanced accuracy of guessing."""
    curve: LearningCurve
    """Accuracy against the number of labelled samples."""
    ablations: tuple[Ablation, ...]
    """All steps first; empty when `bb_llgc` is not among the methods."""

    @property
    def best(self) -> HiddenLabelScore:
        """The graph method with the highest balanced accuracy."""
        return max(self.methods, key=lambda method: method.balanced_accuracy)

    @property
    def unlabelled_help(self) -> bool:
        """The section's conclusion: a graph method beats the supervised model beyond noise."""
        return any(method.helps for method in self.methods)


@dataclass(frozen=True)
class Calls:
    """One method's calls, in the order of `SemiSupervised.unlabelled`."""

    method: str
    """Its name in the settings."""
    assigned: tuple[str, ...]
    """A group, or "UNDEFINED" where no label reached the sample."""
    scores: tuple[float | None, ...]
    """The called group's share of the evidence, up to 1; no probability. None if UNDEFINED."""


@dataclass(frozen=True)
class SemiSupervised:
    groups: tuple[str, ...]
    """The groups, the reference first."""
    has_reference: bool
    """The first group is a reference, so that there is a specificity."""
    n_labelled: int
    """Labelled samples in the study."""
    unlabelled: tuple[str, ...]
    """The samples without a label; may be empty."""
    unaligned: tuple[str, ...]
    """Those of them that no method calls, because a spectrum could not be aligned."""
    calls: tuple[Calls, ...]
    """One per graph method; every unlabelled sample has a call from each."""
    n_unanimous: int
    """Unlabelled samples that every method put in the same group."""
    n_graphs: int
    """Graphs the unlabelled samples were shared among: 1, unless the study is large."""
    n_labelled_used: int
    """Labelled samples in each graph: all, or a subsample of a large study."""
    evaluation: Evaluation | None
    """None when a group has under three labelled subjects, which is too few to hide any."""

    def summary(self) -> dict[str, dict[str, float | None]]:
        if not self.evaluation:
            return {calls.method: {"accuracy": None, "sensitivity": None} for calls in self.calls}
        return {
            m.method: {"accuracy": m.accuracy, "sensitivity": m.sensitivity}
            for m in (*self.evaluation.methods, self.evaluation.supervised)
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables by file stem; one that would be empty is left out."""
        columns: dict[str, object] = {"sample": self.unlabelled}
        for calls in self.calls:
            columns |= {calls.method: calls.assigned, f"{calls.method}_score": calls.scores}
        tables = {"unlabelled": pd.DataFrame(columns)}
        if measured := self.evaluation:
            curve = {"labelled": measured.curve.n_labelled} | measured.curve.accuracy
            methods = (*measured.methods, measured.supervised)
            tables |= {
                "semi_supervised": pd.DataFrame(map(asdict, methods)),
                "semi_supervised_curve": pd.DataFrame(curve),
                "semi_supervised_steps": pd.DataFrame(map(asdict, measured.ablations)),
            }
        return {stem: table for stem, table in tables.items() if not table.empty}
