import pytest

from reportgen.study.covariates import ages_in, categories_in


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
