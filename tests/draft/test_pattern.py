"""`init` on trees of folders: --pattern, the patterns that it suggests, and days as batches."""

import re
from collections import Counter

import pytest

from tests.commands import reportgen
from tests.draft.test_init import add_spots
from tests.draft.test_paperwork import sheet
from tests.readers.spectrum_files import write, write_bruker
from tests.study.sheets import add_spectra, column, loaded

COURSE = [
    f"{group}/{day} (2x3)/{group}{mouse}.{well}.{shot}/0_E{well}"
    for group in ("CLP", "Sham")
    for day in ("D2", "D10")
    for mouse in (1, 12)
    for well in (1, 2)
    for shot in (1, 2)
]


def test_a_time_course_in_bruker_folders_needs_no_row_edited(tmp_path):
    add_spots(tmp_path, *COURSE, "QC/0_A1", "Calibration/0_A2")
    reportgen("init", tmp_path, "--pattern", "{group}/{visit} */{subject}.*")
    study = loaded(tmp_path)
    training = [row for row in study.rows if row.set == "train"]
    assert Counter((r.sample, r.subject, r.group, r.visit) for r in training) == {
        (f"{group}{mouse}_{day}", f"{group}{mouse}", group, day): 4
        for group in ("CLP", "Sham")
        for day in ("D2", "D10")
        for mouse in (1, 12)
    }
    assert study.visits == ("D2", "D10")
    assert [r.exclude or r.set for r in study.rows if r not in training] == [
        "a calibrant, by its name",
        "qc",
    ]


def test_without_a_pattern_the_shots_are_joined_and_the_visits_pointed_out(tmp_path):
    output = reportgen("init", add_spots(tmp_path, *COURSE))
    assert set(Counter(column(loaded(tmp_path), "sample")).values()) == {4}
    assert "The same names stand in several places (CLP1, CLP12, Sham1 and 1 more)" in output
    assert '--pattern "*/*/{subject}.*"' in output


@pytest.mark.parametrize("place", ["{name}/0_A{shot}", "{name}", "x/{name}"])
def test_wells_and_shots_in_the_names_of_bruker_folders(tmp_path, place):
    names = [(f"CLP{mouse}.1.{shot}", shot) for mouse in "345" for shot in "12"]
    add_spots(tmp_path, *(place.format(name=name, shot=shot) for name, shot in names), shots=2)
    reportgen("init", tmp_path)
    assert Counter(column(loaded(tmp_path), "sample")) == {"CLP3": 4, "CLP4": 4, "CLP5": 4}


@pytest.mark.parametrize(
    ("pattern", "file", "cells"),
    [
        ("{group}/{sample}", "x/P_1.csv", {"group": "x", "sample": "P_1"}),
        ("{group}\\{sample}.CSV", "x/0.5mg.csv", {"group": "x", "sample": "0.5mg"}),
        ("{sample}_?", "P_07_1.csv", {"sample": "P_07"}),
        ("{sample}_{sample}_", "P_07_long.csv", {"sample": "P_07"}),
        ("{plate}-{well}", "Mo-b07 x.csv", {"batch": "Mo", "sample": "Mo_b07"}),
        ("{group+subject}/{subject}", "x/1.csv", {"group": "x", "subject": "x_1"}),
        ("{Cage}/{Mouse} {sex}", "c1/m2 F.csv", {"Cage": "c1", "subject": "m2", "sex": "F"}),
    ],
)
def test_what_a_pattern_takes(tmp_path, pattern, file, cells):
    reportgen("init", add_spectra(tmp_path, file), "--pattern", pattern)
    assert sheet(tmp_path, *cells) == [tuple(cells.values())]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{grop}/*", "Did you mean 'group'?"),
        ("*/*", "names no role"),
        ("{group}/{sample}_*", "does not fit 1 spectrum of 2: y/b.csv"),
    ],
)
def test_a_pattern_that_does_not_fit_writes_nothing(tmp_path, pattern, message):
    add_spectra(tmp_path, "x/a_1.csv", "y/b.csv")
    assert message in reportgen("init", tmp_path, "--pattern", pattern, expect=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x", "y"]


@pytest.mark.parametrize(
    ("groups", "found"),
    [
        ("control test", [("control", "train"), ("test", "train")]),
        ("a b test", [("a", "train"), ("b", "train"), ("", "test")]),
    ],
)
def test_a_folder_named_test_is_a_set_only_beside_two_groups(tmp_path, groups, found):
    add_spectra(tmp_path, *(f"{group}/{i}.csv" for i, group in enumerate(groups.split())))
    reportgen("init", tmp_path, "--pattern", "{group}/{sample}")
    assert sheet(tmp_path, "group", "set") == found


def test_a_pattern_finds_the_plate_and_well_for_a_map(tmp_path):
    add_spectra(tmp_path, "run B2/T01 A1.csv", "run B2/T02 A1.csv")
    write(tmp_path / "map.csv", "plate,well,sample\nT1,A1,a\nT2,A1,b\nT1,B2,c\n")
    reportgen("init", tmp_path, "--plate-map", "map.csv", "--pattern", "*/{batch} {well}")
    assert sheet(tmp_path, "sample", "batch") == [("a", "T1"), ("b", "T2")]


@pytest.mark.parametrize(
    "form", ["P{0}{1}.csv", "g/P_{0}_spot-{1}.csv", "P{0}/{1}.csv", "P{0} {1} x{0}{1}.csv"]
)
def test_the_suggested_pattern_makes_the_replicates(tmp_path, form):
    add_spectra(tmp_path, *(form.format(i, spot) for i in range(10, 16) for spot in "xyz"))
    (pattern,) = re.findall(r'--pattern "(.*?)", which makes 6', reportgen("init", tmp_path))
    (tmp_path / "samples.csv").unlink()
    reportgen("init", tmp_path, "--pattern", pattern)
    assert list(Counter(sheet(tmp_path, "sample")).values()) == [3] * 6


def test_nothing_is_suggested_for_a_numbered_series(tmp_path):
    add_spectra(tmp_path, *(f"{g}/{g}_{i:03}.csv" for g in ("x", "y") for i in range(30)))
    assert "--pattern" not in reportgen("init", tmp_path)


def acquire(folder, *times, first=0):
    for i, time in enumerate(times, first):
        write_bruker(folder / f"0_A{i + 1}/1/1SLin", AQ_DATE=f"<2024-03-{time}:00.000+01:00>")


@pytest.mark.parametrize(
    ("times", "batches"),
    [
        (["01T09:00", "01T17:00", "04T09:00", "04T09:01"], ["2024-03-01"] * 2 + ["2024-03-04"] * 2),
        (["01T23:58", "01T23:59", "02T00:00", "02T00:01"], [None] * 4),
        (["01T09:00", "02T09:00", "03T09:00", "04T09:00"], [None] * 4),
    ],
    ids=["two days", "past midnight", "a sample a day"],
)
def test_days_are_batches(tmp_path, times, batches):
    acquire(tmp_path, *times)
    reportgen("init", tmp_path)
    assert column(loaded(tmp_path), "batch") == batches


def test_a_second_day_makes_a_batch_of_the_first(tmp_path):
    acquire(tmp_path, "01T09:00", "01T09:01")
    reportgen("init", tmp_path)
    acquire(tmp_path, "08T09:00", "08T09:01", first=2)
    reportgen("init", tmp_path, "--update")
    assert column(loaded(tmp_path), "batch") == ["2024-03-01"] * 2 + ["2024-03-08"] * 2
