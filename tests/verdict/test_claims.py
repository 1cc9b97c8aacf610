"""What page 1 claims of studies whose truth is known."""

import numpy as np
import pytest

from reportgen import InputError
from reportgen.work import Work
from tests.designs import analysed, calls_of
from tests.studies import codes
from validation.claims import rates

GROUPS = np.array(["control", "case"])
LDA = '[classifier]\nmethod = "lda"\n'


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def peaks(rng, signal, markers=5, features=40):
    z = rng.normal(size=(len(signal), features))
    z[:, :markers] += np.reshape(signal, (-1, 1))
    return z


@pytest.mark.parametrize(
    ("kind", "draws"),
    [("groups", 16), ("number", 5), ("stages", 5), ("survival", 5), ("visits", 4)],
)
def test_the_claims_hold_in_random_studies(tmp_path, kind, draws):
    studies = rates(kind, range(draws), [], tmp_path, Work(1))
    wrong = studies.filter(regex="false difference|below|falsely|false change|not reproduced")
    assert "refused" not in studies and studies["true difference found"].any()
    assert wrong.sum().sum() <= 1 and studies["false markers"].mean() <= 0.15


def caged(rng, cages, effect=0.0):
    cage = np.arange(4 * cages) // 4
    case = cage % 2
    z = peaks(rng, effect * case) + rng.normal(size=(cages, 40))[cage]
    return z, {"group": GROUPS[case], "mouse": np.arange(len(z)), "cage": cage + 101}


def test_cages_count_once_and_page_1_says_so(tmp_path, rng):
    found = []
    for effect in (0, 0, 0, 0, 5):
        z, sheet = caged(rng, 12, effect)
        found.append(analysed(tmp_path, z, LDA, **sheet))
    differ = [each.verdict.code == "difference" for each in found]
    # Counted by the mouse, every one of these would differ.
    assert sum(differ[:-1]) <= 1 and differ[-1]
    assert found[-1].comparison.test.subjects == 12 and found[-1].classification.folded_by == "cage"
    assert "counting each cage once" in found[-1].verdict.evidence


@pytest.mark.parametrize("cages", [2, 6])
def test_too_few_cages_are_confounded(tmp_path, rng, cages):
    cage = np.arange(24) % cages
    z = peaks(rng, 3.0 * (cage % 2))
    verdict = analysed(tmp_path, z, LDA, group=GROUPS[cage % 2], cage=cage + 101).verdict
    assert verdict.code == "confounded" and "too few cages" in verdict.headline


def test_a_family_column_is_asked_about(tmp_path, rng):
    z, sheet = caged(rng, 12)
    sheet["family"] = [f"F{n}" for n in sheet.pop("cage")]
    with pytest.raises(InputError, match='experimental_unit = "family"'):
        analysed(tmp_path, z, LDA, **sheet)


def test_litters_that_hold_both_groups_are_strata(tmp_path, rng):
    litter, case = np.arange(30) // 6, np.arange(30) % 2
    z = peaks(rng, 1.5 * case) + 3 * rng.normal(size=(5, 40))[litter]
    sheet = {"group": GROUPS[case], "litter": [f"L{7 * n + 200}" for n in litter]}
    found = analysed(tmp_path, z, "[study]\nshared_units = true\n" + LDA, **sheet).comparison.test
    assert found.differ and (found.subjects, found.shuffled_within) == (30, ("litter",))


def test_two_arms_seen_twice_differ_when_typed_as_four_groups(tmp_path, rng):
    subject, arm = np.arange(48) // 2, np.arange(48) // 24
    z = peaks(rng, 3.0 * arm) + rng.normal(size=(24, 40))[subject]
    groups = [f"{'AB'[a]} {('before', 'after')[i % 2]}" for i, a in enumerate(arm)]
    found = analysed(tmp_path, z, LDA, group=groups, subject=subject)
    differing = {pair.groups for pair in found.comparison.pairs if pair.differ}
    assert found.verdict.code == "difference"
    assert sum(first[0] != second[0] for first, second in differing) == 4


def test_an_age_that_one_group_lacks_is_not_said_to_be_allowed_for(tmp_path, rng):
    case = np.arange(60) % 2
    age = np.where(case, rng.normal(60, 9, 60).round(), np.nan)
    found = analysed(tmp_path, peaks(rng, 2 * case), LDA, group=GROUPS[case], age=age)
    assert found.comparison.adjusted_for == found.markers.adjusted_for == ()
    assert found.verdict.headline.endswith("Age could not be allowed for.")
    assert "not_allowed_for" in codes(found.findings)


def test_labels_are_shuffled_only_within_a_site(tmp_path, rng):
    case, site = np.arange(40) % 2, np.repeat(["north", "south"], 20)
    found = analysed(tmp_path, peaks(rng, case), LDA, group=GROUPS[case], site=site)
    assert found.comparison.test.shuffled_within == ("site",)


def test_peaks_that_did_not_change_do_not_fall_when_many_rise(tmp_path, rng):
    case = np.arange(120) % 2
    found = analysed(tmp_path, peaks(rng, 2.3 * case, 30, 100), LDA, group=GROUPS[case])
    table = found.markers.table
    assert (table["q"][:30] < 0.05).all() and (table["q"][30:] < 0.05).sum() <= 3
    assert (table["wilcoxon_p"][30:] < 0.01).sum() > 15
    assert table["adjusted_fold_change"][:30].median() == pytest.approx(2, rel=0.05)


def test_a_marker_says_in_how_many_samples_it_was_seen(tmp_path, rng):
    case = np.arange(40) % 2
    z = peaks(rng, 0 * case)
    z[:30:2, 0] = np.nan
    row = analysed(tmp_path, z, LDA, group=GROUPS[case]).markers.table.iloc[0]
    assert (row["detected_1"], row["detected_2"]) == (5, 20)


def test_markers_repeat_where_the_cut_off_does_not(tmp_path, rng):
    case, plate = np.arange(120) % 2, np.arange(120) // 60
    found = analysed(
        tmp_path, peaks(rng, 1.5 * case + 4 * plate), LDA, group=GROUPS[case], batch=plate
    )
    assert found.verdict.code == "difference" and "cut-off moves" in found.verdict.headline
    assert found.replication.source == "new_batch" and found.replication.confirmed == 5
    assert "known samples on each plate" in found.verdict.next_step


@pytest.mark.parametrize("in_test", [0, 2])
def test_a_scored_test_leads_and_tries_the_markers(tmp_path, rng, in_test):
    case, test = np.arange(120) % 2, np.arange(120) >= 80
    sheet = {"group": GROUPS[case], "set": np.where(test, "test", "train")}
    found = analysed(tmp_path, peaks(rng, case * np.where(test, in_test, 2)), LDA, **sheet)
    calls, lead = found.test.table(), found.accuracy.headline
    right = (calls["p_case"] > 0.5) == (calls["true_group"] == "case")
    assert (lead.source, lead.leading.value) == ("test", pytest.approx(right.mean()))
    assert found.verdict.code == ("difference" if in_test else "not_reproduced")
    assert ("can be told apart" in found.verdict.headline) == bool(in_test)
    assert (found.replication.source, found.replication.confirmed) == ("test", 5 * bool(in_test))


def test_out_of_fold_gives_the_printed_figures(tmp_path, rng):
    from sklearn.metrics import balanced_accuracy_score, roc_auc_score

    case = np.arange(80) % 2
    age = rng.normal(50 + 8 * case, 10).round()
    found = analysed(tmp_path, peaks(rng, 0.8 * case), LDA, group=GROUPS[case], age=age)
    rows, lead = found.tables()["out_of_fold"], found.accuracy.headline
    weights, truth = {"sample_weight": rows["weight"]}, rows["true_group"]
    assert lead.leading.value == pytest.approx(
        balanced_accuracy_score(truth, rows["assigned"], **weights)
    )
    assert lead.ranking.value == pytest.approx(
        roc_auc_score(truth == "case", rows["p_case"], **weights)
    )
    assert [part.samples for part in found.subgroups["age"].values()] == [
        (age <= np.median(age)).sum(),
        (age > np.median(age)).sum(),
    ]


@pytest.mark.parametrize(("aim", "label"), [("specificity", 0), ("sensitivity", 1)])
def test_a_cut_off_does_its_job_on_new_samples(tmp_path, rng, aim, label):
    case = np.arange(280) % 2
    found = analysed(tmp_path, peaks(rng, 0.6 * case), f"{LDA}{aim} = 0.9\n", group=GROUPS[case])
    calls = calls_of(found.classification.model, peaks(rng, np.full(400, 0.6 * label)))
    assert np.mean([call.assigned == GROUPS[label] for call in calls]) == pytest.approx(
        0.9, abs=0.06
    )
    recall = found.accuracy.headline.groups.recall
    assert recall[label].value == pytest.approx(0.9, abs=0.04) and recall[1 - label].value < 0.7


@pytest.mark.parametrize("is_copy", [True, False])
def test_only_a_new_marker_adds_to_the_clinical_value(tmp_path, rng, is_copy):
    case = np.arange(200) % 2
    clinical = case + rng.normal(size=200)
    z = peaks(rng, 10 * clinical if is_copy else 2 * case, markers=1)
    z[:, 0] /= 10 if is_copy else 1
    afp = np.where(np.arange(200) < 10, np.nan, np.exp(clinical))
    found = analysed(tmp_path, z, '[study]\ncompare_with = ["AFP"]\n', group=GROUPS[case], AFP=afp)
    (gain,), (term,) = found.added_value.gains, found.added_value.terms
    # A gap of one standard deviation is an AUC of 0.76.
    assert gain.clinical == pytest.approx(0.76, abs=0.07) and gain.adds != is_copy
    assert (gain.samples, found.added_value.left_out, term.log_shift) == (190, 10, 0)


def test_no_difference_says_what_is_left_open(tmp_path, rng):
    small, large = (
        analysed(tmp_path, peaks(rng, np.zeros(n)), LDA, group=GROUPS[np.arange(n) % 2]).verdict
        for n in (12, 200)
    )
    assert "too small to rule one out" in small.headline and "too small" not in large.headline
    assert "a change of about" in small.next_step


@pytest.mark.parametrize(
    ("visits_of_controls", "verdict"), [((0, 1, 2), "difference"), ((0,), "confounded")]
)
def test_arms_are_compared_at_the_visits_that_they_share(
    tmp_path, rng, visits_of_controls, verdict
):
    rows = [(s, s % 2, v) for s in range(24) for v in ((1, 2) if s % 2 else visits_of_controls)]
    subject, arm, visit = np.array(rows).T
    sheet = {"group": GROUPS[arm], "subject": subject, "visit": [f"day {v}" for v in visit]}
    z = peaks(rng, 2.0 * arm)
    z[:, 10:20] += 2 * (visit > 0)[:, None]
    found = analysed(tmp_path, z, LDA, **sheet)
    assert found.verdict.code == verdict and not (found.markers.table["q"][10:20] < 0.05).any()


def test_a_batch_adds_nothing_to_a_clinical_value(tmp_path, rng):
    case = np.arange(60) % 2
    sheet = {"group": GROUPS[case], "batch": case, "AFP": rng.lognormal(size=60)}
    found = analysed(tmp_path, peaks(rng, 3 * case), '[study]\ncompare_with = ["AFP"]\n', **sheet)
    assert found.verdict.code == "confounded" and not found.added_value.gains[0].adds


def test_a_tiny_test_neither_leads_nor_condemns(tmp_path, rng):
    case, test = np.arange(63) % 2, np.arange(63) >= 60
    sheet = {"group": GROUPS[case], "set": np.where(test, "test", "train")}
    found = analysed(tmp_path, peaks(rng, 2 * case), LDA, **sheet)
    assert (found.accuracy.headline.source, found.accuracy.carry_over) == (
        "cross_validation",
        "holds",
    )
    assert "of 3 samples got the right call" in found.verdict.evidence


@pytest.mark.parametrize(
    ("groups", "asked"), [(["apple", "pear"], 'reference_group = "pear"'), ([*"abc"], "two groups")]
)
def test_a_cut_off_needs_two_groups_and_a_reference(tmp_path, rng, groups, asked):
    with pytest.raises(InputError, match=asked):
        sheet = {"group": np.resize(groups, 30)}
        analysed(tmp_path, peaks(rng, np.zeros(30)), "[classifier]\nspecificity = 0.9\n", **sheet)


def test_a_strict_cut_off_does_not_condemn_a_classifier_that_ranks_well(tmp_path, rng):
    case = np.arange(160) % 2
    found = analysed(
        tmp_path, peaks(rng, 0.7 * case), f"{LDA}sensitivity = 0.99\n", group=GROUPS[case]
    )
    assert found.accuracy.carry_over == "holds"
