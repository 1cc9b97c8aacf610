import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe, spot_ids
from tests.readers.spectrum_files import delimited, lines, workbook, write

MZ = [1000.83, 1008.21, 2030.12, 2427.99, 9001.5]
HEIGHTS = [1832.25, 95, 212.5, 1162.75, 40]
FLEX = ["m/z", "time", "Intens.", "SN", "Quality Fac.", "Res.", "Area", "Rel. Intens.", "FWHM"]
FLEX += ["Chi^2", "Bk. Peak"]
FLEX_ROWS = [
    [x, 1700 * x**0.5, y, 3, "", 900, 77, 0.1, 1, 2, 0] for x, y in zip(MZ, HEIGHTS, strict=True)
]


def peaks(pattern):
    return lines(pattern, MZ, HEIGHTS)


FORMS = {
    "two columns": peaks("{0}\t{1}"),
    "four columns": peaks("{0} {1} 3.7 7.2"),
    "Shimadzu, bare": peaks("{0},{1},0,{1},{1},0,0"),
    "Shimadzu": "Mass (Da),Intensity (%),Intensity (mV),Area (mV),S / N\n" + peaks("{0},1,{1},9,2"),
    "flexAnalysis": delimited([FLEX, *FLEX_ROWS], "\t"),
    "flexAnalysis, bare": delimited([[cell or 0 for cell in row] for row in FLEX_ROWS]),
    "DataAnalysis": "#,m/z,Res.,S/N,I,I %,FWHM\n" + peaks("{2},{0},900,4,{1},1,2"),
    "Launchpad": "Mass,%Area,%Total,Apex (mV),Resolution\n" + peaks("{0},3,1,{1},900"),
    "numbered": "Peak,Centroid Mass,Height,Area\n" + peaks("{2},{0},{1},9"),
    "numbered, bare": peaks("{2},{0},{1},9"),
    "units": "m/z,Height,Area\nDa,mV,-\n" + peaks("{0},{1},9"),
    "areas only": "m/z,S/N,Area\n" + peaks("{0},4,{1}"),
    "annotated": "m/z,z,intensity,name\n" + peaks("{0},,{1},SAA {2}"),
    "decimal commas": "m/z;Intens.;SN\n" + peaks("{0};{1};3.5").replace(".", ","),
    "tallest first": "m/z,intensity\n" + lines("{0},{1}", MZ[::-1], HEIGHTS[::-1]),
    "flagged, heaviest first": "m/z,intensity,flag\n"
    + lines("{0},{1},a", MZ[:1:-1], HEIGHTS[:1:-1])
    + lines("{0},{1},b", MZ[1::-1], HEIGHTS[1::-1]),
    "worksheet": workbook(a=[FLEX, *FLEX_ROWS]),
    "worksheet, bare": workbook(a=list(zip(MZ, HEIGHTS, strict=True))),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_peaks(tmp_path, form):
    path = write(tmp_path / "a.txt", FORMS[form])
    (spectrum,) = read_spectra(path)
    assert (spectrum.mz.tolist(), spectrum.intensity.tolist()) == (MZ, HEIGHTS)
    assert spectrum.kind == describe(path).kind == "peak_list"
    assert [entry.id for entry in describe(path).entries] == [None]


@pytest.mark.parametrize(
    "content", ["m/z,intensity\n", "\t".join(FLEX), workbook(a=[FLEX])], ids=range(3)
)
def test_a_header_alone_is_a_list_without_a_peak(tmp_path, content):
    (spectrum,) = read_spectra(write(tmp_path / "a", content))
    assert (spectrum.kind, len(spectrum.mz)) == ("peak_list", 0)


def test_a_flexanalysis_workbook_gives_each_spot_with_its_path_and_well(tmp_path):
    def spot(well, shot, rows):
        return [[rf"Spectrum: C:\Data\run_2_V1\0_{well}\{shot}\1SRef"], [], FLEX, *rows]

    sheets = {"x_0_A1_1": spot("A1", 1, FLEX_ROWS), "x_0_A1_2": spot("A1", 2, FLEX_ROWS[:2])}
    sheets |= {"x_0_B12_1": [FLEX, *FLEX_ROWS[1:]], "notes": [["New matrix"]]}
    path = write(tmp_path / "plate.xlsx", workbook(**sheets))
    first, second, third = describe(path).entries
    assert first.columns == {"path": r"C:\Data\run_2_V1\0_A1\1\1SRef", "well": "A1"}
    assert first.spot == second.spot != third.spot
    assert third.columns == {"well": "B12"}
    assert read_spectra(f"{path}#x_0_A1_2")[0].mz.tolist() == MZ[:2]
    assert spot_ids(path, ["x_0_A1_1", "x_0_A1_2"]) == ["x_0_B12_1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FORMS["annotated"].replace("212.5", "x"), "row 4 has 'x' under 'intensity'"),
        (FORMS["annotated"].replace("212.5", ""), "row 4 has no number under 'intensity'"),
        (workbook(a=[FLEX], b=[FLEX, ["?", 1, 2]]), "#b: row 2 has '.' under 'm/z'"),
        (workbook(a=[["ID", "age"], [1, 60]]), "no worksheet holds a peak table"),
        (FORMS["flexAnalysis"] * 2, "has a second list from row 7"),
        ("mz,int,mz,int\n" + peaks("{0},{1},{0},5"), "has 2 columns headed 'mz'"),
        ("m/z,Res.,y\n" + peaks("{0},900,{1}"), "no header that names one as m/z and one as"),
        (FORMS["worksheet"][:-50], "is damaged, is protected by a password"),
    ],
    ids=range(8),
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_spectra(write(tmp_path / "a", content))
