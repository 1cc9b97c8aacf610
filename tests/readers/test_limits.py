import gzip
import tracemalloc

import numpy as np
import pytest

from reportgen import InputError, read_spectra
from reportgen.cells.content import MB
from reportgen.readers import read_file
from reportgen.readers.limits import MAX_FILE_BYTES, MAX_POINTS, MAX_SINGLE_BYTES, MAX_SPOTS
from tests.readers.spectrum_files import ciphergen, lines, mzml, workbook, write, write_bruker


def refusal(path, most_bytes):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="more than the limit") as refused:
            read_spectra(path)
        assert tracemalloc.get_traced_memory()[1] < most_bytes
    finally:
        tracemalloc.stop()
    return str(refused.value)


def grown(path, size):
    with path.open("r+b") as file:
        file.truncate(size)
    return path


@pytest.mark.parametrize(("start", "limit"), [("1,2", MAX_SINGLE_BYTES), ("<?xml", MAX_FILE_BYTES)])
def test_file_size(tmp_path, start, limit):
    path = grown(write(tmp_path / "a", start), limit + 1)
    assert f"{limit // MB} MB" in refusal(path, 10 * MB)


def test_decompressed_size(tmp_path):
    path = write(tmp_path / "a.gz", gzip.compress(b"1,2\n" * MB) * 1000)
    assert "100 MB" in refusal(path, 10 * MB)


def test_points_of_text(tmp_path):
    path = write(tmp_path / "a.csv", "1,2\n" * 3 * MB)
    assert "2,000,000 points" in refusal(path, 40 * MB)


def test_points_of_bruker(tmp_path):
    assert "points" in refusal(grown(write_bruker(tmp_path), 4 * MAX_POINTS + 4), MB)


def test_points_of_ciphergen(tmp_path):
    assert "points" in refusal(write(tmp_path / "a.xml", ciphergen("1 " * 3 * MB)), 60 * MB)


def test_inflation_inside_mzml(tmp_path):
    path = write(tmp_path / "a.mzML", mzml({"a": [1]}, mz=np.zeros(5 * MAX_POINTS)))
    assert "points" in refusal(path, 60 * MB)


def test_spots_in_one_file(tmp_path):
    path = write(tmp_path / "a.mzXML", f"<mzXML>{'<scan/>' * 2 * MAX_SPOTS}</mzXML>")
    assert "10,000 spectra" in refusal(path, 60 * MB)


def test_spectra_in_one_table(tmp_path):
    path = write(tmp_path / "a.csv", "id,2000.5,3000.5,4000.5\n" + "a,1,2,3\n" * 50_001)
    assert "50,000 spectra" in refusal(path, 60 * MB)


def test_columns_of_a_table(tmp_path):
    assert "500,000 columns" in refusal(write(tmp_path / "a.csv", "1," * MB), 30 * MB)


def test_a_stray_cell_far_from_a_worksheets_table(tmp_path):
    rows = [["m/z", "intensity"], *[[]] * 5000, [*[None] * 5000, "stray"]]
    assert "10,000,000 cells" in refusal(write(tmp_path / "a.xlsx", workbook(a=rows)), 10 * MB)


def test_restored_zeros_count_as_points(tmp_path):
    mz = np.append(1000 + np.arange(500) / 1024, 1e9)
    peak = 1 + 5000 * np.exp(-(((np.arange(501) - 250) / 20) ** 2))
    path = write(tmp_path / "a.csv", lines(mz=mz, intensity=peak.round()))
    assert "limit of 2,000,000 points" in str(read_file(path, [None], "a.csv").spectra[0])
