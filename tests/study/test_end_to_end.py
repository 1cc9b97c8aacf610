"""Inputs as labs bring them, through the command line to a report."""

import gzip
import shutil

import numpy as np
import pandas as pd
import pytest

from reportgen import read_spectra
from tests.commands import reportgen, run_without_report
from tests.readers.spectrum_files import lines, mzml, write
from tests.studies import QUICK, latest, read_results, read_table, two_groups
from tests.study.sheets import write_workbook


def run(folder):
    return reportgen("run", folder, "--no-pdf")


def points(study, row):
    (spectrum,) = read_spectra(study.folder / study.rows[row]["file"])
    return spectrum.mz, spectrum.intensity


def overwrite(study, row, content):
    write(study.folder / study.rows[row]["file"], content)


@pytest.fixture(scope="module")
def clean_values(tmp_path_factory):
    folder = two_groups(tmp_path_factory.mktemp("clean"), n=3).write(QUICK)
    run_without_report(folder)
    return read_table(folder, "feature_values")


def test_mixed_formats_and_an_untidy_workbook_give_the_clean_result(tmp_path, clean_values):
    study = two_groups(tmp_path, n=3)
    german = lines("{0};{1}", *points(study, 0)).replace(".", ",")
    overwrite(study, 0, f"Masse;Intensität\n{german}".encode("utf-16"))
    overwrite(study, 1, gzip.compress(lines("{0}\t{1}", *points(study, 1)).encode()))
    mz, intensity = points(study, 2)
    overwrite(study, 2, mzml({"empty": 0 * intensity, "a2": intensity}, mz=mz))
    study.rows[2]["file"] += "#a2"
    study.rows[3]["group"] = "Disease "
    rows = [[r["group"], r["file"].replace("/", "\\"), r["sample"]] for r in study.rows[::-1]]
    write_workbook(tmp_path / "samples.xlsx", plate=[["Serum"], ["Group", "File", "Sample"], *rows])
    write(tmp_path / "study.toml", QUICK.encode("utf-8-sig"))
    run_without_report(tmp_path)
    pd.testing.assert_frame_equal(read_table(tmp_path, "feature_values"), clean_values)


def test_each_exclusion_is_named_everywhere_and_changes_nothing_else(tmp_path, clean_values):
    study = two_groups(tmp_path, n=3).add(4, "control", set="train")
    mz, intensity = points(study, 6)
    overwrite(study, 6, lines(mz=mz, intensity=intensity)[:20_000])
    overwrite(study, 7, lines(mz=mz, intensity=0 * mz))
    shutil.copy(tmp_path / study.rows[0]["file"], tmp_path / study.rows[8]["file"])
    study.rows[9]["exclude"] = "haemolysed"
    console = run(study.write(QUICK))
    spectra = read_table(tmp_path, "spectra").set_index("file")["excluded"]
    excluded = [row["file"] for row in study.rows[6:]]
    assert (len(spectra), sorted(spectra.dropna().index)) == (10, excluded)
    named = {file for finding in read_results(tmp_path)["findings"] for file in finding["files"]}
    summary = (latest(tmp_path) / "report.html").read_text(encoding="utf-8")
    for row in study.rows[6:]:
        assert row["file"] in named
        assert row["file"] in console
        assert all(row["sample"] in text for text in (console, summary))
    assert all(spectra[file] in text for file in excluded[:2] for text in (console, summary))
    assert spectra[excluded[3]] == "haemolysed"
    pd.testing.assert_frame_equal(read_table(tmp_path, "feature_values"), clean_values)


def test_check_lists_the_problems_of_sheet_settings_and_spectra_at_once(tmp_path):
    study = two_groups(tmp_path, n=3)
    overwrite(study, 0, "1000,1\n1001,NaN\n1002,3\n")
    overwrite(study, 1, lines(mz=np.cumsum([2000, 30, 900, 7] * 9), intensity=range(36)))
    (tmp_path / study.rows[2]["file"]).unlink()
    shutil.copy(tmp_path / study.rows[3]["file"], tmp_path / study.rows[4]["file"])
    study.rows[4]["set"] = "test"
    output = reportgen("check", study.write("[preprocessing]\nsnt = 3"), expect=2)
    assert "5 problems" in output
    for part in (
        "S001.txt: line 2",
        "peak list",
        "row 4: there is no file",
        "same intens",
        "'snr'",
    ):
        assert part in output
    assert not (tmp_path / "reports").exists()


def test_init_then_run_on_a_bare_bruker_tree(public_data):
    folder = public_data("species-bruker") / "spectra"
    assert "32 samples of 3 replicates" in reportgen("init", folder)
    run(folder)
    assert read_table(folder, "spectra")["sample"].value_counts().tolist() == [3] * 32
    assert read_table(folder, "feature_values")["group"].value_counts().tolist() == [8] * 4
    assert (latest(folder) / "report.html").is_file()
