import csv
import hashlib
import io
import zipfile
from datetime import datetime

import pytest

from reportgen import InputError
from reportgen.study.sheet import MAX_ROWS
from tests.study.sheets import add_spectra, column, loaded, make_study, problems_of, write_workbook

IDS = ["007", "E1", "891e3", "NA", "None", "Zoë"]
HEADER = ["file", "sample", "group", "acquired", "note"]
ROWS = [
    [f"sp/{i}.csv", name, ["cancer", "contrôle"][i % 2], f"2024-03-{4 * i + 3:02}", "a, b; c"]
    for i, name in enumerate(IDS)
]


def text(rows=(HEADER, *ROWS), **dialect):
    content = io.StringIO()
    csv.writer(content, **dialect).writerows(rows)
    return content.getvalue()


def dated(pattern):
    return [HEADER, *([*r[:3], datetime.fromisoformat(r[3]).strftime(pattern), r[4]] for r in ROWS)]


SAVED = {
    "semicolons": text(delimiter=";"),
    "tabs in UTF-16": text(delimiter="\t").encode("utf-16"),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows encoding": text().encode("cp1252"),
    "old Mac line ends": text(lineterminator="\r"),
    "all quoted": text(quoting=csv.QUOTE_ALL, delimiter=";"),
    "sep line": "sep=;\n" + text(delimiter=";"),
    "title": text([["File", "cohort 2"], [], HEADER, *ROWS]),
    "empty rows and columns": text(["", *row, ""] for row in (HEADER, [""] * 5, *ROWS, [])),
    "comment": text([HEADER, ["# first plate"], *ROWS]),
    "units and totals": text([HEADER, ["", "", "", "yyyy-mm-dd", ""], *ROWS, ["Total: 6"]]),
    "sums alone": text([HEADER, *ROWS, ["", "6", "6"]]),
    "repeated header": text([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "header in another case": text(
        [[" File Name", "Sample_ID", "GROUP", "Acquired", "note"], *ROWS]
    ),
    "other order": text(row[::-1] for row in (HEADER, *ROWS[::-1])),
    "Cancer beside cancer": text().replace("cancer", "Cancer ", 1),
    "backslashes": text().replace("/", "\\"),
    "day first": text(dated("%d/%m/%Y")),
    "month first": text(dated("%m/%d/%y 12:00 AM")),
    "dotted dates": text(dated("%d.%m.%Y")),
    "month names": text(dated("%d %b %Y")),
    "time zone": text(dated("%Y-%m-%dT00:00:00+02:00")),
}


@pytest.fixture
def folder(tmp_path):
    return add_spectra(tmp_path, *(row[0] for row in ROWS))


def assert_is_the_clean_study(folder):
    study = loaded(folder)
    assert study.groups == ("cancer", "contrôle")
    assert [
        [
            r.file,
            r.sample,
            r.group,
            r.acquired.isoformat().removesuffix("T00:00:00"),
            r.extra["note"],
        ]
        for r in study.rows
    ] == ROWS


@pytest.mark.parametrize("way", SAVED)
def test_a_csv_saved_any_way_is_the_clean_study(folder, way):
    content = SAVED[way]
    (folder / "samples.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    assert_is_the_clean_study(folder)


def test_a_workbook_with_title_notes_and_lock_file_is_the_clean_study(folder):
    rows = [[None, *row[:3], datetime.fromisoformat(row[3]), row[4]] for row in ROWS]
    table = [["Cohort 2"], [], [None, *HEADER], *rows]
    write_workbook(folder / "Samples.xlsx", notes=[["Run in March"]], plate=table)
    (folder / "~$Samples.xlsx").write_bytes(bytes(165))
    assert_is_the_clean_study(folder)
    assert column(loaded(folder), "number") == [4, 5, 6, 7, 8, 9]
    assert loaded(folder).findings == ()


def test_a_workbooks_numbers_and_merged_cells_read_as_they_look(folder):
    rows = [["file", "sample", "group"], ["sp/0.csv", 7, 1], ["sp/1.csv", 7.5], ["sp/2.csv", 8, 2]]
    book = write_workbook(folder / "samples.xlsx", plate=rows)
    book["plate"].merge_cells("C2:C3")
    book.save(folder / "samples.xlsx")
    assert column(loaded(folder), "sample") == ["7", "7.5", "8"]
    assert column(loaded(folder), "group") == ["1", "1", "2"]


@pytest.mark.parametrize(("cell", "shown"), [("#N/A", "#N/A"), ("=B2", "#UNCALCULATED!")])
def test_a_failed_lookup_does_not_make_a_test_sample(folder, cell, shown):
    rows = [["file", "group"], ["sp/0.csv", "a"], ["sp/1.csv", cell]]
    write_workbook(folder / "samples.xlsx", plate=rows)
    (problem,) = problems_of(folder)
    assert f"samples.xlsx, row 3: group holds the spreadsheet error {shown}." in problem


def test_groups_are_text_as_typed(tmp_path):
    names = [name for name in IDS if name != "NA"]
    sheet = "file,group\n" + "".join(f"{i}.csv,{name}\n" for i, name in enumerate(names))
    assert column(loaded(make_study(tmp_path, sheet)), "group") == names


def test_merged_spellings_and_renamed_columns_are_findings(tmp_path):
    sheet = "file,group,Patient\n1,cancer,p\n2,Cancer ,q\n3,cancer,Q\n"
    findings = {f.code: f.message for f in loaded(make_study(tmp_path, sheet)).findings}
    assert "'Cancer' counted as 'cancer'" in findings["spellings_merged"]
    assert "'Patient' was read as 'subject'" in findings["column_renamed"]
    assert "'Q' / 'q'" in findings["lookalike_names"]


@pytest.mark.parametrize(
    ("encoding", "groups"),
    [
        ("cp1251", ["контроль", "рак"]),
        ("cp1252", ["niño", "10 µM"]),
        ("cp932", ["対照", "疾患"]),
        ("gbk", ["对照", "疾病"]),
        ("cp949", ["대조군", "환자"]),
    ],
)
def test_a_windows_code_page_is_read_as_typed_and_shown(folder, encoding, groups):
    rows = [[row[0], groups[i % 2]] for i, row in enumerate(ROWS)]
    content = text([["file", "group"], *rows]).encode(encoding)
    (folder / "samples.csv").write_bytes(content)
    study = loaded(folder)
    assert column(study, "group") == groups * 3
    assert "{} and {}".format(*groups) in study.findings[0].message
    assert study.input_hashes == {"samples.csv": hashlib.sha256(content).hexdigest()}


def test_an_open_document_sheet_is_read(folder):
    def cell(value):
        content = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string">{content}</table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in (HEADER, *ROWS)
    )
    oasis = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{oasis}:{name}:1.0"' for name in ("office", "table", "text"))
    with zipfile.ZipFile(folder / "samples.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml", f'<x {spaces}><table:table table:name="a">{rows}</table:table></x>'
        )
    assert_is_the_clean_study(folder)


def test_two_sheets_are_both_named(folder):
    (folder / "samples.csv").write_text("file\n")
    write_workbook(folder / "samples.xlsx", plate=[["file"]])
    with pytest.raises(InputError, match=r"Both samples\.csv and samples\.xlsx"):
        loaded(folder)


def test_two_worksheets_are_both_named_unless_one_is_hidden(folder):
    book = write_workbook(folder / "samples.xlsx", new=[HEADER, *ROWS], old=[HEADER, ROWS[0]])
    with pytest.raises(InputError, match="worksheets 'new' and 'old'"):
        loaded(folder)
    book["old"].sheet_state = "hidden"
    book.save(folder / "samples.xlsx")
    assert_is_the_clean_study(folder)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "It is empty"),
        (b"name,group\na,b\n", "column named 'file'. The first row has 'name' and 'group'"),
        (b'file,group\na,"b\nc,d\n', "row 2 has a quote"),
        (b"PK\x03\x04 cut short", "is damaged"),
        (b"\xd0\xcf\x11\xe0", "protected by a password"),
        (b"file\n" + b"a\n" * MAX_ROWS, "limit of 50,000 rows"),
    ],
    ids=range(6),
)
def test_an_unreadable_sheet_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "samples.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"samples\.csv: .*{message}"):
        loaded(tmp_path)


def test_a_far_stray_cell_is_refused_before_the_cells_are_laid_out(folder):
    book = write_workbook(folder / "samples.xlsx", plate=[HEADER])
    book["plate"]["XFD1048576"] = "x"
    book.save(folder / "samples.xlsx")
    with pytest.raises(InputError, match="limit of 2,000,000 cells"):
        loaded(folder)


def test_a_workbook_that_unpacks_too_far_is_refused(folder):
    write_workbook(folder / "samples.xlsx", plate=[HEADER])
    with zipfile.ZipFile(
        folder / "samples.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as book:
        book.writestr("xl/media/padding", bytes(100_000_001))
    with pytest.raises(InputError, match="more than the limit of 100 MB"):
        loaded(folder)


def test_an_absolute_path_is_named_from_the_study(folder):
    (folder / "samples.csv").write_text(f"file\n{folder / 'sp/0.csv'}\n")
    (absolute,) = loaded(folder).rows
    (folder / "samples.csv").write_text("file\nsp/0.csv\n")
    assert (absolute,) == loaded(folder).rows


def test_totals_in_other_words_are_skipped(tmp_path):
    sheet = "file,age\nMax,3\nMean age,3\nTotal number of samples:,1\n合計,1\n"
    assert column(loaded(make_study(tmp_path, sheet)), "file") == ["Max"]
