"""How well new samples are predicted, by each kind of evidence that the study has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.arrays import Ints
from reportgen.blinding.scoring import Scoring, TestSample, score_columns, truth_columns
from reportgen.classify.classifier import NO_CALL
from reportgen.difference.setup import Setup
from reportgen.feature_table import FeatureTable, Sample
from reportgen.model.training import Validation
from reportgen.outcomes.survival import RISK_GROUPS
from reportgen.stats.confounders import follows_groups
from reportgen.stats.held_out import HeldOut
from reportgen.stats.overlap import overlap_weights
from reportgen.study.study import Study
from reportgen.validate.accuracy import Accuracy
from reportgen.validate.added_value import AddedValue, Trial, added_value
from reportgen.validate.nested import Nested
from reportgen.validate.performance import Part, assess, part
from reportgen.validate.splitters import Split, batch_folds

UNKNOWN_BATCH = "not given"
FEWEST_IN_A_TEST_BATCH = 10
"""Smaller batches of a test are ranked together: each alone has too few pairs."""
MOST_SUBGROUPS = 8


@dataclass(frozen=True, eq=False)
class Scored:
    """Held-out predictions, beside the samples that they are of."""

    held: HeldOut
    table: FeatureTable
    splits: Sequence[Split]
    """As `added_value.Trial` has them."""

    @property
    def batches(self) -> list[str]:
        """Those that were new to the model, if there are several."""
        is_new = self.held.source == "new_batch" or self.held.blocks.any()
        return [batch or UNKNOWN_BATCH for batch in self.table.batches] if is_new else []


@dataclass(frozen=True, eq=False)
class Scores:
    accuracy: Accuracy
    subgroups: Mapping[str, Mapping[str, Part]]
    """The leading evidence by sex, age and site: by column, and then by value."""
    added_value: AddedValue | None
    out_of_fold: pd.DataFrame
    test_table: FeatureTable | None
    """The scored test samples that could be measured, with their labels."""


def _from_folds(validation: Validation, nested: Nested, trained_rows: Ints | None) -> Scored:
    """`trained_rows` are the cohort's rows that cross-validation scored, unless this is it."""
    rows, held = nested.held_out(validation.cohort)
    training = validation.winner.extraction.table.training
    row_of = {name: row for row, name in enumerate(training.names)}
    table = training.take([row_of[validation.samples[row].name] for row in rows])
    trained_rows = rows if trained_rows is None else trained_rows
    splits = [
        Split(s.repeat, *(np.flatnonzero(np.isin(*pair)) for pair in pairs))
        for s in nested.splits
        for pairs in [((trained_rows, s.training), (rows, s.held_out))]
    ]
    return Scored(held, table, splits)


def _scored_samples(scoring: Scoring) -> list[TestSample]:
    """A sound spectrum that is unlike all training samples counts: the model failed on it."""
    return [
        sample
        for sample in scoring.headline
        if (sample.specimen.observed if scoring.outcome else sample.label in scoring.groups)
        and (sample.call.is_judged or sample.present.distance is not None)
    ]


def _with_labels(tested: Sequence[TestSample], table: FeatureTable) -> FeatureTable:
    """A sample whose blind call stands may no longer be measured. It then has no replicates."""
    row_of = {name: row for row, name in enumerate(table.names)}
    rows = [row_of.get(sample.specimen.name, -1) for sample in tested]
    samples = [
        replace(
            table.samples[row]
            if row >= 0
            else Sample(own.specimen.name, own.specimen.name, "test"),
            group=None if own.specimen.observed else own.label,
            observed=own.specimen.observed,
        )
        for own, row in zip(tested, rows, strict=True)
    ]
    covariates = table.covariates.reindex(rows).reset_index(drop=True)
    return replace(table.take(rows), samples=tuple(samples), covariates=covariates)


def _from_test(
    scoring: Scoring, setup: Setup, table: FeatureTable, folds: HeldOut
) -> Scored | None:
    if not (tested := _scored_samples(scoring)):
        return None
    tested.sort(key=lambda sample: sample.specimen.spectra)
    table = _with_labels(tested, table)
    labelled, groups = setup.labelled(table), scoring.groups
    outcome, design, made = labelled.outcome, labelled.design, [sample.call for sample in tested]
    if groups:
        guess = dict.fromkeys(groups, 1 / len(groups))
        scores = np.array([[(c.probabilities or guess).get(g, 0) for g in groups] for c in made])
    else:
        usual = float(np.median(folds.scores))
        scores = np.array([[usual if call.score is None else call.score] for call in made])
    calls = outcome.calls(scores, np.full(len(made), np.nan))
    names = RISK_GROUPS if scoring.outcome and scoring.outcome.kind == "survival" else groups
    for row, call in enumerate(made):
        if call.assigned in names:
            calls[row] = names.index(call.assigned)
        elif groups and not call.is_judged:
            calls[row] = NO_CALL
    # The model never saw these samples, so an imbalance by chance flatters nothing.
    is_tangled = any(follows_groups(labelled, name) for name in design.names)
    weights = overlap_weights(outcome.strata, design) if is_tangled else np.ones(len(made))
    batches = design.batches
    blocks = batch_folds(
        np.where(np.bincount(batches)[batches] < FEWEST_IN_A_TEST_BATCH, -1, batches)
    )
    held = HeldOut("test", outcome, design, scores, calls, weights, blocks)
    return Scored(held, table, [Split(0, np.arange(len(folds.weights)), np.arange(len(made)))])


def _subgroups(scored: Scored, study: Study) -> Iterator[tuple[str, dict[str, Part]]]:
    for name, cells in scored.table.covariates.filter(study.adjust_for).items():
        if cells.dtype == float and cells.count():
            middle = cells.median()
            sides = {f"up to {middle:g}": cells <= middle, f"over {middle:g}": cells > middle}
        else:
            sides = {value: cells == value for value in sorted(cells.dropna().unique())}
        rows = {side: np.flatnonzero(members) for side, members in sides.items() if members.any()}
        if name in study.report_columns and 1 < len(rows) <= MOST_SUBGROUPS:
            yield name, {side: part(scored.held, own) for side, own in rows.items()}


def _predictions(scored: Scored, setup: Setup) -> pd.DataFrame:
    held, outcome = scored.held, setup.study.outcome
    if outcome:
        names = outcome.levels or RISK_GROUPS
        columns = score_columns(held.scores[:, 0].tolist(), [names[i] for i in held.calls], outcome)
    else:
        columns = {"assigned": [setup.groups[i] for i in held.calls]}
        columns |= {f"p_{g}": own for g, own in zip(setup.groups, held.scores.T, strict=True)}
    return pd.DataFrame({**columns, "weight": held.weights}, scored.table.names)


def _out_of_fold(folds: Scored, batches: Scored | None, setup: Setup) -> pd.DataFrame:
    samples, outcome = folds.table.samples, setup.study.outcome
    truths = {"true_group": [sample.group for sample in samples]}
    if outcome:
        truths = truth_columns([sample.observed for sample in samples], outcome)
    table = pd.DataFrame(truths, folds.table.names).join(_predictions(folds, setup))
    if batches:
        table = table.assign(batch=folds.table.batches)
        table = table.join(_predictions(batches, setup).add_prefix("new_batch_"))
    return table.sort_index().rename_axis("sample").reset_index()


def score_model(validation: Validation, setup: Setup, scoring: Scoring | None) -> Scores:
    study, winner = setup.study, validation.winner
    folds = _from_folds(validation, validation.nested, None)
    trained_rows = validation.nested.rows(validation.cohort)
    batches = (
        _from_folds(validation, validation.by_batch, trained_rows) if validation.by_batch else None
    )
    test = scoring and _from_test(scoring, setup, winner.extraction.table, folds.held)
    scored = {each.held.source: each for each in (folds, batches, test) if each}
    p_diff = winner.candidate.p_diff
    found = {name: assess(each.held, p_diff, each.batches) for name, each in scored.items()}
    in_folds, aim = found["cross_validation"], winner.candidate.aim
    accuracy = Accuracy(in_folds, found.get("new_batch"), found.get("test"), aim)

    def trial(each: Scored) -> Trial:
        return Trial(
            each.held, each.table.covariates.reindex(columns=study.compare_with), each.splits
        )

    trials = (trial(scored[found.source]) for found in accuracy.strongest_first if found.is_whole)
    measured = test and [row for row, sample in enumerate(test.table.samples) if sample.replicates]
    return Scores(
        accuracy,
        dict(_subgroups(scored[accuracy.headline.source], study)),
        added_value(trial(folds), list(trials)) if study.compare_with else None,
        _out_of_fold(folds, batches, setup),
        test.table.take(measured) if test and measured else None,
    )
