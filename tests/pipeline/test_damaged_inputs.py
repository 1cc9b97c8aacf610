"""Spectra that can only be judged beside the others."""

import shutil

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError, read_spectra
from reportgen.pipeline import analyse
from reportgen.simulate import write_spectrum
from reportgen.spectra.spectrum import Spectrum
from reportgen.stages.inspection import inspect_study
from reportgen.work import Work
from tests.commands import reportgen
from tests.studies import QUICK, StudyBuilder, codes, latest, read_results, read_table, two_groups


@pytest.fixture
def study(tmp_path):
    """Too small to classify, and so quick."""
    return two_groups(tmp_path, n=4)


def measured(study):
    return study.simulator.measure(study.simulator.specimen(study.rng), study.rng)


def stretched(spectrum):
    return Spectrum(spectrum.mz, np.interp(spectrum.mz * 1.013, spectrum.mz, spectrum.intensity))


def cut(spectrum):
    return Spectrum(spectrum.mz[:2500], spectrum.intensity[:2500])


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (cut, "range too short"),
        (lambda s: Spectrum(s.mz, np.zeros(len(s.mz))), "every intensity is 0"),
        (lambda s: Spectrum(s.mz, np.exp(-s.mz / 5000) + np.arange(len(s.mz)) % 2), "no peak"),
    ],
    ids=["cut short", "all zeros", "no peak"],
)
def test_a_damaged_spectrum_is_excluded_and_changes_no_other_row(study, damage, reason):
    clean = inspect_study(study.write(QUICK), Work(1))
    study.add_spectrum("A00", damage(measured(study)), group="control", set="train")
    found = inspect_study(study.write(), Work(1))
    assert any(reason in f.message and f.files == ("spectra/A00.txt",) for f in found.findings)
    assert found.excluded == 1
    pd.testing.assert_frame_equal(found.feature_table, clean.feature_table)


def test_an_exclusion_is_named_everywhere(study):
    study.add_spectrum("short", cut(measured(study)), group="control", set="train")
    study.rows[0]["exclude"] = "haemolysed"
    folder = study.write(QUICK)
    printed = reportgen("run", folder, "--no-pdf")
    spectra = read_table(folder, "spectra").set_index("file")
    messages = " ".join(f["message"] for f in read_results(folder)["findings"])
    page = (latest(folder) / "report.html").read_text(encoding="utf-8")
    assert len(spectra) == len(study.rows) and spectra["excluded"].count() == 2
    assert "range too short" in spectra.loc["spectra/short.txt", "excluded"]
    assert spectra.loc["spectra/S001.txt", "excluded"] == "haemolysed"
    for text in (printed, messages, page):
        assert "short (range too short" in text and "excluded 1 spectrum: S001" in text
    assert "7 to use and 2 excluded" in reportgen("check", folder)


def test_exclusions_that_leave_a_group_too_small_say_so(tmp_path):
    study = two_groups(tmp_path, n=5)
    study.rows[0]["exclude"] = "haemolysed"
    results = analyse(study.write(QUICK))
    assert results.verdict.code == "descriptive"
    (finding,) = (f for f in results.findings if f.code == "group_too_small")
    assert "control" in finding.message and "4 of its 5" in finding.message


def test_different_grids_and_ranges_are_analysed_on_the_common_range(study):
    grid = np.arange(2500, 12_000, 0.8)
    whole = analyse(study.write(QUICK + "[preprocessing]\nmin_mz = 2500\nmax_mz = 11999\n"))
    for row in study.rows[::2]:
        (spectrum,) = read_spectra(study.folder / row["file"])
        regridded = Spectrum(grid, np.interp(grid, spectrum.mz, spectrum.intensity))
        write_spectrum(study.folder / row["file"], regridded)
    results = analyse(study.write(QUICK))
    ends = [round(results.resolved[f"preprocessing.{end}_mz"]) for end in ("min", "max")]
    assert ends == [2500, 11_999]
    assert (results.spectra["excluded"] == "").all() and "ranges_differ" in codes(results.findings)
    strongest = [r.table.to_frame().iloc[:, 3:].max(axis=1) for r in (results, whole)]
    np.testing.assert_allclose(*strongest, rtol=0.1)


def test_the_same_intensities_count_once_unless_the_two_disagree(study):
    clean = analyse(study.write(QUICK))
    shutil.copy(study.folder / "spectra/S001.txt", study.folder / "spectra/copy.txt")
    study.rows.append(study.rows[0] | {"file": "spectra/copy.txt", "sample": "copy"})
    results = analyse(study.write())
    pd.testing.assert_frame_equal(results.table.to_frame(), clean.table.to_frame())
    assert results.spectra["excluded"].iloc[-1] == "the same intensities as S001"
    for change in ({"group": "disease"}, {"group": "control", "set": "test"}):
        study.rows[-1] |= change
        with pytest.raises(
            InputError, match=r"S001\.txt .* and spectra/copy\.txt .*same intensities"
        ):
            analyse(study.write())


def test_a_spectrum_that_cannot_be_aligned_stays_and_is_named(study):
    study.add_spectrum("odd", stretched(measured(study)), group="control", set="train")
    results = analyse(study.write(QUICK))
    assert "odd" in set(results.table.to_frame()["sample"])
    named = {f.code: f.files for f in results.findings}
    assert named["not_aligned"] == named["outliers"] == ("spectra/odd.txt",)


def test_an_unlabelled_spectrum_that_cannot_be_aligned_gets_no_call_and_sways_none(study):
    study.add(2, "disease", 3, labelled=False, set="unlabelled")
    without = analyse(study.write(QUICK)).tables()["unlabelled"].set_index("sample")
    study.add_spectrum("odd", stretched(measured(study)), set="unlabelled")
    found = analyse(study.write(QUICK)).semi_supervised
    odd = found.unlabelled.index("odd")
    assert [calls.assigned[odd] for calls in found.calls] == ["UNDEFINED"] * 3
    assert found.unaligned == ("odd",)
    assert found.tables()["unlabelled"].set_index("sample").drop("odd").equals(without)


def test_a_repair_is_recorded(study):
    path = study.folder / "spectra/S001.txt"
    path.write_text("\n".join(path.read_text().splitlines()[::-1]))
    results = analyse(study.write(QUICK))
    assert "repaired" in codes(results.findings)
    assert results.spectra["repairs"].map(bool).tolist() == [True] + [False] * 7


def test_all_problems_are_listed_at_once_and_nothing_is_written(study):
    study.rows.append({"file": "spectra/gone.txt", "sample": "gone", "group": "control"})
    path = study.folder / "spectra/S002.txt"
    path.write_text(path.read_text().replace("\n", "\noops\n", 900).replace("\noops\n", "\n", 899))
    folder = study.write("[preprocessing]\nsnr = -1\nmin_mzz = 3\n")
    for command in ("run", "check", "features"):
        printed = reportgen(command, folder, expect=2)
        for word in ("gone.txt", "S002.txt", "901", "snr", "'min_mz'"):
            assert word in printed
    assert {path.name for path in folder.iterdir()} == {"spectra", "samples.csv", "study.toml"}


@pytest.mark.parametrize("n", [1, 2, 3])
def test_the_very_smallest_studies_are_described(tmp_path, n):
    folder = StudyBuilder(tmp_path).add(1, "a").add(n - 1, "b").write()
    reportgen("run", folder, "--no-pdf")
    results = read_results(folder)
    assert (results["verdict"], results["model"], results["test"]) == ("descriptive", None, None)
