"""Each verdict, from spectra of known truth."""

import numpy as np
import pytest

from reportgen import InputError
from reportgen.pipeline import analyse
from reportgen.stages.inspection import inspect_study
from reportgen.work import Work
from tests.studies import LDA, StudyBuilder, codes, two_groups


def builder(folder):
    return StudyBuilder(folder, points=2500, peaks=30)


def measure(study, group, effect=0.0, factors=1.0, **columns):
    """Add one subject, whose peaks are multiplied by `factors`."""
    specimen = study.simulator.specimen(study.rng, effect) * factors
    name = f"X{7 * len(study.rows):03d}"
    spectrum = study.simulator.measure(specimen, study.rng)
    study.add_spectrum(name, spectrum, group=group, **columns)


def two_plates(folder, effects):
    """Groups 80/20 over two plates that differ in every peak; `effects` is the disease on each."""
    study = builder(folder)
    plate_effect = study.rng.lognormal(0, 0.5, len(study.simulator.heights))
    for plate, (controls, cases) in enumerate([(24, 6), (6, 24)]):
        for group, effect in [("control", 0)] * controls + [("disease", effects[plate])] * cases:
            measure(study, group, effect, plate_effect**plate, batch=f"plate {plate + 1}")
    return study


def test_a_plate_effect_is_not_credited_to_the_groups(tmp_path):
    results = analyse(two_plates(tmp_path, (0, 0)).write(LDA))
    assert results.verdict.code == "confounded" and "batch" in results.verdict.headline
    assert results.comparison.unadjusted.p < 0.01 and results.markers.significant == 0
    assert results.comparison.shares.batch > 5 * results.comparison.shares.groups


def test_a_true_difference_survives_unequal_plates(tmp_path):
    results = analyse(two_plates(tmp_path, (2, 2)).write(LDA))
    assert results.verdict.code == "difference" and results.comparison.adjusted_for == ("batch",)
    assert set(results.accuracy.new_batch.by_batch) == {"plate 1", "plate 2"}
    assert "In held-out batches" in results.verdict.evidence


def test_markers_that_change_with_the_batch_are_not_reproduced(tmp_path):
    study = builder(tmp_path)
    for plate in range(2):
        own_markers = np.where(np.arange(len(study.simulator.heights)) // 8 == plate, 3.0, 1.0)
        for _ in range(15):
            measure(study, "control", batch=plate)
            measure(study, "disease", factors=own_markers, batch=plate)
    verdict = analyse(study.write(LDA)).verdict
    assert verdict.code == "not_reproduced" and "batch" in verdict.headline


def test_markers_that_the_test_set_lacks_are_not_reproduced_once_it_is_scored(tmp_path):
    study = builder(tmp_path).add(12, "control").add(12, "disease", 3)
    study.add(12, "control", labelled=False).add(12, "disease", labelled=False)
    before = analyse(study.write(LDA))
    study.write_key(list(study.truth)[24:])
    after = analyse(tmp_path)
    assert (before.verdict.code, after.verdict.code) == ("difference", "not_reproduced")
    assert after.classification.model.verdict == "not_reproduced"
    assert after.classification.model.fingerprint == before.classification.model.fingerprint
    assert before.verdict.weak and "only 12 subjects" in before.verdict.evidence


@pytest.fixture(scope="module")
def older_cases(tmp_path_factory):
    """The cases are twelve years older, and ten peaks follow age."""
    study = builder(tmp_path_factory.mktemp("age"))
    follows_age = np.arange(len(study.simulator.heights)) < 10
    for group, mean_age in [("control", 50), ("disease", 62)] * 25:
        age = round(study.rng.normal(mean_age, 8))
        measure(study, group, factors=np.exp(0.04 * (age - 56) * follows_age), years=age)
    return study


def test_a_difference_that_age_explains_is_confounded(older_cases):
    results = analyse(older_cases.write(LDA + '[study]\nadjust_for = ["years"]\n'))
    assert results.verdict.code == "confounded" and "years may be" in results.verdict.headline
    assert results.classification.covariates_alone.balanced_accuracy > 0.65


def test_an_unknown_column_stops_run_and_check_until_it_is_settled(older_cases):
    folder = older_cases.write(LDA)
    with pytest.raises(InputError, match=r'adjust_for = \["years"\]'):
        analyse(folder)
    with pytest.raises(InputError, match="'years' goes with the groups"):
        inspect_study(folder, Work(), [lambda study: None])
    settled = analyse(older_cases.write(LDA + "[study]\nadjust_for = []\n"))
    assert settled.verdict.code == "difference"


def test_only_the_pairs_that_differ_are_named_and_a_small_group_is_set_aside(tmp_path):
    study = builder(tmp_path).add(9, "a").add(9, "b").add(9, "c", 3).add(2, "d")
    results = analyse(study.write(LDA))
    assert [p.groups for p in results.comparison.pairs if p.differ] == [("a", "c"), ("b", "c")]
    assert "“c” differs from “a” and “c” differs from “b”. No other" in results.verdict.headline
    assert results.groups == results.classification.model.groups == ("a", "b", "c")
    assert results.set_aside == {"d": 2} and "groups_set_aside" in codes(results.findings)
    assert results.counts["group"].tolist() == [*"abcd"] and "d" in results.gel.lanes


def test_unequal_replicates_give_run_and_features_one_table(tmp_path):
    study = builder(tmp_path).add(6, "a").add(6, "b", replicates=3)
    results = analyse(study.write(LDA))
    assert results.most_replicates == 1 and "replicates_equalised" in codes(results.findings)
    assert inspect_study(tmp_path, Work()).feature_table.equals(results.tables()["feature_values"])


def test_the_fingerprint_covers_the_batches_but_not_their_names(tmp_path):
    study = two_groups(tmp_path, n=6, points=2500, peaks=30)

    def fingerprint(batches):
        for row, batch in zip(study.rows, batches, strict=True):
            row["batch"] = batch
        return analyse(study.write(LDA)).classification.model.fingerprint

    assert fingerprint("ab" * 6) == fingerprint("yx" * 6) != fingerprint("aabb" * 3)
