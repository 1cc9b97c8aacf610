import json
import os
import random
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen as library
from tests.commands import ONE_CORE, reportgen, run_without_report
from tests.studies import QUICK, latest, read_results, read_table, two_groups

EXAMPLES = Path(__file__).parents[2] / "examples"


def tables(folder):
    return {path.name: path.read_bytes() for path in (latest(folder) / "tables").iterdir()}


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cwd")
    as_users_have_it = {name: value for name, value in os.environ.items() if name not in ONE_CORE}
    done = python("-m", "reportgen", "demo", cwd=folder, env=as_users_have_it)
    assert (done.returncode, done.stderr) == (0, "")
    return folder / "demo", done.stdout


def test_the_demo_writes_a_whole_run_and_sums_it_up(demo):
    folder, printed = demo
    verdict, figures, report = printed.splitlines()[-3:]
    assert verdict.startswith("Verdict: difference")
    assert f"was {100 * read_results(folder)['headline']['balanced_accuracy']:.0f} %" in figures
    assert str(Path("reports/001/report.html")) in report
    assert {path.name for path in latest(folder).iterdir()} == {
        *("report.html", "report.pdf", "results.xlsx", "results.json", "model.json", "tables"),
        "notes.txt",
    }
    for path in latest(folder).rglob("*.*"):
        assert str(folder).encode() not in path.read_bytes()


def test_results_json_and_tables_have_the_documented_shape(demo):
    results = read_results(demo[0])
    assert results["format_version"] == 3
    assert results["conditions"] is results["semi_supervised"] is None
    assert len(results["classifiers"]) == len(results["clustering"]) == 8
    low, high = results["cross_validation"]["interval"]
    assert low < results["cross_validation"]["balanced_accuracy"] <= high <= 1
    calls, test = read_table(demo[0], "test"), results["test"]
    assert test["status"] == "held_out"
    assert test["correct"] == (calls["assigned"] == calls["true_group"]).sum() >= 0.65 * len(calls)
    assert test["undefined"] == (calls["assigned"] == "UNDEFINED").sum()
    assert test["correct"] + test["errors"] + test["undefined"] == test["n"]
    assert test["n"] == (read_table(demo[0], "spectra")["set"] == "test").sum()
    assert read_table(demo[0], "loo")["k"].tolist() == [1, 3, 5, 7, 9, 11, 13]
    assert "auto" not in set(
        read_table(demo[0], "parameters").query("name != 'clustering.k'")["value"]
    )


def test_the_statistics_equal_scipys(demo):
    values, features = read_table(demo[0], "feature_values"), read_table(demo[0], "features")
    training = values[values["set"] == "train"]
    expected = []
    for row in features.itertuples():
        a, b = (training.loc[training["group"] == g, row.id] for g in (row.group_1, row.group_2))
        wilcoxon, t = stats.mannwhitneyu(b, a, method="exact"), stats.ttest_ind(a, b)
        wilcoxon_p = wilcoxon.pvalue
        if training[row.id].duplicated().any():
            # scipy's exact method ignores ties, so count shuffles instead.
            shuffles = stats.PermutationMethod(n_resamples=9999, rng=np.random.default_rng(0))
            p = stats.mannwhitneyu(b, a, method=shuffles).pvalue
            assert row.wilcoxon_p == pytest.approx(p, abs=0.03)
            wilcoxon_p = row.wilcoxon_p
        cvs = [stats.variation(x, ddof=1) for x in (a, b)]
        auc = wilcoxon.statistic / len(a) / len(b)
        expected.append([a.mean(), b.mean(), *cvs, wilcoxon_p, t.pvalue, auc, b.mean() / a.mean()])
    columns = ["mean_1", "mean_2", "cv_1", "cv_2", "wilcoxon_p", "t_p", "auc", "fold_change"]
    np.testing.assert_allclose(features[columns], expected, rtol=1e-9)
    np.testing.assert_allclose(features["q"], stats.false_discovery_control(features["adjusted_p"]))


def test_features_stops_at_the_same_table_and_overwrites_only_its_own(demo, tmp_path):
    out = tmp_path / "table.csv"
    for _ in range(2):
        reportgen("features", demo[0], "--out", out)
    assert out.read_bytes() == tables(demo[0])["feature_values.csv"]
    for precious in ("samples.csv", "reports/001/tables/test.csv"):
        reportgen("features", demo[0], "--out", demo[0] / precious, expect=2)


def test_the_demo_leaves_other_folders_alone(tmp_path):
    (tmp_path / "samples.csv").write_text("mine")
    assert "not empty" in reportgen("demo", tmp_path, expect=2)
    assert (tmp_path / "samples.csv").read_text() == "mine"


def test_neither_row_order_nor_cores_change_a_table(tmp_path):
    study = two_groups(tmp_path, n=6, test=2, effect=1, replicates=2)
    run_without_report(study.write(), "--jobs", 1)
    first = tables(tmp_path)
    random.Random(0).shuffle(study.rows)
    run_without_report(study.write(), "--jobs", 3)
    assert tables(tmp_path) == first
    assert read_results(tmp_path)["changes"] == ["1 study file changed: samples.csv."]


def test_a_dask_cluster_does_the_work_on_the_spectra(tmp_path):
    from distributed import Client, get_task_stream

    folder = two_groups(tmp_path, n=5).write(QUICK)
    alone = library.run(folder, pdf=False)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with (
        Client(n_workers=1, **options),
        joblib.parallel_config("dask"),
        get_task_stream() as stream,
    ):
        spread = library.run(folder, pdf=False)
    names = " ".join(str(task["key"]) for task in stream.data)
    assert all(step in names for step in ("_parse", "_find_peaks", "_measure", "_fold"))
    for stem, table in alone.tables().items():
        pd.testing.assert_frame_equal(spread.tables()[stem], table, check_exact=True)
    assert spread.verdict == alone.verdict


def test_without_pango_the_html_is_written_and_the_exit_is_1(tmp_path):
    folder = two_groups(tmp_path / "study", n=3).write(QUICK)
    (tmp_path / "weasyprint.py").write_text(
        "raise OSError(\"cannot load library 'libpango-1.0-0'\")"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = python("-m", "reportgen", "run", folder, "--archive", env=environment)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "install" in done.stderr and "pango" in done.stderr
    assert (latest(folder) / "report.html").exists() and not (folder / "archive").exists()
    assert read_results(folder)["run"]["pdf_sha256"] is None


def test_help_imports_no_heavy_library():
    script = "import sys, reportgen.cli; print(*sys.modules)"
    assert {"numpy", "pandas", "pydantic", "rich"}.isdisjoint(python("-c", script).stdout.split())


@pytest.mark.parametrize("name", sorted(path.parent.name for path in EXAMPLES.glob("*/study.toml")))
def test_example_studies(name, tmp_path, monkeypatch, profile):
    if name in ("two_groups", "blinded_test"):
        # On studies of this design, the demo has run the optional sections.
        profile(comparison={"enabled": False}, clustering={"enabled": False})
    leftovers = shutil.ignore_patterns("reports", "spectra", "key.csv")
    folder = shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=leftovers)
    labels = shutil.copy(EXAMPLES / "blinded_test_labels.csv", tmp_path)
    monkeypatch.setattr(sys, "argv", ["simulate_spectra.py", str(folder)])
    runpy.run_path(str(EXAMPLES / "simulate_spectra.py"))
    assert "Verdict: difference" in reportgen("run", folder, "--no-pdf")
    if name == "blinded_test":
        shutil.copy(labels, folder / "key.csv")
        assert "Test (blinded)" in reportgen("run", folder, "--no-pdf")


def test_example_in_python(tmp_path, monkeypatch, capsys, profile):
    profile(comparison={"enabled": False}, clustering={"enabled": False})
    monkeypatch.setattr(sys, "argv", ["from_python.py", str(tmp_path / "study")])
    runpy.run_path(str(EXAMPLES / "from_python.py"), run_name="__main__")
    called = read_table(tmp_path / "study", "test").set_index("sample").loc["T01", "assigned"]
    assert f"T01 is called {called}" in capsys.readouterr().out
    assert (
        json.loads((latest(tmp_path / "study") / "model.json").read_text())["format_version"] == 3
    )
