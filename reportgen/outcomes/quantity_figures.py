"""What held-out predictions of a number, stages or survival show, beyond the leading figure."""

import warnings
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Floats, Ints, Mask
from reportgen.outcomes.quantities import Numbers, Stages
from reportgen.outcomes.survival import RISK_GROUPS, Survival
from reportgen.stats.cox import log_hazard_ratios
from reportgen.stats.design import LabelledTable
from reportgen.stats.held_out import HeldOut
from reportgen.stats.intervals import Z_95, Estimate
from reportgen.stats.regression import Regression

_MOST_TICKS, _STEPS_PER_TICK = 6, 30


@dataclass(frozen=True, eq=False)
class NumberFigures:
    true: Floats
    predicted: Floats
    typical_error: float
    """Half of the predictions were closer than this."""
    error_of_guess: float
    """The same, for always guessing the mean."""
    logged: bool


@dataclass(frozen=True, eq=False)
class StageFigures:
    true: Ints
    predicted: Floats
    """On the scale of the stages' places."""
    counts: Ints
    """Samples by true and predicted stage."""


@dataclass(frozen=True, eq=False)
class RiskGroup:
    name: str
    subjects: int
    events: int
    event_free: Floats
    """Kaplan and Meier's share at each of `SurvivalFigures.times`, as far as anyone was seen."""
    band: tuple[Floats, Floats]
    at_risk: Ints
    """At each of `SurvivalFigures.ticks`."""


@dataclass(frozen=True, eq=False)
class SurvivalFigures:
    times: Floats
    """Even steps, which give away nobody's own time."""
    ticks: Floats
    risk_groups: tuple[RiskGroup, ...]
    hazard_ratio: Estimate | None
    """Of high over low risk, allowing for the design."""
    hazard_ratio_per_sd: Estimate | None


def _weighted_median(values: Floats, weights: Floats) -> float:
    return float(np.quantile(values, 0.5, weights=weights, method="inverted_cdf"))


def number_figures(held: HeldOut, numbers: Numbers) -> NumberFigures:
    guess = numbers.from_sums(np.array(np.average(numbers.target, weights=held.weights)))
    errors = (np.abs(numbers.values - found) for found in (held.scores[:, 0], guess))
    typical, of_guess = (_weighted_median(own, held.weights) for own in errors)
    # In order, so that no point can be traced to its sample.
    order = np.lexsort((held.scores[:, 0], numbers.values))
    logged = numbers.log_shift is not None
    return NumberFigures(numbers.values[order], held.scores[order, 0], typical, of_guess, logged)


def stage_figures(held: HeldOut, stages: Stages) -> StageFigures:
    true, counts = stages.values.astype(np.intp), np.zeros((len(stages.names),) * 2, np.intp)
    np.add.at(counts, (true, held.calls), 1)
    return StageFigures(true, held.scores[:, 0], counts)


def _risk_group(name: str, own: Survival, times: Floats, ticks: Floats) -> RiskGroup:
    from scipy import stats

    censored = stats.CensoredData.right_censored(own.values, ~own.events)
    curve = stats.ecdf(censored).sf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ends = curve.confidence_interval(method="log-log")
    times = times[times <= own.values.max()]
    share = curve.evaluate(times)
    # The interval is undefined before the first event and after the last subject's.
    low, high = (
        np.where(np.isnan(end := e.evaluate(times)), share, end) for e in (ends.low, ends.high)
    )
    at_risk = (own.values >= ticks[:, None]).sum(axis=1)
    return RiskGroup(name, len(own), int(own.events.sum()), share, (low, high), at_risk)


def _ticks(longest: float) -> Floats:
    """Round steps, as people count months and years."""
    steps = np.outer(10.0 ** np.arange(-3, 7), [1, 2, 5]).ravel()
    step = steps[np.argmax(longest / steps <= _MOST_TICKS)]
    return np.asarray(step * np.arange(longest // step + 2))


def survival_figures(held: HeldOut, survival: Survival) -> SurvivalFigures:
    table = LabelledTable(np.column_stack([held.calls, held.scores]), survival, held.design)
    rows = Regression(table)
    once = rows.outcome
    assert isinstance(once, Survival)
    high: Mask = rows.values[:, 0] > 0.5
    terms = np.column_stack([high, rows.values[:, 1] / max(rows.values[:, 1].std(), 1e-12)])
    ratios = [
        None if np.isnan(middle) else Estimate(middle, (low, top))
        for middle, low, top in zip(*hazard_ratios(terms, rows, held.share_of_worth), strict=True)
    ]
    ticks = _ticks(once.values.max())
    times = np.linspace(0, ticks[-1], _STEPS_PER_TICK * (len(ticks) - 1) + 1)
    groups = (
        _risk_group(name, once.on(np.flatnonzero(members)), times, ticks)
        for name, members in zip(RISK_GROUPS, (~high, high), strict=True)
        if members.any()
    )
    return SurvivalFigures(times, ticks, tuple(groups), *ratios)


def hazard_ratios(
    terms: Floats, rows: Regression, share_of_worth: float = 1
) -> tuple[Floats, Floats, Floats]:
    """Return each term's ratio and its interval's ends, under the strata and regressors."""
    survival = rows.outcome
    assert isinstance(survival, Survival)
    regressors = rows.basis * np.sqrt(len(terms))
    logs, errors = log_hazard_ratios(
        terms, survival.values, survival.events, rows.strata, regressors
    )
    reach = Z_95 * errors / np.sqrt(share_of_worth)
    return np.exp(logs), np.exp(logs - reach), np.exp(logs + reach)
