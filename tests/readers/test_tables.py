import numpy as np
import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe, find_spectra, read_file, spot_ids
from reportgen.study.settings import TableSettings
from tests.readers.spectrum_files import delimited, workbook, write

MZ = [2006.02, 2022.46, 2863.1, 11683.5]
IDS = ["007", "S2", "NA"]
GROUPS = ["a", "b", "a"]
VALUES = [[1.5, 0, 1094.25, 7], [2.25, 31, 4, 8.5], [3, 6.75, 0, 1200]]


def across(names=MZ, corner="sample", ids=IDS, values=VALUES):
    return [[corner, *names], *([name, *row] for name, row in zip(ids, values, strict=True))]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def with_groups(rows, place):
    return [[*r[:place], g, *r[place:]] for r, g in zip(rows, ["Label", *GROUPS], strict=True)]


def long(header, cells, by_peak=False):
    pairs = [(i, j) for i in range(3) for j in range(4)]
    pairs.sort(key=lambda pair: pair[by_peak])
    return delimited([header.split(","), *(cells(i, j) for i, j in pairs)])


def wizard(i, j):
    return [f"P{i // 2}", GROUPS[i], IDS[i], j + 1, VALUES[i][j], MZ[j] + (i - 1) / 4]


WIZARD = "SampleTag,Label,Spectrum,Peak,Intensity,Substance.Mass"
CLEAN = delimited(across())
COMMAS = str.maketrans(".,", ",.")
THOUSANDS = [[c if isinstance(c, str) else f"{c:,}" for c in row] for row in across()]
FORMS = {
    "across": CLEAN,
    "in any order": delimited([[row[0], *row[:0:-1]] for row in across()]),
    "write.csv": delimited(across(corner=""), cell='"{}"'),
    "write.table": delimited(across(corner=""), " ", '"{}"')[3:],
    "R names": delimited(across([f"X{mz}" for mz in MZ])),
    "Ciphergen names": delimited(across([f"M{mz}".replace(".", "_") for mz in MZ])),
    "our names": delimited(across([f"mz{mz}" for mz in MZ])),
    "exponents": delimited(across([f"{mz:.6E}" for mz in MZ])),
    "with a unit": delimited(across([f"{mz} Da" for mz in MZ])),
    "any words before": delimited(across([f"Area_{mz}" for mz in MZ])),
    "any words after, down": delimited(turned(across([f"{mz} [M+H]+" for mz in MZ], "Peak"))),
    "names last": delimited([[*row[1:], row[0]] for row in across()]),
    "row numbers first": delimited([[i or "", *row] for i, row in enumerate(across())]),
    "labels second": delimited(with_groups(across(), 1)),
    "labels first": delimited(with_groups(across(), 0)),
    "labels last": delimited(with_groups(across(), 5)),
    "down": delimited(turned(across(corner="m/z"))),
    "down, m/z last": delimited([*row[1:], row[0]] for row in turned(across(corner="m/z"))),
    "down, kDa": delimited(turned(across([f"{mz / 1000:.5f}" for mz in MZ], "Mass (kDa)"))),
    "down, by transposing": delimited(turned(across())),
    "down, no corner": delimited(turned(across(corner=""))),
    "down, labels in a second row": delimited(turned(with_groups(across(), 1))),
    "down, labels last": delimited(turned(with_groups(across(corner="mz"), 5))),
    "down, annotated": delimited(
        [i or "", *row, "SAA" if i else "protein"]
        for i, row in enumerate(turned(across(corner="mz")))
    ),
    "down, described": delimited(
        [row[0], *(["Theoretical m/z", "CV (%)"] if not i else [row[0], 9]), *row[1:]]
        for i, row in enumerate(turned(across(corner="mz")))
    ),
    "long, units": long(WIZARD, wizard).replace("\n", "\n,,,,a.u.,Da\n", 1),
    "long, melted": long("Mouse,mz,value", lambda i, j: [IDS[i], MZ[j], VALUES[i][j]]),
    "long, any header for the names": long(
        "mz,intensity,Probe", lambda i, j: [MZ[j], VALUES[i][j], IDS[i]]
    ),
    "long": long(WIZARD, wizard),
    "long, by peak": long(WIZARD, wizard, by_peak=True),
    "long, no peak numbers": long("file,mz,intensity", lambda i, j: [IDS[i], MZ[j], VALUES[i][j]]),
    "tabs": delimited(across(), "\t"),
    "padded": delimited(across(), ",", " {:<9}"),
    "aligned": delimited(across(), " ", "{:>9}"),
    "decimal commas": delimited(across(), ";").translate(COMMAS),
    "thousands commas": delimited(THOUSANDS, cell='"{}"'),
    "thousands points": delimited(THOUSANDS, ";").translate(COMMAS),
    "titles and notes": f"Serum study,,,,\n\n{CLEAN}\nTotal,6.75,37.75,1,1\nExported by us,,,,\n",
    "means below": delimited(with_groups(across(), 1))
    + "Mean,a,1,2,3,4\nSD,a,1,2,3,4\n,Max,1,2,3,4\np-value,,0.1,0.2,0.3,0.4\n",
    "units": CLEAN.replace("\n", "\n,a.u.,a.u.,a.u.,a.u.\n", 1),
    "repeated header": CLEAN.replace("S2", CLEAN.partition("\n")[0] + "\nS2"),
    "trailing separators": CLEAN.replace("\n", ",\r\n"),
    "UTF-16": delimited(across(), "\t").encode("utf-16"),
    "workbook": workbook(notes=[["Measured in March"]], peaks=[[], *with_groups(across(), 1)]),
    "workbook, down": workbook(peaks=[["", *row] for row in turned(across(corner="m/z"))]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table_and_says_how_it_was_read(tmp_path, form):
    path = write(tmp_path / "t.csv", FORMS[form])
    spectra, contents = read_spectra(path), describe(path)
    assert [s.id for s in spectra] == [entry.id for entry in contents.entries] == IDS
    assert [s.intensity.tolist() for s in spectra] == VALUES
    assert spectra[0].mz.tolist() == MZ
    assert all(s.mz is spectra[0].mz and s.kind == contents.kind == "peak_table" for s in spectra)
    way = "a row a peak" if "long" in form else "down the side" if "down" in form else "across"
    assert "Read as 3 spectra of 4 values (m/z 2006.0 to 11683.5)" in contents.how_read
    assert way in contents.how_read
    assert read_file(path, ["S2"], "t").how_read == contents.how_read
    if "label" in form or form == "long":
        assert [entry.columns["Label"] for entry in contents.entries] == GROUPS
    assert find_spectra(tmp_path) == [path]


@pytest.mark.parametrize(
    "form",
    [
        "write.csv",
        "labels last",
        "down",
        "decimal commas",
        "thousands points",
        "titles and notes",
        "padded",
    ],
)
def test_the_quick_reader_of_large_tables_agrees(tmp_path, monkeypatch, form):
    monkeypatch.setattr("reportgen.readers.tabular.wide_grid.LARGE_TABLE", 0)
    spectra = read_spectra(write(tmp_path / "t.csv", FORMS[form].replace("31", "NA")))
    np.testing.assert_array_equal(
        [s.intensity for s in spectra], np.where(np.equal(VALUES, 31), np.nan, VALUES)
    )


def test_what_was_left_out_is_said(tmp_path):
    for form, said in {
        "titles and notes": "rows 8 and 9",
        "down, annotated": "columns 'protein'",
        "means below": "rows 5, 6, 7 and 8",
        "workbook": "hold no spectra: 'notes'",
    }.items():
        assert said in describe(write(tmp_path / "t", FORMS[form])).how_read


def test_a_blank_or_na_is_missing_and_a_zero_stays(tmp_path):
    rows = across(values=[[1, "", 0, "NA"], [" NA ", 2, "NaN", 0], [-1.5, "#N/A", 3, "<LOQ"]])
    values = [
        spectrum.intensity for spectrum in read_spectra(write(tmp_path / "t", delimited(rows)))
    ]
    nan = np.nan
    np.testing.assert_array_equal(values, [[1, nan, 0, nan], [nan, 2, nan, 0], [-1.5, nan, 3, nan]])


def test_rows_without_names_are_numbered_from_one(tmp_path):
    path = write(tmp_path / "t.csv", delimited([MZ, *VALUES]))
    assert spot_ids(path) == ["1", "2", "3"]
    assert read_spectra(f"{path}#2")[0].intensity.tolist() == VALUES[1]


def test_two_samples_down_the_side_are_not_taken_for_one_list(tmp_path):
    path = write(tmp_path / "t", delimited(turned(across(corner="mz")[:3])))
    assert [spectrum.intensity.tolist() for spectrum in read_spectra(path)] == VALUES[:2]


def test_rows_of_one_name_are_replicates(tmp_path):
    entries = describe(write(tmp_path / "t", delimited(across(ids=["a", "a", "b"])))).entries
    found = [(entry.id, entry.spot, entry.columns["sample"]) for entry in entries]
    assert found == [("1", "a", "a"), ("2", "a", "a"), ("3", "b", "b")]
    wizard_entries = describe(write(tmp_path / "t", FORMS["long"])).entries
    assert [entry.spot for entry in wizard_entries] == ["P0", "P0", "P1"]


@pytest.mark.parametrize("corner", ["", "sample"])
def test_numbered_samples_are_not_taken_for_mz(tmp_path, corner):
    rows = across(corner=corner, ids=[1001, 1050, 1900])
    for table in (rows, turned(with_groups(rows, 1))):
        spectra = read_spectra(write(tmp_path / "t", delimited(table)))
        assert ([s.id for s in spectra], spectra[0].mz.tolist()) == (["1001", "1050", "1900"], MZ)


def test_a_table_that_could_lie_either_way_is_asked_about_and_the_answer_holds(tmp_path):
    rows = across(["P2030", "P2500", "P3000", "P4000"], "sample", ["P1001", "P1050", "P1900"])
    path = write(tmp_path / "t.csv", delimited(rows))
    with pytest.raises(InputError, match=r'either way.*\(2030, 2500, 3000\).*across = "features"'):
        read_spectra(path)
    assert find_spectra(tmp_path) == [path] and describe(path).is_question
    for way, name, first_mz in ("features", "P1001", 2030), ("samples", "P2030", 1001):
        (spectrum,) = read_file(path, [name], "t", TableSettings(across=way)).spectra
        assert spectrum.mz[0] == first_mz


@pytest.mark.parametrize("names", [MZ, [f"P{mz:.0f}" for mz in MZ]])
def test_a_label_that_looks_like_a_peak_stays_a_label(tmp_path, names):
    rows = [[*row, cell] for row, cell in zip(across(names), ["p53", 1, 0, 1], strict=True)]
    assert "not for peaks: 'p53'" in describe(write(tmp_path / "t", delimited(rows))).how_read


def test_a_first_column_of_intensities_is_not_taken_for_mz(tmp_path):
    rows = [["S1", "S2", "S3"], [431.08, 56.6, 21.2], [317.47, 63.6, 32.9], [902.66, 7.5, 8.1]]
    with pytest.raises(InputError, match="no header that names one as m/z"):
        read_spectra(write(tmp_path / "t", delimited(rows)))


def test_the_group_sd_is_no_standard_deviation(tmp_path):
    path = write(tmp_path / "t", delimited(across(corner="Class", ids=["SD", "PD", "SD"])))
    assert [spectrum.intensity.tolist() for spectrum in read_spectra(path)] == VALUES


def test_groups_without_a_header_are_kept_as_labels(tmp_path):
    rows = turned(across(corner="m/z", ids=list("aaaabb"), values=VALUES * 2))
    entries = describe(write(tmp_path / "t", delimited(rows))).entries
    assert [entry.columns["label"] for entry in entries] == list("aaaabb")


def test_spectra_numbered_anew_in_each_group_are_not_merged(tmp_path):
    text = long("Arm,Sample,mz,intensity", lambda i, j: ["aab"[i], i % 2, MZ[j] + i, 5])
    assert spot_ids(write(tmp_path / "t", text)) == ["0_a", "1_a", "0_b"]


def test_a_name_in_only_the_first_row_of_each_spectrum_is_asked_for(tmp_path):
    text = long("Sample,mz,intensity", lambda i, j: [IDS[i] * (not j), MZ[j], VALUES[i][j]])
    with pytest.raises(InputError, match="row 3 has no Sample"):
        read_spectra(write(tmp_path / "t", text))


def test_peaks_that_each_spectrum_numbers_for_itself_are_lists(tmp_path):
    text = long("Sample,Rep,Peak,Mass,Height", lambda i, j: ["S", i, j, MZ[j] + 100 * i, 5 + j])
    spectra = read_spectra(write(tmp_path / "t", text))
    assert [(s.kind, s.mz[0]) for s in spectra] == [
        ("peak_list", 2006.02 + d) for d in (0, 100, 200)
    ]


def test_whole_spectra_in_a_table_are_profiles_but_evenly_spaced_peaks_are_not(tmp_path):
    mz, noise = np.arange(2000.5, 4000), np.random.default_rng(0).random((3, 2000)).round(2)
    for kind, values in ("peak_table", noise), ("profile", noise + 9 * np.sin(mz / 30) ** 2):
        path = write(tmp_path / "t", delimited(across(mz, values=values)))
        assert describe(path).kind == read_spectra(path)[0].kind == kind


def test_the_tables_of_several_worksheets_are_kept_apart(tmp_path):
    path = write(tmp_path / "t.xlsx", workbook(train=across(), test=across()))
    assert spot_ids(path) == [f"{sheet}/{name}" for sheet in ("train", "test") for name in IDS]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("31", "high"), "row 3 has 'high' under '2022.46'"),
        (CLEAN.replace("31", "inf"), "row 3 has 'inf'"),
        (CLEAN.replace("31", "31,5"), "row 3 has 6 cells, under a header of 5"),
        (CLEAN[:-8], "row 4 has 3 cells"),
        (CLEAN.replace("2022.46", "2006.02"), "has m/z 2006.02 more than once"),
        (CLEAN.replace("2863.1", "2022.46.1"), "column 4 holds numbers under '2022.46.1'"),
        (CLEAN.replace("2022.46", ""), "column 3 holds numbers under ''"),
        (FORMS["down"].replace("2006.02", "#REF!"), "row 2 has '#REF!' where an m/z"),
        (FORMS["down"].replace("2022.46", "oops"), "row 3 has 'oops' where an m/z"),
        ("mz,a,b,p\n2006.2,1,2,0.1\n2500.1,3,4,0.2\n3000.7,5,6,0.3\n", "is a table of results"),
    ],
    ids=range(10),
)
def test_a_damaged_table_is_one_problem_that_names_the_cell(tmp_path, content, message):
    outcomes = read_file(write(tmp_path / "t", content), IDS, "t.csv").spectra
    (problem,) = set(map(str, outcomes))
    assert problem.startswith(f"t.csv: {message}")


def measured(rows=8, peaks=12):
    rng = np.random.default_rng(0)
    values = rng.lognormal(4, 1, peaks) * rng.lognormal(0, 0.3, (rows, peaks))
    values[rng.random(values.shape) < 0.15] = 0
    return (np.geomspace(2000, 9000, peaks) + 0.37).round(2), values


def named(mz, values):
    return across(mz.tolist(), "m/z", [f"S{i}" for i in range(len(values))], values.tolist())


SUMMARIES = {
    "total": lambda v: [v.sum(axis=0)],
    "mean": lambda v: [v.mean(axis=0)],
    "mean of those found": lambda v: [v.sum(axis=0) / (v > 0).sum(axis=0)],
    "several": lambda v: [v.sum(axis=0), np.median(v, axis=0), v.std(axis=0, ddof=1)],
    "count": lambda v: [(v > 0).sum(axis=0)],
}


@pytest.mark.parametrize("summary", SUMMARIES)
@pytest.mark.parametrize("of", ["spectra", "peaks"])
@pytest.mark.parametrize("way", ["across", "down"])
@pytest.mark.parametrize("saved", ["csv", "ragged", "commas", "workbook"])
def test_a_summary_without_a_label_is_told_by_its_numbers(tmp_path, summary, of, way, saved):
    """As in a spreadsheet, it is worked out before the cells are rounded for show."""
    mz, values = measured(rows=12)
    rows = named(mz, values.round(1))
    rows[0][0] = "sample"
    rows, lines = (rows, values) if of == "spectra" else (turned(rows), values.T)
    rows += [["", *line.round(1).tolist()] for line in SUMMARIES[summary](lines)]
    rows = rows if (of == "spectra") == (way == "across") else turned(rows)
    header, rest = delimited(rows).split("\n", 1)
    content = {
        "csv": delimited(rows),
        "ragged": f"{header.rstrip(',')}\n{rest}",
        "commas": delimited(rows, ";").translate(COMMAS),
        "workbook": workbook(peaks=rows),
    }[saved]
    spectra = read_spectra(path := write(tmp_path / "t", content))
    assert [s.id for s in spectra] == [f"S{i}" for i in range(12)]
    assert spectra[0].mz.tolist() == mz.tolist()
    assert [s.intensity.tolist() for s in spectra] == values.round(1).tolist()
    line = "row" if (of == "spectra") == (way == "across") else "column"
    assert f"Left out, as they only sum up the others: {line} 14 (" in describe(path).how_read


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize("place", [1, 9])
def test_a_total_under_any_name_is_no_spectrum(tmp_path, is_turned, place):
    mz, values = measured()
    rows = named(mz, values)
    rows.insert(place, ["Summe", *values.sum(axis=0).tolist()])
    rows[0][0] = "sample"
    path = write(tmp_path / "t", delimited(turned(rows) if is_turned else rows))
    assert spot_ids(path) == [f"S{i}" for i in range(8)]


@pytest.mark.parametrize(("is_turned", "name"), [(False, "TIC"), (True, "Mean"), (True, "Summe")])
def test_r_gives_a_header_to_its_totals_but_none_to_the_names_of_rows(tmp_path, is_turned, name):
    mz, values = measured()
    rows, lines = (
        (turned(named(mz, values)), values.T) if is_turned else (named(mz, values), values)
    )
    last = lines.mean(axis=1) if name == "Mean" else lines.sum(axis=1)
    rows = [[*row, cell] for row, cell in zip(rows, [name, *last.tolist()], strict=True)]
    spectra = read_spectra(write(tmp_path / "t", delimited([rows[0][1:], *rows[1:]], "\t")))
    assert [s.id for s in spectra] == [f"S{i}" for i in range(8)]
    assert np.allclose([s.intensity for s in spectra], values)


def test_n_is_a_count_only_if_it_holds_counts(tmp_path):
    mz, values = measured()
    for cells, is_sample in ([8, 5, 2] * 4, False), (values[0] * 1.1, True):
        rows = named(mz, values)
        rows.insert(3, ["N", *map(float, cells)])
        path = write(tmp_path / "t", delimited(turned(rows)))
        assert ("N" in spot_ids(path)) == is_sample
        assert ("column 'N' (counts)" in describe(path).how_read) != is_sample


def test_a_spectrum_that_is_like_a_summary_by_chance_stays(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(100):
        mz, values = measured(rng.integers(3, 9), rng.integers(3, 30))
        few = rng.poisson(rng.choice([0.3, 1, 5]), values.shape)
        for own in few, np.minimum(few, 1), 100 * np.minimum(few, 1), np.vstack([values, 0 * mz]):
            assert len(
                spot_ids(write(tmp_path / "t", delimited(across(mz, "id", range(len(own)), own))))
            ) == len(own)


def test_a_last_row_without_a_name_that_sums_up_nothing_is_asked_about(tmp_path):
    with pytest.raises(InputError, match="row 5 has numbers and no name"):
        read_spectra(write(tmp_path / "t", CLEAN + ",9,50,2000,1500\n"))
    blind = across(corner="Class", ids=[*"abab", ""], values=[*VALUES, [1, 2, 3, 4], [5, 6, 7, 9]])
    assert len(read_spectra(write(tmp_path / "t", delimited(blind)))) == 5


@pytest.mark.parametrize("is_turned", [False, True])
@pytest.mark.parametrize(
    ("place", "header", "cells", "is_peak"),
    [
        (1, 2019, [7.5, 3], False),
        (13, 2019, [7.5, 3], False),
        (2, 2019, [7.5, 3], True),
        (1, 1999, [7.5, 3], True),
        (1, 1999, [0, 1], False),
        (13, 3000, [7.5, 3], True),
    ],
)
def test_a_year_unlike_the_mz_is_a_label(tmp_path, is_turned, place, header, cells, is_peak):
    rows = turned(named(*measured()))
    rows.insert(place, [header, *cells * 4])
    rows[0][0] = "sample"
    path = write(tmp_path / "t", delimited(rows if is_turned else turned(rows)))
    assert (header in read_spectra(path)[0].mz) == is_peak
    assert (f"not for peaks: '{header}'" in describe(path).how_read) != is_peak
