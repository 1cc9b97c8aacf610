import pytest

from tests.study.sheets import loaded, make_study, problems_of, write_workbook

SHEET = """file,sample,group,set
sp/a.csv,s1,cancer,
sp/b.csv,s2,control,
sp/c1.csv,007,,
sp/c2.csv,007,,
sp/d.csv,blind_2,,
sp/e.csv,blind_3,control,test
"""


@pytest.mark.parametrize(
    "key",
    [
        "sample,group\n007,cancer\nblind_2,\n",
        "Results\n\nGroup;Sample ID;Age\nCancer ;007;61\n;;\n",
        "file,group\nsp\\c1.csv,cancer\nsp/c2.csv,cancer\n",
        "file,group\nc1.csv,cancer\ne,control\n",
    ],
)
def test_a_partial_key_by_sample_or_by_file(tmp_path, key):
    study = loaded(make_study(tmp_path, SHEET, key))
    assert study.test_labels == {"007": "cancer", "blind_3": "control"}
    assert "key.csv" in study.input_hashes


def test_a_clients_workbook_is_read_as_it_came(tmp_path):
    toml = """[key]
sample_column = "Patient ID"
group_column = "Diagnosis"
labels = { Tumour = "cancer", 0 = "control" }"""
    rows = [["Unblinding"], ["Patient ID", "Group", "Diagnosis"], ["007", "B", "tumour"]]
    write_workbook(tmp_path / "key.xlsx", results=[*rows, ["blind_2", "A", 0]])
    study = loaded(make_study(tmp_path, SHEET, toml=toml))
    assert study.test_labels == {"007": "cancer", "blind_2": "control", "blind_3": "control"}


def test_each_fault_of_a_key_is_listed_with_the_nearest_match(tmp_path):
    key = "sample,group\nblind2,cancer\n007,cancr\ns1,control\nblind_3,cancer\n"
    key += "blind_2,cancer\nblind_2,control\n"
    expected = [
        "row 2: the sheet has no sample 'blind2'. Did you mean 'blind_2'?",
        "row 3: the label 'cancr' is not among the study's groups, cancer and control. Did you",
        "row 4: 's1' is 'control' here, but 'cancer' in row 2 of the sheet",
        "row 5: 'blind_3' is 'cancer' here, but 'control' in row 7 of the sheet",
        "row 7: 'blind_2' is 'control' here, but 'cancer' in row 6",
    ]
    for problem, start in zip(problems_of(make_study(tmp_path, SHEET, key)), expected, strict=True):
        assert problem.startswith(f"key.csv, {start}")


def test_a_name_that_fits_two_samples_is_refused(tmp_path):
    folder = make_study(tmp_path, "file,group\n0,a\nx/1.csv,\ny/1.csv,\n", "file,group\n1.csv,a\n")
    assert "could mean x/1.csv and y/1.csv" in problems_of(folder)[0]


def test_unknown_columns_point_to_the_settings(tmp_path):
    (problem,) = problems_of(make_study(tmp_path, SHEET, "Patient ID,Befund\n007,cancer\n"))
    assert "under [key]" in problem
    assert "'Patient ID' and 'Befund'" in problem


def test_two_keys_are_both_named(tmp_path):
    write_workbook(tmp_path / "key.xlsx", key=[["sample", "group"]])
    assert "Both key.csv and key.xlsx" in problems_of(make_study(tmp_path, SHEET, ""))[0]


def test_a_clients_whole_list_is_a_key(tmp_path):
    key = "Patient ID,Age,Diagnosis\ns1,50,cancer\n007,61,cancer\nblind_2,,control\n"
    study = loaded(make_study(tmp_path, SHEET, key + "x1,,flu\nx2,,cancer\nblind_3,,control\n"))
    assert study.test_labels == {"007": "cancer", "blind_2": "control", "blind_3": "control"}
    (finding,) = study.findings
    assert "also lists 2 IDs that the sheet does not have" in finding.message


def test_a_stranger_in_a_key_of_test_samples_is_a_slip(tmp_path):
    key = "sample,group\n007,cancer\nblond_2,control\n"
    assert "Did you mean 'blind_2'?" in problems_of(make_study(tmp_path, SHEET, key))[0]
