"""The verdict's sentences, from made-up evidence."""

from types import SimpleNamespace

import numpy as np
import pytest

from reportgen.blinding.scoring import Tally
from reportgen.stats.sample_size import NextStudy
from reportgen.validate.quick import CovariatesAlone
from reportgen.verdict.sentences import decide

PLAN = NextStudy(64, 0.8, 0.05, 100, 0.5, None, paired=False, typical_cv=0.3)


def verdict(code, interval=(0.65, 0.85), alone=None, test=None):
    differ = SimpleNamespace(p=0.001 if code == "difference" else 0.4, testable=True)
    differ.differ = differ.p < 0.05
    evidence = SimpleNamespace(
        code=code,
        subjects={"a": 40, "b": 40},
        groups=("a", "b"),
        comparison=SimpleNamespace(test=differ, unadjusted=differ, adjusted_for=(), pairs=()),
        cross_validation=SimpleNamespace(
            balanced_accuracy=np.mean(interval), interval=interval, chance=0.5
        ),
        new_batch=None,
        covariates_alone=alone and CovariatesAlone(alone, ("age", "sex")),
        test=test,
    )
    return decide(evidence, PLAN)


@pytest.mark.parametrize(("alone", "said"), [(0.70, True), (0.62, False), (None, False)])
def test_the_headline_says_when_age_and_sex_may_do_as_well(alone, said):
    headline = verdict("difference", alone=alone).headline
    assert ("no better than by age and sex alone" in headline) == said


@pytest.mark.parametrize(("interval", "said"), [((0.3, 0.9), True), ((0.44, 0.6), False)])
def test_no_difference_is_called_open_where_a_good_classifier_is_not_ruled_out(interval, said):
    assert ("too small to rule one out" in verdict("no_difference", interval).headline) == said


def test_a_group_that_the_test_missed_altogether_is_named():
    by_group = {"a": Tally(9, 0, 0), "b": Tally(0, 2, 0)}
    test = SimpleNamespace(status="blinded", tally=Tally(9, 2, 0), by_group=by_group)
    said = "9 of 11 samples got the right call. No sample of “b” did."
    assert said in verdict("difference", test=test).evidence


def test_the_next_step_gives_the_assumed_difference_as_a_change():
    assert "a change of about 15\u00a0%" in verdict("no_difference").next_step
