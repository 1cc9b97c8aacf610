"""Peak tables that hold more than intensities: each is read right, or is a question."""

import re
import shlex

import numpy as np
import pytest

from reportgen import InputError, read_spectra
from tests.commands import reportgen
from tests.draft.test_paperwork import sheet
from tests.readers.spectrum_files import delimited, write
from tests.study.sheets import column, loaded, write_workbook

GLYCANS = [f"H{i}N2" for i in range(3, 11)]
METABOLITES = ["urea", "taurine", "SET", "C2", "choline", "C3", "valine", "serine"]
MZ = [933.32, 1079.38, 1257.42, 1419.48, 1663.58]
SAMPLES = ["a1", "a2", "a3", "b4", "b5", "b6"]


def values(n, seed):
    return np.random.default_rng(seed).lognormal(6, 0.5, n).round(2).tolist()


def across(headers, corner="Sample"):
    return [[corner, *headers], *([s, *values(len(headers), i)] for i, s in enumerate(SAMPLES))]


def with_the_answer(folder, *options):
    question = reportgen("init", folder, *options, expect=2)
    answer = shlex.split(re.search(r"`reportgen init`: (.*?)\)\. A", question)[1])
    reportgen("init", folder, *options, *answer)
    return loaded(folder).settings.table.values


@pytest.mark.parametrize(
    ("headers", "left_out"),
    [
        (["Albumin", *GLYCANS, "Ferritin"], ("!Albumin", "!Ferritin")),
        (["AFP", *METABOLITES], ("!AFP",)),
        (["Albumin", "BMI", *METABOLITES], ("!Albumin", "!BMI")),
        ([*METABOLITES, "Albumin (g/L)"], ("!Albumin (g/L)",)),
    ],
)
def test_a_clinical_column_beside_named_features_is_a_question(tmp_path, headers, left_out):
    path = write(tmp_path / "t.csv", delimited(across(headers)))
    with pytest.raises(InputError, match="could describe the samples"):
        read_spectra(path, across="features")
    assert with_the_answer(tmp_path, "--across", "features") == left_out
    assert len(read_spectra(path, across="features", values=left_out)[0].names) == 8
    assert len(read_spectra(path, across="features", values=["*"])[0].names) == len(headers)
    write(path, delimited([*zip(*across(headers), strict=True)]))
    with pytest.raises(InputError, match=re.escape(f"has the rows '{left_out[0][1:]}'")):
        read_spectra(path, across="samples")
    assert len(read_spectra(path, across="samples", values=["*"])) == len(SAMPLES)


def test_an_outcome_is_no_feature(tmp_path):
    write(tmp_path / "t.csv", delimited(across(METABOLITES)))
    assert with_the_answer(tmp_path, "--across", "features", "--outcome", "Urea") == ("!urea",)


def test_a_row_of_masses_is_no_sample_and_a_second_measure_is_refused(tmp_path):
    header, *rows = across(GLYCANS, "Analyte Area")
    first = [header, ["Monoisotopic Mass", *values(8, 9)], *rows]
    path = write(tmp_path / "t.csv", delimited(first))
    assert len(read_spectra(path, across="features")) == len(SAMPLES)
    write(path, delimited([*first, *across(GLYCANS, "S/N")]))
    with pytest.raises(InputError, match="row 9 begins a table of 'S/N'"):
        read_spectra(path, across="features")


def test_counts_of_each_group_are_no_samples(tmp_path):
    rows = ([mz, 3, i % 3, *values(6, i)] for i, mz in enumerate(MZ))
    write(tmp_path / "t.csv", delimited([["mz", "KO", "WT", *SAMPLES], *rows]))
    reportgen("init", tmp_path)
    assert column(loaded(tmp_path), "sample") == SAMPLES


@pytest.mark.parametrize("others", [[f"LFQ Area {s}" for s in SAMPLES], ["Group Area a"]])
def test_a_second_sort_of_the_same_measure_is_a_question(tmp_path, others):
    header = ["m/z", *(f"Area S{s}" for s in SAMPLES), *others]
    rows = ([mz, *values(len(header) - 1, i)] for i, mz in enumerate(MZ))
    write(tmp_path / "t.csv", delimited([header, *rows]))
    assert with_the_answer(tmp_path) == ("Area *",)


@pytest.mark.parametrize("is_turned", [False, True])
def test_worksheets_that_repeat_the_samples_are_a_question(tmp_path, is_turned):
    rows = [*zip(*across(MZ), strict=True)] if is_turned else across(MZ)
    write_workbook(tmp_path / "t.xlsx", control=rows, cancer=rows)
    pattern = re.search('--pattern "(.*?)"', reportgen("init", tmp_path, expect=2))[1]
    reportgen("init", tmp_path, "--pattern", pattern)
    assert sheet(tmp_path, "sample", "group")[::6] == [("a1 [1]", "cancer"), ("a1 [2]", "control")]


def test_repeated_codes_are_replicates_under_any_header(tmp_path):
    rows = ([f"K{i // 2}", "ab"[i // 2 % 2], *values(5, i)] for i in range(16))
    write(tmp_path / "t.csv", delimited([["Probe", "Group", *MZ], *rows]))
    assert "8 samples of 2 replicates" in reportgen("init", tmp_path)
