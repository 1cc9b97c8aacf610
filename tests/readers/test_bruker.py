from datetime import datetime

import numpy as np
import pytest

from reportgen import InputError, read_spectra
from reportgen.readers import describe, source_files
from tests.readers.spectrum_files import write, write_bruker

CUBIC = (
    "<V3.0CCalibrator V1.0CTOF2CalibrationConstants 10000 20000 3884.868239229128 "
    "1164156.9998801197 6.1682474689786355 -0.063083671657452864 -34.362308485323794 2 >"
)


def test_quadratic_calibration(tmp_path):
    (spectrum,) = read_spectra(write_bruker(tmp_path, range(22431)))
    expected = [999.938791, 3857.523162, 10001.925109]
    assert spectrum.mz[[0, 10000, 22430]] == pytest.approx(expected, abs=1e-6)
    assert spectrum.intensity.tolist() == list(range(22431))
    assert spectrum.acquired == datetime(2010, 5, 19, 12, 9, 50, 781000)


def test_linear_calibration(tmp_path):
    fid = write_bruker(tmp_path, [1, 2], ML1="1e8", ML2="100", ML3="0", DELAY="1100", DW="100")
    assert read_spectra(fid)[0].mz == pytest.approx([100, 121])


def test_cubic_calibration(tmp_path):
    (spectrum,) = read_spectra(write_bruker(tmp_path, [1, 2, 3], NTBCal=CUBIC))
    assert spectrum.mz == pytest.approx([74.650109, 662.733857, 1873.474379], abs=1e-6)


@pytest.mark.parametrize(("used", "correction"), [("yes", [0, 0.1 + 0.121, 0]), ("no", 0)])
def test_high_precision_calibration_applies_between_its_bounds(tmp_path, used, correction):
    linear = {"ML1": "1e8", "ML2": "100", "ML3": "0", "DELAY": "1100", "DW": "100"}
    hpc = {"HPClBLo": "110", "HPClBHi": "130", "HPClOrd": "1", "HPClUse": used}
    text = "< vCoeff V1.0VectorDouble 2 0.1\r\n0.001 c2 9 >"
    fid = write_bruker(tmp_path, [1, 2, 3], **linear, **hpc, HPCStr=text)
    assert read_spectra(fid)[0].mz == pytest.approx(np.array([100, 121, 144]) - correction)


def test_big_endian_with_decimal_commas_and_only_acqus(tmp_path):
    fid = write_bruker(tmp_path, [-1, 70000], ">i4", "acqus", BYTORDA="1", ML2="274,099200641536")
    (spectrum,) = read_spectra(fid)
    assert spectrum.intensity.tolist() == [-1, 70000]
    assert spectrum.mz[0] == pytest.approx(999.938791)


def test_counts_that_begin_like_gzip(tmp_path):
    assert read_spectra(write_bruker(tmp_path, [0x8B1F, 2]))[0].intensity.tolist() == [0x8B1F, 2]


@pytest.mark.parametrize("named", ["0_A1", "0_A1/1/1SLin", "0_A1/1/1SLin/fid"])
def test_the_folder_stands_for_its_fid(tmp_path, named):
    fid = write_bruker(tmp_path / "0_A1/1/1SLin")
    assert len(read_spectra(tmp_path / named)[0].mz) == 50
    assert source_files(tmp_path / named) == [fid, fid.with_name("acqu")]


def test_a_folder_of_two_acquisitions_is_not_read_as_its_first(tmp_path):
    for shot in "12":
        write_bruker(tmp_path / shot / "1SLin")
    with pytest.raises(InputError, match="not that of one Bruker spectrum"):
        read_spectra(tmp_path)


def test_padding_past_td_and_an_empty_lift_voltage_do_no_harm(tmp_path):
    (spectrum,) = read_spectra(write_bruker(tmp_path, [5, 6, 7, 0, 0], TD=3, Lift1="", SPType=0))
    assert spectrum.intensity.tolist() == [5, 6, 7]


@pytest.mark.parametrize(("flag", "polarity"), [(1, "positive"), (0, "negative"), (None, None)])
def test_polarity(tmp_path, flag, polarity):
    assert read_spectra(write_bruker(tmp_path, POLARI=flag))[0].polarity == polarity


def test_the_mode_and_the_time_are_read(tmp_path):
    for flag, mode in (0, "linear"), (1, "reflector"), (None, None):
        assert read_spectra(write_bruker(tmp_path, AQOP_m=flag))[0].mode == mode
    assert describe(tmp_path).entries[0].acquired.year == 2010


def test_a_fid_cut_short_says_so(tmp_path):
    fid = write_bruker(tmp_path)
    write(fid, fid.read_bytes()[:82])
    assert read_spectra(fid)[0].repairs == ("cut short at 20 of 50 points",)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"Lift1": "19", "Lift2": "2.5"}, "LIFT.*Ask for"),
        ({"TLift": "8000"}, "LIFT"),
        ({"ML1": None}, "ML1 is missing"),
        ({"ML1": "0"}, "no rising m/z axis"),
        ({"DW": "-2"}, "no rising m/z axis"),
        ({"SPType": "1"}, "fragment"),
        ({"SPType": "2"}, "fragment"),
        ({"NTBCal": CUBIC[:70]}, "NTBCal"),
        ({"name": "other"}, "no acqu or acqus"),
    ],
)
def test_refusals(tmp_path, changes, message):
    with pytest.raises(InputError, match=f"fid: .*{message}"):
        read_spectra(write_bruker(tmp_path, **changes))
