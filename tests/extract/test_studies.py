"""Peak lists and peak tables from their files to a stored model, and studies that mix inputs."""

import json
from pathlib import Path

import numpy as np
import pytest

from reportgen import InputError, load_model, predict, read_spectra
from reportgen.extract.reading import Reading, mixtures
from reportgen.model.file import model_bytes
from reportgen.pipeline import analyse
from reportgen.simulate import write_sheet, write_spectrum
from reportgen.stages.inspection import inspect_study
from reportgen.storage.hashing import hash_json
from reportgen.study.study import Row
from reportgen.work import Work
from tests.extract.fitted import HEIGHTS, PEAKS_MZ, measured, two_groups
from tests.studies import LDA

MARKERS = np.where(np.isin(np.arange(16), [2, 9]), 3.0, 1.0)
GROUPS = ["control"] * 8 + ["case"] * 8


def write_study(folder, files):
    rows = [
        {"file": file, "sample": f"S{i:02d}", "group": group, "set": "train" if i % 8 else "test"}
        for i, (file, group) in enumerate(zip(files, GROUPS, strict=True))
    ]
    write_sheet(folder / "samples.csv", rows)
    (folder / "study.toml").write_text(LDA)
    return folder


def study_of_lists(folder):
    for i, spectrum in enumerate(two_groups("peak_list", MARKERS, n=8, spread=0.15)):
        write_spectrum(folder / f"{i}.txt", spectrum)
    return write_study(folder, [f"{i}.txt" for i in range(16)])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A study of lists, and its feature values given back as a table."""
    lists, table = (
        study_of_lists(tmp_path_factory.mktemp("lists")),
        tmp_path_factory.mktemp("table"),
    )
    first = analyse(lists)
    first.table.to_frame().drop(columns=["group", "set"]).to_csv(table / "values.csv", index=False)
    write_study(table, [f"values.csv#S{i:02d}" for i in range(16)])
    return {"peak_list": (lists, first), "peak_table": (table, analyse(table))}


@pytest.mark.parametrize("kind", ["peak_list", "peak_table"])
def test_the_planted_markers_are_found_and_the_stored_model_calls_as_the_run(runs, kind, tmp_path):
    folder, results = runs[kind]
    assert (results.resolved["input"], results.verdict.code) == (kind, "difference")
    markers = results.markers.table.query("q < 0.05")
    np.testing.assert_allclose(markers["mz"], PEAKS_MZ[MARKERS > 1], atol=1)
    (tmp_path / "model.json").write_bytes(model_bytes(results.classification.model))
    model, in_run = load_model(tmp_path), results.test.table()
    assert in_run["assigned"].tolist() == ["control", "case"]
    called = predict(model, folder / "samples.csv").table.set_index("sample")
    assert called.loc[["S00", "S08"], "p_case"].tolist() == in_run["p_case"].tolist()
    (spectrum,) = read_spectra(folder / in_run["files"][1])
    assert model.call(spectrum).probabilities["case"] == in_run["p_case"][1]


def test_the_analyst_alone_is_told_how_a_table_was_read(runs):
    (finding,) = (f for f in runs["peak_table"][1].findings if f.code == "table_read")
    assert finding.analyst_only and finding.message.startswith("values.csv: ")


def test_a_model_of_a_newer_method_is_refused(runs, tmp_path):
    stored = json.loads(model_bytes(runs["peak_table"][1].classification.model))
    del stored["checksum"]
    stored["method_version"] += 1
    (tmp_path / "model.json").write_text(json.dumps({"checksum": hash_json(stored), **stored}))
    with pytest.raises(InputError, match=r"newer reportgen .* Upgrade"):
        load_model(tmp_path)


def test_two_polarities_are_refused_unless_each_is_a_condition():
    def reading(polarity, condition):
        row = Row(2, f"{polarity}.mzML", Path(), "S", "S", "train", condition=condition)
        return Reading(row, None, 0, 1, False, "", "", (), "profile", polarity)

    (problem,) = mixtures([reading("positive", ""), reading("negative", ""), reading(None, "")])
    assert "negative mode (1 row, such as negative.mzML) and positive mode" in problem
    assert not list(mixtures([reading("positive", "a"), reading("negative", "b")]))


def test_lists_and_profiles_are_never_analysed_together(tmp_path):
    folder = study_of_lists(tmp_path)
    write_spectrum(folder / "3.txt", measured("profile", np.random.default_rng(0), HEIGHTS))
    with pytest.raises(InputError, match=r"lists \(15 rows.* profile spectra \(1 row, such as 3\."):
        inspect_study(folder, Work(1))
