"""Whole analyses of public studies whose truth is known."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from reportgen import read_spectra
from reportgen.pipeline import analyse
from reportgen.simulate import write_spectrum
from reportgen.spectra.spectrum import Spectrum
from tests.commands import reportgen
from tests.public_sheets import in_random_groups, read_sheet, restate
from tests.studies import codes, latest, read_results

# MALDIquant 1.22 on fiedler2009-subset: Rscript validation/maldiquant.R STUDY strongest
MALDIQUANT_MZ = """
1020.7 1077.6 1206.8 1263.7 1351.0 1450.0 1466.0 1519.6 1528.9 1537.5 1545.9 1617.0 1944.8
2081.7 2554.0 2660.2 2672.6 2754.8 2769.3 2862.4 2932.4 2952.5 3191.7 3240.9 3262.8 3448.2
3882.9 4054.1 4071.5 4091.2 4193.6 4209.9 4266.1 4467.0 4644.5 4963.9 5336.9 5862.8 5904.7
5958.5 6090.2 6433.2 6631.4 7766.4 7819.5 8139.6 8934.6 9290.4 9331.3 9342.5
"""


def accuracy_of(results):
    return results.accuracy.cross_validation.leading.value


def test_ovarian_is_classified_and_confounded(public_data):
    results = analyse(public_data("ovarian-8-7-02"))
    assert results.resolved["preprocessing.min_mz"] == 1500
    assert results.verdict.code == "confounded" and results.confounding.low_mass_differs
    assert accuracy_of(results) >= 0.985


def test_ovarian_with_fifteen_a_group(public_data):
    study = public_data("ovarian-8-7-02")
    sheet, correct = read_sheet(study), []
    for seed in range(5):
        drawn = sheet.groupby("group").sample(40, random_state=np.random.default_rng(seed))
        drawn["set"] = np.where(drawn.groupby("group").cumcount() < 15, "train", "test")
        correct.append(analyse(restate(study, drawn)).test.tally.correct)
    assert np.mean(correct) / 50 >= 0.89


def test_twenty_isolates(public_data):
    results = analyse(public_data("maldirppa-isolates"))
    assert accuracy_of(results) >= 0.93
    assert results.accuracy.cross_validation.groups.too_close.sum() < 15
    excluded = results.spectra.query("excluded != ''")["file"]
    assert excluded.tolist() == ["spectra/iso63_b2_t3.csv"]


def test_species_run_in_blocks_are_confounded(public_data):
    results = analyse(public_data("species-bruker"))
    assert results.verdict.code == "confounded"
    assert results.confounding.time.strength == pytest.approx(0.94, abs=0.01)


def test_random_groups_of_one_pool_do_not_differ(public_data):
    study = public_data("breast-qc-pool")
    found = [analyse(restate(study, in_random_groups(study, seed))) for seed in range(4)]
    assert [results.verdict.code for results in found].count("no_difference") >= 3


def with_peaks(spectrum, centres_mz):
    """Add peaks of ten times the local noise about a cubic."""
    mz, intensity = spectrum.mz, spectrum.intensity.copy()
    for centre in centres_mz:
        near = np.abs(mz / centre - 1) < 0.03
        noise = np.std(
            intensity[near]
            - np.poly1d(np.polyfit(mz[near] - centre, intensity[near], 3))(mz[near] - centre)
        )
        intensity += 10 * noise * np.exp(-0.5 * ((mz / centre - 1) / 0.0013) ** 2)
    return Spectrum(mz, intensity)


def test_planted_peaks_are_found(public_data):
    study, planted_mz = public_data("breast-qc-pool"), np.array([3500, 6200, 11000])
    sheet = in_random_groups(study, 0)
    for file in sheet.query("group == 'case'")["file"]:
        write_spectrum(study / file, with_peaks(*read_spectra(study / file), planted_mz))
    results = analyse(restate(study, sheet))
    found_mz = results.markers.table.query("q < 0.05")["mz"].to_numpy()
    hits = np.abs(found_mz[:, None] / planted_mz - 1) <= 0.002
    assert results.verdict.code == "difference"
    assert hits.any(axis=0).all() and (~hits.any(axis=1)).sum() <= 1


def test_a_plate_of_real_sera_is_held_out(public_data):
    study = public_data("prodata-breast")
    results = analyse(restate(study, read_sheet(study)))
    held_out = results.accuracy.new_batch.leading.value
    assert held_out < accuracy_of(results)
    assert f"{100 * held_out:.0f}" in results.verdict.evidence


def test_fiedler_has_maldiquants_peaks_and_close_replicates(public_data):
    results = analyse(public_data("fiedler2009-subset"))
    theirs = np.array(MALDIQUANT_MZ.split(), dtype=float)
    distance = np.abs(theirs[:, None] / results.features.mz - 1).min(axis=1)
    assert len(theirs) == 50 and (distance <= 0.002).mean() >= 0.9
    assert results.quality.replicate_cv <= 0.06
    assert results.verdict.code == "descriptive"


def test_undeclared_duplicates_of_real_spectra_are_noticed(public_data):
    study = public_data("fiedler2009-subset")
    sheet = read_sheet(study).assign(sample=[f"X{7 * i}" for i in range(16)])
    sheet = sheet.drop(columns="replicate")
    assert "undeclared_replicates" in codes(analyse(restate(study, sheet)).findings)


def test_the_published_recipe_gives_a_report(public_data):
    study = public_data("camassclass-imac")
    shutil.copy(Path(__file__).parents[2] / "examples/clique_recipe/study.toml", study)
    reportgen("run", study)
    assert read_results(study)["model"]["method"] == "kernel_knn"
    assert (latest(study) / "report.pdf").stat().st_size > 50_000
