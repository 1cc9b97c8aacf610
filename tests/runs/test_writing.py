import errno
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from reportgen import driver
from tests.commands import reportgen, run_without_report
from tests.studies import QUICK, read_results, two_groups


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def numbered(folder):
    return sorted(path.name for path in (folder / "reports").glob("[0-9]*"))


@pytest.fixture(scope="module")
def run_once(tmp_path_factory):
    study = two_groups(tmp_path_factory.mktemp("once"), n=3, points=2000).write(QUICK)
    reportgen("run", study, "--no-pdf")
    return study


@pytest.fixture
def folder(run_once, tmp_path):
    return shutil.copytree(run_once, tmp_path / "study")


def test_a_full_disk_leaves_no_trace(folder, monkeypatch):
    before, write_bytes = contents(folder), Path.write_bytes

    def fill_up(path, data):
        if path.name == "features.csv":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert f"{folder / 'reports'}: the disk is full" in reportgen(
        "run", folder, "--no-pdf", expect=1
    )
    assert contents(folder) == before


def test_a_killed_run_leaves_no_run_and_its_remains_are_cleared_later(folder):
    before = contents(folder / "reports/001")
    script = (
        "import os, sys, reportgen, reportgen.driver as driver;"
        "driver.notes_bytes = lambda *_: os._exit(9); reportgen.run(sys.argv[1], pdf=False)"
    )
    assert subprocess.run([sys.executable, "-c", script, folder], check=False).returncode == 9
    assert numbered(folder) == ["001"] and contents(folder / "reports/001") == before
    (remains,) = (folder / "reports").glob(".unfinished-*")
    os.utime(remains, (0, 0))
    run_without_report(folder)
    assert numbered(folder) == ["001", "002"] and not remains.exists()


def test_a_run_that_is_overtaken_takes_the_next_number(folder, monkeypatch):
    write_report = driver.write_report

    def overtaken(*arguments, **options):
        monkeypatch.undo()
        driver.run(folder, pdf=False)
        overtaken.theirs = contents(folder / "reports/002")
        return write_report(*arguments, **options)

    monkeypatch.setattr(driver, "write_report", overtaken)
    assert driver.run(folder, pdf=False).number == 3
    assert numbered(folder) == ["001", "002", "003"]
    assert contents(folder / "reports/002") == overtaken.theirs
    assert list(read_results(folder)["provenance"]["earlier_runs"]) == ["001", "002"]


def test_a_disk_that_is_nearly_full_is_named_before_the_spectra_are_read(folder, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
    monkeypatch.setattr("reportgen.stages.intake.read_study", None)
    assert f"{folder / 'reports'}: the disk is too full" in reportgen("run", folder, expect=1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a disk that is always full")
def test_a_full_temporary_folder_is_named(folder, monkeypatch):
    full = SimpleNamespace(
        TemporaryFile=partial(open, "/dev/full", "wb"), gettempdir=tempfile.gettempdir
    )
    monkeypatch.setattr("reportgen.storage.scratch.tempfile", full)
    output = reportgen("run", folder, expect=1)
    assert f"{tempfile.gettempdir()} (TMPDIR can name another): the disk is full" in output


def test_a_correction_is_recorded_and_the_changes_go_to_the_analyst_alone(folder):
    for options in (["--supersedes", 1], ["--reason", "x"], ["--supersedes", 2, "--reason", "x"]):
        assert "--supersedes" in reportgen("run", folder, *options, expect=2)
    (folder / "study.toml").write_text(QUICK + "[preprocessing]\nsnr = 3\n")
    output = reportgen("run", folder, "--no-pdf", "--supersedes", 1, "--reason", "Noisy peaks.")
    about, run = read_results(folder)["run"], folder / "reports/002"
    assert (about["supersedes"], about["reason"]) == (1, "Noisy peaks.")
    files = {
        p.relative_to(run).as_posix(): hashlib.sha256(c).hexdigest()
        for p, c in contents(run).items()
    }
    assert files.pop("results.json") and about["files"] == files
    change, page = "preprocessing.snr went from 2 to 3", (run / "report.html").read_text("utf-8")
    assert change in output and change in (run / "notes.txt").read_text("utf-8")
    assert change not in page and "Noisy peaks." in page
