"""What released versions wrote, each folder beside this file, still opens."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import reportgen as library
from reportgen.model.fingerprint import METHOD_VERSION
from tests.commands import reportgen
from tests.studies import codes, read_results, read_table

STUDIES = sorted(Path(__file__).parent.glob("format_*"))
CALLS = "^(sample|assigned|p_.*|predicted|score|risk|risk_group)$"
KEYS = {
    "group": ("control", "control", "disease", "disease"),
    "albumin": ("35", "36", "44", "45"),
    "stage": ("I", "I", "III", "III"),
    "months,died": ("28,1", "25,0", "12,1", "9,1"),
}
"""The truth about the test samples S013 to S016, by the sheet's headers for it."""


@pytest.fixture(params=STUDIES, ids=lambda folder: folder.name)
def study(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "study")


def test_the_stored_model_makes_the_stored_calls(study):
    stored = read_table(study, "test").filter(regex=CALLS)
    model = library.load_model(study / "reports/001/model.json")
    table = library.predict(model, study / "samples.csv").table
    assert set(table["status"][~table["sample"].isin(stored["sample"])]) == {"training"}
    called = table[table["status"] != "training"].filter(regex=CALLS)
    pd.testing.assert_frame_equal(called.reset_index(drop=True), stored, atol=1e-9)


def test_the_stored_run_is_still_the_record_of_its_blind_calls(study):
    stored, first = read_table(study, "test").filter(regex=CALLS), read_results(study)
    sheet = (study / "samples.csv").read_text()
    header = next(header for header in KEYS if header in sheet.partition("\n")[0])
    rows = "".join(f"S{n:03},{truth}\n" for n, truth in enumerate(KEYS[header], 13))
    (study / "key.csv").write_text(f"sample,{header}\n{rows}")
    reportgen("run", study, "--no-pdf")
    second = read_results(study)
    found = codes(second["findings"])
    if first["provenance"].get("method_version", 1) == METHOD_VERSION:
        assert second["test"]["status"] == "blinded" and "software_changed" not in found
        assert second["model"]["fingerprint"] == first["model"]["fingerprint"]
    else:
        # Newer methods train another model, and the stored calls remain the ones that count.
        assert second["test"]["status"] == "model_changed" and "software_changed" in found
    assert not [change for change in second["changes"] if "not set" in change]
    assert second["test"]["n"] == 4
    right = sum(stored["assigned"] == [*KEYS["group"]]) if header == "group" else None
    assert second["test"]["correct"] == right
    assert found.isdisjoint({"spectra_changed", "model_changed", "runs_edited", "runs_missing"})
    pd.testing.assert_frame_equal(read_table(study, "test").filter(regex=CALLS), stored)


def test_the_stored_bundle_of_a_real_run_gives_its_study_back(tmp_path):
    (bundle,) = Path(__file__).parent.glob("bundles/run_of_format_3/*.zip")
    reportgen("archive", "restore", bundle, tmp_path / "back")
    model = library.load_model(tmp_path / "back/reports/001")
    called = library.predict(model, tmp_path / "back").table.query("status != 'training'")
    assert model.classifier.cut_off
    assert list(called["assigned"]) == list(read_table(tmp_path / "back", "test")["assigned"])
