"""Bundles of made-up runs: add, list, verify and restore."""

import errno
import json
import shutil
import zipfile
from datetime import date
from pathlib import Path

import bagit
import pytest

from reportgen.archive import restoring
from reportgen.errors import RunError
from reportgen.runs.bundles import verify_bundle
from reportgen.storage import bag
from reportgen.storage.hashing import hash_bytes, hash_file
from tests.bundles import archived, resealed, rezipped, unzipped
from tests.commands import reportgen
from tests.made_up_runs import add_run, files_in, make_study, revise, write_settings


def test_a_bundle_is_a_valid_bag_of_what_the_run_used(study, tmp_path):
    add_run(study)
    used = {name: c for name, c in files_in(study).items() if ".record" not in name}
    (study / "key.csv").write_text("sample,group\n")
    (study / "reports/002/draft.docx").write_text("not the run's")
    (study / ".env").write_text("private")
    folder = unzipped(archived(study), tmp_path)
    bagit.Bag(str(folder)).validate()
    held = files_in(folder / "data/study")
    assert held.pop("restored.json")
    earlier = {name for name in used if name.startswith("reports/001/")}
    left_out = earlier - {"reports/001/results.json"}
    assert held == {name: content for name, content in used.items() if name not in left_out}
    label = json.loads((folder / "data/bundle.json").read_text())
    assert (label["format_version"], label["run"], label["versions"]) == (2, 2, {"numpy": "2.1.0"})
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
        "reports/002/results.json",
        "reports/002/tables/test.csv",
    ]
    for name in changed:
        (study / name).write_bytes((study / name).read_bytes() + b"\n")
    (study / "commentary.md").unlink()
    (study / "reports/002/model.json").unlink()
    output = reportgen("archive", "add", study, expect=2)
    assert all(f"{study / name} has changed" in output for name in changed)
    assert "commentary.md has gone" in output and "model.json has gone" in output
    assert "8 problems" in output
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
    def pack_badly(payload, root, info, path):
        path.write_bytes(b"PK")
        if disk_says_so:
            raise OSError("No space left on device")
        return {
            name: hash_bytes(c) if isinstance(c, bytes) else hash_file(c)
            for name, c in payload.items()
        }

    monkeypatch.setattr(bag, "pack", pack_badly)
    reportgen("archive", "add", study, expect=1)
    assert list((study / "archive").iterdir()) == []


def listed(*arguments, **options):
    header, *rows = reportgen("archive", "list", *arguments, **options).splitlines()
    starts = [header.index(name) for name in header.split()]
    spans = list(zip(header.split(), starts, [*starts[1:], None], strict=True))
    return [{name: row[start:end].strip() for name, start, end in spans} for row in rows]


def test_list_shows_the_facilitys_archive_with_what_was_sent_and_corrected(
    study, tmp_path, profile
):
    assert "no [archive] folder" in reportgen("archive", "list", expect=2)
    profile(archive={"folder": str(tmp_path / "vault")})
    other = make_study(tmp_path / "other", client="Zürich AG", more='project = "P/2027 14"')
    archived(other)
    reportgen("send", study, "--mark-sent", "--to", "a@example.org")
    revise(study, about={"supersedes": 1, "reason": "Two labels were swapped."})
    archived(study)

    (theirs,) = listed("--client", "zurich")
    assert (theirs["project"], theirs["sent"], theirs["correction"]) == ("P/2027 14", "no", "-")
    assert Path(theirs["bundle"]).name.startswith("P-2027-14-serum-profiling-001-")
    first, second = listed("--client", "clinic")
    assert Path(first.pop("bundle")).name.startswith("example-clinic-serum-profiling-001-")
    assert first == {
        "study": "Serum profiling",
        "client": "Example Clinic",
        "project": "-",
        "date": "2026-03-01",
        "run": "001",
        "verdict": "difference",
        "fingerprint": "f1e2d3c4",
        "sent": f"{date.today()} to a@example.org",
        "correction": "superseded by 002",
    }
    assert second["sent"] == "no"
    assert second["correction"] == "supersedes 001: Two labels were swapped."
    (tmp_path / "vault/broken.zip").touch()
    output = reportgen("archive", "list", tmp_path / "vault", expect=1)
    assert "broken.zip is damaged" in output and output.count("f1e2d3c4") == 3


def test_a_run_is_archived_with_its_own_settings_after_they_are_edited(study, tmp_path):
    original = (study / "study.toml").read_bytes()
    write_settings(study, client="Another", more="[preprocessing]\nsnr = 9")
    held = files_in(unzipped(archived(study), tmp_path) / "data/study")
    assert held["study.toml"] == original
    assert json.loads(held["restored.json"])["settings"]["preprocessing"]["snr"] == 2


@pytest.mark.parametrize("exists", [False, True])
def test_a_restore_that_fills_the_disk_leaves_nothing(study, tmp_path, monkeypatch, exists):
    bundle, destination, blocks = archived(study), tmp_path / "new/back", bag.Bag.blocks
    if exists:
        destination.mkdir(parents=True)
    before = sorted(tmp_path.rglob("*"))

    def fill_up(self, name):
        # Until it is whole, nothing is to be seen: a kill at this point would leave no study.
        assert not list(destination.glob("[!.]*"))
        if name.endswith("study.toml"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return blocks(self, name)

    with monkeypatch.context() as patch:
        patch.setattr(restoring, "verify_bundle", lambda path: None)
        patch.setattr(bag.Bag, "blocks", fill_up)
        output = reportgen("archive", "restore", bundle, destination, expect=1)
    assert f"{destination}: the disk is full" in output and sorted(tmp_path.rglob("*")) == before
    reportgen("archive", "restore", bundle, destination)
    assert [path.name for path in destination.glob(".*")] == []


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
    (folder / "data/bundle.json").write_text('{"format_version": 3}')
    assert "newer reportgen" in reportgen("archive", "verify", resealed(folder), expect=2)


def test_a_restored_study_is_the_original_and_remembers_who_has_the_report(study, tmp_path):
    original = {name: c for name, c in files_in(study).items() if ".record" not in name}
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


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_bundle_and_log_still_open_and_prevent_a_second_mail(tmp_path, serve, version):
    # Each was written from the made-up study by the release of its format. Never write them again.
    stored = Path(__file__).parents[1] / f"stored/bundles/format_{version}"
    back, server = tmp_path / "back", serve()
    (bundle,) = stored.glob("*.zip")
    (row,) = listed(stored)
    assert row["fingerprint"] == "f1e2d3c4" and row["sent"].endswith("to a@example.org")
    assert "is intact" in reportgen("archive", "verify", bundle)
    reportgen("archive", "restore", bundle, back)
    shutil.copytree(stored, back / "archive")
    # Only the recipients are edited, and the bundle is known by its old name.
    settings = back / "study.toml"
    settings.write_text(settings.read_text().replace("b@example.org", "c@example.org"))
    assert "a@example.org already has" in reportgen("send", back)
    assert server.recipients == [["c@example.org"]]
    assert [path.name for path in back.glob("archive/*.zip")] == [bundle.name]
    settings.write_text(settings.read_text() + "\n[features]\ntolerance = 0.01\n")
    assert "features.tolerance went from auto to 0.01" in reportgen("send", back, expect=2)


def test_a_studys_bundles_are_listed_from_the_facilitys_archive(study, tmp_path, profile):
    profile(archive={"folder": str(tmp_path / "vault")})
    archived(make_study(tmp_path / "other", client="Other AG"))
    archived(study)
    for _ in range(2):
        revise(study, about={"supersedes": 1, "reason": "Swapped."})
        archived(study)
    rows = listed(study)
    assert [row["run"] for row in rows] == ["001", "002", "003"]
    assert rows[0]["correction"] == "superseded by 002 and 003"
