"""Which column plays which role."""

import pytest

from reportgen.study.columns import covariate_of, role_of
from reportgen.study.locate import located_files
from reportgen.study.replicates import replicate_mark
from tests.study.sheets import column, loaded, make_study, problems_of


def test_usual_headers():
    roles = {
        "subject": ["Patient No", "Subject number", "Participant ID", "Mouse", "patient #"],
        "batch": ["Plate", "Batch ID", "plate_no.", "Target plate"],
        "acquired": [
            "Acquisition date",
            "Date of measurement",
            "Run date",
            "Run date (dd/mm/yyyy)",
        ],
        "order": ["run order", "Injection_Order", "Run order (1-96)"],
        None: ["Patient name", "Mouse strain", "Plate position", "Date of birth", "Date"],
    }
    assert {h: role_of(h) for own in roles.values() for h in own} == {
        h: role for role, own in roles.items() for h in own
    }


def test_covariates_are_age_sex_and_site_and_nothing_private():
    kinds = {
        "age": ["Age", "Age (years)", "age_at_diagnosis", "Age, y"],
        "sex": ["Sex", "Gender (M/F)"],
        "site": ["Site", "Study centre", "Hospital"],
        None: ["Stage", "Date of birth", "MRN", "Hospital No", "Hospital ID", "Tumour site"],
    }
    assert {h: covariate_of(h) for own in kinds.values() for h in own} == {
        h: kind for kind, own in kinds.items() for h in own
    }


def test_roles_under_usual_headers_are_read_and_said_once(tmp_path):
    sheet = "file,Mouse,Batch ID,run order,Acquisition date,Acquisition time\n"
    study = loaded(make_study(tmp_path, sheet + "a,m1,P1,2,2024-03-28,14:05\n"))
    (row,) = study.rows
    assert (row.subject, row.batch, row.order, row.extra) == ("m1", "P1", 2, {})
    assert str(row.acquired) == "2024-03-28 14:05:00"
    assert [(f.code, f.analyst_only) for f in study.findings] == [("column_renamed", True)]


RIVALS = "file,Plate,Batch ID\na,1,x\nb,1,y\n"


def test_two_candidates_are_asked_about(tmp_path):
    (problem,) = problems_of(make_study(tmp_path, RIVALS))
    assert "'Plate' and 'Batch ID' could each be the batch column" in problem
    (problem,) = problems_of(make_study(tmp_path, "file,Patient ID,subject\na,1,x\nb,1,y\n"))
    assert "'subject' and 'Patient ID' could each be the subject column" in problem


@pytest.mark.parametrize(
    ("sheet", "toml", "batches"),
    [
        (RIVALS, '[columns]\nbatch = "batch id"', ["x", "y"]),
        (RIVALS, '[columns]\nbatch = ""', [None, None]),
        ("file,Plate,batch\na,1,x\nb,2,y\nc,,y\n", None, ["x", "y", "y"]),
        ("file,Plate,Batch ID\na,1,x\nb,2,y\n", None, ["1", "2"]),
        ("file,Plate,Batch ID\na,,x\nb,,y\n", None, ["x", "y"]),
        ("Datei,Platte\na,x\nb,y\n", '[columns]\nfile = "Datei"\nbatch = "Platte"', ["x", "y"]),
    ],
)
def test_what_settles_a_role(tmp_path, sheet, toml, batches):
    assert column(loaded(make_study(tmp_path, sheet, toml=toml)), "batch") == batches
    assert list(located_files(tmp_path))[:2] == ["a", "b"]


def test_a_bacteriums_order_is_no_run_order(tmp_path):
    (row,) = loaded(make_study(tmp_path, "file,Order\na,Bacillales\n")).rows
    assert (row.order, row.extra) == (None, {"Order": "Bacillales"})


@pytest.mark.parametrize(
    ("toml", "adjusted", "shown"),
    [
        ("", ("Age (y)", "Sex"), ("Age (y)", "Sex")),
        ("[study]\nadjust_for = []", (), ()),
        ('[study]\nadjust_for = ["age", "bmi", "batch"]', ("Age (y)", "BMI"), ("Age (y)", "BMI")),
        ('[report]\ncolumns = "bmi"', ("Age (y)", "Sex"), ("BMI",)),
    ],
)
def test_columns_adjusted_for_and_shown(tmp_path, toml, adjusted, shown):
    sheet = "file,Age (y),Sex,BMI,site,born\na,50,F,22,,1970-01-01\n"
    study = loaded(make_study(tmp_path, sheet, toml=toml))
    assert (study.adjust_for, study.report_columns) == (adjusted, shown)


def test_settings_that_name_no_column(tmp_path):
    toml = """[study]
adjust_for = ["smoker"]
exclude_where = { Hemolysed = "yes" }
[columns]
subject = "Probant"
"""
    folder = make_study(tmp_path, "file,Proband,smokes,Haemolysed\na,1,,\n", toml=toml)
    hints = sorted(problem.rpartition("mean ")[2] for problem in problems_of(folder))
    assert hints == ["'Haemolysed'?", "'Proband'?", "'smokes'?"]


def test_exclude_where_takes_any_column(tmp_path):
    sheet = "file,Haemolysed,Plate\na,Yes,1\nb,no,2\nc,no,3\nd,,4\n"
    toml = '[study]\nexclude_where = { haemolysed = "yes", batch = [2, 4] }'
    reasons = column(loaded(make_study(tmp_path, sheet, toml=toml)), "exclude")
    assert reasons == ["Haemolysed is Yes", "batch is 2", None, "batch is 4"]


def test_an_exclusion_that_finds_nothing_is_a_warning(tmp_path):
    toml = '[study]\nexclude_where = { Haemolysed = "yes" }'
    (finding,) = loaded(make_study(tmp_path, "file,Haemolysed\na,1\nb,0\n", toml=toml)).findings
    assert finding.serious
    assert "holds '0' and '1'" in finding.message


def test_a_client_sees_no_path_and_no_name_twice(tmp_path):
    sheet = "file,sample\nx/1.csv,\ny/1.csv,\nr1,S\nr2,S\nz,S (2)\n"
    study = loaded(make_study(tmp_path, sheet))
    assert column(study, "name") == ["S (1)", "S (2) [2]", "1", "1 [2]", "S (2)"]
    assert column(study, "sample_name") == ["S", "S", "1", "1 [2]", "S (2)"]


def test_a_remark_may_follow_a_header_that_is_clear_without_it():
    headers = ["Patient ID (coded)", "Mouse (strain)", "Plate ID (list)"]
    assert [role_of(header) for header in headers] == ["subject", None, None]


def test_yes_and_no_however_they_are_typed(tmp_path):
    sheet = "file,exclude,Lysed\na,FALSCH,N\nb,keep,no\nc,,Y\nd,,TRUE\n"
    study = loaded(make_study(tmp_path, sheet, toml='[study]\nexclude_where = { Lysed = "yes" }'))
    assert column(study, "exclude") == [None, None, "Lysed is Y", "Lysed is TRUE"]


def test_marks_of_replicates():
    plain, bare = ["P7_rep2", "P7 (2)", "P7rep2.txt", "P7_spot1_shot2"], ["P7_2", "P7b"]
    assert [*map(replicate_mark, plain + bare)] == [("P7", True)] * 4 + [("P7", False)] * 2
    assert [*map(replicate_mark, ["Prep1", "P72", "P7_21"])] == [None] * 3


def test_a_name_that_is_a_path_is_cut_short_and_a_laboratory_number_is_not(tmp_path):
    sheet = "file,sample\nOkafor/a.txt,Okafor/a\nb,D:\\Hopkins\\b.txt\nc,H1234/21\n"
    assert column(loaded(make_study(tmp_path, sheet)), "sample_name") == ["a", "b", "H1234/21"]


def test_control_characters_become_spaces(tmp_path):
    sheet = "file,sample,group,si\x02te\na\x01a,,x\x0by,L\x1bs\nb,s\x7f1,x y,\n"
    study = loaded(make_study(tmp_path, sheet))
    assert (column(study, "name"), study.groups) == (["a a", "s 1"], ("x y",))
    assert study.rows[0].extra == {"si te": "L s"}
