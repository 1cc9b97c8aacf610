"""Joins that could go wrong unseen: each is settled by the files, or is a question."""

import re

import pytest

from reportgen.study.study import NOT_IN_LIST
from tests.commands import reportgen
from tests.draft.test_paperwork import joined, sheet, with_both
from tests.readers.spectrum_files import write
from tests.study.sheets import add_spectra, column, loaded, write_workbook

WELLS = ["A1.csv", "A2.csv", "A3.csv"]


def answered(folder, *options):
    """Draft with the last of the options that the question offers."""
    question = reportgen("init", folder, *options, expect=2)
    assert not (folder / "samples.csv").exists()
    answer = re.findall(r'(--column|--id) "(.*?)"', question)[-1]
    return reportgen("init", folder, *options, *answer)


@pytest.mark.parametrize(
    "plate_map",
    [
        "Sample,Position,Spot\na,A3,A1\nb,A1,A2\nc,A2,A3\n",
        "Sample,Position,MALDI well\na,A3,A1\nb,A1,A2\nc,A2,A3\n",
        "Sample,Position,Row,Column\na,A3,A,1\nb,A1,A,2\nc,A2,A,3\n",
        "Sample,Well,Source plate,Target\na,A1,s1,t\nb,A2,s2,t\nc,A3,s1,t\n",
        "Sample,Position,MALDI\na,A3,A1\nb,A1,A2\nc,A2,A3\n",
        "Sample No,Well,Name\n1,A1,a\n2,A2,b\n3,A3,c\n",
    ],
)
def test_two_columns_of_a_map_for_one_role_are_a_question(tmp_path, plate_map):
    write(add_spectra(tmp_path, *WELLS) / "map.csv", plate_map)
    answered(tmp_path, "--plate-map", "map.csv")
    assert sheet(tmp_path, "sample") == [("a",), ("b",), ("c",)]
    assert len(set(sheet(tmp_path, "batch"))) == 1


@pytest.mark.parametrize(
    "plate_map",
    [
        "Sample,Position,Spot\na,17,A1\nb,18,A2\nc,19,A3\n",
        "Sample,Freezer position,Well\na,A3,A1\nb,A1,A2\nc,A2,A3\n",
        "Sample,Plate,Plate barcode,Well,Row,Col\na,1,x,A01,A,1\nb,1,x,A02,A,2\nc,1,x,A03,A,3\n",
    ],
)
def test_a_map_that_settles_its_columns_needs_no_answer(tmp_path, plate_map):
    write(add_spectra(tmp_path, *WELLS) / "map.csv", plate_map)
    reportgen("init", tmp_path, "--plate-map", "map.csv")
    assert sheet(tmp_path, "sample") == [("a",), ("b",), ("c",)]


@pytest.mark.parametrize(
    ("patients", "role", "expected"),
    [
        ("Sample,dx,Patient,Donor\nP1,x,a,d\nP2,x,b,d\nP3,y,c,e\n", "subject", ["d", "d", "e"]),
        ("Patient,dx,Donor\nP1,x,d\nP2,x,d\nP3,y,e\n", "subject", ["d", "d", "e"]),
        ("ID,dx,Cage,Litter\nP1,x,1,d\nP2,x,2,d\nP3,y,3,e\n", "experimental_unit", ["d", "d", "e"]),
        ("Sample No,dx,Patient ID\n1,x,P3\n2,y,P1\n3,y,P2\n", "group", ["y", "y", "x"]),
        ("ID,dx,Code\n1,x,P3\n2,y,P1\n3,y,P2\n", "group", ["y", "y", "x"]),
    ],
)
def test_two_columns_of_a_list_for_one_role_are_a_question(tmp_path, patients, role, expected):
    write(add_spectra(tmp_path, "P1.csv", "P2.csv", "P3.csv") / "list.csv", patients)
    ids = ["--id", "Patient"] if patients.startswith("Patient") else []
    answered(tmp_path, "--patients", "list.csv", *ids)
    assert column(loaded(tmp_path), role) == expected


@pytest.mark.parametrize(
    ("files", "ids", "found"),
    [
        ("P1/P001 P1/P002 P2/P003 P2/P041", "P001 P002 P003", "P001 P002 P003 -"),
        ("P1/P011 P1/P012 P1/P013 P2/P041", "P002 P011 P012 P013", "P011 P012 P013 -"),
        ("a/P1/P2 a/P1/P3 a/P1/P4 a/P2/P9", "P1 P2 P3 P4", "P2 P3 P4 -"),
        ("7/1 7/2 8/1 8/2 9/1 6/1", "1 2 6 7 8 9", "7 7 8 8 9 6"),
        ("P1/P1 P1/P2 P2/P2", "P1 P2", "P1 - P2"),
        ("run 2/a 3/a", "2 3", "- 3"),
    ],
)
def test_the_ids_stand_at_one_level_of_the_paths(tmp_path, files, ids, found):
    files = [f"{file}.csv" for file in re.split("(?<!run) ", files)]
    joined(tmp_path, files, "id,dx\n" + "".join(f"{name},{name}\n" for name in ids.split()))
    groups = dict(sheet(tmp_path, "file", "group"))
    assert [groups[file] or "-" for file in files] == found.split()


def test_plates_full_of_wells_are_no_patients(tmp_path):
    files = [f"P{plate}/A{well}.csv" for plate in (1, 2) for well in range(1, 7)]
    assert "--plate-map" in joined(tmp_path, files, "id,dx\nP001,x\nP002,y\n", expect=2)


def test_a_plate_of_the_map_is_neither_its_sample_nor_a_patient(tmp_path):
    files = ["P1/A1.csv", "P1/A2.csv", "P2/A1.csv", "P2/A2.csv"]
    plate_map = "plate,well,sample\nP1,A1,P2\nP1,A2,P3\nP2,A1,P1\n"
    with_both(tmp_path, files, plate_map, "id,dx\nP1,P1\nP2,P2\nP3,P3\n")
    assert sheet(tmp_path, "group") == [("P2",), ("P3",), ("P1",), ("",)]


@pytest.mark.parametrize(("role", "samples"), [("visit", 10), ("replicate", 5)])
def test_a_number_that_could_be_a_replicate_or_a_visit_is_a_question(tmp_path, role, samples):
    pairs = [(mouse, visit) for mouse in range(5) for visit in (1, 2)]
    patients = "id,dx,visit\n" + "".join(f"M{mouse},x,{visit}\n" for mouse, visit in pairs)
    files, pattern = [f"M{mouse}_{visit}.csv" for mouse, visit in pairs], f"{{subject}}_{{{role}}}"
    assert pattern in joined(tmp_path, files, patients, expect=2)
    reportgen("init", tmp_path, "--patients", "list.csv", "--pattern", pattern)
    assert len(set(sheet(tmp_path, "sample"))) == samples


def test_the_number_of_a_tables_row_is_no_id(tmp_path):
    write(tmp_path / "t.csv", "2006.02,2022.46,2863.1,3011.4\n1,2,3,4\n2,3,4,1\n3,4,1,2\n")
    assert "number is not taken" in joined(tmp_path, [], "id,dx\n3,x\n1,y\n2,y\n", expect=2)
    reportgen("init", tmp_path, "--patients", "list.csv", "--pattern", "*#{sample}")
    assert sheet(tmp_path, "group") == [("y",), ("y",), ("x",)]


@pytest.mark.parametrize(
    ("spectra", "listed", "expect"),
    [(range(2), range(20), 0), (range(20), range(2), 0), (range(10), range(8, 18), 2)],
    ids=["a client's whole list", "a shared plate", "the wrong list"],
)
def test_a_join_that_leaves_most_over_on_both_sides_writes_nothing(
    tmp_path, spectra, listed, expect
):
    patients = "id,dx\n" + "".join(f"P{i},x\n" for i in listed)
    joined(tmp_path, [f"P{i}.csv" for i in spectra], patients, expect)
    assert (tmp_path / "samples.csv").exists() == (expect == 0)


def test_a_map_that_leaves_most_over_on_both_sides_writes_nothing(tmp_path):
    write(add_spectra(tmp_path, *WELLS) / "map.csv", "well,sample\nA1,a\nB1,b\nC1,c\n")
    assert "the wrong map" in reportgen("init", tmp_path, "--plate-map", "map.csv", expect=2)


def test_what_the_list_lacks_is_excluded_but_for_controls_and_test_sets(tmp_path):
    files = ["Other.csv", "P1.csv", "P2.csv", "QC.csv", "blank.csv", "blinded/a.csv", "new.csv"]
    write(add_spectra(tmp_path, *files) / "list.csv", "id,dx\nP1,x\nP2,y\n")
    output = reportgen("init", tmp_path, "--patients", "list.csv", "--test", "new")
    assert column(loaded(tmp_path), "exclude") == [NOT_IN_LIST] + [None] * 6
    assert "not in list.csv: Other." in output


def test_samples_go_by_the_lists_ids(tmp_path):
    files = ["Ames P1.csv", "Bell P2 June/s.csv", "Bell P2 May/s.csv", "Cole_P3_rep1.csv"]
    joined(tmp_path, [*files, "Cole_P3_rep2.csv"], "id,dx\nP1,x\nP2,y\nP3,y\n")
    assert column(loaded(tmp_path), "sample") == ["P1", "P2 [1]", "P2 [2]", "P3", "P3"]


def test_a_list_of_files_leaves_replicates_together_and_makes_no_path_a_name(tmp_path):
    files = ["Ames/a_rep1.csv", "Ames/a_rep2.csv", "Bell/b.csv"]
    joined(tmp_path, files, "id,dx\n" + "".join(f"{file},x\n" for file in files))
    assert column(loaded(tmp_path), "sample") == ["a", "a", "b"]


@pytest.mark.parametrize(("header", "samples"), [("replicate", 1), ("note", 2)])
def test_ids_with_marks_are_replicates_where_a_column_says_so(tmp_path, header, samples):
    patients = f"id,dx,{header}\nS1_rep1,x,1\nS1_rep2,x,2\n"
    output = joined(tmp_path, ["S1_rep1.csv", "S1_rep2.csv"], patients)
    assert len(set(sheet(tmp_path, "sample"))) == samples
    assert ("kept apart" in output) == (samples == 2)


def test_a_record_over_several_rows(tmp_path):
    patients = "id,dx,age,weight\n1,x,50,\n1,,,70\n1,NA,,72\n2,,,60\n2,y,55,\n"
    joined(tmp_path, ["s1.csv", "s2.csv"], patients)
    assert sheet(tmp_path, "group", "age", "weight", "exclude") == [
        ("x", "50", "", None),
        ("y", "55", "60", None),
    ]


@pytest.mark.parametrize("form", ["M{0}_{1}.csv", "day {1}/M{0}.csv", "M{0} V{1} rep1.csv"])
def test_a_row_for_each_visit(tmp_path, form):
    patients = "id,dx,Cage,Visit,weight\nM1,x,c,1,20\nM1,,,2,21\nM2,y,d,1,30\nM2,,,2,31\n"
    joined(tmp_path, [form.format(mouse, visit) for mouse in "12" for visit in "12"], patients)
    rows = loaded(tmp_path).rows
    assert sorted(
        (r.sample, r.subject, r.experimental_unit, r.visit, r.extra["weight"]) for r in rows
    ) == [
        ("M1_1", "M1", "c", "1", "20"),
        ("M1_2", "M1", "c", "2", "21"),
        ("M2_1", "M2", "d", "1", "30"),
        ("M2_2", "M2", "d", "2", "31"),
    ]


def test_an_unusual_header_is_named_once(tmp_path):
    write(add_spectra(tmp_path, "a.csv", "b.csv") / "l.csv", "id,dx,Kaefig\na,x,1\nb,y,2\n")
    options = ("--patients", "l.csv", "--column")
    assert "no such column" in reportgen("init", tmp_path, *options, "visit=Tag", expect=2)
    assert "none of" in reportgen("init", tmp_path, *options, "Kaefig", expect=2)
    reportgen("init", tmp_path, *options, "experimental_unit=kaefig")
    assert column(loaded(tmp_path), "experimental_unit") == ["1", "2"]


def test_a_maps_patients_join_the_list(tmp_path):
    plate_map = "well,sample,patient\nA1,7,3\nA2,3,7\nA3,9,7\n"
    with_both(tmp_path, WELLS, plate_map, "Patient ID,dx\n3,x\n7,y\n")
    assert sheet(tmp_path, "subject", "group") == [("3", "x"), ("7", "y"), ("7", "y")]


LAYERS = {"Group": [[None, 1, 2], ["A", "x", "y"]], "Sample": [[None, 1, 2], ["A", "a", "b"]]}


@pytest.mark.parametrize(
    "plate_map",
    [
        "Sample,1,2\nA,a,b\n,,\nGroup,1,2\nA,x,y\n",
        "Group\n,1,2\nA,x,y\nSample ID\n,1,2\nA,a,b\n",
        "Plate 1\nSample,1,2\nA,a,b\nGroup,1,2\nA,x,y\n"
        "Plate 2\nSample,1,2\nA,c,d\nGroup,1,2\nA,y,x\n",
        LAYERS,
    ],
)
def test_grids_may_be_layers_of_one_plate(tmp_path, plate_map):
    add_spectra(tmp_path, "plate1/A1.csv", "plate1/A2.csv")
    path = tmp_path / "map"
    write_workbook(path, **LAYERS) if plate_map is LAYERS else write(path, plate_map)
    reportgen("init", tmp_path, "--plate-map", path)
    assert sheet(tmp_path, "sample", "group") == [("a", "x"), ("b", "y")]


@pytest.mark.parametrize(
    ("rows", "sets"),
    [
        ("a,x,sample b,y,sample c,pool,pool d,,blank", "train train qc blank"),
        ("a,x,sample b,y,sample c,mix,pool d,x,QC", "train train qc qc"),
        ("a,x,pool b,y,pool c,y,pool d,x,pool", "train train train train"),
        ("a,x,sample b,y,sample c,y,pool d,x,pool", "train train train train"),
        ("a,single, b,single, c,pooled, d,pooled,", "train train train train"),
    ],
)
def test_pools_in_a_list_are_qc_unless_the_study_is_about_them(tmp_path, rows, sets):
    joined(tmp_path, [f"{name}.csv" for name in "abcd"], "\n".join(["id,dx,type", *rows.split()]))
    assert column(loaded(tmp_path), "set") == sets.split()


def test_the_well_that_flexcontrol_adds_to_a_name_is_no_patient(tmp_path):
    add_spectra(tmp_path, "C1_0_C2_1.csv", "C2_0_C3_1.csv", "C9_0_C1_1.csv")
    write(tmp_path / "l.csv", "Patient ID,group\nC1,x\nC2,y\n")
    reportgen("init", tmp_path, "--patients", "l.csv")
    assert sheet(tmp_path, "group", "exclude") == [("x", ""), ("y", ""), ("", NOT_IN_LIST)]


def test_the_suggested_id_is_not_the_row_counter(tmp_path):
    add_spectra(tmp_path, "1.csv", "2.csv", "3.csv")
    write(tmp_path / "l.csv", "Lfd. Nr.,Probe,Gruppe\n1,3,x\n2,1,y\n3,2,x\n")
    answered(tmp_path, "--patients", "l.csv")
    assert sheet(tmp_path, "sample", "group") == [("1", "y"), ("2", "x"), ("3", "x")]


def test_two_columns_that_number_the_same_plates_otherwise_are_a_question(tmp_path):
    add_spectra(tmp_path, "target1/A1.csv", "target2/A1.csv")
    write(tmp_path / "map.csv", "Sample,Well,Plate,Target\na,A1,P1,2\nb,A1,P2,1\n")
    answered(tmp_path, "--plate-map", "map.csv")
    assert sheet(tmp_path, "sample") == [("b",), ("a",)]
