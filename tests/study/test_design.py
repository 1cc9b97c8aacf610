"""Cages, visits, replicates and pools."""

import pytest

from reportgen.study.group_order import in_order_of_time
from tests.study.sheets import column, loaded, make_study, problems_of


def caged(folder, cages, toml=None, more=""):
    """Two mice for each entry, which is a group's letter and a cage."""
    rows = [f"{i}{m},{c[0]},{c[1:]}\n" for i, c in enumerate(cages.split()) for m in "xy"]
    return make_study(folder, "file,group,Cage No.\n" + "".join(rows) + more, toml=toml)


@pytest.mark.parametrize(
    ("cages", "toml", "units", "noted"),
    [
        ("a1 a2 b3 b4", None, 4, False),
        ("a1 a2 b1 b2", None, 4, True),
        ("aA aB bA bB", None, 4, True),
        ("a1 a2 b1 b2", "[study]\nshared_units = true", 2, False),
        ("a207 a311 b207 b311", None, 2, False),
        ("a207 a311 b207 b311", "[study]\nshared_units = false", 4, False),
    ],
)
def test_cage_numbers_that_restart_in_each_group_are_other_cages(
    tmp_path, cages, toml, units, noted
):
    study = loaded(caged(tmp_path, cages, toml))
    assert (len(set(column(study, "experimental_unit"))), study.unit_name) == (units, "cage")
    assert ("units_restart" in {finding.code for finding in study.findings}) == noted


def test_a_subject_in_two_groups_keeps_its_cage(tmp_path):
    sheet = "file,mouse,group,cage\na,1,pre,1\nb,1,post,1\nc,2,pre,1\nd,2,post,1\n"
    assert set(column(loaded(make_study(tmp_path, sheet)), "experimental_unit")) == {"1"}


def test_a_cage_of_one_group_may_not_be_in_both_sets(tmp_path):
    (problem,) = problems_of(caged(tmp_path, "a1 b2", more="t,,2\n"))
    assert "the cage '2' is in both the training and the test set" in problem
    study = loaded(caged(tmp_path, "a7 b7", more="t,,7\n"))
    assert "unit_in_both_sets" in {finding.code for finding in study.findings}


@pytest.mark.parametrize(
    "visits",
    [
        "screening,baseline,day 10,week 2,3 months",
        "V1,V2,V10",
        "A,B,C,D",
        "pre,during,post",
        "baseline,follow-up",
        "0,2h,12h,1 d",
        "day -7,day 0,day 7",
        "-14,0,7",
    ],
)
def test_visits_in_the_order_of_time(visits):
    assert in_order_of_time(set(visits.split(","))) == tuple(visits.split(","))


@pytest.mark.parametrize(
    "visits", ["relapse,diagnosis", "W2,M3", "pre,post,day 7", "day 7,week 1", "baseline,day -7"]
)
def test_names_that_do_not_settle_the_order(visits):
    assert in_order_of_time(visits.split(",")) is None


def test_a_subject_at_several_visits(tmp_path):
    sheet = "file,patient,group,Time point\na,1,drug,relapse\nb,1,drug,Onset\nc,2,sham,onset\n"
    assert "visits = [" in problems_of(make_study(tmp_path, sheet))[0]
    study = loaded(make_study(tmp_path, sheet, toml='[study]\nvisits = ["onset", "relapse"]'))
    assert study.visits == ("onset", "relapse")
    assert column(study, "visit") == ["relapse", "onset", "onset"]


def test_two_visits_are_never_averaged_as_replicates(tmp_path):
    (problem,) = problems_of(make_study(tmp_path, "file,sample,visit\na,P1,1\nb,P1,2\n"))
    assert "more than one visit" in problem


def test_a_visit_that_only_repeats_the_group_is_a_further_column(tmp_path):
    study = loaded(make_study(tmp_path, "file,group,visit\na,before,1\nb,after,2\nc,,1\nd,,2\n"))
    assert (study.visits, study.rows[0].extra) == ((), {"visit": "1"})


def replicated(folder, names, numbers, toml=None):
    rows = "".join(f"{name},x,{n}\n" for name, n in zip(names.split(), numbers, strict=True))
    return make_study(folder, "file,group,replicate\n" + rows, toml=toml)


def test_a_column_of_replicates_is_heeded(tmp_path):
    names = "S1_rep01_201.txt S1_rep02_202.txt S2_rep01_203.txt S2_rep02_204.txt"
    assert column(loaded(replicated(tmp_path, names, "1212")), "subject") == [
        "S1",
        "S1",
        "S2",
        "S2",
    ]
    assert column(loaded(replicated(tmp_path, "a b c d", "1234")), "subject") == [*"abcd"]
    assert 'replicate = ""' in problems_of(replicated(tmp_path, "a b c d", "1212"))[0]
    loaded(replicated(tmp_path, "a b c d", "1212", '[columns]\nreplicate = ""'))


@pytest.mark.parametrize(
    ("rows", "sets"),
    [
        ("a,x,sample b,y,sample c,,Pool d,,blank", "train train qc blank"),
        ("a,x, b,y, c,pool,", "train train qc"),
        ("a,single, b,pooled,", "train train"),
        ("a,x,pool b,y,pool", "train train"),
    ],
)
def test_pools_are_qc_unless_the_study_is_about_them(tmp_path, rows, sets):
    study = loaded(make_study(tmp_path, "file,group,sampleType\n" + rows.replace(" ", "\n")))
    assert column(study, "set") == sets.split()


def test_a_cage_that_is_set_aside_neither_hides_a_restart_nor_tells_its_group(tmp_path):
    cages = [group + cage for group in "ab" for cage in "123"]
    rows = [f"{c}{m},{c[0]},{c[1]},{'test' if c == 'a1' else ''}\n" for c in cages for m in "xy"]
    study = loaded(make_study(tmp_path, "file,group,cage,set\n" + "".join(rows)))
    assert column(study, "experimental_unit")[::2] == [
        "1",
        "2 (a)",
        "3 (a)",
        "1 (b)",
        "2 (b)",
        "3 (b)",
    ]
