import re
import zipfile
from collections import Counter

import openpyxl
import pytest
import xlsxwriter

from tests.commands import reportgen
from tests.study.sheets import add_spectra, column, loaded, make_study

ROWS = [
    f"{group}{i}_{visit},{group},{group}{i}\n"
    for group, subjects in (("a", 10), ("b", 20))
    for i in range(subjects)
    for visit in "12"
]
HEADER = "file,group,subject\n"


def drawn(folder, rows=ROWS, toml=None):
    reportgen("split", make_study(folder, HEADER + "".join(rows), toml=toml), "--test", 0.3)
    return {row.subject for row in loaded(folder).rows if row.set == "test"}


def test_the_draw_is_stratified_and_keeps_subjects_whole(tmp_path):
    assert Counter(subject[0] for subject in drawn(tmp_path)) == {"a": 3, "b": 6}
    assert Counter(loaded(tmp_path).test_labels.values()) == {"a": 6, "b": 12}


def test_the_draw_follows_the_seed_and_not_the_order_of_rows(tmp_path):
    first = drawn(tmp_path / "1")
    assert drawn(tmp_path / "2", ROWS[::-1]) == first
    assert drawn(tmp_path / "3", toml="[study]\nseed = 2") != first


def test_subjects_in_both_groups_move_whole(tmp_path):
    paired = [f"{group}{i},{group},p{i}\n" for group in "ab" for i in range(10)]
    assert len(drawn(tmp_path, paired)) == 3


@pytest.mark.parametrize(
    ("sheet", "fraction", "message"),
    [
        ("file,group,set\n1,a,\n2,b,test\n", 0.3, "has a test set already"),
        ("file,group\n1,a\n2,a\n3,b\n", 0.3, "too few subjects in b"),
        ("file\n1\n2\n", 0.3, "needs two groups"),
        (HEADER + "".join(ROWS), 30, "between 0 and 1"),
    ],
    ids=range(4),
)
def test_a_refusal_leaves_the_sheet_alone(tmp_path, sheet, fraction, message):
    assert message in reportgen("split", make_study(tmp_path, sheet), "--test", fraction, expect=2)
    assert (tmp_path / "samples.csv").read_text() == sheet


def test_a_csv_loses_nothing(tmp_path):
    lines = ["Sérum", "", "File;Group;Note", '1;a;"x;y"', "2;a;007", "# b", "3;b", "4;b;", "5;QC;"]
    sheet = add_spectra(tmp_path, *"12345") / "samples.csv"
    sheet.write_bytes("".join(f"{line}\r\n" for line in lines).encode("cp1252"))
    reportgen("split", tmp_path)
    sets = column(loaded(tmp_path), "set")
    lines[2] += ";set"
    for number, name in zip((3, 4, 6, 7, 8), sets, strict=True):
        lines[number] += ";" * (1 + (number == 6)) + name
    assert sheet.read_bytes().decode("utf-8-sig").split("\r\n") == [*lines, ""]
    assert Counter(sets) == {"train": 2, "test": 2, "qc": 1}
    assert {path.name for path in tmp_path.iterdir()} == {*"12345", "samples.csv", ".sheet.lock"}


@pytest.mark.parametrize("third_column", ["set", "note"])
def test_a_workbook_keeps_its_formats_formulas_charts_and_worksheets(tmp_path, third_column):
    path = add_spectra(tmp_path, *"1234") / "samples.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("notes").write("A1", "keep me")
        sheet = book.add_worksheet("plate")
        sheet.write_row(
            "A2", ["file", "group", third_column, "age"], book.add_format({"bold": True})
        )
        for i, group in enumerate("aabb", 1):
            sheet.write_row(i + 1, 0, [i, None, "train", 60 + i])
            sheet.write_formula(i + 1, 1, f'=LOWER("{group}")', value=group)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=plate!$D$3:$D$6"})
        sheet.insert_chart("G1", chart)

    def parts():
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    before = parts()
    reportgen("split", tmp_path)
    assert [name for name in before if parts()[name] != before[name]] == [
        "xl/worksheets/sheet2.xml"
    ]
    assert Counter(loaded(tmp_path).test_labels.values()) == {"a": 1, "b": 1}
    plate = openpyxl.load_workbook(path)["plate"]
    assert (plate["A2"].font.bold, plate["B3"].value, plate["D3"].value) == (
        True,
        '=LOWER("a")',
        61,
    )
    assert [cell.value for cell in plate["C" if third_column == "set" else "E"]].count("test") == 2


def test_a_cage_and_the_visits_of_its_mice_stay_on_one_side(tmp_path):
    rows = [f"m{i}_{v},{'ab'[i // 30]},m{i},c{i // 3},{v}\n" for i in range(60) for v in "12"]
    make_study(tmp_path, "file,group,subject,cage,visit\n" + "".join(rows))
    assert "18 subjects (6 whole cages)" in reportgen("split", tmp_path)
    sides = {(row.experimental_unit, row.set) for row in loaded(tmp_path).rows}
    assert Counter(side for _, side in sides) == {"train": 14, "test": 6}


def split_by(folder, outcome, header, cells):
    rows = "".join(f"s{i},{cell}\n" for i, cell in enumerate(cells))
    make_study(folder, f"file,{header}\n{rows}", toml=f"[outcome]\n{outcome}")
    reportgen("split", folder, "--test", 0.25)
    study = loaded(folder)
    assert {row.observed for row in study.rows if row.set == "test"} == {None}
    return study.test_observed.values()


def test_a_number_is_drawn_evenly_over_its_range(tmp_path):
    found = split_by(tmp_path, 'column = "dose"', "dose", range(40))
    assert sorted(each.value // 4 for each in found) == list(range(10))


def test_stages_are_drawn_in_their_shares(tmp_path):
    outcome = 'column = "stage"\nlevels = ["I", "II", "III"]'
    found = split_by(tmp_path, outcome, "stage", ["I", "I", "II", "III"] * 8)
    assert Counter(each.value for each in found) == {0: 4, 1: 2, 2: 2}


def test_events_are_drawn_in_their_share_and_evenly_in_time(tmp_path):
    cells = [f"{time},{int(time < 12)}" for time in range(40)]
    found = split_by(tmp_path, 'time = "months"\nevent = "died"', "months,died", cells)
    assert sorted((each.value // 4, each.event) for each in found) == [
        (i, i < 3) for i in range(10)
    ]


@pytest.mark.parametrize(("header", "outcome"), [("group", ""), ("dose", 'column = "dose"')])
def test_samples_that_only_lack_their_truth_can_be_left_out(tmp_path, header, outcome):
    rows = "".join(f"s{i},{i % 2 if i else ''}\n" for i in range(9))
    make_study(tmp_path, f"file,{header}\n{rows}", toml=f"[outcome]\n{outcome}")
    (line,) = re.findall("exclude_where = {.*}", reportgen("split", tmp_path, expect=2))
    (tmp_path / "study.toml").write_text(f"[study]\n{line}\n[outcome]\n{outcome}")
    assert "Set aside 2 subjects" in reportgen("split", tmp_path)
