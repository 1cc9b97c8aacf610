"""Vendors' files, against other readers and the vendors' own exports."""

import re
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from reportgen import read_spectra
from reportgen.readers import describe, read_file


@pytest.fixture(scope="module")
def formats(public_data):
    return public_data("formats")


def test_every_file_reads_as_in_maldiquantforeign(formats):
    """The values are those of MALDIquantForeign 0.13's `import`, which drops m/z below 0."""
    references = pd.read_csv(formats / "reference_values.csv")
    assert len(references) == 11
    for expected in references.itertuples():
        (spectrum,) = read_spectra(formats / expected.file)
        mz, intensity = spectrum.mz[spectrum.mz > 0], spectrum.intensity[spectrum.mz > 0]
        assert (len(mz), intensity.sum()) == (expected.points, expected.intensity_sum)
        assert mz[[0, len(mz) // 2, -1]] == pytest.approx(
            [expected.mz_first, expected.mz_middle, expected.mz_last], rel=1e-9
        )


def test_the_cubic_calibration_meets_the_vendors_calibrants(formats):
    folder = formats / "bruker-flex/cubic-ntbcal/0_C1/1/1SLin"
    acqu = (folder / "acqu").read_text("latin-1")
    times, masses = (np.array(re.findall(f"<{tag}>(.*?)<", acqu), float) for tag in ("rv", "ma"))
    mz = read_spectra(folder)[0].mz
    assert len(times) == 8
    assert np.interp(times, 29793.6 + 1.6 * np.arange(len(mz)), mz) == pytest.approx(
        masses, abs=1e-3
    )


@pytest.mark.parametrize(
    ("raw", "export"),
    [
        ("bruker-flex/2010_05_19_Gibb_C8_A1/0_A1", "mzxml/A1-0_A1.mzXML"),
        ("bruker-flex/2010_05_19_Gibb_C8_A1/0_A2", "mzxml/A1-0_A2.mzXML"),
        ("bruker-flex/cellassay/0.0001/0_J1", "mzml/0.0001.mzML"),
        ("ciphergen-xml/W924A.xml", "ciphergen-txt/W924A.txt"),
        ("ciphergen-xml/W924B.xml", "ciphergen-txt/W924B.txt"),
    ],
)
def test_raw_files_agree_with_their_exports(formats, raw, export):
    (ours,), (theirs,) = read_spectra(formats / raw), read_spectra(formats / export)
    np.testing.assert_allclose(ours.mz, theirs.mz, rtol=1e-7, atol=1e-5)
    np.testing.assert_array_equal(ours.intensity, theirs.intensity)


def test_the_hpc_export_without_its_zeros_is_the_raw_profile(formats):
    (raw,) = read_file(formats / "bruker-flex/hpc/fid/0_A20", [None], "raw").spectra
    (export,) = read_file(formats / "bruker-flex/hpc/mzXML/hpc.mzXML", [None], "export").spectra
    np.testing.assert_array_equal(*(s.intensity[s.intensity > 0] for s in (raw, export)))
    np.testing.assert_allclose(*(s.mz[s.intensity > 0] for s in (raw, export)), atol=0.04)
    assert raw.repairs == ()
    assert np.trapezoid(export.intensity, export.mz) == pytest.approx(
        np.trapezoid(raw.intensity, raw.mz), rel=1e-3
    )


def test_shimadzu_profiles_and_both_forms_of_their_peak_lists(formats):
    ((profile,),) = map(read_spectra, (formats / "shimadzu-8030/averaged").iterdir())
    assert (profile.kind, len(profile.mz)) == ("profile", 110_662)
    assert profile.acquired == datetime(2025, 3, 13, 13, 13, 19)
    (headed,), (bare,) = map(read_spectra, sorted((formats / "shimadzu-8030/peaklist").iterdir()))
    assert (headed.kind, bare.kind, len(bare.mz)) == ("peak_list", "peak_list", 57)
    assert headed.mz == pytest.approx(bare.mz, abs=0.006)
    assert headed.intensity == pytest.approx(100 * bare.intensity, abs=0.006)


def test_a_flexanalysis_workbook_reads_as_in_openpyxl(public_data):
    path = public_data("hcc-glycome") / "mass_lists/plate4.xlsx"
    spectra = read_spectra(path)
    theirs = pd.read_excel(path, spectra[5].id, header=2, engine="openpyxl")
    assert (len(spectra), {spectrum.kind for spectrum in spectra}) == (96, {"peak_list"})
    assert spectra[5].mz.tolist() == theirs["m/z"].tolist()
    assert spectra[5].intensity.tolist() == theirs["Intens."].tolist()


def test_the_prostate_table_reads_as_in_pandas(public_data):
    path = public_data("prostate2000-peaks") / "peak_table.csv"
    spectra, theirs = read_spectra(path), pd.read_csv(path, index_col=0)
    assert [spectrum.id for spectrum in spectra] == theirs.index.tolist()
    assert spectra[0].mz.tolist() == theirs.columns.astype(float).tolist()
    np.testing.assert_allclose([spectrum.intensity for spectrum in spectra], theirs)


def test_biomarker_wizard_is_read_by_mz_where_its_peak_numbers_are_wrong(public_data):
    path = public_data("peak-files") / "liver/biomarker_wizard.csv"
    theirs = pd.read_csv(path).sort_values("Substance.Mass").groupby("Spectrum")["Intensity"]
    spectra = read_spectra(path)
    assert (len(spectra), spectra[0].kind) == (262, "peak_table")
    for spectrum in spectra:
        assert spectrum.intensity == pytest.approx(theirs.get_group(int(spectrum.id)).to_numpy())
    assert "In 163, 164, 195 and 197, the numbers" in describe(path).how_read
