"""The whole semi-supervised stage, on simulated tables whose truth is known."""

import json

import numpy as np
import pytest
from sklearn.datasets import make_circles

from reportgen.explore.hidden_labels import Trial
from reportgen.explore.semi_supervised import learn_from_unlabelled
from reportgen.study.settings import SemiSupervisedSettings


def learn(values, labels, subjects=None, has_reference=True, **settings):
    samples = [f"s{i}" for i in range(len(labels))]
    return learn_from_unlabelled(
        values,
        values.astype(np.float32),
        samples,
        samples if subjects is None else subjects,
        labels,
        "abc"[: labels.max() + 1],
        has_reference,
        SemiSupervisedSettings(**settings),
        seed=1,
    )


def planted(n, n_groups=2, effect=1.0):
    rng = np.random.default_rng(0)
    truth = np.arange(n) % n_groups
    centres = effect * rng.normal(size=(n_groups, 300))
    return 20 + rng.normal(size=(n, 300)) + centres[truth], truth


def first(n, truth):
    return np.where(np.arange(len(truth)) < n, truth, -1)


@pytest.mark.parametrize("n_groups", [2, 3])
def test_unlabelled_samples_are_called_and_easy_groups_need_no_help(n_groups):
    values, truth = planted(60, n_groups)
    result = learn(values, first(45, truth))
    table, measured = result.tables()["unlabelled"], result.evaluation
    assert table["sample"].tolist() == [f"s{i}" for i in range(45, 60)]
    for method in ("llgc", "bb_llgc", "sparse_graph"):
        assert table[method].tolist() == ["abc"[group] for group in truth[45:]]
        assert table[f"{method}_score"].between(1 / n_groups, 1).all()
        assert min(result.summary()[method].values()) > 0.95
    assert result.n_unanimous == 15
    assert (measured.hidden_fraction, measured.curve.n_labelled[-1]) == (0.2, 36)
    assert len(measured.ablations) == 4
    assert not measured.unlabelled_help


def test_unlabelled_samples_help_where_they_trace_the_shape_of_the_groups():
    values, truth = make_circles(300, noise=0.03, factor=0.4, random_state=0)
    measured = learn(values + 10, first(40, truth), methods=["llgc"]).evaluation
    assert measured.best.accuracy > 0.95
    assert measured.unlabelled_help


def test_accuracy_rises_with_the_number_of_labels():
    curve = learn(*planted(120, effect=0.22), methods=["llgc"]).evaluation.curve
    assert curve.n_labelled == (12, 24, 48, 96)
    assert curve.accuracy["supervised"][-1] > curve.accuracy["supervised"][0] + 0.1


def test_hidden_labels_reach_no_step_even_through_a_subjects_other_samples():
    rng = np.random.default_rng(0)
    subjects = np.arange(120) // 2
    values = 20 + rng.normal(size=(60, 1500))[subjects] + 0.3 * rng.normal(size=(120, 1500))
    measured = learn(values, subjects % 2, subjects).evaluation
    assert max(row.accuracy for row in (*measured.methods, *measured.ablations)) < 0.68
    assert not measured.unlabelled_help


def test_sensitivity_is_about_the_groups_other_than_the_reference():
    values, truth = planted(60)
    truth[[0, 2, 4, 6, 8, 10]] = 1  # Six of the 36 cases look like controls.
    row = learn(values, truth, methods=["llgc"]).evaluation.best
    assert (row.accuracy, row.sensitivity, row.specificity) == pytest.approx((0.9, 30 / 36, 1))
    row = learn(values, truth, has_reference=False, methods=["llgc"]).evaluation.best
    assert (row.sensitivity, row.specificity) == (pytest.approx(11 / 12), None)


@pytest.mark.parametrize("fraction", [0.05, 0.2, 0.3, 0.5, 0.8])
def test_the_asked_share_of_whole_subjects_is_hidden(fraction):
    subjects = np.arange(200) // 2
    trial = Trial.plan(subjects % 2, subjects, fraction, np.random.default_rng(0))
    assert trial.hidden.mean(axis=0) == pytest.approx(fraction)
    assert (trial.hidden[:, ::2] == trial.hidden[:, 1::2]).all()
    assert (trial.hidden != trial.given).all()


def test_samples_that_no_label_reaches_are_undefined():
    values, truth = planted(40)
    values[30:] += 50
    calls = learn(values, first(30, truth), methods=["llgc"]).calls[0]
    assert set(zip(calls.assigned, calls.scores, strict=True)) == {("UNDEFINED", None)}


def test_a_large_study_is_shared_among_graphs():
    values, truth = planted(1100)
    result = learn(values[:, :40], first(400, truth), methods=["llgc"])
    assert (result.n_graphs, result.n_labelled, result.n_labelled_used) == (3, 400, 300)
    assert list(result.calls[0].assigned) == ["ab"[group] for group in truth[400:]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_labelled", [2, 5])
def test_with_too_few_labels_to_hide_there_are_calls_but_no_figures(n_labelled):
    values, truth = planted(30)
    result = learn(values, first(n_labelled, truth))
    assert result.summary()["llgc"] == {"accuracy": None, "sensitivity": None}
    assert list(result.tables()) == ["unlabelled"]
    assert list(result.calls[0].assigned) == ["ab"[group] for group in truth[n_labelled:]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fraction", [0.001, 0.2, 0.999])
@pytest.mark.parametrize("values", [planted(7)[0], np.ones((7, 100))], ids=["planted", "constant"])
def test_the_smallest_study_that_can_be_measured(values, fraction):
    result = learn(values, first(6, np.arange(7) % 2), hidden_fraction=fraction)
    assert json.loads(json.dumps(result.summary(), allow_nan=False)) == result.summary()
    assert result.evaluation.curve.n_labelled[0] == 4
