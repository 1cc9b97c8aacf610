from threading import Thread

import openpyxl
import pytest

from reportgen.draft.init import draft_study
from reportgen.draft.paperwork import Paperwork
from reportgen.draft.rewrite import sheet_lock
from tests.commands import reportgen
from tests.readers.spectrum_files import INTENSITY, mzml, write
from tests.study.sheets import add_spectra, loaded, write_workbook

OLD = ["Ctl/a(1).csv", "Ca/b(1).csv"]
NEW = ["Ctl/a(2).csv", "Ca/c(1).csv", "blinded/d(1).csv"]
ROWS = [["File name", "Sample", "Group", "age", "note"], [OLD[0], "007", "healthy", "50", "a; b"]]
ROWS += [[OLD[1], "008", "tumour", "60", ""]]
EXPECTED = [
    ("008", "tumour", "train", "60"),
    ("c", "tumour", "train", ""),
    ("007", "healthy", "train", "50"),
    ("007", "healthy", "train", "50"),
    ("d", None, "test", ""),
]


def updated(folder, *options):
    reportgen("init", folder, "--update", *options)
    return [(row.sample, row.group, row.set, row.extra.get("age")) for row in loaded(folder).rows]


def test_new_rows_follow_the_analysts_names_and_the_old_lines_stay(tmp_path):
    old = "Mein Titel\r\n" + "".join("\t".join(row) + "\r\n" for row in ROWS)
    sheet = write(add_spectra(tmp_path, *OLD, *NEW) / "samples.csv", old.encode())
    assert updated(tmp_path) == EXPECTED
    once = sheet.read_bytes()
    assert once.startswith(old.encode())
    assert "lists every spectrum already" in reportgen("init", tmp_path, "--update")
    assert sheet.read_bytes() == once


def test_a_workbook_keeps_its_cells_and_other_worksheets(tmp_path):
    path = add_spectra(tmp_path, *OLD, *NEW) / "samples.xlsx"
    write_workbook(path, plate=ROWS, notes=[["=1+1"]])
    assert updated(tmp_path) == EXPECTED
    book = openpyxl.load_workbook(path)
    assert [[cell or "" for cell in row] for row in book["plate"].values][:3] == ROWS
    assert book["notes"]["A1"].value == "=1+1"


def test_a_second_list_fills_only_the_new_rows(tmp_path):
    write(add_spectra(tmp_path, "P1.csv", "P2.csv") / "samples.csv", "file,group\nP1.csv,mine\n")
    write(tmp_path / "list.csv", "Patient ID,group,age\nP1,x,1\nP2,y,2\n")
    assert updated(tmp_path, "--patients", "list.csv") == [
        ("P1.csv", "mine", "train", ""),
        ("P2.csv", "y", "train", "2"),
    ]


@pytest.mark.parametrize(("folder", "group"), [("later", None), ("later/x", "x")])
def test_a_new_folder_is_no_group_where_folders_were_none(tmp_path, folder, group):
    add_spectra(tmp_path, "raw/1.csv", "raw/2.csv", f"{folder}/1.csv")
    write(tmp_path / "samples.csv", "file,sample,group\nraw/1.csv,1,x\nraw/2.csv,2,y\n")
    new, *old = updated(tmp_path)
    assert new[1] == group
    assert new[0] not in [sample for sample, *_ in old]


def test_new_spots_of_a_listed_file(tmp_path):
    write(tmp_path / "p.mzML", mzml({"a1": INTENSITY, "a2": INTENSITY}))
    sheet = write(tmp_path / "samples.csv", "file\np.mzML#A1\n")
    reportgen("init", tmp_path, "--update")
    assert sheet.read_text() == "file\np.mzML#A1\np.mzML#a2\n"


def test_the_map_of_a_later_plate_need_not_have_the_earlier_ones(tmp_path):
    for plate in ("plate1", "plate2"):
        add_spectra(tmp_path, f"{plate}/A1.csv")
        write(tmp_path / "map.csv", f"plate,position,sample\n{plate},A1,on {plate}\n")
        output = reportgen("init", tmp_path, "--plate-map", "map.csv", "--update")
    assert "plate1" not in output
    assert [row.sample for row in loaded(tmp_path).rows] == ["on plate1", "on plate2"]


@pytest.mark.parametrize("options", [(), ("--patients", "list.csv")])
@pytest.mark.parametrize("new", ["P1_rep2.csv", "later/P1 again.csv"])
@pytest.mark.parametrize(("header", "cell"), [("Consent", "withdrawn"), ("exclude", "withdrew")])
def test_who_withdrew_stays_out(tmp_path, header, cell, new, options):
    add_spectra(tmp_path, "P1_rep1.csv", "P2_rep1.csv", new)
    rows = f"file,sample,group,{header}\nP1_rep1.csv,P1,x,{cell}\nP2_rep1.csv,P2,y,\n"
    write(tmp_path / "samples.csv", rows)
    write(tmp_path / "list.csv", "id,group,Consent\nP1,x,yes\nP2,y,yes\n")
    if header == "Consent":
        write(tmp_path / "study.toml", '[study]\nexclude_where = { Consent = "withdrawn" }')
    assert "Left out, as all other" in reportgen("init", tmp_path, "--update", *options)
    assert {row.subject for row in loaded(tmp_path).rows if not row.exclude} == {"P2"}


def test_a_later_visit_takes_what_is_its_subjects(tmp_path):
    add_spectra(tmp_path, "1/a.csv", "2/a.csv", "1/b.csv", "2/b.csv", "3/b.csv")
    write(
        tmp_path / "samples.csv",
        "file,sample,subject,group,set,visit,Cage,weight\n1/a.csv,a1,A,x,,1,c,20\n"
        "2/a.csv,a2,A,x,,2,c,22\n1/b.csv,b1,B,y,test,1,d,30\n2/b.csv,b2,B,y,test,2,d,30\n",
    )
    reportgen("init", tmp_path, "--update", "--pattern", "{visit}/{subject}")
    assert (tmp_path / "samples.csv").read_text().endswith("\n3/b.csv,b_3,B,y,test,3,d,\n")


def test_a_further_sample_gets_a_name_that_is_free(tmp_path):
    write(add_spectra(tmp_path, "P1 b.csv", "P1 c.csv") / "list.csv", "id,group\nP1,x\n")
    reportgen("init", tmp_path, "--patients", "list.csv")
    found = updated(add_spectra(tmp_path, "P1 a.csv"), "--patients", "list.csv")
    assert [sample for sample, *_ in found] == ["P1 [3]", "P1 [1]", "P1 [2]"]


def test_an_update_waits_for_a_command_that_has_read_the_sheet(tmp_path):
    sheet = write(add_spectra(tmp_path, "a.csv", "b.csv") / "samples.csv", "file\na.csv\n")
    update = Thread(target=draft_study, args=(tmp_path, Paperwork()), kwargs={"update": True})
    with sheet_lock(tmp_path):
        update.start()
        update.join(0.2)
        sheet.write_text("file,note\na.csv,mine\n")
    update.join()
    assert sheet.read_text() == "file,note\na.csv,mine\nb.csv,\n"


def test_new_rows_of_a_table_of_names_follow_the_settings(tmp_path):
    rows = ["sample,H5N4,H5N4S1,H5N4S2", "a,100,220,300", "b,200,310,100", "c,330,100,200"]
    write(tmp_path / "t.csv", "\n".join(rows[:3]))
    reportgen("init", tmp_path, "--across", "features")
    write(tmp_path / "t.csv", "\n".join(rows))
    assert [sample for sample, *_ in updated(tmp_path)] == ["a", "b", "c"]


def test_an_update_repeats_the_list_and_the_pattern_even_in_a_moved_folder(tmp_path):
    first, moved = add_spectra(tmp_path / "a", "P1/d1.csv", "P2/d1.csv"), tmp_path / "b"
    write(first / "l.csv", "Code,Arm\nP1,x\nP2,y\nP3,y\n")
    options = ("--patients", "l.csv", "--group", "Arm", "--pattern", "{subject}/{visit}")
    reportgen("init", first, *options)
    add_spectra(first.rename(moved), "P1/d2.csv", "P3/d1.csv", "Smith/d1.csv")
    (moved / "l.csv").rename(tmp_path / "l.csv")
    assert "no longer there" in reportgen("init", moved, "--update", expect=2)
    (tmp_path / "l.csv").rename(moved / "l.csv")
    reportgen("init", moved, "--update")
    assert {(r.subject, r.visit, r.group, bool(r.exclude)) for r in loaded(moved).rows} == {
        *(("P1", "d1", "x", False), ("P1", "d2", "x", False), ("P2", "d1", "y", False)),
        *(("P3", "d1", "y", False), ("Smith", "d1", None, True)),
    }


def test_a_pattern_need_not_fit_listed_spectra_or_those_named_as_tests(tmp_path):
    add_spectra(tmp_path, "WT/m1_a.csv", "KO/m2_a.csv", "Z1.csv")
    reportgen("init", tmp_path, "--pattern", "{group}/{subject}_*", "--test", "Z*")
    add_spectra(tmp_path, "KO-m3.csv")
    assert updated(tmp_path, "--pattern", "{group}-{subject}") == [
        ("m3", "KO", "train", None),
        ("m2", "KO", "train", None),
        ("m1", "WT", "train", None),
        ("Z1", None, "test", None),
    ]
