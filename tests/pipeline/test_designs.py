"""Study designs that would otherwise give a wrong answer."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from scipy import stats

from reportgen import InputError
from reportgen.pipeline import analyse
from reportgen.simulate import MARKER_HEIGHT, MARKERS
from reportgen.spectra.spectrum import Spectrum
from tests.studies import LDA, QUICK, StudyBuilder, codes, two_groups


def test_a_sound_difference_names_the_planted_markers(tmp_path):
    study = two_groups(tmp_path, n=10, replicates=2)
    for i, row in enumerate(study.rows):
        row["batch"] = f"plate {i // 2 % 2}"
    results = analyse(study.write(QUICK))
    assert results.verdict.code == "difference"
    assert not [finding for finding in results.findings if finding.serious]
    leading = results.markers.leading.head(5).sort_values("mz")
    np.testing.assert_allclose(leading["mz"], list(MARKERS), rtol=1e-3)
    assert list(leading["fold_change"] > 1) == [fold > 1 for fold in MARKERS.values()]
    assert (leading["selected_share"] == 1).all() and (leading["replicate_cv"] < 0.25).all()


def test_no_difference_gives_the_upper_end(tmp_path):
    results = analyse(two_groups(tmp_path, effect=0).write(QUICK))
    assert results.verdict.code == "no_difference"
    # Guessing on 8 + 8 subjects has Wilson's interval for 4 of 8, which ends at 78 %.
    upper = max(results.accuracy.headline.leading.high, 0.785 - 1e-3)
    assert f"could be as high as {100 * upper:.0f}" in results.verdict.evidence


@pytest.mark.parametrize("column", ["batch", "acquired"])
def test_groups_measured_apart_are_confounded(tmp_path, column):
    study = two_groups(tmp_path)
    for i, row in enumerate(study.rows):
        time = datetime(2026, 3, 20, 9) + timedelta(minutes=i)
        row[column] = f"plate {i // 8}" if column == "batch" else time
    results = analyse(study.write(LDA))
    assert results.verdict.code == "confounded"
    assert "random order" in results.verdict.next_step
    assert results.accuracy.cross_validation.leading.value > 0.9


@pytest.mark.parametrize(("offset", "verdict"), [(0, "difference"), (4, "confounded")])
def test_a_difference_where_no_analyte_flies_is_confounding(tmp_path, offset, verdict):
    study = StudyBuilder(tmp_path)
    low_mz = np.linspace(0, np.sqrt(1499), 1800) ** 2
    for i in range(16):
        spectrum = study.simulator.measure(
            study.simulator.specimen(study.rng, 3 * (i % 2)), study.rng
        )
        low = study.rng.normal(50 + offset * (i % 2), 5, len(low_mz))
        whole = Spectrum(np.append(low_mz, spectrum.mz), np.append(low, spectrum.intensity))
        study.add_spectrum(f"S{i}", whole, group="ab"[i % 2])
    assert analyse(study.write(LDA)).verdict.code == verdict


def test_before_and_after_is_tested_in_pairs(tmp_path):
    study = StudyBuilder(tmp_path)
    # The subjects differ among themselves far more than each one rises.
    for subject, own_level in enumerate(np.geomspace(0.4, 2.5, 12)):
        specimen = study.simulator.specimen(study.rng)
        specimen[0] = own_level * MARKER_HEIGHT
        for group, rise in (("before", 1.0), ("after", 1.25)):
            specimen[0] *= rise
            spectrum = study.simulator.measure(specimen, study.rng)
            study.add_spectrum(f"{group}{subject}", spectrum, group=group, subject=f"P{subject}")
    results = analyse(study.write(LDA))
    assert [(c.unit, c.n_1) for c in results.markers.contrasts] == [("pair", 12)]
    best = results.markers.leading.iloc[0]
    assert best["mz"] == pytest.approx(next(iter(MARKERS)), rel=1e-3)
    values = results.table.to_frame().set_index("sample")[best["id"]]
    before, after = (values[[f"{when}{i}" for i in range(12)]] for when in ("before", "after"))
    assert best["t_p"] == pytest.approx(stats.ttest_rel(before, after).pvalue)
    assert best["t_p"] < 0.05 < stats.ttest_ind(before, after).pvalue
    assert "undeclared_replicates" not in codes(results.findings)


@pytest.mark.parametrize("telling_names", [True, False])
def test_undeclared_replicates_count_as_one_subject(tmp_path, telling_names):
    study = two_groups(tmp_path, n=5, replicates=2)
    for i, row in enumerate(study.rows):
        row["sample"] = "" if telling_names else f"X{i * 7:03d}"
    results = analyse(study.write(LDA))
    assert results.counts[["subjects", "samples"]].to_numpy().tolist() == [[5, 10], [5, 10]]
    assert [f.serious for f in results.findings if f.code == "undeclared_replicates"] == [True]
    assert ("assumed_independent" in codes(results.findings)) == telling_names


def test_swapped_replicates_are_named(tmp_path):
    study = two_groups(tmp_path, n=4, replicates=2)
    first, second = study.rows[0], study.rows[2]
    first["sample"], second["sample"] = second["sample"], first["sample"]
    mismatches = analyse(study.write(QUICK)).quality.mismatches
    assert {(m.file, m.resembles) for m in mismatches} >= {
        (first["file"], "S001"),
        (second["file"], "S002"),
    }
    assert {m.sample for m in mismatches} == {"S001", "S002"}


def test_qc_and_blanks_are_reported_and_shape_nothing(tmp_path):
    study = two_groups(tmp_path)
    plain = analyse(study.write(LDA))
    pool = study.simulator.specimen(study.rng)
    for i in range(6):
        spectrum = study.simulator.measure(pool, study.rng)
        study.add_spectrum(f"pool{i}", spectrum, set="qc", batch=f"plate {i % 2}")
    contaminant = pool * (np.arange(len(pool)) == 0)
    study.add_spectrum("dirty", study.simulator.measure(contaminant, study.rng), set="blank")
    study.add_spectrum("clean", study.simulator.measure(0 * pool, study.rng), set="blank")
    results = analyse(study.write())

    assert results.classification.model.fingerprint == plain.classification.model.fingerprint
    assert results.markers.table["q"].equals(plain.markers.table["q"])
    assert results.test is None and (results.spectra["excluded"] == "").all()
    assert results.quality.qc["spectra"].tolist() == [3, 3, 6]
    assert results.quality.qc["cv"].between(0.03, 0.15).all()
    flagged = results.markers.table.query("in_blanks")["mz"]
    np.testing.assert_allclose(flagged, [next(iter(MARKERS))], rtol=1e-3)
    assert "markers_in_blanks" in codes(results.findings)


def test_a_column_that_follows_the_groups_is_a_finding(tmp_path):
    study = two_groups(tmp_path)
    for i, row in enumerate(study.rows):
        row |= {"age": 40 + 2 * i, "sex": "fm"[i % 2]}
    results = analyse(study.write(LDA))
    assert [c.by_group for c in results.quality.columns] == [
        ("47 (43.5 to 50.5)", "63 (59.5 to 66.5)"),
        ("f: 4, m: 4", "f: 4, m: 4"),
    ]
    assert [
        "in age" in f.message for f in results.findings if f.code == "group_follows_column"
    ] == [True]


def test_three_groups_or_only_two_of_them(tmp_path):
    study = (
        two_groups(tmp_path, n=6)
        .add(6, "remission", -3, set="train")
        .add(2, "remission", -3, set="test")
    )
    results = analyse(study.write(LDA))
    assert (
        results.groups == ("control", "disease", "remission")
        and len(results.markers.contrasts) == 3
    )
    assert results.test.tally.correct == 2
    results = analyse(study.write(LDA + '[study]\ngroups = ["disease", "control"]\n'))
    assert results.groups == ("control", "disease") and results.test.tally.n == 0
    assert {"other_group", "excluded_other_group"} <= codes(results.findings)


@pytest.mark.parametrize("method", ["auto", "knn", "logistic"])
def test_a_panel_of_at_most_three(tmp_path, method):
    settings = f'{QUICK}[classifier]\nmethod = "{method}"\nmax_features = 3\n'
    results = analyse(two_groups(tmp_path, n=6).write(settings))
    assert results.markers.table["selected"].sum() == 3
    assert results.accuracy.cross_validation.leading.value > 0.9
    if method == "knn":
        found = results.classification
        assert found.model.classifier.recipe.k == found.leave_one_out.best_k


def test_a_named_panel_is_used_and_warned_about(tmp_path):
    study = two_groups(tmp_path, test=2)
    results = analyse(study.write(LDA + "panel_mz = [2864, 7765]\n"))
    np.testing.assert_allclose(
        results.markers.table.query("selected")["mz"], [2863, 7766], rtol=1e-3
    )
    assert "named_panel" in codes(results.findings) and results.test.tally.correct == 4
    with pytest.raises(InputError, match="no feature lies at m/z 14900"):
        analyse(study.write(LDA + "panel_mz = [2864, 14900]\n"))


def test_optional_sections_leave_the_model_alone(tmp_path):
    study = two_groups(tmp_path, n=6)
    plain = analyse(study.write(QUICK))
    assert plain.clustering is plain.semi_supervised is plain.classification.rivals is None
    study.add(3, "disease", 3, labelled=False, set="unlabelled")
    full = analyse(study.write(""))
    assert full.clustering and full.semi_supervised and full.classification.rivals
    assert full.classification.model.fingerprint == plain.classification.model.fingerprint
    assert full.markers.table.equals(plain.markers.table)


def test_batches_given_for_one_group_only_are_a_serious_finding(tmp_path):
    study = two_groups(tmp_path, n=4)
    for i, row in enumerate(study.rows[:4]):
        row["batch"] = f"plate {i % 2}"
    (found,) = [f for f in analyse(study.write(QUICK)).findings if f.code == "run_order_incomplete"]
    assert found.serious and "No batch is recorded for disease" in found.message


def test_five_undeclared_spots_of_each_specimen_are_found(tmp_path):
    study = StudyBuilder(tmp_path).add(2, "a", replicates=5).add(2, "b", replicates=5)
    for row in study.rows:
        row["sample"] = row["file"].removeprefix("spectra/")
    results = analyse(study.write(LDA))
    assert results.twin_sets == 4 and results.verdict.code == "descriptive"


def test_five_pairs_are_too_few_to_be_called_no_difference(tmp_path):
    study = two_groups(tmp_path, n=5)
    for i, row in enumerate(study.rows):
        row["subject"] = f"P{i % 5}"
    verdict = analyse(study.write(LDA)).verdict
    assert verdict.code == "descriptive" and "at least 6 subjects" in verdict.evidence


def test_other_columns_are_tested_by_subject(tmp_path):
    study = two_groups(tmp_path, n=12)
    for i, row in enumerate(study.rows):
        row |= {"subject": f"P{i // 4}", "sex": "fffmmm"[i // 4]}
    (sex,) = analyse(study.write(QUICK)).quality.columns
    assert sex.association.p == pytest.approx(2 / 20, abs=0.03)


def test_more_neighbours_than_the_folds_hold_are_refused(tmp_path):
    study = two_groups(tmp_path, n=7).write(QUICK + '[classifier]\nmethod = "knn"\nk = 13\n')
    with pytest.raises(InputError, match="Make it 7 or less"):
        analyse(study)


def test_a_model_that_seldom_calls_and_an_unused_prevalence_are_findings(tmp_path):
    study = StudyBuilder(tmp_path).add(6, "a").add(6, "b", 3)
    settings = LDA + "p_diff = 0.999\n[study]\nprevalence = 0.1\n"
    found = codes(analyse(study.write(settings)).findings)
    assert {"mostly_undefined", "prevalence_unused"} <= found
