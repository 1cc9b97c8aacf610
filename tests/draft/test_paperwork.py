"""`init` with a patient list and a plate map."""

import csv

import pytest

from tests.commands import reportgen
from tests.readers.spectrum_files import INTENSITY, mzml, write, write_bruker
from tests.study.sheets import add_spectra, column, loaded, write_workbook


def sheet(folder, *columns):
    with (folder / "samples.csv").open(encoding="utf-8-sig") as file:
        return [tuple(row.get(name) for name in columns) for row in csv.DictReader(file)]


def joined(folder, files, patients, expect=0):
    write(add_spectra(folder, *files) / "list.csv", patients)
    options = ("--patients", "list.csv", "--id", "id", "--group", "dx")
    return reportgen("init", folder, *options, expect=expect)


def test_a_list_as_it_came_makes_a_study_without_a_remark(tmp_path):
    patients = """Cohort 2;;;;
ID;Dx;Age (y);Gender;Plate;Condition
;;years;M/F;;
P-007;cancer;61;M;1;fasting
P8;control;55;F;2;
P9;blinded;40;F;2;
Total;3;;;;
"""
    files = ["serum_p7_rep1.csv", "serum_p7_rep2.csv", "serum_P008.csv", "P9.csv", "QC_1.csv"]
    assert "row 3 (units) and row 7 (totals)" in joined(tmp_path, files, patients)
    study = loaded(tmp_path)
    assert [(r.sample, r.group, r.set, r.batch, r.extra["Age (y)"]) for r in study.rows] == [
        ("P9", None, "test", "2", "40"),
        ("QC_1", None, "qc", None, ""),
        ("P8", "control", "train", "2", "55"),
        *[("P-007", "cancer", "train", "1", "61")] * 2,
    ]
    assert study.settings.study.adjust_for == study.adjust_for == ("Age (y)", "Gender")
    assert (study.findings, set(column(study, "condition"))) == ((), {""})


@pytest.mark.parametrize(
    ("files", "ids", "found"),
    [
        (["x_C1", "x_C12", "x_AC1", "x_C1b", "x_C123"], ["C1", "C12"], ["C1", "C12", "", "", ""]),
        (["P1-2_a", "P1_a"], ["P1", "P1-2"], ["P1-2", "P1"]),
        (["A1_B2", "A1"], ["A1", "B2"], ["", "A1"]),
        (["007", "7", "07"], ["007", "7"], ["007", "7", ""]),
        (["C12", "H12", "C13"], ["12", "13"], ["", "", "13"]),
        (["s1_1", "s2_1", "s3_1", "s99_1"], ["1", "2", "3"], ["1", "2", "3", ""]),
        (
            ["1_2", "2_3", "3_1", "xa", "xb", "xc"],
            ["1", "2", "3", "xa", "xb", "xc"],
            ["", "", "", "xa", "xb", "xc"],
        ),
        (["P4/a", "plate1/b"], ["P4", "1"], ["P4", ""]),
    ],
)
def test_an_id_within_a_name_is_never_guessed(tmp_path, files, ids, found):
    patients = "id,dx\n" + "".join(f"{name},of {name}\n" for name in ids)
    joined(tmp_path, [f"{file}.csv" for file in files], patients)
    groups = dict(sheet(tmp_path, "file", "group"))
    assert [groups[f"{file}.csv"].removeprefix("of ") for file in files] == found


def test_what_does_not_fit_is_named_on_both_sides(tmp_path):
    patients = "id,dx,age,sex\nA1,x,50,F\nA1,x,60,F\nA2,x,1,F\nA2,y,1,F\nA3,y,70,M\nA4,y,,\n,y,,\n"
    output = joined(tmp_path, ["A1.csv", "A2.csv", "A3.csv", "A5.csv"], patients)
    assert sheet(tmp_path, "sample", "group", "age", "sex") == [
        ("A1", "x", "", "F"),
        ("A2", "", "1", "F"),
        ("A3", "y", "70", "M"),
        ("A5", "", "", ""),
    ]
    assert [bool(reason) for reason in column(loaded(tmp_path), "exclude")] == [0, 1, 0, 1]
    for part in ("once in list.csv: A1 and A2.", "not in list.csv: A5.", "spectrum: A4.", "row 8"):
        assert part in output


def test_a_list_is_found_among_worksheets_of_notes(tmp_path):
    rows = [["Patient ID", "Diagnosis"], ["P1", "x"]]
    write_workbook(tmp_path / "list.xlsx", notes=[["Sent in March", "by post"]], patients=rows)
    reportgen("init", add_spectra(tmp_path, "P1.csv"), "--patients", "list.xlsx")
    assert sheet(tmp_path, "sample", "group") == [("P1", "x")]


def test_long_lists_are_cut_on_the_screen_and_kept_in_a_file(tmp_path):
    output = joined(tmp_path, ["P0.csv"], "id,dx\n" + "".join(f"P{i},x\n" for i in range(500)))
    assert len(output) < 1000
    assert "P499" in (tmp_path / "notes-from-init.txt").read_text()
    assert loaded(tmp_path).findings == ()


def test_several_samples_of_one_id_share_a_subject(tmp_path):
    joined(tmp_path, ["P1_pre.csv", "P1_post.csv", "P2_pre.csv"], "id,dx\nP1,x\nP2,y\n")
    assert sheet(tmp_path, "sample", "subject") == [
        ("P1 [1]", "P1"),
        ("P1 [2]", "P1"),
        ("P2", "P2"),
    ]


def test_a_list_with_the_test_samples_groups_makes_a_test_that_is_not_blind(tmp_path):
    output = joined(tmp_path, ["P1.csv", "P2.csv", "blinded/P3.csv"], "id,dx\nP1,x\nP2,y\nP3,x\n")
    assert "not blind" in output
    assert loaded(tmp_path).test_labels == {"P3": "x"}


@pytest.mark.parametrize(
    ("patients", "message"),
    [
        ("idd,dx\nP1,x\n", "--id names 'id', and list.csv has no such column. Did you mean 'idd'?"),
        (
            "id,dx\nQ1,x\n",
            "No ID in list.csv (Q1) is clearly found in the names of the spectra (P1)",
        ),
        ("id,dx\nP1,x,y\n", "row 2: has more cells than the header"),
    ],
)
def test_a_list_that_cannot_be_joined_leaves_nothing(tmp_path, patients, message):
    assert message in joined(tmp_path, ["P1.csv"], patients, expect=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["P1.csv", "list.csv"]


LISTED = "plate,position,sample\n{0},A1,a\n{0},A2,b\n{0},B1,QC\n{1},A1,c\n{1},B2,a2\n"
MAPS = {
    "list": LISTED.format("plate1", "plate10"),
    "numbers": LISTED.format(1, 10).replace("A1", "a01"),
    "two columns": "Plate ID;Row;Column;Sample ID\n1;A;1;a\n;A;2;b\n;B;1;QC\n10;A;1;c\n;B;2;a2\n",
    "grids": "Plate 1 (Monday)\n,1,2\nA,a,b\nB,QC,empty\n\nPlate 10\n,1,2\nA,c,\nB,-,a2\n",
    "named in the corner": "plate1,1,2\nA,a,b\nB,QC\nplate10,1,2\nA,c\nB,,a2\n",
    "side by side": "Plate 1,,,,Plate 10\n,1,2,,,1,2,Notes\nA,a,b,,A,c,,dry\nB,QC,,,B,,a2\n",
    "titled": "Plate map\nPlate No. 1\nMay\n,1,2\nA,a,b\nB,QC\nPlate layout 10\n,1,2\nA,c\nB,,a2\n",
    "spelled anyhow": "Plate type,Plate,Well,Sample\nsteel,Plate 1,A1,a\nsteel,plate1,A2,b\n"
    "steel,Plate 1,B1,QC\nsteel,Plate 10,A1,c\nsteel,PLATE_10,B2,a2\n",
    "turned": "plate1,A,B\n1,a,QC\n2,b,\nplate10,A,B\n1,c,\n2,,a2\n",
}
WELLS = ["plate1/A1", "plate1/A2", "plate1/B1", "plate10/A1", "plate10/B2"]


def assert_is_mapped(folder):
    rows = loaded(folder).rows
    assert [row.sample for row in rows] == ["a", "b", "QC", "c", "a2"]
    assert [row.set for row in rows] == ["train", "train", "qc", "train", "train"]
    assert [row.batch.endswith("10") for row in rows] == [False] * 3 + [True] * 2
    assert len({row.batch for row in rows}) == 2
    assert {row.group for row in rows} == {None}


@pytest.mark.parametrize("form", MAPS)
def test_a_map_in_any_form(tmp_path, form):
    write(add_spectra(tmp_path, *(f"{well}.csv" for well in WELLS)) / "map.csv", MAPS[form])
    reportgen("init", tmp_path, "--plate-map", tmp_path / "map.csv")
    assert_is_mapped(tmp_path)


def test_a_worksheet_a_plate_and_bruker_spots(tmp_path):
    for well in WELLS:
        write_bruker(tmp_path / well.replace("/", "/0_") / "1/1SLin")
    first, second = [["A", "a", "b"], ["B", "QC"]], [["A", "c"], ["B", None, "a2"]]
    top = [None, 1, 2]
    write_workbook(tmp_path / "map.xlsx", plate1=[top, *first], plate10=[top, *second])
    reportgen("init", tmp_path, "--plate-map", "map.xlsx")
    assert_is_mapped(tmp_path)


def mapped(folder, files, rows):
    write(add_spectra(folder, *files) / "map.csv", "plate,position,sample\n" + rows)
    return reportgen("init", folder, "--plate-map", "map.csv")


def test_the_plate_p1_is_not_the_well_p1(tmp_path):
    mapped(tmp_path, ["P1_P2.csv", "P2_P1.csv", "P1_P1.csv"], "P1,P2,a\nP2,P1,b\nP1,P1,c\n")
    assert sheet(tmp_path, "sample", "batch") == [("c", "P1"), ("a", "P1"), ("b", "P2")]


def test_wells_in_doubt_get_no_sample(tmp_path):
    rows = "x,A1,a\ny,A1,b\nx,A2,c\nx,A2,d\nx,A3,e\nx,A4,f\nx,B1,g\nx,B2,h\n"
    output = mapped(tmp_path, [f"s_{w}.csv" for w in ("A1", "A2", "A3", "A9", "B1", "B2")], rows)
    assert sheet(tmp_path, "sample")[:4] == [("s_A1",), ("s_A2",), ("e",), ("s_A9",)]
    for part in ("s_A1.csv (x A1 or y A1)", "x A2 (c or d)", "map.csv: s_A9.csv", "x A4 (f)"):
        assert part in output


def test_another_plates_well_is_not_this_plates(tmp_path):
    mapped(tmp_path, ["plate1/A1.csv", "plate2/A1.csv"], "plate1,A1,a\n")
    assert sheet(tmp_path, "sample", "batch") == [("a", "plate1"), ("A1 [2]", "plate2")]


def test_spots_of_an_mzml_file_are_wells(tmp_path):
    write(tmp_path / "plate1.mzML", mzml({"a1": INTENSITY, "a2": INTENSITY}))
    mapped(tmp_path, [], "plate1,A1,s\nplate1,A2,s\n")
    assert sheet(tmp_path, "sample", "batch") == [("s", "plate1")] * 2


@pytest.mark.parametrize(
    ("rows", "batches"),
    [("x,A1,C1\ny,A1,C2\n", ["x", "y"]), ("x,C2,C1\ny,C1,C2\n", ["", ""])],
)
def test_spectra_named_by_sample_get_their_plate_unless_that_could_be_a_well(
    tmp_path, rows, batches
):
    write(add_spectra(tmp_path, "C1.csv", "C2.csv") / "map.csv", "plate,position,sample\n" + rows)
    output = reportgen("init", tmp_path, "--plate-map", "map.csv", expect=0 if all(batches) else 2)
    if all(batches):
        assert sheet(tmp_path, "sample", "batch") == [("C1", "x"), ("C2", "y")]
    else:
        assert "C1.csv could be the sample C1 or the well C1" in output
        for pattern, plates in {"{well}": ["y", "x"], "{sample}": ["x", "y"]}.items():
            reportgen("init", tmp_path, "--plate-map", "map.csv", "--pattern", pattern)
            assert column(loaded(tmp_path), "batch") == plates
            (tmp_path / "samples.csv").unlink()


def test_hcc_glycome_from_its_own_paperwork(public_data):
    folder = public_data("hcc-glycome")
    truth = {file: rest for file, *rest in sheet(folder, "file", "group", "batch")}
    (folder / "samples.csv").unlink()
    output = reportgen("init", folder, "--patients", "patients.csv", "--plate-map", "plate_map.csv")
    drafted = sheet(folder, "file", "sample", "group", "batch")
    assert len(drafted) == len(truth) == 384
    # The list has no row for these two, so their group cannot be known from it.
    unknown = [(sample, rest) for file, sample, *rest in drafted if rest != truth[file]]
    assert sorted(unknown) == [("Y66", ["", "plate1"]), ("Y67", ["", "plate1"])]
    assert "M74, C68, C69, C70, C71, C72, C73, C74 and C75" in output
    assert "not in patients.csv: Y66 and Y67" in output
    assert loaded(folder).findings == ()


def test_a_list_that_calls_every_sample_serum_makes_no_replicates(tmp_path):
    joined(tmp_path, ["P1.csv", "P2.csv"], "id,dx,Sample\nP1,x,serum\nP2,x,serum\n")
    assert sheet(tmp_path, "sample", "Sample (list)") == [("P1", "serum"), ("P2", "serum")]


def test_a_list_of_spectra_may_name_their_replicates(tmp_path):
    joined(tmp_path, ["a.csv", "b.csv"], "id,dx,Sample\na,x,S1\nb,x,S1\n")
    assert sheet(tmp_path, "sample") == [("S1",), ("S1",)]


@pytest.mark.parametrize(
    ("listed", "batches"),
    [("1122", ["1", "1", "2", "2", "2"]), ("1212", ["plate1"] * 2 + ["plate2"] * 3)],
)
def test_the_batches_of_a_list_never_blur_the_plates(tmp_path, listed, batches):
    files = ["plate1/P0", "plate1/P1", "plate2/P2", "plate2/P3", "plate2/QC"]
    patients = "id,dx,Batch\n" + "".join(f"P{i},x,{batch}\n" for i, batch in enumerate(listed))
    joined(tmp_path, [f"{file}.csv" for file in files], patients)
    assert column(loaded(tmp_path), "batch") == batches


def test_a_list_from_a_program_and_a_persons_notes(tmp_path):
    patients = 'id,dx,"Age\n(y)",\n7.0,x,50,\n8.0,y,60,haemolysed\nSent by J. Smith in May,,,\n'
    output = joined(tmp_path, ["7.csv", "8.csv", "Mix8.csv"], patients)
    assert sheet(tmp_path, "sample", "group", "Age (y)", "column 4") == [
        ("7", "x", "50", ""),
        ("8", "y", "60", "haemolysed"),
        ("Mix8", "", "", ""),
    ]
    assert "left out: row 4." in output


def test_lookalike_ids_and_misfiled_spectra_are_named(tmp_path):
    output = joined(tmp_path, ["x/P1.csv", "x/P2.csv"], "id,dx\nP1,x\np01,y\nP2,y\n")
    assert "kept apart: P1 / p01." in output
    assert "gives them: x/P2.csv (y)." in output


@pytest.mark.parametrize(("second", "expect"), [("P2", 0), ("P1", 2)])
def test_worksheets_are_one_list_unless_they_share_a_patient(tmp_path, second, expect):
    top, wells = ["ID", "Diagnosis"], [["Well", "Sample ID"], ["A1", "P1"]]
    write_workbook(tmp_path / "l.xlsx", a=[top, ["P1", "x"]], b=[top, [second, "y"]], map=wells)
    add_spectra(tmp_path, "P1.csv", "P2.csv")
    reportgen("init", tmp_path, "--patients", "l.xlsx", expect=expect)
    assert expect or sheet(tmp_path, "group") == [("x",), ("y",)]


def test_two_columns_that_could_hold_the_groups_are_asked_about(tmp_path):
    write(add_spectra(tmp_path, "P1.csv") / "l.csv", "ID,Diagnosis,Type\nP1,x,serum\n")
    assert "'Diagnosis' and 'Type'" in reportgen("init", tmp_path, "--patients", "l.csv", expect=2)


def with_both(folder, files, plate_map, patients):
    write(add_spectra(folder, *files) / "map.csv", plate_map)
    write(folder / "list.csv", patients)
    return reportgen("init", folder, "--plate-map", "map.csv", "--patients", "list.csv")


def test_a_well_that_the_map_lacks_is_not_the_patient_of_that_name(tmp_path):
    files = [f"plate1/{well}.csv" for well in ("A1", "A2", "B1")]
    with_both(tmp_path, files, "plate,well,sample\n1,A1,B1\n1,A2,B2\n", "ID,dx\nB1,x\nB2,y\n")
    assert sheet(tmp_path, "sample", "group", "batch") == [
        ("B1", "x", "1"),
        ("B2", "y", "1"),
        ("well B1", "", "1"),
    ]


def test_the_groups_of_a_list_are_not_filled_up_from_the_map(tmp_path):
    plate_map = "well,sample,Type,age\nA1,P1_1,serum,50\nA2,P2,serum,60\nA3,Pool,QC,\n"
    files = ["A1.csv", "A2.csv", "A3.csv"]
    with_both(tmp_path, files, plate_map, "ID,dx,age\nP1,x,50\nP2,,60\n")
    study = loaded(tmp_path)
    assert [(row.group, row.set) for row in study.rows] == [
        ("x", "train"),
        (None, "test"),
        (None, "qc"),
    ]
    assert study.adjust_for == ("age",)


@pytest.mark.parametrize("files", [["A1.csv", "A2.csv"], ["s1.csv", "s2.csv"]])
def test_a_map_brings_its_groups_and_order(tmp_path, files):
    plate_map = "Template,Well,Sample,Outcome,order\nt,A1,s1,x,2\nu,A2,s2,y,1\n"
    write(add_spectra(tmp_path, *files) / "map.csv", plate_map)
    reportgen("init", tmp_path, "--plate-map", "map.csv", "--group", "Outcome")
    assert sheet(tmp_path, "group", "order", "batch") == [("x", "2", None), ("y", "1", None)]


def test_replicates_by_name_in_a_map_are_pointed_out(tmp_path):
    output = mapped(tmp_path, ["A1.csv", "A2.csv"], "x,A1,WT rep1\nx,A2,WT rep2\n")
    assert "kept apart: WT rep1 and WT rep2." in output


@pytest.mark.parametrize(
    ("plate_map", "message"),
    [
        ("1,2,3\nA,a,b,c\n", "one well off"),
        ("plate,well,sample\nx,A2,a\ny,A2,b\n", "a (x A2) or b (y A2)"),
    ],
)
def test_a_map_that_settles_nothing_leaves_nothing(tmp_path, plate_map, message):
    write(add_spectra(tmp_path, "A2.csv") / "map.csv", plate_map)
    assert message in reportgen("init", tmp_path, "--plate-map", "map.csv", expect=2)
    assert not (tmp_path / "samples.csv").exists()


def test_the_spellings_of_a_group_are_merged_in_the_draft(tmp_path):
    output = joined(tmp_path, ["P1.csv", "P2.csv", "P3.csv"], "id,dx\nP1,hcc\nP2,HCC\nP3,HCC\n")
    assert "HCC (3 samples)" in output
    assert loaded(tmp_path).findings == ()
