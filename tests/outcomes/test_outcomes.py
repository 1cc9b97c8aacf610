"""Numbers, stages, survival and visits. The figures from R are of its survival package."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

from reportgen.classify.ridge import PENALTIES, fit_ridge
from reportgen.outcomes.quantity_figures import survival_figures
from reportgen.outcomes.survival import Survival
from reportgen.stats.cox import log_hazard_ratios
from reportgen.stats.design import Design
from reportgen.stats.held_out import HeldOut
from tests.designs import analysed, calls_of

TIMES = np.array([5, 8, 8, 12, 3, 9, 15, 8, 20, 4, 11, 11, 7, 14, 2, 18, 6, 10, 13, 9.0])
EVENTS = np.array([*map(int, "11101100111101101101")], bool)
X = np.array([12, 3, -4, -10, 20, 1, -7, 5, -15, 9, 2, -3, 11, -2, 4, -11, 16, -6, 8, 0]) / 10
AGE = np.array([61, 55, 70, 48, 66, 59, 52, 63, 45, 72, 57, 64, 50, 58, 69, 47, 54, 67, 53, 60.0])
ONE_BLOCK = np.zeros(20, int)
SURVIVAL = Survival(TIMES, events=EVENTS)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def peaks(rng, signal):
    z = rng.normal(size=(len(signal), 40))
    z[:, :5] += signal[:, None]
    return z


def test_hazard_ratios_are_those_of_r_with_ties_strata_and_a_covariate():
    features, age = np.column_stack([X, -X, 0 * X]), (AGE - 60)[:, None] / 10
    alone = log_hazard_ratios(features, TIMES, EVENTS, ONE_BLOCK, np.empty((20, 0)))
    adjusted = log_hazard_ratios(features, TIMES, EVENTS, np.arange(20) % 2, age)
    assert_allclose(alone, [[1.295916, -1.295916, np.nan], [0.4243753, 0.4243753, np.nan]], 1e-5)
    assert_allclose(np.array(adjusted)[:, 0], [1.870037, 0.7512492], 1e-5)


def test_the_c_index_and_the_log_rank_scores_are_those_of_r():
    assert SURVIVAL.concordance(X[:, None], np.ones(20), ONE_BLOCK) == pytest.approx(0.7933333)
    assert_allclose(SURVIVAL.target[:4], [0.7829893, 0.5776322, 0.5776322, -0.9652971], 1e-6)


def test_the_curves_and_the_numbers_at_risk_are_those_of_r():
    design = Design(np.arange(20))
    held = HeldOut("test", SURVIVAL, design, X[:, None], ONE_BLOCK, np.ones(20), ONE_BLOCK)
    found = survival_figures(held, SURVIVAL)
    (group,), at = found.risk_groups, [30, 60, 90]
    assert_allclose(found.times[at], [5, 10, 15])
    assert_allclose(group.event_free[at], [0.8, 0.4675325, 0.262987], 1e-6)
    assert_allclose(group.band[0][at], [0.5511456, 0.234674, 0.08028792], 1e-5)
    assert_allclose(group.band[1][at], [0.9198179, 0.6711472, 0.4929625], 1e-5)
    assert group.at_risk[1:4].tolist() == [17, 9, 3]


@pytest.mark.parametrize("features", [10, 80])
def test_ridge_is_scikit_learns(rng, features):
    x = rng.normal(size=(40, features))
    y = x[:, :3].sum(axis=1) + rng.normal(size=40)
    unit = ((x - x.mean(axis=0)) ** 2).sum() / min(features, 39)
    theirs = RidgeCV(alphas=PENALTIES * unit).fit(x, y)
    assert_allclose(fit_ridge(x, y, None)[0].predict(x)[:, 0], theirs.predict(x), atol=1e-6)


@pytest.mark.parametrize("skewed", [False, True])
def test_a_number_is_predicted_in_its_own_unit(tmp_path, rng, skewed):
    level, new = rng.normal(size=100), rng.normal(size=300)
    number = np.exp if skewed else lambda z: 40 + 5 * z
    found = analysed(
        tmp_path, peaks(rng, level), '[outcome]\ncolumn = "dose"\n', dose=number(level)
    )
    scores = np.array(
        [call.score for call in calls_of(found.classification.model, peaks(rng, new))]
    )
    truth = r2_score(new, np.log(scores)) if skewed else r2_score(number(new), scores)
    lead = found.accuracy.headline
    assert found.verdict.code == "difference" and "follow dose" in found.verdict.headline
    assert lead.figure == "r2" and lead.leading.low < truth < lead.leading.high
    assert lead.details.logged == skewed
    assert lead.details.typical_error < 0.7 * lead.details.error_of_guess
    # One standard deviation of signal beside one of noise.
    assert found.markers.table["correlation"][:5].mean() == pytest.approx(0.5**0.5, abs=0.07)


def test_a_number_that_only_follows_the_plate_is_confounded(tmp_path, rng):
    plate = np.arange(90) // 30
    sheet = {"dose": rng.normal(1.0 * plate), "batch": plate}
    found = analysed(tmp_path, peaks(rng, 3.0 * plate), '[outcome]\ncolumn = "dose"\n', **sheet)
    assert found.verdict.code == "confounded" and not found.accuracy.headline.is_shown


def test_stages_keep_their_order(tmp_path, rng):
    stage, names = np.arange(90) % 3, np.array(["mild", "bad", "worst"])
    settings = '[outcome]\ncolumn = "stage"\nlevels = ["mild", "bad", "worst"]\n'
    found = analysed(tmp_path, peaks(rng, 2.0 * stage), settings, stage=names[stage])
    rows = found.tables()["out_of_fold"]
    r = stats.spearmanr(rows["true_stage"].map([*names].index), rows["score"]).statistic
    assert found.accuracy.headline.leading.value == pytest.approx(r) and r > 0.85
    calls = calls_of(found.classification.model, peaks(rng, np.array([0, 4.0])))
    assert [call.assigned for call in calls] == ["mild", "worst"]


@pytest.mark.parametrize("effect", [0, 1])
def test_risk_groups_part_only_where_the_peaks_follow_survival(tmp_path, rng, effect):
    risk = rng.normal(size=160)
    time = rng.exponential(30 * np.exp(-risk))
    sheet = {"months": np.minimum(time, 40).round(2) + 0.01, "died": (time < 40).astype(int)}
    settings = '[outcome]\ntime = "months"\nevent = "died"\n'
    found = analysed(tmp_path, peaks(rng, effect * risk), settings, **sheet)
    lead = found.accuracy.headline
    assert found.verdict.code == ("difference" if effect else "no_difference")
    assert (lead.is_shown, lead.details.hazard_ratio.low > 1) == (effect, effect)
    assert all(60 < group.subjects < 100 for group in lead.details.risk_groups)


def test_events_and_not_subjects_make_a_survival_study_large_enough(tmp_path, rng):
    sheet = {"months": np.arange(1, 61), "died": (np.arange(60) < 6).astype(int)}
    settings = '[outcome]\ntime = "months"\nevent = "died"\n'
    verdict = analysed(tmp_path, rng.normal(size=(60, 20)), settings, **sheet).verdict
    assert verdict.code == "descriptive" and "10 events, and has 6" in verdict.evidence


@pytest.mark.parametrize("same_subjects", [True, False])
@pytest.mark.parametrize(
    ("gaps", "changes", "differ"),
    [([0, 0, 3], True, [False, False, True]), ([3, 3, 3], False, [True] * 3)],
)
def test_visits_show_when_the_arms_part(tmp_path, rng, same_subjects, gaps, changes, differ):
    rows = np.arange(76)
    visit, arm = np.where(rows < 72, rows % 3, 3), np.where(rows < 72, rows // 36, rows % 2)
    subject = np.where(rows < 72, rows // 3, 12 * arm + rows // 74) if same_subjects else rows
    z = peaks(rng, np.array([*gaps, gaps[-1]])[visit] * arm)
    z[:, 5:15] += 2 * visit[:, None]
    days = np.array(["day 2", "day 10", "day 21", "day 100"])
    sheet = {"group": np.array(["placebo", "drug"])[arm], "subject": subject, "visit": days[visit]}
    found = analysed(tmp_path, z, '[classifier]\nmethod = "lda"\n', **sheet)
    visits = found.comparison.visits
    assert found.verdict.code == "difference" and visits.changes == changes
    assert [(own.visit, own.differ) for own in visits.by_visit[:3]] == [
        *zip(days[:3], differ, strict=True)
    ]
    assert visits.by_visit[3].p is None and set(found.courses["visit"]) == set(days)


def test_peaks_whose_arms_cross_over_time_are_the_markers(tmp_path, rng):
    subject, visit = np.divmod(np.arange(90), 3)
    arm = subject % 2
    sheet = {"group": np.array(["placebo", "drug"])[arm], "subject": subject, "visit": visit}
    found = analysed(tmp_path, peaks(rng, 2.0 * arm * (visit - 1)), **sheet)
    assert found.comparison.visits.changes and (found.markers.table["q"][:5] < 0.05).all()
    assert set(found.courses["id"]) <= set(found.features.ids[:5])


def test_tied_values_do_not_dissolve_the_cages(tmp_path, rng):
    cage = np.arange(40) // 10
    sheet = {"weight": rng.normal(20 + 2 * cage).round(), "cage": cage + 1}
    z = peaks(rng, 2.0 * cage)
    found = analysed(tmp_path, z, '[outcome]\ncolumn = "weight"\n', **sheet)
    assert len({sample.experimental_unit for sample in found.table.samples}) == 4
    assert found.verdict.code != "difference"


def test_a_shifted_test_plate_moves_the_stages_although_their_ranks_hold(tmp_path, rng):
    stage, test = np.arange(120) % 3, np.arange(120) >= 90
    sheet = {"stage": np.array([*"ABC"])[stage], "set": np.where(test, "test", "train")}
    settings = '[outcome]\ncolumn = "stage"\nlevels = ["A", "B", "C"]\n'
    found = analysed(tmp_path, peaks(rng, 2.0 * stage + 2 * test), settings, **sheet)
    assert found.accuracy.headline.is_shown and found.accuracy.carry_over == "cut_off_moves"


def test_spectra_of_noise_never_get_a_negative_weight_beside_the_stage(tmp_path, rng):
    settings = '[study]\ncompare_with = ["stage"]\n[outcome]\ncolumn = "score"\n'
    for _ in range(4):
        sheet = {"score": rng.normal(size=40), "stage": rng.choice(["I", "II"], 40)}
        added = analysed(tmp_path, rng.normal(size=(40, 40)), settings, **sheet).added_value
        assert added.weights[-1, 0] >= 0 and added.gains[0].gain.low <= 0
