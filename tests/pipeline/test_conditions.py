import numpy as np
import pytest

from reportgen.pipeline import analyse
from reportgen.simulate import MARKERS
from tests.commands import reportgen
from tests.studies import (
    LDA,
    QUICK,
    StudyBuilder,
    codes,
    latest,
    read_results,
    read_table,
    two_groups,
)


def test_the_one_condition_of_twelve_with_a_signal_ranks_first(tmp_path):
    names = [f"{chip} F{fraction}" for chip in ("CM10", "H50", "Q10") for fraction in (1, 3, 4, 6)]
    study = StudyBuilder(tmp_path, points=2500, peaks=30)
    study.add_conditions(15, "control", dict.fromkeys(names, 0.0))
    study.add_conditions(15, "disease", {name: float(name == "H50 F4") for name in names})
    results = analyse(study.write(LDA))
    assert len(results.conditions) == 12
    assert results.conditions[0].name == results.classification.model.condition == "H50 F4"
    assert results.verdict.code == "difference"


def test_overrides_failures_ties_and_test_samples(tmp_path):
    study = StudyBuilder(tmp_path)
    names = ("good", "also good", "blind", "broken")
    study.add_conditions(8, "control", dict.fromkeys(names, 0))
    study.add_conditions(8, "disease", dict(zip(names, (3, 3, 0, 3), strict=True)))
    for row in study.rows:
        row["set"] = "test" if row["sample"] in ("S001", "S016") else "train"
    overrides = (
        "[conditions.broken.preprocessing]\nmin_mz = 50000\n"
        "[conditions.blind.preprocessing]\nmin_mz = 6000\n"
    )
    folder = study.write(QUICK + overrides)
    reportgen("run", folder, "--no-pdf")
    results = read_results(folder)
    best, second, blind, broken = results["conditions"]
    assert {best["name"], second["name"]} == {"good", "also good"} and second[
        "within_noise_of_best"
    ]
    assert blind["name"] == "blind" and blind["features"] < best["features"]
    assert blind["significant"] == 0 < best["significant"]
    assert broken["balanced_accuracy"] is None and "min_mz" in broken["reason"]
    assert {"conditions_tie", "conditions_failed"} <= codes(results["findings"])
    assert (results["test"]["n"], results["test"]["correct"]) == (2, 2)
    assert len(read_table(folder, "spectra")) == len(study.rows)

    out = tmp_path / "calls.csv"
    printed = reportgen("predict", latest(folder), folder / "samples.csv", "--out", out)
    assert f"Left out 48 spectra (the model is for the condition {best['name']})" in printed


@pytest.mark.parametrize(
    ("features", "preprocessing", "method"),
    [
        ("clique", 'normalization = "median_tic"', "kernel_knn"),
        ("clique", 'peak_finder = "snr"\nsubtract_background = false', "lda"),
        ("integral", 'peak_finder = "camassclass"\nnormalization = "none"', "kernel_knn"),
    ],
)
def test_the_pieces_of_both_pipelines_combine(tmp_path, features, preprocessing, method):
    settings = (
        f'{QUICK}[preprocessing]\n{preprocessing}\n[features]\nmethod = "{features}"\n'
        f'[classifier]\nmethod = "{method}"\n'
    )
    study = two_groups(tmp_path, n=10, test=2, replicates=2, points=12_000)
    results = analyse(study.write(settings))
    assert results.verdict.code == "difference" and results.test.tally.errors == 0
    best_mz = results.markers.leading["mz"].iloc[0]
    assert np.abs(best_mz / np.array(list(MARKERS)) - 1).min() < 0.003
    used = dict(results.parameters[["name", "value"]].to_numpy())
    if features == "clique":
        assert (used["classifier.selection"], used["classifier.folds"]) == ("t_test", "10")
        assert 0 < float(used["features.tolerance"]) < 0.001
        assert results.markers.ranges["features"].sum() >= results.markers.used


def test_without_replicates_the_tolerance_comes_from_the_qc_pool(tmp_path):
    study = two_groups(tmp_path, n=3, points=12_000)
    settings = QUICK + '[features]\nmethod = "clique"\n'
    results = analyse(study.write(settings))
    assert results.resolved["features.tolerance"] == 0.002 and "tolerance_assumed" in codes(
        results.findings
    )
    pool = study.simulator.specimen(study.rng)
    for i in range(4):
        study.add_spectrum(f"pool{i}", study.simulator.measure(pool, study.rng), set="qc")
    assert analyse(study.write()).resolved["features.tolerance"] < 0.001


def three_conditions(folder, effects):
    study = StudyBuilder(folder, points=2500, peaks=30)
    study.add_conditions(6, "control", dict.fromkeys("ABC", 0))
    return study.add_conditions(6, "disease", dict(zip("ABC", effects, strict=True)))


def test_a_confounded_rival_is_not_recommended(tmp_path):
    study = three_conditions(tmp_path, (4, 4, 4))
    for row in study.rows:
        row["batch"] = row["group"]
    found = {finding.code: finding.message for finding in analyse(study.write(LDA)).findings}
    assert "no reason to choose it" in found["conditions_confounded"]
    assert "Choose among them" not in found["conditions_tie"]


def test_conditions_that_share_no_sample_are_still_told_apart(tmp_path):
    study = three_conditions(tmp_path, (4, 0, 0))
    for row in study.rows:
        del row["sample"]
    results = analyse(study.write(LDA))
    assert results.conditions[0].name == "A" and not results.conditions[-1].within_noise_of_best
    assert "conditions_unmatched" in codes(results.findings)


def test_check_refuses_what_run_would(tmp_path):
    study = three_conditions(tmp_path, (0, 0, 0))
    printed = reportgen("check", study.write(LDA + "panel_mz = [14900]\n"), expect=2)
    assert "no feature lies at m/z 14900" in printed
    study.add(1, "", set="qc")
    assert "there is no condition" in reportgen("check", study.write(LDA), expect=2)
