from pathlib import Path

import numpy as np
import pytest

from reportgen.difference.unknown_columns import questions
from reportgen.outcomes.choose import outcome_of
from reportgen.study.settings import Settings
from reportgen.study.study import Study
from tests.tables import feature_table, noise

GROUPS = "a" * 20 + "b" * 20
AS_THE_GROUPS = ["P1"] * 20 + ["P2"] * 20


def asked(column, cells, fold=2.0, values=None):
    values = noise(np.random.default_rng(0), 40) if values is None else values
    values[20:, :5] *= fold
    study = Study(Path(), Settings(), (), ("a", "b"), None, {}, frozenset(), "", {}, ())
    table = feature_table(values, GROUPS, {column: cells})
    return list(questions(table, outcome_of(table.samples, "ab", None), study))


def test_a_column_that_could_explain_the_difference_is_asked_about():
    (question,) = asked("Träger", AS_THE_GROUPS)
    for line in ('adjust_for = ["Träger"]', 'batch = "Träger"', "adjust_for = []"):
        assert line in question


def test_numbers_that_could_be_the_run_order_are_asked_about():
    assert len(asked("Lauf", np.arange(40.0))) == 1


@pytest.mark.parametrize(
    ("column", "cells", "fold"),
    [
        ("Träger", AS_THE_GROUPS, 1.0),
        ("Träger", ["P1", "P2"] * 20, 2.0),
        ("Träger", (["P1"] * 14 + ["P2"] * 6) + (["P1"] * 6 + ["P2"] * 14), 4.0),
        ("Tumour stage", AS_THE_GROUPS, 2.0),
        ("Diagnosis", AS_THE_GROUPS, 2.0),
        ("Size", [None] * 20 + ["large"] * 20, 2.0),
        ("Record no", np.arange(40.0), 2.0),
        ("notes", AS_THE_GROUPS, 2.0),
    ],
)
def test_a_column_is_not_asked_about_unless_the_verdict_hangs_on_it(column, cells, fold):
    assert asked(column, cells, fold) == []


def test_a_repeated_code_is_asked_about_as_the_subject():
    rng = np.random.default_rng(0)
    values = noise(rng, 10).repeat(4, axis=0) * noise(rng, 40)
    (question,) = asked("Tier", np.arange(10.0).repeat(4), 1.0, values)
    assert 'subject = "Tier"' in question
