"""`init` with pools and calibrants among the spectra."""

import pytest

from reportgen.study.study import NOT_IN_LIST
from tests.commands import reportgen
from tests.draft.test_paperwork import joined, sheet
from tests.readers.spectrum_files import write
from tests.study.sheets import add_spectra, loaded

SAMPLES = [f"{group}_{i}.csv" for group in ("cancer", "control") for i in range(1, 5)]


def fates(folder):
    rows = loaded(folder).rows
    return {row.file: "excluded" if row.exclude else row.group or row.set for row in rows}


@pytest.mark.parametrize("in_folders", [False, True])
def test_pools_are_qc_and_calibrants_are_no_samples(tmp_path, in_folders):
    samples = {f"{name.partition('_')[0]}/" * in_folders + name for name in SAMPLES}
    pools = ["Pool.csv", "pooled serum 2.csv"]
    calibrants = ["Calibrant.csv", "Cal_A1.csv", "BTS1.csv", "Standard.csv", "calibration/x.csv"]
    output = reportgen("init", add_spectra(tmp_path, *samples, *pools, *calibrants))
    found = fates(tmp_path)
    assert {found[name] for name in samples} == {"cancer", "control"}
    assert [found[name] for name in pools + calibrants] == ["qc"] * 2 + ["excluded"] * 5
    assert "Listed 10 spectra: 10 samples" in output
    assert "Taken for calibrants, and excluded: BTS1, Cal_A1" in output
    assert "Taken for pools, and so for QC: Pool and pooled serum 2" in output


def test_wells_of_a_map(tmp_path):
    add_spectra(tmp_path, *(f"plate{p}/A{i}.csv" for p in (1, 2) for i in (1, 2, 3, 4)))
    write(
        tmp_path / "map.csv",
        "plate1,1,2,3,4\nA,P1,Pool,BTS,P3\n\nplate2,1,2,3,4\nA,P2,Pool,BTS,Cal\n",
    )
    write(tmp_path / "list.csv", "id,group\nP1,x\nP2,y\nP3,y\nCal,x\n")
    output = reportgen("init", tmp_path, "--plate-map", "map.csv", "--patients", "list.csv")
    assert list(fates(tmp_path).values()) == [
        "x",
        "qc",
        "excluded",
        "y",
        "y",
        "qc",
        "excluded",
        "x",
    ]
    assert {("Pool_plate1_A2",), ("Pool_plate2_A2",)} < set(sheet(tmp_path, "sample"))
    assert "not in list.csv" not in output


def test_a_calibrant_does_not_take_a_patients_number(tmp_path):
    joined(tmp_path, ["s1.csv", "s2.csv", "Cal_1.csv"], "id,dx\n1,x\n2,y\n")
    assert fates(tmp_path) == {"s1.csv": "x", "s2.csv": "y", "Cal_1.csv": "excluded"}


def test_what_the_list_knows_is_left_alone(tmp_path):
    files = ["pool_01.csv", "Standard_7.csv", "Standard_9.csv", "BTS/P2.csv", "Calibrant.csv"]
    joined(tmp_path, files, "id,dx\nPool1,x\n7,Standard\nP2,x\n")
    assert ("Standard_9.csv", NOT_IN_LIST) in sheet(tmp_path, "file", "exclude")
    assert [fates(tmp_path)[name] for name in files] == [
        "x",
        "Standard",
        "excluded",
        "x",
        "excluded",
    ]


@pytest.mark.parametrize("name", ["Standard/a{}.csv", "other/Pool{}.csv", "other/CAL{}.csv"])
def test_as_many_as_a_group_are_samples(tmp_path, name):
    files = [
        pattern.format(i) for pattern in (name, "new/b{}.csv", "old/c{}.csv") for i in range(5)
    ]
    reportgen("init", add_spectra(tmp_path, *files))
    assert set(fates(tmp_path).values()) == {name.partition("/")[0], "new", "old"}


@pytest.mark.parametrize("name", ["standard", "CAL-27"])
def test_one_of_many_equal_groups_is_no_calibrant(tmp_path, name):
    groups = [name, "HeLa", "low dose", "mid dose", "high dose", "fasted"]
    files = [f"{group}/ms{5 * g + i}.csv" for g, group in enumerate(groups) for i in range(5)]
    reportgen("init", add_spectra(tmp_path, *files))
    assert set(fates(tmp_path).values()) == set(groups)


def test_a_tables_own_groups_decide(tmp_path):
    rows = ["Pool1,x", "S2,y", "S3,Pool", "S4,Calibrant"]
    lines = (f"{row},{i},7,{i * i}\n" for i, row in enumerate(rows))
    write(tmp_path / "t.csv", "sample,group,2006.02,2022.46,2863.1\n" + "".join(lines))
    reportgen("init", tmp_path)
    assert list(fates(tmp_path).values()) == ["x", "y", "qc", "excluded"]


def test_a_study_of_nothing_else_keeps_them(tmp_path):
    reportgen("init", add_spectra(tmp_path, "Cal.csv", "Standard.csv", "BTS.csv"))
    assert set(fates(tmp_path).values()) == {"train"}
