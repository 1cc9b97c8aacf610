"""Bundles of made-up runs: add, list, verify and restore."""

import json
import shutil
import zipfile
from pathlib import Path

import bagit
import pytest

from reportgen.archive import bag
from reportgen.archive.bundle import verify_bundle
from reportgen.errors import RunError
from reportgen.hashing import hash_file
from tests.commands import reportgen
from tests.delivery.bundles import archived, resealed, rezipped, unzipped
from tests.delivery.made_up import add_run, files_in, make_study


def test_a_bundle_is_a_valid_bag_of_what_the_run_used(study, tmp_path):
    add_run(study)
    used = files_in(study)
    (study / "key.csv").write_text("sample,group\n")
    (study / ".env").write_text("private")
    folder = unzipped(archived(study), tmp_path)
    bagit.Bag(str(folder)).validate()
    held = files_in(folder / "data/study")
    assert held.pop("restored.json")
    earlier = {name for name in used if name.startswith("reports/001/")}
    left_out = earlier - {"reports/001/results.json"}
    assert held == {name: content for name, content in used.items() if name not in left_out}
    label = json.loads((folder / "data/bundle.json").read_text())
    assert (label["format_version"], label["run"], label["versions"]) == (1, 2, {"numpy": "2.1.0"})
    assert label["settings"]["preprocessing"]["snr"] == 2


def test_a_bundle_holds_nothing_of_the_mail_account(study, serve, tmp_path):
    serve()
    held = b"".join(files_in(unzipped(archived(study), tmp_path)).values())
    assert b"ssword-8d1f" not in held and b"lab@example.org" not in held


def test_every_changed_input_is_named_and_nothing_is_written(study):
    add_run(study)
    changed = [
        "samples.csv",
        "spectra/a 1.csv",
        "reports/001/results.json",
        "reports/002/report.pdf",
    ]
    for name in changed:
        (study / name).write_bytes((study / name).read_bytes() + b"\n")
    (study / "commentary.md").unlink()
    output = reportgen("archive", "add", study, expect=2)
    assert all(f"{study / name} has changed" in output for name in changed)
    assert "commentary.md has gone" in output and "5 problems" in output
    assert not (study / "archive").exists()


def test_a_copy_whose_sheet_leads_to_the_original_spectra_is_refused(tmp_path):
    study = make_study(tmp_path / "study")
    (study / "samples.csv").write_text(f"file\n{study / 'spectra/a 1.csv'}\n")
    (study / "spectra/ü%.csv").unlink()
    add_run(study)
    copy = shutil.copytree(study, tmp_path / "copy")
    assert "no longer leads to spectra/a 1.csv" in reportgen("archive", "add", copy, expect=2)
    archived(study)


def test_a_bundle_is_never_overwritten(study):
    bundle = archived(study)
    written = bundle.stat()
    assert archived(study).stat().st_mtime_ns == written.st_mtime_ns
    bundle.write_bytes(b"damaged")
    assert "never overwritten" in reportgen("archive", "add", study, expect=1)
    assert bundle.read_bytes() == b"damaged"


@pytest.mark.parametrize("disk_says_so", [True, False])
def test_a_bundle_that_was_written_badly_never_appears(study, monkeypatch, disk_says_so):
    def pack_badly(folder, info, path):
        path.write_bytes(b"PK")
        if disk_says_so:
            raise OSError("No space left on device")

    monkeypatch.setattr(bag, "pack", pack_badly)
    reportgen("archive", "add", study, expect=1)
    assert list((study / "archive").iterdir()) == []


def test_list_shows_the_studies_of_a_shared_archive(study, tmp_path, profile):
    profile(archive={"folder": str(tmp_path / "vault")})
    other = make_study(tmp_path / "other")
    add_run(other, title="other")
    for folder in (other, study):
        reportgen("archive", "add", folder)
    header, first, second = reportgen("archive", "list", tmp_path / "vault").splitlines()
    assert header.split() == ["study", "client", "date", "run", "verdict", "fingerprint", "bundle"]
    expected = "Serum profiling Example Clinic 2026-03-01 001 difference f1e2d3c4 "
    assert " ".join(first.split()).startswith(expected) and second.startswith("other ")
    (tmp_path / "vault/broken.zip").touch()
    output = reportgen("archive", "list", tmp_path / "vault", expect=1)
    assert "broken.zip is damaged" in output and first in output


def test_list_takes_a_study_too(study):
    assert "no bundle" in reportgen("archive", "list", study)
    assert archived(study).name in reportgen("archive", "list", study)


def test_verify_names_all_changed_missing_and_added_files(study, tmp_path):
    folder = unzipped(archived(study), tmp_path)
    assert "is intact" in reportgen("archive", "verify", rezipped(folder))
    (folder / "data/study/spectra/ü%.csv").write_text("1000,3\n1001,5\n")
    (folder / "bag-info.txt").write_text("Bagging-Date: 2020-01-01\n")
    (folder / "data/study/commentary.md").unlink()
    (folder / "data/study/key.csv").touch()
    (folder / "notes.txt").touch()
    (folder.parent / "beside.txt").touch()
    output = reportgen("archive", "verify", rezipped(folder), expect=1)
    assert sorted(line.strip() for line in output.splitlines()[1:]) == [
        "added: beside.txt",
        "added: data/study/key.csv",
        "added: notes.txt",
        "changed: bag-info.txt",
        "changed: data/study/spectra/ü%.csv",
        "missing: data/study/commentary.md",
    ]


def test_a_byte_changed_anywhere_is_noticed(study):
    bundle = archived(study)
    intact = bundle.read_bytes()
    for place in [*range(0, len(intact), 23), *range(len(intact) - 125, len(intact))]:
        bundle.write_bytes(intact[:place] + bytes([intact[place] ^ 0x60]) + intact[place + 1 :])
        with pytest.raises(RunError, match="is damaged"):
            verify_bundle(bundle)


def test_verify_tells_a_wrong_path_from_a_cut_file(study):
    bundle = archived(study)
    reportgen("archive", "verify", study / "absent.zip", expect=2)
    bundle.write_bytes(bundle.read_bytes()[:-500])
    assert "is damaged" in reportgen("archive", "verify", bundle, expect=1)


def test_a_bundle_of_a_newer_format_is_refused(study, tmp_path):
    folder = unzipped(archived(study), tmp_path)
    (folder / "data/bundle.json").write_text('{"format_version": 2}')
    assert "newer reportgen" in reportgen("archive", "verify", resealed(folder), expect=2)


def test_a_restored_study_is_the_original_and_remembers_who_has_the_report(study, tmp_path):
    original = files_in(study)
    reportgen("send", study, "--mark-sent")
    reportgen("archive", "restore", archived(study), tmp_path / "back")
    assert files_in(tmp_path / "back").items() >= original.items()
    assert "already has the report" in reportgen("send", tmp_path / "back")


def test_restore_needs_an_empty_destination(study):
    bundle, before = archived(study), files_in(study)
    assert "is not empty" in reportgen("archive", "restore", bundle, study, expect=2)
    assert files_in(study) == before


@pytest.mark.parametrize("escape", ["../escaped.txt", "{tmp_path}/escaped.txt"])
def test_restore_writes_nowhere_but_its_destination(study, tmp_path, escape):
    name = f"data/study/{escape.format(tmp_path=tmp_path.as_posix())}"
    folder = unzipped(archived(study), tmp_path)
    with (folder / "manifest-sha256.txt").open("a") as manifest:
        manifest.write(
            f"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855  {name}\n"
        )
    (folder / "tagmanifest-sha256.txt").write_text("")
    for tag in ("bagit.txt", "bag-info.txt", "manifest-sha256.txt"):
        with (folder / "tagmanifest-sha256.txt").open("a") as manifest:
            manifest.write(f"{hash_file(folder / tag)} {tag}\n")
    bundle = rezipped(folder)
    with zipfile.ZipFile(bundle, "a") as archive:
        archive.writestr(f"{folder.name}/{name}", "")
    assert "outside" in reportgen("archive", "restore", bundle, tmp_path / "back", expect=1)
    assert not (tmp_path / "escaped.txt").exists() and not (tmp_path / "back").exists()


def test_a_bundle_and_log_of_format_1_still_open(tmp_path):
    # Written by reportgen 0.1.0 from the made-up study. Never write them again.
    stored = Path(__file__).with_name("format_1")
    (bundle,) = stored.glob("*.zip")
    assert "f1e2d3c4" in reportgen("archive", "list", stored)
    reportgen("archive", "restore", bundle, tmp_path / "back")
    assert "a@example.org already has" in reportgen("send", tmp_path / "back", "--dry-run")
