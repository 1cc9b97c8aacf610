"""Which run may be exported, and what becomes of the files in the folder."""

import errno
import shutil
from pathlib import Path
from unittest import mock

import docx
import numpy as np
import pytest
from lxml import etree
from PIL import Image

from reportgen.report.export import folder as export_folder
from tests.commands import reportgen, run_without_report
from tests.made_up_runs import files_in
from tests.studies import LDA, two_groups

SETTINGS = '[study]\nclient = "Acme"\n[report]\nsections = ["summary"]\n' + LDA


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = two_groups(tmp_path_factory.mktemp("export") / "cohort", n=6).write(SETTINGS)
    reportgen("run", study, "--no-pdf")
    return study


@pytest.fixture
def study(original, tmp_path, monkeypatch):
    monkeypatch.setattr(export_folder, "DPI", 20)
    return shutil.copytree(original, tmp_path / "cohort")


def export(study, *options, expect=0):
    return reportgen("export", study, "--out", study.parent / "paper", *options, expect=expect)


def test_export_writes_word_the_workbook_and_figures_at_600_dpi(original, tmp_path):
    out = tmp_path / "new" / "paper"
    assert "report 001" in reportgen("export", original, "--out", out)
    assert docx.Document(out / "report.docx").core_properties.title == "cohort"
    assert files_in(out)["results.xlsx"] == (original / "reports/001/results.xlsx").read_bytes()
    png, svg = sorted(out.glob("figures/01*"))
    assert "disease" in etree.parse(svg).xpath("//*[local-name()='text']/text()")
    picture = Image.open(png)
    assert picture.info["dpi"] == pytest.approx((600, 600), abs=0.1)
    assert picture.width == pytest.approx(600 * 174 / 25.4, abs=5)
    # The group's name is drawn left of the first axis.
    assert np.asarray(picture)[:, :200].min() < 100


def test_a_second_export_replaces_only_what_nobody_has_edited(study, tmp_path):
    out, page = tmp_path / "paper", study / "reports/001/report.html"
    export(study)
    (out / "figures" / "mine.svg").write_text("mine")
    page.write_bytes(page.read_bytes().replace(b'id="figure-', b'id="figure-../new-'))
    export(study, "--run", 1)
    assert {path.name[2:10] for path in out.glob("figures/*")} == {"----new-", "ne.svg"}

    (out / "report.docx").write_bytes(b"a day of edits")
    assert "overwrite report.docx" in export(study, "--run", 1, expect=2)
    assert (out / "report.docx").read_bytes() == b"a day of edits"


def test_a_full_disk_or_an_open_file_spoils_neither_the_last_export_nor_the_next(study, tmp_path):
    export(study)
    before = files_in(tmp_path / "paper")
    (study / "commentary.md").write_text("Revised.")
    reportgen("run", study, "--no-pdf")
    with mock.patch("os.fsync", side_effect=[None, None, OSError(errno.ENOSPC, "No space")]):
        assert "disk is full" in export(study, expect=1)
    assert files_in(tmp_path / "paper") == before

    def unless_open(path, target, rename=Path.replace):
        if target.name == "results.xlsx":
            raise PermissionError(errno.EACCES, "In use")
        rename(path, target)

    with mock.patch("pathlib.Path.replace", unless_open):
        export(study, expect=1)
    export(study)


@pytest.mark.parametrize("options", [(), ("--run", 1)])
def test_the_report_of_another_client_or_study_is_never_exported(study, tmp_path, options):
    (study / "study.toml").write_text(SETTINGS.replace("Acme", "Beta"))
    assert "made for Acme" in export(study, *options, expect=2)
    other = two_groups(study.rename(tmp_path / "next"), n=6, seed=1).write(SETTINGS)
    assert "of another study (cohort for Acme)" in export(other, *options, expect=2)
    assert not (tmp_path / "paper").exists()


def test_an_outdated_report_is_exported_only_by_its_number_and_with_the_reason(study):
    (study / "commentary.md").write_text("Revised.")
    assert "commentary.md was added" in export(study, expect=2)
    run_without_report(study, "--supersedes", 1, "--reason", "A swap.")
    said = export(study, "--run", 1)
    assert "Warning: Report 001 is out of date" in said and "Run 002 supersedes it" in said


def test_spectra_that_were_moved_away_are_not_missed(study):
    shutil.rmtree(study / "spectra")
    assert "Warning" not in export(study)


def test_what_cannot_be_exported_is_refused_with_the_reason(study, tmp_path):
    assert "no run 7. It has 1" in export(study, "--run", 7, expect=2)
    assert "holds no run" in export(tmp_path / "nothing", expect=2)
    assert "never changed" in reportgen("export", study, "--out", study / "reports/001", expect=2)
    (study / "reports/001/report.html").write_text("")
    assert "cannot be exported" in export(study, "--run", 1, expect=2)
    (study / "reports/001/report.html").unlink()
    assert "has no report.html" in export(study, "--run", 1, expect=2)
    assert not (tmp_path / "paper").exists()
