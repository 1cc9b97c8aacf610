import gzip
import subprocess
import sys
from datetime import datetime

import numpy as np
import pytest

from reportgen import InputError, read_spectra
from tests.readers.spectrum_files import INTENSITY, MZ, lines, write

CLEAN = lines()
DECIMAL_COMMAS = str.maketrans(".", ",")
DIALECTS = {
    "comma": CLEAN,
    "tab": lines("{0}\t{1}"),
    "semicolon": lines("{0};{1}"),
    "aligned spaces": lines("  {0:12.3f}   {1:10.2f} "),
    "comma and space": lines("{0}, {1}"),
    "spaces and tab": "# m/z   \tintensity \n" + lines("{0}  \t{1}"),
    "decimal commas, semicolon": lines("{0};{1}").translate(DECIMAL_COMMAS),
    "decimal commas, tab": lines("{0}\t{1}").translate(DECIMAL_COMMAS),
    "decimal commas, space": lines("{0} {1}").translate(DECIMAL_COMMAS),
    "decimal commas, quoted": lines('"{0}";"{1}"').translate(str.maketrans(".;", ",,")),
    "thousands commas": lines('"{0:,.3f}","{1:,.2f}"'),
    "thousands points": lines("{0:,.3f};{1:,.2f}").translate(str.maketrans(",.", ".,")),
    "thousands spaces": lines("{0:,.3f};{1:,.2f}").translate(str.maketrans(",.", "\u00a0,")),
    "quotes": '"M.Z","Intensity"\n' + lines('"{0}","{1}"'),
    "exponents": lines("{0:.9e},{1:.9E}").replace("+0", "+00"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": ("m/z\tIntensität\n" + lines("{0}\t{1}")).encode("utf-16"),
    "UTF-16 without mark": CLEAN.encode("utf-16-be"),
    "Windows title": ("Sérum 5 µl\n" + CLEAN).encode("cp1252"),
    "Japanese title": ("試料、血清\n" + CLEAN).encode("shift_jis"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "Ctrl-Z": CLEAN + "\x1a",
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n", 5) + ",\n,\n",
    "trailing separator": lines("{0},{1},"),
    "header": "M/Z,Intensity\n" + CLEAN,
    "header with an empty name": "mass,\n" + CLEAN,
    "header of column numbers": "0,1\n" + CLEAN,
    "comments": "# Data: 1, 2\n#\n" + CLEAN.replace("\n", "\n# laser refocused\n", 1) + "# end\n",
    "title and details": "2024 serum study\nShots,200\n\n" + CLEAN,
    "title that ends in mass": "Calibrated mass\n" + lines("{0} {1}"),
    "COM line": "#\nCOM=5_B_0001\n#  Averaged Peak data\n" + lines("{0} {1}"),
    "index from pandas": ",mz,intensity\n" + lines("{2},{0},{1}"),
    "index from R": '"mass" "intensity"\n' + lines('"{2}" {0} {1}'),
    "index with a name": "Point;X;Y\n" + lines("{2};{0};{1}"),
    "index without header": lines("{2},{0},{1}"),
    "intensity first": "Intensity,m/z\n" + lines("{1},{0}"),
    "intensity first, with units": "Intensity\tMass\ncps\tu\n" + lines("{1}\t{0}"),
    "index and intensity first": ",intensity,mz\n" + lines("{2},{1},{0}"),
    "time column": "Time,M/Z,Intensity\n" + lines("{2}.5,{0},{1}"),
    "gzip": gzip.compress(CLEAN.encode()),
}


def read(tmp_path, content, name="spectrum.any"):
    (spectrum,) = read_spectra(write(tmp_path / name, content))
    return spectrum


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_very_same_numbers(tmp_path, dialect):
    spectrum = read(tmp_path, DIALECTS[dialect])
    assert spectrum.mz.tolist() == MZ.tolist()
    assert spectrum.intensity.tolist() == INTENSITY.tolist()
    assert spectrum.repairs == ()


@pytest.mark.parametrize("ending", ["csv", "txt", "raw", "xml", "gz"])
def test_the_ending_does_not_matter(tmp_path, ending):
    assert read(tmp_path, CLEAN, f"a.{ending}").mz.tolist() == MZ.tolist()


def test_three_decimals_are_not_taken_for_thousands(tmp_path):
    text = lines("{0:,.3f};{1:,.0f}").translate(str.maketrans(",.", " ,"))
    assert read(tmp_path, text).mz.tolist() == MZ.tolist()


@pytest.mark.parametrize("marks", [",.", ".,"])
@pytest.mark.parametrize("tall", [slice(7, 8), slice(0, 9), slice(0, 400, 2), slice(0, 400)])
@pytest.mark.parametrize(
    ("pattern", "decimals"), [("{0:.4f}\t{1:,.0f}", 4), ("{0:,.0f}\t{1:,.0f}", 0)]
)
def test_thousands_marks_however_few_numbers_have_them(tmp_path, pattern, decimals, tall, marks):
    mz, intensity = np.round(MZ + 100.0004, decimals), np.full(400, 987)
    intensity[tall] = 1094
    spectrum = read(tmp_path, lines(pattern, mz, intensity).translate(str.maketrans(",.", marks)))
    assert (spectrum.mz.tolist(), spectrum.intensity.tolist()) == (mz.tolist(), intensity.tolist())


@pytest.mark.parametrize("header", ["Mass (kDa)\tIntensity", "kDa\tcounts"])
def test_kilodaltons_are_converted(tmp_path, header):
    spectrum = read(tmp_path, f"{header}\n" + lines("{0:.6f}\t{1}", MZ / 1000))
    assert (spectrum.mz.tolist(), spectrum.repairs) == (MZ.tolist(), ("m/z converted from kDa",))


def test_shimadzus_time_is_that_of_the_data_and_not_of_the_calibration(tmp_path):
    calibration = ' Cal:Named Calibration "Mix" by admin on 24 April 2024 12:06:15\n'
    spectrum = read(tmp_path, f"#\n# Data: 5_B:G1 3 March 2025 9:13:19{calibration}{CLEAN}")
    assert spectrum.acquired == datetime(2025, 3, 3, 9, 13, 19)
    assert read(tmp_path, f"# Data: 5_B:G1{calibration}{CLEAN}").acquired is None


@pytest.mark.parametrize("number", [2, 3, 200, 401])
@pytest.mark.parametrize(
    "bad",
    ["1500.5,abc", "1500.5,NaN", "inf,3", "1500.5,1e999", "1500.5,", "n/a,7", "#REF!,7", "1,2\0"],
)
def test_a_bad_line_is_named(tmp_path, number, bad):
    text = ["mz,intensity", *CLEAN.splitlines()]
    text[number - 1] = bad
    with pytest.raises(InputError, match=rf"spectrum\.any: line {number} "):
        read(tmp_path, "\n".join(text) + "\n")


def test_a_bad_first_line_is_not_taken_for_a_header(tmp_path):
    with pytest.raises(InputError, match=r"line 1 reads '900\.1,NaN'"):
        read(tmp_path, "900.1,NaN\n" + CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("Not found\n", "no columns of m/z and intensity; line 1 reads 'Not found'"),
        ("Time (ns),Intensity\n" + CLEAN, "'Time \\(ns\\)' where m/z was expected"),
        ("Flugzeit,Intensität\n" + CLEAN, "'Flugzeit' where m/z was expected"),
        ("Channel,Counts\n" + CLEAN, "'Channel' where m/z was expected"),
        ("TOF [ns] Counts\n" + lines("{0} {1}"), "where m/z was expected"),
        (lines(mz=MZ / 1000), "no m/z above 4.9. If its values are in kDa"),
        ("kDa,intensity\n" + CLEAN, "is headed 'kDa', but runs to 4900"),
        (bytes(range(256)) * 9, "line 1 holds binary data"),
        (gzip.compress(CLEAN.encode())[:-99], "gzip file is damaged"),
        (CLEAN + "mz,intensity\n" + CLEAN, "line 401 "),
        (CLEAN + "5000,1,2\n", "line 401 "),
        (lines("{1},{0}"), "add the header 'intensity,m/z'"),
        (lines("{0},{1}").translate(DECIMAL_COMMAS), "4 columns.*decimal commas"),
        ("mz,a,b\n" + lines("{0},{1},{1}"), "3 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and 0 < len(value) < 70 else "-",
)
def test_what_is_no_spectrum_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"spectrum\.any: .*({message})"):
        read(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: there is no such file"):
        read_spectra(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    "order", [slice(None, None, -1), np.random.default_rng(1).permutation(400)]
)
def test_points_out_of_order_are_sorted(tmp_path, order):
    spectrum = read(tmp_path, lines(mz=MZ[order], intensity=INTENSITY[order]))
    assert spectrum.intensity.tolist() == INTENSITY.tolist()
    assert spectrum.repairs == ("sorted by m/z",)


def test_repeats_are_merged_and_negative_numbers_kept(tmp_path):
    spectrum = read(tmp_path, "-7.5e-005,-4\n1,2\n1,5\n2,−1\n")
    assert spectrum.mz.tolist() == [-7.5e-5, 1, 2]
    assert spectrum.intensity.tolist() == [-4, 3.5, -1]
    assert spectrum.repairs == ("1 repeated m/z value merged by their mean intensity",)


@pytest.mark.parametrize("rest", ["30", "3000.5,", "3000.5,1e"])
def test_a_file_cut_within_a_line_keeps_its_whole_lines(tmp_path, rest):
    spectrum = read(tmp_path, lines(mz=MZ[:99], intensity=INTENSITY[:99]) + rest)
    assert spectrum.mz.tolist() == MZ[:99].tolist()
    assert spectrum.repairs == ("cut short in line 100, which was left out",)


def test_all_zeros_are_read(tmp_path):
    assert read(tmp_path, lines("{0},0")).intensity.tolist() == [0] * 400


def test_text_needs_no_heavy_library(tmp_path):
    script = (
        "import sys, reportgen; reportgen.read_spectra(sys.argv[1]);"
        "print({'lxml', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, write(tmp_path / "a.csv", CLEAN)]
    assert subprocess.check_output(command, text=True).strip() == "set()"
