import pytest

from reportgen.study.covariates import ages_in, categories_in, is_quantity, numbers_in
from tests.study.sheets import loaded, make_study, problems_of


def test_ages_with_units_are_numbers():
    cells = ["45 y", "046Y", "47 years", "48,5", ">89", "90+", "18 months", "52岁"]
    assert ages_in("Age", cells) == pytest.approx([45, 46, 47, 48.5, 89, 90, 1.5, 52])


def test_ages_keep_their_commonest_unit():
    assert ages_in("Age (weeks)", ["8", "9 wk", "21 d"]) == pytest.approx([8, 9, 3])


def test_a_band_or_a_word_is_no_age():
    assert ages_in("age", ["50-59", "adult", "", None]) == [None] * 4


def test_spellings_of_one_category_are_one():
    cells = ["M", "M", "m", "male", "F", "F", "Female", "?"]
    assert categories_in("Sex", cells) == [*"MMMMFFF", None]
    assert categories_in("site", ["Leeds", "LEEDS", "Leeds", "York"]) == ["Leeds"] * 3 + ["York"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ([">1210", "< 0.5", "≥90", "1.2E3", "−3"], [1210, 0.5, 90, 1200, -3]),
        (["850", "1,210", ">54,000"], [850, 1210, 54000]),
        (["2,5", "1.210,5", "1 210"], [2.5, 1210.5, 1210]),
        (["2.5", "3,5"], [2.5, 3.5]),
        (["3 ng/mL", "4ng/ml", "5", "6 µg/mL"], [3, 4, 5, None]),
        (["1-3", "5b", "<LOD", "1e999", "", None], [None] * 6),
    ],
)
def test_numbers_as_laboratories_report_them(cells, numbers):
    assert numbers_in("AFP", cells) == numbers


def with_values(folder, header, cells, toml=""):
    rows = "".join(f"s{i:02},{cell}\n" for i, cell in enumerate([*cells, *range(40, 48)]))
    return make_study(folder, f"file,{header}\n{rows}", toml=f"[study]\n{toml}")


def test_an_impossible_age_is_a_question_that_missing_answers(tmp_path):
    (problem,) = problems_of(with_values(tmp_path, "age", ["999", "-9"]))
    assert "rows 2 and 3" in problem and 'missing = ["-9", "999"]' in problem
    study = loaded(with_values(tmp_path, "age", ["999.0", "-9"], "missing = [999, -9]"))
    assert [row.extra["age"] for row in study.rows[:3]] == ["", "", "40"]
    loaded(with_values(tmp_path, "age (days)", ["400"]))


def test_clinical_values_count_at_their_limits_and_words_are_asked_about(tmp_path):
    toml = 'compare_with = "afp"'
    study = loaded(with_values(tmp_path, "AFP (ng/mL)", [">1210", "<0.5", "not done"], toml))
    assert study.compare_with == ("AFP (ng/mL)",)
    assert study.findings[0].message.startswith("For 2 samples, AFP (ng/mL) is known only")
    (problem,) = problems_of(with_values(tmp_path, "AFP", ["<LOD", "neg"], toml))
    assert "holds '<LOD' and 'neg'" in problem


def test_two_sizes_of_a_tumour_are_categories():
    assert not is_quantity("Diam", numbers_in("Diam", ["<=2cm", ">2cm"]))
    assert categories_in("ER", ["+", "pos", "+", "-", "-", "Negative", "NA"]) == [*"+++---", None]


@pytest.mark.parametrize("toml", ['adjust_for = "BMI"', '[outcome]\ncolumn = "BMI"'])
def test_nines_far_from_all_other_values_are_a_question(tmp_path, toml):
    (problem,) = problems_of(with_values(tmp_path, "BMI", ["999", "-9"], toml))
    assert 'missing = ["-9", "999"]' in problem
    loaded(with_values(tmp_path, "BMI", ["999", "-9"], "missing = []\n" + toml))
    loaded(with_values(tmp_path, "BMI", ["99", "120"], toml))


@pytest.mark.parametrize(
    ("odd", "is_asked"),
    [(["declined"], False), (["25.1*"], True), (["<LOD"], True), (["high"] * 4, True)],
)
def test_a_value_that_cannot_be_read_is_a_question_and_a_rare_remark_a_gap(tmp_path, odd, is_asked):
    cells = [*odd, *range(20, 30)]
    sheet = "file,group,BMI\n" + "".join(
        f"{i}.csv,{'ab'[i % 2]},{c}\n" for i, c in enumerate(cells)
    )
    problems = problems_of(make_study(tmp_path, sheet, toml='[study]\nadjust_for = ["BMI"]'))
    assert [f"holds {odd[0]!r}" in problem for problem in problems] == ([True] if is_asked else [])
