import errno
import re
from collections import Counter
from unittest import mock

import pytest

from reportgen import InputError
from reportgen.draft.paths import rows_for_paths
from reportgen.study.config import load_settings
from reportgen.study.settings import Settings
from tests.commands import reportgen
from tests.readers.spectrum_files import INTENSITY, lines, mzml, write, write_bruker
from tests.study.sheets import add_spectra, column, loaded


def drafted(folder, *options):
    reportgen("init", folder, *options)
    study = loaded(folder)
    assert study.findings == ()
    return study


def add_spots(folder, *spots, shots=1):
    for spot in spots:
        for shot in range(1, shots + 1):
            write_bruker(folder / spot / str(shot) / "1SLin")
    return folder


def test_groups_and_sets_come_from_folders(tmp_path):
    folders = ["Blanks", "Blinded samples/cancer", "QC_pool", "testis", "train/cancer"]
    add_spectra(tmp_path, *(f"raw/{name}/{i}.csv" for i, name in enumerate(folders)))
    output = reportgen("init", add_spectra(tmp_path, "raw/train/cancer/5.csv"))
    study = loaded(tmp_path)
    assert column(study, "set") == ["blank", "test", "qc", "train", "train", "train"]
    assert column(study, "group") == [None, None, None, "testis", "cancer", "cancer"]
    assert study.test_labels == {}
    assert "Groups: cancer (2 samples) and testis (1 sample)" in output


@pytest.mark.parametrize(
    ("files", "samples"),
    [
        (["a(1).csv", "a(2).csv", "b (1).txt.gz", "b.txt.gz"], ["a", "a", "b", "b"]),
        (["p1_rep1.csv", "p1_rep2.csv", "p2-R1.csv"], ["p1", "p1", "p2"]),
        (["S1_spot1.csv", "S1_spot2_shot1.csv"], ["S1", "S1"]),
        ([f"CLP{i}.1.{shot}.txt" for i in "345" for shot in "12"], [f"CLP{i}" for i in "334455"]),
        (["patient_1.csv", "patient_2.csv"], ["patient_1", "patient_2"]),
        ([f"P{i}_{r}.csv" for i in range(5) for r in "12"], [f"P{i // 2}" for i in range(10)]),
        ([f"cancer ({i}).csv" for i in range(6)], [f"cancer ({i})" for i in range(6)]),
        (["x/a(1).csv", "x/a(2).csv", "y/a(1).csv"], ["a [1]", "a [1]", "a [2]"]),
        (["a.csv", "a.txt", "b(1).csv"], ["a [1]", "a [2]", "b"]),
        (["# 1.csv", "-80.csv", "007.csv", "=1+1(1).csv"], ["-80", "# 1", "007", "=1+1"]),
    ],
)
def test_samples_come_from_replicate_suffixes(tmp_path, files, samples):
    assert column(drafted(add_spectra(tmp_path, *files)), "sample") == samples


def test_bruker_spots_below_groups_are_the_samples(tmp_path):
    study = drafted(add_spots(tmp_path, "a/0_A1", "a/0_A2", "b/0_A1", shots=2))
    assert Counter(column(study, "sample")) == {"a_A1": 2, "a_A2": 2, "b_A1": 2}
    assert study.groups == ("a", "b")


def test_the_folder_above_bruker_spots_is_the_sample(tmp_path):
    spots = ["a/p1/0_A1", "a/p1/0_A2", "b/p2/0_A3", "test/p3/0_A4", "test/p3/0_A5"]
    study = drafted(add_spots(tmp_path, *spots, shots=2))
    assert Counter(column(study, "sample")) == {"p1": 4, "p2": 2, "p3": 4}
    assert study.groups == ("a", "b")


def test_bruker_sample_folders_without_groups(tmp_path):
    study = drafted(add_spots(tmp_path, "p1/0_A1", "p1/0_A2", "p2/0_A3", "p2/0_A4"))
    assert (column(study, "sample"), study.groups) == (["p1", "p1", "p2", "p2"], ())


def test_each_spot_of_a_plate_gets_a_row(tmp_path):
    write(tmp_path / "plate.mzML", mzml({"a1": INTENSITY, "a2": INTENSITY}))
    assert column(drafted(tmp_path), "file") == ["plate.mzML#a1", "plate.mzML#a2"]


def test_plates_are_batches_and_not_groups(tmp_path):
    files = ["Plate 1/x/1.csv", "Plate 1/y/2.csv", "data_predict/3.csv", "plate2/x/4.csv"]
    study = drafted(add_spectra(tmp_path, *files))
    assert [(row.batch, row.group, row.set) for row in study.rows] == [
        ("Plate 1", "x", "train"),
        ("Plate 1", "y", "train"),
        (None, None, "test"),
        ("plate2", "x", "train"),
    ]


@pytest.mark.parametrize(("other", "groups"), [("Sham", ("Sham", "CLP")), ("II", ())])
def test_names_give_groups_only_if_one_is_a_control(tmp_path, other, groups):
    files = [f"serum {group}{i}.csv" for group in ("CLP", other) for i in range(3)]
    assert drafted(add_spectra(tmp_path, *files)).groups == groups


TABLE = (
    "name,Class,age,2001.5,2500.2,3100.7,4200.1\na,x,50,1,2,3,4\nb,y,60,2,3,4,1\nc,y,70,3,4,1,2\n"
)


def test_a_peak_table_brings_its_columns_and_its_test_is_not_blind(tmp_path):
    write(tmp_path / "t.csv", TABLE)
    output = reportgen("init", tmp_path, "--test", "c")
    assert "a row a spectrum" in output
    assert "not blind" in output
    assert (tmp_path / "samples.csv").read_text().splitlines() == [
        "file,sample,group,set,age",
        "t.csv#a,a,x,train,50",
        "t.csv#b,b,y,train,60",
        "t.csv#c,c,y,test,70",
    ]


def test_a_table_that_needs_answers_is_named_and_the_answers_are_kept(tmp_path):
    rows = (f"{i},{900.25 + 70 * i},{i + 5},{i + 6},{i + 7},{i + 8}\n" for i in range(9))
    write(tmp_path / "t.csv", "no,ion,a:area,a:height,b:area,b:height\n" + "".join(rows))
    assert "t.csv: " in reportgen("init", tmp_path, expect=2)
    study = drafted(tmp_path, "--across", "samples", "--values", "*:area", "--mz", "ion")
    assert len(study.rows) == 2
    assert dict(study.settings.table) == {"across": "samples", "values": ("*:area",), "mz": "ion"}


def test_a_list_of_a_tables_rows_gains_the_file_column(tmp_path):
    write(tmp_path / "t.csv", TABLE)
    sheet = write(tmp_path / "samples.csv", "group,spectrum\nx,b\ny,a\n")
    reportgen("init", tmp_path)
    assert sheet.read_text() == "group,spectrum,file\nx,b,t.csv#b\ny,a,t.csv#a\n"


def test_profiles_are_taken_where_tables_and_second_exports_lie_beside_them(tmp_path):
    write(tmp_path / "t.csv", TABLE)
    for name in ("a.csv", "a.txt", "b.csv", "b.txt", "c.csv", "c.txt", "d.csv"):
        write(tmp_path / name, lines())
    output = reportgen("init", tmp_path)
    assert "left out the peak tables" in output
    assert "second exports" in output
    study = loaded(tmp_path)
    assert (column(study, "file"), study.findings) == ([f"{s}.csv" for s in "abcd"], ())


def test_scans_of_one_spot_are_one_sample_with_or_without_init(tmp_path):
    for name in "abcd":
        text = mzml({"scan=1": INTENSITY, "scan=2": INTENSITY})
        write(tmp_path / f"{name}.mzML", re.sub(r' spotID="[^"]*"', "", text))
    study = drafted(tmp_path)
    assert column(study, "sample") == list("aabbccdd")
    write(tmp_path / "samples.csv", "\n".join(["file", *column(study, "file")]))
    assert list(Counter(column(loaded(tmp_path), "subject")).values()) == [2] * 4


def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch):
    full = OSError(errno.ENOSPC, "No space left on device")
    add_spectra(tmp_path, "a.csv")
    monkeypatch.setattr("os.fsync", mock.Mock(side_effect=[None, full]))
    assert "the disk is full" in reportgen("init", tmp_path, expect=1)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_globs_name_more_test_spectra(tmp_path):
    add_spectra(tmp_path, "a/1.csv", "a/new(1).csv", "a/new(2).csv", "b/2.csv", "later/3.csv")
    assert "matches no spectrum" in reportgen("init", tmp_path, "--test", "nil*", expect=2)
    study = drafted(tmp_path, "--test", "a/*(1).csv", "--test", "later")
    assert column(study, "set") == ["train", "test", "test", "train", "test"]


def test_nothing_is_overwritten(tmp_path):
    settings = write(add_spectra(tmp_path, "a.csv") / "study.toml", "# mine")
    write(tmp_path / "ages.xlsx", bytes(9))
    assert "Left out ages.xlsx: holds no columns of m/z" in reportgen("init", tmp_path)
    sheet = write(tmp_path / "samples.csv", "mine too")
    assert "never overwritten" in reportgen("init", tmp_path, expect=2)
    assert (settings.read_text(), sheet.read_text()) == ("# mine", "mine too")


def test_a_folder_without_spectra_gets_no_files(tmp_path):
    assert "no spectra here" in reportgen("init", tmp_path, expect=2)
    assert list(tmp_path.iterdir()) == []


def test_the_commented_settings_are_valid_and_show_the_real_defaults(tmp_path):
    assert drafted(add_spectra(tmp_path, "a.csv")).settings == Settings()
    text = (tmp_path / "study.toml").read_text()
    defaults = re.sub(r"(?s)# For example.*?(\n\n|$)", "", text)
    for source, are_defaults in ((defaults, True), (text, False)):
        write(tmp_path / "study.toml", re.sub(r"(?m)^# (?=\w+ = )", "", source))
        assert (load_settings(tmp_path) == Settings()) == are_defaults


def test_paths_to_call_never_merge_namesakes(tmp_path):
    add_spectra(tmp_path, "x/a.csv", "y/a.csv", "y/b(1).csv", "y/b(2).csv")
    add_spots(tmp_path, "z/0_A1", shots=2)
    rows = rows_for_paths(
        [tmp_path / "x/a.csv", tmp_path / "y", tmp_path / "z", tmp_path / "y/a.csv"]
    )
    assert [row.sample for row in rows] == ["x/a.csv", "y/a.csv", "b", "b", "z_A1", "z_A1"]
    assert [row.file for row in rows_for_paths([tmp_path / "x/a.csv"])] == ["a.csv"]
    with pytest.raises(InputError, match="gone: there is no such file"):
        rows_for_paths([tmp_path / "gone"])


@pytest.mark.parametrize(
    ("name", "samples", "replicates"),
    [("species-bruker", 32, 3), ("camassclass-imac", 20, 2), ("fiedler2009-subset", 8, 2)],
)
def test_public_studies(public_data, name, samples, replicates):
    study = drafted(public_data(name) / "spectra")
    assert list(Counter(column(study, "sample")).values()) == [replicates] * samples
