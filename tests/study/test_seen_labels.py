"""A test is not blind while its labels lie in the folder."""

import pytest

from tests.readers.spectrum_files import write
from tests.study.sheets import loaded, make_study, problems_of, write_workbook

SHEET = "file,sample,group\na,P1,cancer\nb,P2,control\nc,P3,\nd,P4,\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Key (1).csv", "sample,group\nP3,cancer\n"),
        ("key.numbers", "?"),
        ("from client/answers.txt", "P3\tcancer\nP4\tcontrol\n"),
        ("patients.csv", "Age;ID;Diagnosis\n50;P1;Tumour\n60;P3;Tumour\n"),
    ],
)
def test_labels_in_another_file_stop_the_run(tmp_path, name, text):
    write(make_study(tmp_path, SHEET) / name, text)
    (problem,) = problems_of(tmp_path)
    assert problem.startswith(name)


def test_labels_in_a_workbook_beside_a_partial_key(tmp_path):
    make_study(tmp_path, SHEET, "sample,group\nP3,cancer\n")
    write_workbook(tmp_path / "list.xlsx", notes=[["x"]], all=[["P3", "cancer"], ["P4", "control"]])
    assert "list.xlsx gives the group of 1 test sample (P4)" in problems_of(tmp_path)[0]


@pytest.mark.parametrize(
    "text",
    [
        "ID,Diagnosis\nP1,cancer\nP3,blinded\nP4,\n",
        "plate,position,sample\n1,A1,P3\n",
        "sample,group,assigned\nP3,,cancer\n",
        "ID,Sample type\nP3,serum\n",
    ],
)
def test_paperwork_without_their_labels_is_harmless(tmp_path, text):
    write(make_study(tmp_path, SHEET) / "list.csv", text)
    assert loaded(tmp_path).test_labels == {}


def test_a_column_that_repeats_the_groups_labels_the_test_samples(tmp_path):
    sheet = "file,group,Dx,guess\na,x,X,x\nb,y,Y,x\nc,,Y,x\nd,,,y\n"
    study = loaded(make_study(tmp_path, sheet))
    assert study.test_labels == {"c": "y"}
    assert "'Dx' gives the group of 1 test sample" in study.findings[0].message


def test_a_peak_tables_own_labels_count_though_the_sheet_hides_them(tmp_path):
    rows = "".join(f"{name},{label},1,2,3,4\n" for name, label in zip("abc", "xyy", strict=True))
    write(tmp_path / "t.csv", "name,class,2001.5,2500.2,3100.7,4200.1\n" + rows)
    write(tmp_path / "samples.csv", "file,sample,group\nt.csv#a,a,x\nt.csv#b,b,y\nt.csv#c,c,\n")
    assert loaded(tmp_path).test_labels == {"c": "y"}
