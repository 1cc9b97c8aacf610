"""Do the spectra add to what the clinic uses now?

The spectra are made one held-out score. A small rule on that score and the clinical values is then
compared with one on the clinical values alone, on the same subjects and folds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from reportgen.arrays import Floats, Ints, numbered
from reportgen.outcomes.groups import Groups, roc
from reportgen.outcomes.quantities import Quantity
from reportgen.stats.held_out import HeldOut, Source
from reportgen.stats.intervals import Estimate, jackknife_error
from reportgen.stats.overlap import overlap_weights
from reportgen.stats.scaling import Scaling, log_shift, shifted_log
from reportgen.validate.splitters import Split

JACKKNIFE_PARTS = 30


@dataclass(frozen=True)
class Term:
    """A number, its logarithm after a shift, or whether a category has one value."""

    column: str
    log_shift: float | None = None
    value: str | None = None

    def of(self, clinical: pd.DataFrame) -> Floats:
        cells = clinical[self.column]
        if self.value is not None:
            return np.asarray((cells == self.value).where(cells.notna()), dtype=float)
        return shifted_log(cells.to_numpy(float), self.log_shift)


@dataclass(frozen=True, eq=False)
class Gain:
    source: Source
    samples: int
    clinical: float
    spectra: float
    both: float
    gain: Estimate
    """Of both over the clinical values alone."""
    curves: tuple[Floats, ...]
    """With two groups, the ROC curves of the clinical values and of both."""
    is_credible: bool = True
    """False under any verdict but `difference`: the gain may then be that of a batch."""

    @property
    def rounded(self) -> Estimate:
        """The gain as a reader would work it out from the two figures, to two decimals."""
        value = round(self.both, 2) - round(self.clinical, 2)
        return Estimate(value, (min(self.gain.low, value), max(self.gain.high, value)))

    @property
    def adds(self) -> bool:
        return self.is_credible and self.gain.low > 0


@dataclass(frozen=True, eq=False)
class AddedValue:
    figure: str
    """Such as "auc"."""
    columns: tuple[str, ...]
    gains: tuple[Gain, ...]
    """By source, the strongest first."""
    terms: tuple[Term, ...]
    weights: Floats
    """Of the combined rule, by score: the constant, the terms, and then the spectra's own."""
    left_out: int
    """Training samples that lack a clinical value."""
    log_shift: float | None
    """Where the rule predicts log(outcome + shift)."""

    def in_doubt(self) -> "AddedValue":
        return replace(self, gains=tuple(replace(gain, is_credible=False) for gain in self.gains))


@dataclass(frozen=True, eq=False)
class Trial:
    """Held-out samples with their clinical values. A split's training rows are those of
    cross-validation, and its held-out rows are these."""

    held: HeldOut
    clinical: pd.DataFrame
    splits: Sequence[Split]


def _terms(clinical: pd.DataFrame) -> Iterator[Term]:
    for name, cells in clinical.items():
        if cells.dtype == float:
            yield Term(name, log_shift(cells.to_numpy()))
        else:
            values = cells.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            yield from (Term(name, value=value) for value in values.index[1:])


def _columns(trial: Trial, terms: Sequence[Term]) -> Floats:
    spectra = trial.held.outcome.as_terms(trial.held.scores)
    return np.column_stack([*(term.of(trial.clinical) for term in terms), spectra])


def _rule(training: HeldOut, x: Floats, rows: Ints, n_terms: int) -> Floats:
    """Fit on standardised terms, and give the weights of the terms as they are.

    Held-out scores of a useless model run against the truth, so they may never be turned round.
    """
    scaling = Scaling.fit(x[rows])
    found = training.outcome.on(rows).fit_terms(scaling.apply(x[rows]))
    weights = found[1:] / scaling.sd[:, None]
    if weights[n_terms:].trace() < 0:
        alone = _rule(training, x[:, :n_terms], rows, n_terms)
        return np.pad(alone, ((0, x.shape[1] - n_terms), (0, 0)))
    return np.vstack([found[0] - scaling.mean @ weights, weights])


def _gain(training: Trial, trial: Trial, terms: Sequence[Term]) -> Gain | None:
    x, new, outcome = _columns(training, terms), _columns(trial, terms), trial.held.outcome
    known, known_new = (
        trial.clinical.notna().all(axis=1).to_numpy() for trial in (training, trial)
    )
    parts: list[tuple[Ints, Floats, Floats]] = []
    for split in trial.splits:
        fitted, rows = (
            split.training[known[split.training]],
            split.held_out[known_new[split.held_out]],
        )
        if len(fitted) > 2 and len(rows):
            rules = [
                _rule(training.held, x[:, :n], fitted, len(terms)) for n in (len(terms), x.shape[1])
            ]
            sums = [rule[0] + new[rows, : len(rule) - 1] @ rule[1:] for rule in rules]
            parts.append((rows, outcome.from_sums(sums[0]), outcome.from_sums(sums[1])))
    if not parts:
        return None
    rows, clinical, both = (np.concatenate(own) for own in zip(*parts, strict=True))
    held, once = trial.held, np.unique(rows)
    # Weighting away a clinical value such as age would make it look useless.
    design, weights = held.design.without(*trial.clinical).on(once), np.ones(len(held.weights))
    if np.ptp(held.weights):
        weights[once] = overlap_weights(outcome.strata[once], design)
    held = replace(held, weights=weights).on(rows)
    # Each fold has a rule of its own, so samples are ranked only within it.
    folds = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    blocks = held.blocks if held.source == "test" else folds

    guess = 0 if outcome.gain_figure == "r2" else 0.5

    def figure(scores: Floats, weights: Floats) -> float:
        """In folds, a useless value scores below a guess. Beating that is no gain."""
        return float(np.maximum(held.outcome.usefulness(scores, weights, blocks), guess))

    def gain(weights: Floats) -> float:
        return figure(both, weights) - figure(clinical, weights)

    if np.isnan(gain(held.weights)):
        return None
    units = numbered(held.design.counted_once(held.outcome.levels)) % JACKKNIFE_PARTS
    reach = stdtrit(max(units.max(), 1), 0.975) * jackknife_error(gain, held.weights, units)
    curves: tuple[Floats, ...] = ()
    if isinstance(groups := held.outcome, Groups) and len(groups.names) == 2:
        curves = tuple(
            roc(s[:, 1], groups.labels == 1, held.weights, blocks)[0] for s in (clinical, both)
        )
    return Gain(
        held.source,
        len(once),
        figure(clinical, held.weights),
        held.outcome.usefulness(held.scores, held.weights, blocks),
        figure(both, held.weights),
        held.estimate(gain, lambda value: (value - reach, value + reach), least=-1, by_worth=False),
        curves,
    )


def added_value(training: Trial, trials: Sequence[Trial]) -> AddedValue | None:
    """`training` is cross-validation. None where too few of its samples have every value."""
    known = np.flatnonzero(training.clinical.notna().all(axis=1))
    outcome, terms = training.held.outcome, tuple(_terms(training.clinical.iloc[known]))
    if not len(known) or outcome.on(known).too_few(training.held.design.subjects[known]):
        return None
    gains = tuple(filter(None, (_gain(training, trial, terms) for trial in trials)))
    rule = _rule(training.held, _columns(training, terms), known, len(terms))
    left_out = len(outcome) - len(known)
    shift = outcome.log_shift if isinstance(outcome, Quantity) else None
    return (
        AddedValue(outcome.gain_figure, (*training.clinical,), gains, terms, rule, left_out, shift)
        if gains
        else None
    )
