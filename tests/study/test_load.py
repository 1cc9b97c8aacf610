import json

import pytest

from reportgen import InputError
from reportgen.study.load import OTHER_GROUP, load_study, sheet_rows
from reportgen.study.locate import located_files
from tests.readers.spectrum_files import INTENSITY, mzml, write, write_bruker
from tests.study.sheets import add_spectra, column, loaded, make_study, problems_of


@pytest.mark.parametrize(
    ("groups", "sets"),
    [
        (["a", "", "QC", "Blank"], ["train", "test", "qc", "blank"]),
        (["", ""], ["train", "train"]),
        (["QC", "QC"], ["train", "train"]),
        (["", "QC"], ["train", "qc"]),
        (["QC", "blank"], ["train", "blank"]),
    ],
)
def test_default_sets(tmp_path, groups, sets):
    sheet = "file,group\n" + "".join(f"{i},{group}\n" for i, group in enumerate(groups))
    assert column(loaded(make_study(tmp_path, sheet)), "set") == sets


def test_defaults_and_the_labels_kept_from_the_rows(tmp_path):
    sheet = "file,group,set,sample\n4,cancer,Test,t\n2,Healthy,,\n1,cancer,,s\n3,QC,,\n"
    study = loaded(make_study(tmp_path, sheet))
    assert column(study, "sample") == column(study, "subject") == ["s", "2", "3", "t"]
    assert column(study, "group") == ["cancer", "Healthy", None, None]
    assert (study.groups, study.reference_group) == (("Healthy", "cancer"), "Healthy")
    assert study.test_labels == {"t": "cancer"}
    assert study.columns == {"file", "group", "set", "sample"}
    assert list(study.input_hashes) == ["samples.csv"]


def test_samples_called_blind_stay_test_samples_when_their_groups_arrive(tmp_path):
    folder = make_study(tmp_path, "file,group,set\n1,a,\n2,a,\n3,a,train\n")
    study = loaded(folder, called_blind={"2", "3"})
    assert column(study, "set") == ["train", "test", "train"]
    assert study.test_labels == {"2": "a"}


def test_chosen_groups(tmp_path):
    toml = '[study]\ngroups = ["A", "b"]\nreference_group = "B"'
    study = loaded(make_study(tmp_path, "file,group,set\n1,a,\n2,b,\n3,c,\n4,c,test\n", toml=toml))
    assert study.groups == study.settings.study.groups == ("b", "a")
    assert column(study, "exclude") == [None, None, OTHER_GROUP, None]
    assert study.test_labels == {"3": "c", "4": "c"}


def test_exclude_takes_a_reason_and_needs_no_file(tmp_path):
    study = loaded(make_study(tmp_path, "file,exclude\n1,no\n2,FALSE\n3,\ngone,spot lost\n"))
    assert column(study, "exclude") == [None, None, None, "spot lost"]


def test_all_problems_are_listed_at_once_with_their_rows(tmp_path):
    sheet = """file,sample,subject,group,set
a,s1,,x,
./a,s2,,x,
gone,s3,,x,
b,s4,,x,
c,s4,,y,
d,s5,p1,x,train
e,s6,p1,x,test
,s7,,x,
f,s8,,undefined,
g,s9,,x,tset
h,s10,,,train
i,s11,,x,,stray
sound,s12,,x,
"""
    toml = '[study]\ngroups = ["x", "yy"]\n[conditions.H50.features]\nmethod = "clique"\n[studdy]'
    problems = []
    study = load_study(make_study(tmp_path, sheet, "sample,group\ns13,x\n", toml), problems)
    expected = [
        "rows 2 and 3: a is listed 2 times",
        "row 4: there is no file gone",
        "rows 5 and 6: the sample 's4' has more than one group: 'x' in row 5 and 'y' in row 6",
        "rows 7 and 8: the subject 'p1' is in both the training and the test set",
        "row 9: there is no file beside",
        "row 10: a group cannot be named 'undefined'",
        "row 11: the set 'tset' is none of",
        "row 12: the set is train, but there is no group",
        "row 13: 'stray' stands beyond the last column",
        "groups names 'yy'",
        '[conditions."H50"] is not among',
        "no section [studdy]. Did you mean 'study'?",
        "key.csv, row 2: the sheet has no sample 's13'",
    ]
    assert [sum(part in problem for problem in problems) for part in expected] == [1] * len(
        problems
    )
    assert column(study, "file") == ["sound"]


def test_without_a_sheet_the_settings_problems_are_still_listed(tmp_path):
    write(tmp_path / "study.toml", "[studdy]")
    with pytest.raises(InputError, match=r"(?s)studdy.*no samples\.csv.*reportgen init"):
        load_study(tmp_path, [])


def test_a_missing_file_gets_the_nearest_name(tmp_path):
    folder = add_spectra(make_study(tmp_path, "file\ngone_1.csv\n"), "Gone-1.csv")
    assert "Did you mean 'Gone-1.csv'?" in problems_of(folder)[0]


def test_a_bruker_folder_and_its_fid_are_one_file(tmp_path):
    write_bruker(tmp_path / "0_A1/1/1SLin")
    write(tmp_path / "samples.csv", "file\n0_A1\n0_A1/1/1SLin/fid\n")
    assert "listed 2 times" in problems_of(tmp_path)[0]


def test_unlisted_files_and_spots_are_a_finding(tmp_path):
    add_spectra(tmp_path, "a.csv", "more/b.csv", "reports/001/tables/loo.csv")
    write_bruker(tmp_path / "0_A1/1/1SLin")
    write(tmp_path / "p.mzML", mzml({"a1": INTENSITY, "a2": INTENSITY}))
    write(tmp_path / "samples.csv", "file\na.csv\n0_A1\np.mzML#A1\n")
    study = loaded(tmp_path)
    assert column(study, "spot") == [None, None, "A1"]
    assert [(f.code, f.files) for f in study.findings] == [
        ("unlisted_files", ("more/b.csv", "p.mzML#a2"))
    ]


def test_a_test_label_that_no_training_sample_has_is_a_finding(tmp_path):
    study = loaded(make_study(tmp_path, "file,group,set\n1,cancer,\n2,cancr,test\n"))
    assert study.findings[0].message.endswith("Did you mean 'cancer'?")


def test_a_sheet_on_its_own(tmp_path):
    folder = make_study(tmp_path / "new", "file,sample,group,set\nb,s,x,test\na,s,x,test\n")
    rows = sheet_rows(folder / "samples.csv")
    assert [(r.path, r.sample, r.group) for r in rows] == [(folder / f, "s", "x") for f in "ab"]
    (folder / "a").unlink()
    with pytest.raises(InputError, match="row 3: there is no file a"):
        sheet_rows(folder / "samples.csv")


def test_a_restored_study_keeps_its_names_and_settings(tmp_path):
    add_spectra(tmp_path, "outside/a.csv")
    write(tmp_path / "samples.csv", "file\n../a.csv\n")
    files = {"../a.csv": {"name": "../a.csv", "stored_as": "outside/a.csv"}}
    restored = {"format_version": 1, "settings": {"study": {"seed": 9}}, "files": files}
    write(tmp_path / "restored.json", json.dumps(restored))
    assert located_files(tmp_path) == {"../a.csv": ("../a.csv", tmp_path / "outside/a.csv", None)}
    assert loaded(tmp_path).settings.study.seed == 9
    write(tmp_path / "restored.json", json.dumps(restored | {"format_version": 2}))
    with pytest.raises(InputError, match="newer reportgen"):
        loaded(tmp_path)
