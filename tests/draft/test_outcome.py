"""`init` with a number, stages or survival."""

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
