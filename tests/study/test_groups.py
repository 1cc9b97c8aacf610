import pytest

from reportgen.study.group_order import in_order, usual_reference
from reportgen.study.load import OTHER_GROUP
from tests.study.sheets import column, loaded, make_study, problems_of


def with_groups(folder, groups, **files):
    sheet = "file,group\n" + "".join(f"f{i:02},{group}\n" for i, group in enumerate(groups))
    return make_study(folder, sheet, **files)


@pytest.mark.parametrize(
    ("groups", "has_reference"),
    [
        (["30 min", "2h", "12h", "1 d", "3 days", "1 week"], False),
        (["day 2", "day 10", "week 2"], False),
        (["DMSO", "500 nM", "2.5 µM", "10 uM", "0,1 mM", "1 M"], True),
        (["0 mg", "500 ug", "2 mg", "1 g"], True),
        (["iso2", "iso10", "Iso11"], False),
        (["stage II", "stage IV", "stage IX"], False),
        (["low dose", "medium dose", "high dose"], False),
        (["Wild-type", "KO"], True),
        (["before", "during", "after"], True),
        (["pre", "post"], True),
        (["rest", "HCC"], True),
        (["non-HCC", "HCC"], True),
        (["HCC", "lung", "other"], False),
        (["Sham", "CLP"], True),
        (["healthy donors", "cancer"], True),
        (["WT untreated", "WT treated", "KO untreated", "KO treated"], True),
        (["luminal", "triple negative"], False),
        (["-80", "-20", "4"], False),
    ],
)
def test_natural_order_and_the_reference(groups, has_reference):
    reference = usual_reference(groups[::-1])
    assert reference == (groups[0] if has_reference else None)
    assert list(in_order(groups[::-1], reference)) == groups


@pytest.mark.parametrize("disease", ["pre-eclampsia", "normal-like", "not healthy", "poor control"])
def test_a_disease_is_no_reference(disease):
    assert usual_reference([disease, "basal"]) is None


def test_placeholders_are_no_labels(tmp_path):
    key = "sample,group\nf02,NA\nf03,a\n"
    study = loaded(with_groups(tmp_path, ["a", "b", "NA", "?", "-", "Unknown", "blinded"], key=key))
    assert column(study, "set") == ["train"] * 2 + ["test"] * 5
    assert (study.groups, study.test_labels) == (("a", "b"), {"f03": "a"})


def test_placeholders_can_be_real_groups(tmp_path):
    toml = '[study]\ngroups = ["EU", "NA"]'
    assert loaded(with_groups(tmp_path / "1", ["EU", "NA"], toml=toml)).groups == ("EU", "NA")
    assert loaded(with_groups(tmp_path / "2", ["+", "-"])).groups == ("-", "+")


@pytest.mark.parametrize(
    "pair", [("control", "control."), ("stage I", "stage-I"), ("case", "cases")]
)
def test_near_spellings_are_asked_about_until_settled(tmp_path, pair):
    (problem,) = problems_of(with_groups(tmp_path, [*pair, "x"]))
    assert "one group?" in problem
    merge = problem.partition("or write ")[2].partition(" under")[0]
    assert len(loaded(with_groups(tmp_path, [*pair, "x"], toml=f"[groups]\n{merge}")).groups) == 2
    apart = '[study]\ngroups = ["{}", "{}"]'.format(*pair)
    assert len(loaded(with_groups(tmp_path, pair, toml=apart)).groups) == 2


def test_signs_and_decimals_tell_groups_apart(tmp_path):
    assert len(loaded(with_groups(tmp_path, ["ER+", "ER-", "ER", "1.5", "15", "1-5"])).groups) == 6


def test_many_numbers_are_asked_about(tmp_path):
    (problem,) = problems_of(with_groups(tmp_path, range(40, 65)))
    assert "25 different numbers (40, 41, 42, 43 and 21 more)" in problem


def test_groups_are_merged_in_sheet_and_key(tmp_path):
    toml = '[groups]\ncancer = ["Stage I", "stage II", "stage III"]\ncontrol = "H"'
    key = "sample,group\nf03,stage II\n"
    study = loaded(with_groups(tmp_path, ["stage I", "stage III", "H", ""], key=key, toml=toml))
    assert column(study, "group") == ["cancer", "cancer", "control", None]
    assert (study.groups, study.test_labels) == (("control", "cancer"), {"f03": "cancer"})
    assert [study.current_group(name) for name in ("stage III", "x")] == ["cancer", "x"]


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('[groups]\nx = ["a", "bb"]', "x names 'bb', which is not among"),
        ('[groups]\nx = ["a"]\ny = ["a", "b"]', "shares 'a' with another new group"),
        ('[groups]\nundefined = ["a"]', "cannot be named 'undefined'"),
        ('[study]\ngroups = ["a"]\n[groups]\nx = ["a"]', "[groups] has turned it into 'x'"),
    ],
)
def test_errors_in_a_merge(tmp_path, toml, message):
    (problem,) = problems_of(with_groups(tmp_path, "ab", toml=toml))
    assert message in problem


def test_a_row_of_another_group_is_marked_whatever_its_own_reason(tmp_path):
    sheet = "file,group,exclude\n1,a,\n2,b,\n3,c,spilt\n"
    study = loaded(make_study(tmp_path, sheet, toml='[study]\ngroups = ["a", "b"]'))
    assert column(study, "exclude") == [None, None, OTHER_GROUP]


def test_marks_around_a_placeholder_make_no_group_of_it(tmp_path):
    study = loaded(with_groups(tmp_path, ["ND", "(blinded)", "unknown?", "N.A", "???"]))
    assert column(study, "group") == ["ND", None, None, None, None]


@pytest.mark.parametrize(
    "groups", ["0 1", "No Yes", "S R", "S I R", "benign malignant", "CON ALS", "- +", "FALSE TRUE"]
)
def test_the_reference_among_answers_and_codes(groups):
    assert usual_reference(groups.split()) == groups.split()[0]


def test_the_analysts_order_of_the_groups_is_kept(tmp_path):
    toml = '[study]\ngroups = ["hepatitis", "healthy", "cirrhosis"]'
    study = loaded(
        make_study(tmp_path, "file,group\na,cirrhosis\nb,healthy\nc,hepatitis", toml=toml)
    )
    assert study.groups == ("healthy", "hepatitis", "cirrhosis")
