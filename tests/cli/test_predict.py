import json
import shutil

import numpy as np
import pandas as pd
import pytest

from reportgen import read_spectra
from reportgen.pipeline import analyse
from reportgen.simulate import Simulator, write_spectrum
from reportgen.spectrum import Spectrum
from tests.commands import reportgen
from tests.studies import QUICK, codes, latest, read_table, two_groups

COLUMNS = ["sample", "assigned", "p_control", "p_disease"]


def predict(model, *paths, out):
    reportgen("predict", model, *paths, "--out", out)
    return pd.read_csv(out)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    study = two_groups(tmp_path_factory.mktemp("trained"), test=1)
    reportgen("run", study.write(QUICK), "--no-pdf")
    return latest(study.folder) / "model.json"


@pytest.mark.parametrize(
    "settings",
    [
        '[classifier]\nmethod = "lda"',
        '[classifier]\nmethod = "knn"\nk = 3',
        '[features]\nmethod = "clique"\n[preprocessing]\nnormalization = "median_tic"\n'
        '[classifier]\nmethod = "kernel_knn"',
    ],
    ids=["lda", "knn", "cliques"],
)
def test_the_model_alone_gives_exactly_the_calls_of_the_run(tmp_path, settings):
    study = two_groups(tmp_path / "study", n=6, test=2, effect=1.5, replicates=2, points=12_000)
    reportgen("run", study.write(QUICK + settings), "--no-pdf")
    expected = read_table(study.folder, "test")[COLUMNS]
    new = tmp_path / "new"
    new.mkdir()
    for row in study.rows[24:]:
        shutil.copy(study.folder / row["file"], new)
    model = shutil.copy(latest(study.folder) / "model.json", tmp_path)
    shutil.rmtree(study.folder)

    out = tmp_path / "calls.csv"
    assert expected["p_control"].notna().all()
    assert predict(model, new, out=out)[COLUMNS].equals(expected)
    alone = predict(model, *sorted(new.glob("S013*"), reverse=True), out=out)
    assert alone[COLUMNS].equals(expected.head(1))


def test_spectra_unlike_the_training_data_are_undefined_with_the_reason(model, tmp_path):
    (good,) = read_spectra(model.parents[2] / "spectra/S018.txt")
    rng = np.random.default_rng(0)
    same, other = Simulator.create(0, 4000, 40), Simulator.create(5, 4000, 40)
    strangers = {
        "a_short": Spectrum(good.mz[:2000], good.intensity[:2000]),
        "b_flat": Spectrum(good.mz, 0 * good.intensity),
        "c_other_organism": other.measure(other.specimen(rng), rng),
        "d_other_pattern": same.measure(rng.permutation(same.specimen(rng)), rng),
        "e_good": good,
    }
    for name, spectrum in strangers.items():
        write_spectrum(tmp_path / "new" / f"{name}.txt", spectrum)
    calls = predict(model, tmp_path / "new", out=tmp_path / "calls.csv")
    assert calls["assigned"].tolist() == ["UNDEFINED"] * 4 + ["disease"]
    assert calls["p_disease"].notna().tolist() == [False] * 4 + [True]
    starts = ["range too short", "no signal", "alignment failed", "far from every training sample"]
    assert [r[: len(s)] for r, s in zip(calls["reason"], starts, strict=False)] == starts


def test_a_test_batch_that_has_drifted_is_noted(tmp_path):
    study = two_groups(tmp_path, n=10)
    tilt = study.rng.lognormal(0, 0.4, len(study.simulator.heights))
    for i in range(12):
        spectrum = study.simulator.measure(study.simulator.specimen(study.rng) * tilt, study.rng)
        study.add_spectrum(f"later{i}", spectrum, set="test")
    assert "test_drift" in codes(analyse(study.write(QUICK)).findings)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace('"p_diff": 0.12', '"p_diff": 0.0'), "edited or damaged"),
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "newer model"),
        (lambda text: "[1, 2]", "not a reportgen model"),
    ],
)
def test_a_spoiled_model_is_refused(model, tmp_path, spoil, message):
    (tmp_path / "model.json").write_text(spoil(model.read_text()))
    spectrum = model.parents[2] / "spectra/S018.txt"
    assert message in reportgen("predict", tmp_path / "model.json", spectrum, expect=2)


def test_a_model_survives_other_line_ends_and_layout(model, tmp_path):
    text = json.dumps(json.loads(model.read_text()), indent=4, sort_keys=True)
    (tmp_path / "model.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    spectrum = model.parents[2] / "spectra/S018.txt"
    assert reportgen("predict", tmp_path, spectrum) == reportgen("predict", model, spectrum)
