"""Each trace of a deleted run is enough alone; and another study's runs are not this one's."""

import shutil

import pytest

from reportgen.runs.earlier import find_earlier_runs
from tests.bundles import archived
from tests.commands import reportgen
from tests.made_up_runs import add_run, make_study, write_settings, write_spectra


def found(study):
    earlier = find_earlier_runs(study, [])
    return [run.number for run in earlier.own], earlier.deleted, earlier.lost, earlier.next_number


def delete(study, *names):
    for name in names:
        shutil.rmtree(study / name) if (study / name).is_dir() else (study / name).unlink()


@pytest.mark.parametrize(
    ("traces", "expected"),
    [
        (["reports/.record"], ([1, 2], (2,), [], 3)),
        (["archive"], ([1, 2], (2,), [], 3)),
        (["sent.jsonl"], ([1], (2,), [2], 3)),
        ([], ([1], (), [], 2)),
    ],
)
def test_the_last_run_is_deleted(study, traces, expected):
    add_run(study)
    reportgen("send", study)
    delete(study, "reports/002", *{"reports/.record", "archive", "sent.jsonl"} - {*traces})
    assert found(study) == expected


def test_a_damaged_bundle_still_holds_its_number(study):
    add_run(study)
    archived(study).write_bytes(b"")
    delete(study, "reports/002", "reports/.record")
    assert found(study) == ([1], (2,), [2], 3)


def test_a_run_that_a_later_one_read_is_not_lost(study):
    add_run(study)
    delete(study, "reports/001", "reports/.record")
    assert found(study) == ([2], (1,), [], 3)


def test_the_facilitys_archive_is_searched_for_this_study_alone(study, tmp_path, profile):
    profile(archive={"folder": str(tmp_path / "vault")})
    add_run(study)
    archived(study)
    namesake = make_study(tmp_path / "namesake", client="Another Clinic")
    assert found(namesake) == ([1], (), [], 2)
    for _ in range(2):
        add_run(namesake)
    archived(namesake)
    delete(study, "reports")
    assert found(study) == ([1, 2], (1, 2), [], 3)
    write_spectra(study, height=7)
    assert found(study) == ([], (), [], 1)


def test_a_deleted_run_is_archived_with_the_next_one(study, tmp_path):
    add_run(study)
    delete(study, "reports/002")
    add_run(study)
    reportgen("archive", "restore", archived(study), tmp_path / "back")
    assert found(tmp_path / "back") == ([1, 2, 3], (), [], 4)


@pytest.mark.parametrize(
    ("heading", "height", "own"),
    [
        ({"client": "Another Clinic"}, 7, []),
        ({"title": "Another study"}, 7, []),
        ({"client": "Another Clinic", "title": "Another study"}, 1, [1]),
        ({"client": "example  clinic"}, 7, [1]),
    ],
)
def test_another_study_has_another_heading_and_other_spectra(study, heading, height, own):
    write_settings(study, **heading)
    write_spectra(study, height)
    assert found(study) == (own, (), [], 2)


def test_another_studys_runs_are_not_missed_when_they_are_cleared_away(study):
    write_settings(study, client="Another Clinic")
    write_spectra(study, height=7)
    add_run(study)
    delete(study, "reports/001", "reports/.record")
    assert found(study) == ([2], (), [], 3)
