"""Whatever the input, a parser gives a result or an input error."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import InputError
from reportgen.cells.content import decode
from reportgen.readers import describe, find_spectra, read_file
from reportgen.readers.bruker import bruker_spectrum
from reportgen.readers.text import read_text
from reportgen.spectra.spectrum import Spectrum
from reportgen.spectra.windows import Window
from tests.readers.spectrum_files import (
    ACQU,
    INTENSITY,
    MZ,
    acqu,
    ciphergen,
    delimited,
    lines,
    mzml,
    mzxml,
    workbook,
    write,
)
from tests.readers.test_peak_lists import FORMS as LIST_FORMS
from tests.readers.test_tables import FORMS as TABLE_FORMS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NUMBERS = (st.floats() | st.integers() | st.floats(0, 1e4) | st.integers(0, 200)).map(str)
WORDS = st.sampled_from([*',;\t |"#.-e\r\n\0\x1a<>&', "\n", "m/z", "intensity", "nan", "٣", "é"])
VALUES = NUMBERS | st.lists(NUMBERS | WORDS, max_size=8).map("".join)
TABLES = st.builds(
    lambda separator, rows: "\n".join(separator.join(row) for row in rows),
    st.sampled_from(",;\t "),
    st.integers(2, 4).flatmap(lambda n: st.lists(st.tuples(*[NUMBERS] * n), max_size=30)),
)


@st.composite
def damaged(draw, texts):
    data = draw(texts).encode()
    for _ in range(draw(st.integers(0, 3))):
        at = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=3) | VALUES.map(str.encode))
        data = data[:at] + patch + data[at + draw(st.sampled_from([0, 1, 9, 200, 99_999])) :]
    return data


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def check(folder, data):
    (outcome,) = read_file(write(folder / "a.csv", data), [None], "a.csv").spectra
    assert isinstance(outcome, Spectrum) or str(outcome).startswith(("a.csv: ", "a.csv#"))
    assert find_spectra(folder) in ([], [folder / "a.csv"])
    contents = describe(folder / "a.csv")
    for found in read_file(contents.path, [entry.id for entry in contents.entries], "a").spectra:
        assert isinstance(found, Spectrum) or str(found).startswith(("a: ", "a#"))


@given(st.binary() | damaged(TABLES | st.just(lines(mz=MZ[:40], intensity=INTENSITY[:40]))))
def test_text(scratch, data):
    check(scratch, data)


HEADERS = st.sampled_from(
    ["", "m/z", "Intensity", "Area", "sample", "Label", "Peak", "m/z down", "m/z across", "kDa"]
)
CELLS = (
    HEADERS
    | NUMBERS
    | st.sampled_from(["2006.02", "X2500.5", "3000.7", "P2030", "NA", "S1", "1,094"])
)
GRIDS = st.integers(1, 6).flatmap(
    lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n + 1), max_size=7)
)
TEXT_FORMS = [
    form for form in (*TABLE_FORMS.values(), *LIST_FORMS.values()) if isinstance(form, str)
]


@given(damaged(st.sampled_from(TEXT_FORMS) | st.builds(delimited, GRIDS, st.sampled_from(",;\t "))))
def test_tables_and_lists(scratch, data):
    check(scratch, data)


@given(GRIDS, st.sampled_from([[], [["m/z", "Intensity"]], [["", 2006.02, 2500.5, 3000.7]]]))
def test_worksheets(scratch, rows, header):
    cells = [[float(cell) if cell.isdecimal() else cell for cell in row] for row in rows]
    check(scratch, workbook(a=[*header, *cells]))


@given(st.integers(0, 5000), st.binary(max_size=3), st.sampled_from([0, 1, 99_999]))
def test_damaged_workbook(scratch, at, patch, lost):
    data = TABLE_FORMS["workbook"]
    check(scratch, data[:at] + patch + data[at + lost :])


@given(st.lists(st.floats(-1e20, 1e20), min_size=2, max_size=9), st.sampled_from(";\t "))
def test_the_quick_and_the_careful_text_parser_agree(intensity, separator):
    text = lines(f"{{2}}00{separator}{{1}}", intensity, intensity)
    quick, careful = read_text(text.encode()), read_text(f"{text}# end".encode())
    assert quick.intensity.tolist() == careful.intensity.tolist() == pytest.approx(intensity)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode())[0] == text


HPC = {"HPClUse": "yes", "HPClBLo": "1", "HPClBHi": "9999", "HPClOrd": "1"}
LISTS = st.lists(NUMBERS, max_size=8).map(" ".join)


@given(
    st.dictionaries(st.sampled_from([*ACQU, *HPC, "TD", "TLift"]), VALUES, max_size=2),
    st.none() | LISTS.map("<V1.0CTOF2CalibrationConstants {}>".format),
    (st.just("1 0.1") | LISTS).map("<V1.0VectorDouble {}>".format),
    st.binary(min_size=39, max_size=40),
)
def test_acqu(changes, cubic, hpc, fid):
    with suppress(InputError):
        spectrum = bruker_spectrum(acqu(10, NTBCal=cubic, HPCStr=hpc, **HPC | changes), fid)
        assert 2 <= len(spectrum.mz) <= 10


@given(damaged(st.just(acqu(10).decode())))
def test_damaged_acqu(data):
    with suppress(InputError):
        assert len(bruker_spectrum(data, bytes(40)).mz) == 10


CIPHERGEN = st.dictionaries(
    st.sampled_from(["counts", "volts", "hertz", "a", "b", "t0", "factor"]), VALUES | LISTS
).map(lambda changes: ciphergen(**changes))


@given(damaged(CIPHERGEN))
def test_ciphergen(scratch, data):
    check(scratch, data)


@given(damaged(st.sampled_from([mzml({"a": [1, 2]}, mz=[1, 2]), mzxml(INTENSITY)])))
def test_mzml_and_mzxml(scratch, data):
    check(scratch, data)


KNOTS = st.lists(st.builds("({},{})".format, NUMBERS, NUMBERS), max_size=3).map(":".join)


@given(
    st.text() | damaged((KNOTS | NUMBERS).map("{} ppm".format)).map(lambda b: b.decode("latin-1"))
)
def test_window_notation(text):
    try:
        window = Window.parse(text)
    except InputError:
        return
    assert str(Window.parse(str(window))) == str(window)
