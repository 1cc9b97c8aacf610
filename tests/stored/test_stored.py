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
CALLS = ["sample", "assigned", "p_control", "p_disease"]


@pytest.fixture(params=STUDIES, ids=lambda folder: folder.name)
def study(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "study")


def test_the_stored_model_makes_the_stored_calls(study):
    stored = read_table(study, "test")[CALLS]
    model = library.load_model(study / "reports/001/model.json")
    called = library.predict(model, study / "samples.csv").table[CALLS].tail(len(stored))
    pd.testing.assert_frame_equal(called.reset_index(drop=True), stored, atol=1e-9)


def test_the_stored_run_is_still_the_record_of_its_blind_calls(study):
    stored, first = read_table(study, "test")[CALLS], read_results(study)
    key = "sample,group\nS013,control\nS014,control\nS015,disease\nS016,disease\n"
    (study / "key.csv").write_text(key)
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
    assert second["test"]["correct"] == 4
    assert found.isdisjoint({"spectra_changed", "model_changed", "runs_edited", "runs_missing"})
    pd.testing.assert_frame_equal(read_table(study, "test")[CALLS], stored)
