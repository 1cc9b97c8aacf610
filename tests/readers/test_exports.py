"""Tables as other programs export them, and as `[table]` describes them. All made up."""

import io

import numpy as np
import openpyxl
import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe, find_spectra, read_file, survey_folder
from reportgen.study.settings import TableSettings
from tests.readers.spectrum_files import delimited, lines, workbook, write
from tests.readers.test_tables import turned

MZ = [933.3171, 1079.3752, 1257.4226, 1419.4754, 1663.5814]
NAMES = ["H3N2", "H3N2F1", "H5N2", "H6N2", "H5N4"]
SAMPLES = ["Ctl_a", "Ctl_b", "Pat_c", "Pat_d"]
GROUPS = ["control", "control", "case", "case"]
VALUES = np.random.default_rng(0).lognormal(8, 0.5, (5, 4)).round(1).tolist()


def down(before, header, cells, after=lambda i: []):
    return [*before, header, *([*cells(i), *VALUES[i], *after(i)] for i in range(5))]


def over(width, **labels):
    return [[*[""] * (width - 1), name, *cells] for name, cells in labels.items()]


MZMINE_FULL = [
    ["id", "area", "rt", "mz", "height"]
    + [f"datafile:{s}:{what}" for s in SAMPLES for what in ("mz", "area", "height")],
    *(
        [i + 1, 9e4, 0.3, MZ[i], 3e4, *(c for v in VALUES[i] for c in (MZ[i], v, v / 3))]
        for i in range(5)
    ),
]
METABOSCAPE = down(
    [],
    [
        "SHARED_NAME",
        "FEATURE_ID",
        "RT",
        "PEPMASS",
        "SIGMA_SCORE",
        "NAME_METABOSCAPE",
        "ADDUCT",
        "KEGG",
        "MaxIntensity",
        "arm_case_MeanIntensity",
        *SAMPLES,
    ],
    lambda i: [i + 1, 3 * i, 29.3, MZ[i], 4.3, "Sugar", "ION=[M+H]+", "", max(VALUES[i]), 7.5],
)
MS_DIAL = down(
    over(
        6,
        Class=[*GROUPS, "NA", "NA"],
        Injection_order=[3, 1, 4, 2, "NA", "NA"],
        Batch=[1, 1, 1, 1, "Average", "Stdev"],
    ),
    [
        "Alignment ID",
        "Average Rt(min)",
        "Average Mz",
        "Metabolite name",
        "Fill %",
        "MS/MS spectrum",
        *SAMPLES,
        "case",
        "case",
    ],
    lambda i: [i, 0.3, MZ[i], "Unknown", 0.75, "" if i else "35.1:9 80.2:7"],
    lambda i: [2500.5 + i, 120.25],
)
NOTAME = down(
    over(4, Injection_order=[3, 1, 4, 2], Class=GROUPS, Weight=[70.5, 81.2, 66.3, 90.1]),
    ["Mass", "RetentionTime", "Column", "Datafile", *SAMPLES],
    lambda i: [MZ[i], 0.3, "HILIC", ""],
)
ANALYST = [["Sample", *SAMPLES], ["Label", 0, 0, 1, 1], *down([], [], lambda i: [NAMES[i]])[1:]]
WITH_MZ = {
    "MZmine": (
        down(
            [],
            [
                "row ID",
                "row m/z",
                "row retention time",
                "correlation group ID",
                *(f"{s} Peak area" for s in SAMPLES),
                "",
            ],
            lambda i: [i + 1, MZ[i], 0.3, 2],
            lambda i: [""],
        ),
        {},
    ),
    "MZmine, full": (MZMINE_FULL, {"values": ["*:area"]}),
    "MetaboScape": (METABOSCAPE, {"across": "samples", "mz": "PEPMASS"}),
    "MetaboScape, by patterns": (METABOSCAPE, {"mz": "PEPMASS", "values": ["Ctl*", "Pat*"]}),
    "MS-DIAL": (MS_DIAL, {}),
    "MS-DIAL, answered": (MS_DIAL, {"across": "samples", "mz": "Average Mz", "values": ["*"]}),
    "notame": (NOTAME, {}),
    "notame, answered": (NOTAME, {"across": "samples", "mz": "Mass"}),
    "names and m/z": (down([], ["glycan", "m/z", *SAMPLES], lambda i: [NAMES[i], MZ[i]]), {}),
    "from right to left": ([row[::-1] for row in METABOSCAPE], {"mz": "PEPMASS"}),
    "a total of the m/z": (
        [*down([], ["No.", "m/z", *SAMPLES], lambda i: [i, MZ[i]]), ["Total", sum(MZ), 1, 2, 3, 4]],
        {},
    ),
    "areas beside heights": (
        [
            ["sample", *(f"{what}_{mz}" for what in ("Area", "Height") for mz in MZ)],
            *([s, *own, *own[::-1]] for s, own in zip(SAMPLES, turned(VALUES), strict=True)),
        ],
        {"across": "features", "values": ["Area_*"]},
    ),
}
NAMED = {
    "MetaboAnalyst, samples across": (ANALYST, {"across": "samples"}),
    "MetaboAnalyst, features across": (turned(ANALYST), {"across": "features"}),
    "numbered rows": ([[i or "", *row] for i, row in enumerate(ANALYST)], {"across": "samples"}),
    "labels above": (
        [
            ["", "", "Label", 0, 0, 1, 1],
            *([r[0], "", "", *r[1:]] for r in ANALYST if r[0] != "Label"),
        ],
        {"across": "samples"},
    ),
    "a note below": ([*ANALYST, ["Exported on Monday"]], {"across": "samples"}),
    "names last": ([row[::-1] for row in turned(ANALYST)], {"across": "features"}),
    "with labels": (
        turned(
            [*ANALYST, ["sex", *"mfmf"], ["years ill", 3, 12, 7, 1], ["BMI", 20.5, 31, 25.1, 22]]
        ),
        {"across": "features"},
    ),
    "by pattern": (
        turned([*ANALYST, ["AFP", 1.5, 3.5, 900.1, 70]]),
        {"across": "features", "values": ["H*"]},
    ),
    "all but one": (
        turned([*ANALYST, ["AFP", 1.5, 3.5, 900.1, 70]]),
        {"across": "features", "values": ["!AFP"]},
    ),
}


def read(path, **answers):
    table = TableSettings(**answers)
    contents = describe(path, table)
    assert not contents.problem
    return contents, read_file(path, [e.id for e in contents.entries], "t", table).spectra


@pytest.mark.parametrize("save", [delimited, lambda rows: workbook(a=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize("form", [*WITH_MZ, *NAMED])
def test_every_export_gives_the_same_values(tmp_path, form, save):
    rows, answers = (WITH_MZ | NAMED)[form]
    contents, spectra = read(path := write(tmp_path / "t.csv", save(rows)), **answers)
    spectra.sort(key=lambda spectrum: spectrum.id)
    assert all(name in s.id for name, s in zip(SAMPLES, spectra, strict=True))
    if form in NAMED:
        by_name = dict(zip(spectra[0].names, turned([s.intensity for s in spectra]), strict=True))
        assert by_name == dict(zip(NAMES, VALUES, strict=True))
        assert [entry.columns["Label"] for entry in contents.entries] == list("0011")
    else:
        assert (spectra[0].mz.tolist(), turned([s.intensity for s in spectra])) == (MZ, VALUES)
        assert spectra[0].names == (tuple(NAMES) if form == "names and m/z" else ())
    if "DIAL" in form or "notame" in form:
        assert [entry.columns["Class"] for entry in contents.entries] == GROUPS
    assert find_spectra(tmp_path, table=TableSettings(**answers)) == [path]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (
            [["row m/z", *(f"{s} Peak {what}" for s in SAMPLES for what in ("area", "end"))]]
            + [[mz, *own, *own] for mz, own in zip(MZ, VALUES, strict=True)],
            'values = ["* Peak area"]',
        ),
        (MZMINE_FULL, 'values = ["*:area"]'),
        (WITH_MZ["areas beside heights"][0], 'values = ["Area_*"]'),
        (
            down([], ["m/z", "Q", "Adduct", *SAMPLES], lambda i: [MZ[i], i + 0.5, "Na"]),
            'values = ["!Q"]',
        ),
    ],
    ids=range(4),
)
def test_columns_of_several_sorts_are_a_question(tmp_path, rows, line):
    write(tmp_path / "t.csv", delimited(rows))
    (contents,) = survey_folder(tmp_path).files
    assert contents.is_question and line in contents.problem


@pytest.mark.parametrize("rows", [METABOSCAPE, ANALYST, turned(ANALYST)], ids=range(3))
def test_a_table_without_plain_mz_is_left_with_the_line_to_copy(tmp_path, rows):
    path = write(tmp_path / "t.csv", delimited(rows))
    assert 'across = "features"' in survey_folder(tmp_path).others[path]
    assert 'across = "features"' in str(read_file(path, ["Ctl_a"], "t").spectra[0])


def test_an_answer_that_the_table_contradicts_is_refused(tmp_path):
    path = write(tmp_path / "t.csv", delimited(down([], ["m/z", *SAMPLES], lambda i: [MZ[i]])))
    assert "has m/z down the side" in describe(path, TableSettings(across="features")).problem
    assert "no column 'PEPMASS'" in describe(path, TableSettings(mz="PEPMASS")).problem
    assert "matches table.values (X*)" in describe(path, TableSettings(values=["X*"])).problem


@pytest.mark.parametrize("across", ["samples", "features"])
def test_a_table_of_one_new_sample_is_read_like_the_training_table(tmp_path, across):
    rows = [["name", "New"], *zip(sorted(NAMES), [12, 3.5, "", 7.25, 9], strict=True)]
    path = write(tmp_path / "t.csv", delimited(rows if across == "samples" else turned(rows)))
    (spectrum,) = read_spectra(path, across=across)
    assert (spectrum.id, spectrum.names) == ("New", tuple(sorted(NAMES)))
    np.testing.assert_array_equal(spectrum.intensity, [12, 3.5, np.nan, 7.25, 9])


def test_isomers_go_by_their_names(tmp_path):
    rows = down([], ["row ID", "row m/z", *SAMPLES], lambda i: [i + 1, MZ[i // 2]])
    _, spectra = read(write(tmp_path / "t.csv", delimited(rows)))
    assert spectra[0].names[:2] == ("1 (m/z 933.3171)", "2 (m/z 933.3171)")


def test_lists_of_patients_and_masses_beside_a_named_table_are_left(tmp_path):
    path, table = (
        write(tmp_path / "t.csv", delimited(turned(ANALYST))),
        TableSettings(across="features"),
    )
    clinic = [["ID", "ALT", "AST", "AFP"], *([name, 20.5, 31.5, 4.5] for name in SAMPLES)]
    write(tmp_path / "clinic.csv", delimited(clinic))
    write(tmp_path / "masses.csv", delimited([["mz", "name"], *zip(MZ, NAMES, strict=True)]))
    survey = survey_folder(tmp_path, table)
    assert [file.path for file in survey.files] == [path] and len(survey.others) == 2
    assert find_spectra(tmp_path, [path], table) == []
    book = write(tmp_path / "t.xlsx", workbook(clinic=clinic, peaks=turned(ANALYST)))
    assert [entry.id for entry in describe(book, table).entries] == SAMPLES


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_name_merged_over_replicates_names_each_and_one_left_blank_none(tmp_path, is_turned):
    rows = turned(down([], ["sample", "a", None, "b", None], lambda i: [MZ[i]]))
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=turned(rows) if is_turned else rows)))
    book.save(path := tmp_path / "t.xlsx")
    assert (
        f"{'column 5' if is_turned else 'row 3'} has numbers and no name" in describe(path).problem
    )
    for cells in ("B1:C1", "D1:E1") if is_turned else ("A2:A3", "A4:A5"):
        book.active.merge_cells(cells)
    book.save(path)
    assert [entry.spot for entry in describe(path).entries] == list("aabb")


def test_a_banner_over_the_mz_is_no_header(tmp_path):
    rows = turned(down([], ["sample", *SAMPLES], lambda i: [MZ[i]]))
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=[["sample", "Intensity"], *rows])))
    book.active.merge_cells("A1:A2"), book.active.merge_cells("B1:F1")
    book.save(tmp_path / "t.xlsx")
    assert [spectrum.id for spectrum in read_spectra(tmp_path / "t.xlsx")] == SAMPLES


@pytest.mark.parametrize(("cell", "shown"), [("#REF!", "#REF!"), ("=B2", "#UNCALCULATED!")])
def test_a_workbooks_error_is_no_missing_peak(tmp_path, cell, shown):
    rows = down([], ["m/z", *SAMPLES], lambda i: [MZ[i]])
    book = openpyxl.load_workbook(io.BytesIO(workbook(a=rows)))
    for number in range(2, 7):
        book.active[f"C{number}"] = cell
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=f"row 2 has '{shown}' under 'Ctl_b'"):
        read_spectra(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("bin_index binned_intensity\n" + lines("{2} {1}"), "numbers of bins"),
        (lines("{2},{1}"), "numbers of bins"),
        (f"BEGIN IONS\n{lines('{0} {1}')}END IONS\n", r"Mascot file \(MGF\)"),
    ],
    ids=range(3),
)
def test_bins_and_mascot_files_are_refused_as_such(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_spectra(write(tmp_path / "a.txt", content))
