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
    assert len(list(tmp_path.iterdir())) == 6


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
