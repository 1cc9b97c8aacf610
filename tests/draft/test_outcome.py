"""`init` with a number, stages or survival."""

import re

import pytest

from reportgen.study.study import Observed
from tests.commands import reportgen
from tests.draft.test_paperwork import sheet
from tests.readers.spectrum_files import write
from tests.study.sheets import add_spectra, column, loaded

FILES = ["x/a.csv", "x/b.csv", "y/c.csv", "y/d.csv"]


def drafted(folder, header, cells, *options, expect=0):
    rows = (f"{name},{cell}\n" for name, cell in zip("abcd", cells.split(";"), strict=True))
    write(add_spectra(folder, *FILES) / "l.csv", f"id,{header}\n" + "".join(rows))
    return reportgen("init", folder, "--patients", "l.csv", *options, expect=expect)


def test_a_number_takes_the_place_of_groups_and_is_not_allowed_for(tmp_path):
    cells = "50,F,x,2;60,M,x,3;70,F,y,>9;,M,y,1"
    drafted(tmp_path, "Age (years),sex,Diagnosis,AFP", cells, "--outcome", "age")
    study = loaded(tmp_path)
    assert column(study, "observed") == [Observed(50), Observed(60), Observed(70), None]
    assert (study.groups, study.adjust_for, study.rows[3].set) == ((), ("sex",), "test")
    assert sheet(tmp_path, "group", "AFP")[2] == (None, ">9")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("IV;I;II;NA", "I,II,IV"),
        ("Stage 3;stage 1;Stage 1;Stage 2", "Stage 1,Stage 2,Stage 3"),
        ("severe;none;mild;mild", "none,mild,severe"),
        ("B;A;C;A", "A,B,C"),
    ],
)
def test_stages_whose_names_settle_their_order(tmp_path, cells, levels):
    drafted(tmp_path, "stage", cells, "--outcome", "stage")
    assert ",".join(loaded(tmp_path).outcome.levels) == levels


def test_other_stages_are_a_question(tmp_path):
    given = (tmp_path, "Grade", "Well;Poor;Fair;Well", "--outcome", "grade")
    assert '--levels "Fair,Poor,Well"' in drafted(*given, expect=2)
    drafted(*given, "--levels", "Well, Fair, Poor")
    assert [row.observed.value for row in loaded(tmp_path).rows] == [0, 2, 1, 0]


def test_survival_is_added_to_the_settings_that_are_there(tmp_path):
    write(tmp_path / "study.toml", '[study]\r\ntitle = "Mine"')
    cells = "5,dead;7,alive;9,dead;2,alive"
    drafted(tmp_path, "months,status", cells, "--time", "months", "--event", "status")
    study = loaded(tmp_path)
    assert column(study, "observed")[:2] == [Observed(5, True), Observed(7, False)]
    assert study.settings.study.title == "Mine"


def test_a_dose_from_the_folders(tmp_path):
    add_spectra(tmp_path, "0.5 uM/a.csv", "10 uM/b.csv")
    reportgen("init", tmp_path, "--pattern", "{dose} uM", "--outcome", "dose")
    assert column(loaded(tmp_path), "observed") == [Observed(0.5), Observed(10)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outcome dos", "Did you mean 'dose'?"),
        ("--time dose", "both --time and --event"),
        ("--outcome dose --group dose", "one question"),
        ("--outcome dose", 'or write: column = "dose"'),
    ],
)
def test_refusals(tmp_path, options, message):
    write(tmp_path / "study.toml", '[outcome]\ncolumn = "weight"\n')
    assert message in drafted(tmp_path, "dose", "1;2;3;4", *options.split(), expect=2)
    assert not (tmp_path / "samples.csv").exists()


@pytest.mark.parametrize(
    "stages", ["I;IIA;IIb;III", "1;2a;2b;3", "Stage IB;Stage II;Stage IIIa;Stage IV"]
)
def test_substages_follow_their_stage(tmp_path, stages):
    drafted(tmp_path, "Stage", ";".join(reversed(stages.split(";"))), "--outcome", "Stage")
    assert loaded(tmp_path).outcome.levels == tuple(stages.split(";"))


def test_splits_line_leaves_out_those_who_lack_the_outcome_however_that_is_typed(tmp_path):
    drafted(tmp_path, "ALB", "30;41;n.d.;", "--outcome", "ALB")
    line = re.search(r"exclude_where = \{.*\}", reportgen("split", tmp_path, expect=2))[0]
    write(tmp_path / "study.toml", f'[study]\n{line}\n[outcome]\ncolumn = "ALB"\n')
    assert [bool(why) for why in column(loaded(tmp_path), "exclude")] == [False, False, True, True]


def test_events_are_counted_by_subject(tmp_path):
    add_spectra(tmp_path, *(f"P{i}_rep{r}.csv" for i in (1, 2, 3) for r in (1, 2)))
    write(tmp_path / "l.csv", "id,months,died\nP1,3,1\nP2,9,0\nP3,5,1\n")
    said = reportgen("init", tmp_path, "--patients", "l.csv", "--time", "months", "--event", "died")
    for message in (said, *(finding.message for finding in loaded(tmp_path).findings[:1])):
        assert "2 events in 3 subjects" in message
