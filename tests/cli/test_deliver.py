"""Real analyses, from `run` to the mailbox and to the rerun."""

import json
import shutil

import pandas as pd
import pytest

from reportgen.archive.contents import BundleContents
from reportgen.runs.record import read_run
from reportgen.study.settings import Settings
from tests.bundles import archived, resealed, unzipped
from tests.commands import reportgen
from tests.made_up_runs import files_in
from tests.studies import QUICK, latest, read_results, two_groups

BRIEF = QUICK + '[classifier]\nmethod = "lda"\n[report]\nsections = ["summary"]\n'
TO_CLIENT = '[email]\nto = "client@example.org"\n'


def small_study(folder, settings=TO_CLIENT):
    return two_groups(folder, n=3, points=2000).write(BRIEF + settings)


def test_one_command_delivers_each_study_whatever_becomes_of_the_others(tmp_path, serve):
    server = serve()
    unaddressed = small_study(tmp_path / "unaddressed", "")
    unarchivable, sound = small_study(tmp_path / "unarchivable"), small_study(tmp_path / "sound")
    (unarchivable / "archive").touch()
    output = reportgen("run", unaddressed, unarchivable, sound, "--send", expect=1)

    assert not (unaddressed / "reports").exists() and not (unarchivable / "reports").exists()
    (attachment,) = server.message().iter_attachments()
    assert attachment.get_content() == (sound / "reports/001/report.pdf").read_bytes()
    text = server.message().get_body(["plain"]).get_content()
    assert read_results(sound)["run"]["headline"] in text
    assert len(list(sound.glob("archive/*.sent.jsonl"))) == 1
    outcomes = ("nobody to send", "could not be archived", "sent to 1 recipient")
    assert all(o in row for o, row in zip(outcomes, output.splitlines()[-3:], strict=True))

    (unarchivable / "archive").unlink()
    output = reportgen("run", unarchivable, sound, "--send")
    assert "already sent" in output.splitlines()[-1]
    assert [m["Subject"] for m in server.messages] == [
        "sound: report 001",
        "unarchivable: report 001",
    ]


def test_nothing_is_sent_unasked_or_without_a_pdf(tmp_path, serve, monkeypatch):
    server, study = serve(), small_study(tmp_path / "study")
    reportgen("run", study, "--no-pdf", "--send", expect=2)
    reportgen("run", study, "--archive")
    monkeypatch.setattr("reportgen.driver.write_report", lambda *_, **__: "The PDF failed.")
    assert "The PDF failed." in reportgen("run", study, "--send", expect=1)
    assert "has no PDF" in reportgen("send", study, expect=2)
    assert server.envelopes == [] and not (study / "sent.jsonl").exists()


def test_a_blinded_study_with_outside_spectra_is_restored_elsewhere(tmp_path, profile):
    lab = tmp_path / "lab"
    builder = two_groups(lab / "study", n=6, test=2, labelled=False, points=2000)
    (lab / "study/spectra").rename(lab / "spectra")
    for i, row in enumerate(builder.rows):
        forms = [f"../{row['file']}", str(lab / row["file"]), f"..\\{row['file']}"]
        row["file"], row["sample"] = forms[i % 3], ""
    builder.rows.append({"file": str(lab / "lost.txt"), "group": "control", "exclude": "lost"})
    builder.rows = [{"exclude": ""} | row for row in builder.rows]
    study = builder.write(BRIEF)
    profile(preprocessing={"snr": 3})
    reportgen("run", study, "--no-pdf")
    (study / "key.csv").write_text("file,group\n../spectra/S013.txt,control\n")
    reportgen("run", study, "--no-pdf", "--archive")
    before, tables = read_results(study), files_in(latest(study) / "tables")
    assert before["test"]["status"] == "blinded"
    bundle = shutil.copy(next(study.glob("archive/*.zip")), tmp_path)
    shutil.rmtree(lab)

    profile(preprocessing={"snr": 5}, study={"prevalence": 0.1, "reference_group": "disease"})
    assert "same calls" in reportgen("archive", "verify", bundle, "--rerun")
    back = tmp_path / "back"
    reportgen("archive", "restore", bundle, back)
    reportgen("run", back, "--no-pdf", "--archive")
    after = read_results(back)
    assert (after["model"], after["test"]) == (before["model"], before["test"])
    assert after["provenance"]["settings"] == before["provenance"]["settings"]
    assert files_in(latest(back) / "tables") == tables
    reportgen("archive", "verify", next(back.glob("archive/*.zip")), "--rerun")


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    builder = two_groups(tmp_path_factory.mktemp("analysed"), n=6, test=1, points=2000)
    study = builder.write(BRIEF + "[preprocessing]\nsnr = 3\n")
    reportgen("run", study, "--no-pdf")
    return study


def test_a_restored_study_follows_edits_of_its_own_settings(analysed):
    beneath = (
        BundleContents(analysed, read_run(latest(analysed)), ())
        .restoration()
        .settings["preprocessing"]
    )
    assert (
        "snr" not in beneath and beneath["normalization"] == Settings().preprocessing.normalization
    )


def test_a_rerun_tells_other_software_from_damage(analysed, tmp_path):
    bag = unzipped(archived(analysed), tmp_path)
    run = latest(bag / "data/study")
    results = json.loads((run / "results.json").read_text())
    results["provenance"]["versions"]["numpy"] = "1.0"
    (run / "results.json").write_text(json.dumps(results))
    output = reportgen("archive", "verify", resealed(bag), "--rerun")
    assert "same calls" in output and "numpy was 1.0" in output

    calls = pd.read_csv(run / "tables/test.csv")
    calls.assign(assigned=calls.assigned[::-1].to_list()).to_csv(
        run / "tables/test.csv", index=False
    )
    output = reportgen("archive", "verify", resealed(bag), "--rerun", expect=1)
    assert "tables/test.csv, row 2, assigned" in output and "software has changed" in output
    assert "damaged" not in output


def test_a_public_study_is_repeated_from_its_bundle_alone(public_data, tmp_path, profile):
    profile(archive={"folder": str(tmp_path / "vault")})
    study = public_data("camassclass-imac")
    reportgen("run", study, "--no-pdf", "--archive")
    shutil.rmtree(study)
    (bundle,) = tmp_path.glob("vault/*.zip")
    assert "same calls" in reportgen("archive", "verify", bundle, "--rerun")

    content = bytearray(bundle.read_bytes())
    content[len(content) * 3 // 4] ^= 1
    bundle.write_bytes(content)
    assert "changed: " in reportgen("archive", "verify", bundle, expect=1)
    assert "Analysing" not in reportgen("archive", "verify", bundle, "--rerun", expect=1)
