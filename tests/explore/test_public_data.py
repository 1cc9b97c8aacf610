"""Exploration on real spectra, through the whole pipeline."""

from reportgen.pipeline import analyse
from tests.public_sheets import in_random_groups, restate
from tests.studies import QUICK

SEMI_SUPERVISED = "[semi_supervised]\nenabled = true\n"


def test_the_four_species_are_found_without_their_names(public_data):
    clustering = analyse(public_data("species-bruker")).clustering
    assert clustering.stable_structure
    for method in ("average", "kmeans"):
        assert clustering.summary()[method]["k"] == 4
        assert clustering.summary()[method]["adjusted_rand"] >= 0.9


def test_the_refined_graphs_call_ovarian_sera_better_than_the_plain_one(public_data):
    study = public_data("ovarian-8-7-02")
    (study / "study.toml").write_text(QUICK + SEMI_SUPERVISED)
    summary = analyse(study).semi_supervised.summary()
    for method in ("bb_llgc", "sparse_graph"):
        assert summary[method]["accuracy"] >= 0.97
        assert summary[method]["accuracy"] > summary["llgc"]["accuracy"] + 0.05


def test_random_labels_on_one_pooled_serum_stay_near_chance(public_data):
    study = public_data("breast-qc-pool")
    restate(study, in_random_groups(study, 0), SEMI_SUPERVISED)
    results = analyse(study)
    measured = results.semi_supervised.evaluation
    for method in (*measured.methods, *results.classification.rivals.scores):
        assert 0.33 < method.balanced_accuracy < 0.67
    assert not measured.unlabelled_help
    assert max(method.adjusted_rand for method in results.clustering.methods) < 0.1
    assert not results.clustering.stable_structure
