"""Numbers, stages and survival, from the sheet and the key."""

import pytest

from reportgen.study.columns import name_and_unit
from reportgen.study.load import sheet_rows
from reportgen.study.study import Observed, OutcomeName
from tests.study.sheets import column, loaded, make_study, problems_of

NUMBER = '[outcome]\ncolumn = "albumin"\n'
SURVIVAL = '[outcome]\ntime = "months"\nevent = "{}"\n'
ALBUMIN = """file,group,set,Albumin (g/L),age
a,HCC,,"41,5",50
b,healthy,,>60,51
c,HCC,test,38,52
d,HCC,,NA,53
e,QC,,pool,
"""


def survival(folder, events, header="status", more="", key=None):
    rows = "".join(f"s{i},{i + 1},{event}\n" for i, event in enumerate(events))
    return make_study(folder, f"file,months,{header}\n{rows}", key, SURVIVAL.format(header) + more)


def test_a_number_takes_the_place_of_the_groups(tmp_path):
    study = loaded(make_study(tmp_path, ALBUMIN, "sample,albumin\nd,44\na,41.5\n", NUMBER))
    assert (study.outcome, study.groups) == (OutcomeName("number", "Albumin", "g/L"), ())
    assert column(study, "set") == ["train", "train", "test", "test", "qc"]
    assert column(study, "observed") == [Observed(41.5), Observed(60), None, None, None]
    assert (study.test_observed, study.test_labels) == ({"c": Observed(38), "d": Observed(44)}, {})
    assert column(study, "group") == [None] * 5
    assert study.rows[2].extra == {"group": "HCC", "age": "52"}
    assert [(f.code, f.analyst_only) for f in study.findings] == [("values_at_limits", False)]


def test_a_sheet_to_be_called_keeps_its_outcomes_and_needs_none(tmp_path):
    model, sheet = OutcomeName("number", "Albumin", "g/L"), tmp_path / "samples.csv"
    make_study(tmp_path, ALBUMIN)
    assert sheet_rows(sheet, model)[2].observed == Observed(38)
    make_study(tmp_path, "file\na\n", toml=NUMBER)
    assert sheet_rows(sheet, model)[0].observed is None


@pytest.mark.parametrize("header", ["group", "Time point"])
def test_the_outcome_may_stand_under_the_header_of_a_role(tmp_path, header):
    toml = f'[outcome]\ncolumn = "{header}"'
    study = loaded(make_study(tmp_path, f"file,{header}\na,0\nb,2.5\n", toml=toml))
    assert column(study, "observed") == [Observed(0), Observed(2.5)]
    assert (study.visits, study.rows[0].extra) == ((), {})


def test_stages_count_by_their_place_among_the_levels(tmp_path):
    sheet, toml = "file,stage\na,severe\nb,None\nc,mild\nd,?\n", '[outcome]\ncolumn = "stage"\n'
    assert 'levels = ["mild", "severe"]' in problems_of(make_study(tmp_path, sheet, toml=toml))[0]
    toml += 'levels = ["none", "mild", "severe"]'
    study = loaded(make_study(tmp_path, sheet, toml=toml))
    assert column(study, "observed") == [Observed(2), Observed(0), Observed(1), None]
    (problem,) = problems_of(make_study(tmp_path, sheet.replace("?", "mid"), toml=toml))
    assert "row 5: 'stage' holds 'mid', which is not among levels" in problem


@pytest.mark.parametrize(
    "events", ["1 0", "1.0 0.0", "Yes N", "TRUE FALSE", "Dead alive", "1:DECEASED 0:LIVING"]
)
def test_events_as_people_type_them(tmp_path, events):
    study = loaded(survival(tmp_path, events.split()))
    assert column(study, "observed") == [Observed(1, True), Observed(2, False)]
    assert study.outcome == OutcomeName("survival", "time", "months", event="status")


@pytest.mark.parametrize(
    ("header", "events"), [("status", "21"), ("censored", "01"), ("Alive", "ny"), ("died", "DA")]
)
def test_an_unclear_event_is_a_question_that_a_setting_answers(tmp_path, header, events):
    line = f'event_values = ["{events[0]}"]'
    (problem,) = problems_of(survival(tmp_path, events, header))
    assert line in problem
    study = loaded(survival(tmp_path, events, header, line))
    assert column(study, "observed") == [Observed(1, True), Observed(2, False)]


def test_an_empty_event_is_unknown_only_beside_others_that_say_no(tmp_path):
    assert "row 4: there is a time" in problems_of(survival(tmp_path, ["1", "1", ""]))[0]
    study = loaded(survival(tmp_path, ["1", "0", ""]))
    assert column(study, "set") == ["train", "train", "test"]
    assert "outcome_incomplete" in {finding.code for finding in study.findings}


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("c,S,5,1\nd,S,5,0\n", "more than one outcome: 5 with the event in row 4 and 5 without"),
        ("c,,-9,1\n", 'missing = ["-9"]'),
        ("c,,2021-03-04,1\n", "is no number"),
        ("c,,3 years,1\nd,,2 months,1\ne,,4 months,0\n", "row 4: 'months' holds '3 years'"),
    ],
)
def test_faults_of_an_outcome(tmp_path, rows, fault):
    sheet = "file,sample,months,died\na,,1,1\nb,,2,0\n" + rows
    (problem,) = problems_of(make_study(tmp_path, sheet, toml=SURVIVAL.format("died")))
    assert fault in problem


@pytest.mark.parametrize("form", ['time = "t"', 'column = "c"\nevent = "e"', 'levels = ["a", "b"]'])
def test_an_outcome_has_one_form(tmp_path, form):
    (problem,) = problems_of(make_study(tmp_path, "file\na\n", toml=f"[outcome]\n{form}"))
    assert "[outcome] needs column" in problem


def test_a_key_in_another_unit_is_refused(tmp_path):
    folder = make_study(tmp_path, ALBUMIN, "sample,albumin (g/dL)\nd,4.4\n", NUMBER)
    assert "'Albumin (g/L)'" in problems_of(folder)[0]


BLIND = "file,months,died,t,dead,Last seen\na,1,1,1,yes,2020-01-31\nb,2,0,2,no,\nc,,,{},\n"


def test_outcomes_that_lie_elsewhere_are_noticed(tmp_path):
    toml = SURVIVAL.format("died")
    study = loaded(make_study(tmp_path, BLIND.format("7,yes"), toml=toml))
    assert study.test_observed == {"c": Observed(7, True)}
    make_study(tmp_path, BLIND.format(","))
    assert loaded(tmp_path).test_observed == {}
    (tmp_path / "list.csv").write_text("ID,Months,Died\na,1,1\nc,7,1\n")
    assert "list.csv gives the outcome of 1 test sample" in problems_of(tmp_path)[0]


@pytest.mark.parametrize("name", ["months", "Last seen"])
def test_no_survival_time_or_date_is_shown_to_the_client(tmp_path, name):
    toml = SURVIVAL.format("died") + f'[report]\ncolumns = "{name}"'
    (problem,) = problems_of(make_study(tmp_path, BLIND.format(","), toml=toml))
    assert "only in summary" in problem


def test_units_in_headers():
    headers = ["dose_uM", "OS_MONTHS", "Fat [%]", "Albumin, g/L", "Vitamin D", "ALT (baseline)"]
    assert [*map(name_and_unit, headers)] == [
        *[("dose", "uM"), ("OS", "months"), ("Fat", "%"), ("Albumin", "g/L")],
        *[("Vitamin D", ""), ("ALT (baseline)", "")],
    ]
