"""Who is sent a report, when nobody is, and what is recorded."""

import hashlib
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from email import message_from_bytes, policy

import pytest

from reportgen.mail.news import is_unchanged
from reportgen.mail.sending import send_report
from reportgen.runs.record import Run, read_run
from reportgen.study.config import load_settings
from tests.bundles import archived, unzipped
from tests.commands import reportgen
from tests.made_up_runs import (
    RECIPIENTS,
    add_run,
    attempts,
    files_in,
    results_of,
    revise,
    statuses,
    write_settings,
    write_spectra,
)

A, B = RECIPIENTS


def draft(study, number=1):
    path = study / f"outbox/report-{number:03}.eml"
    return message_from_bytes(path.read_bytes(), policy=policy.default)


def test_a_report_goes_to_each_recipient_once_unless_asked_again(study, serve):
    server = serve()
    reportgen("send", study, "--to", "A@Example.org", "--to", A)
    reportgen("send", study)
    assert "Nothing was sent" in reportgen("send", study)
    reportgen("send", study, "--again")
    assert server.recipients == [["A@example.org"], [B], [A, B]]


def test_two_sends_at_once_deliver_once(study, serve):
    server = serve()
    arguments = study, read_run(study / "reports/001"), load_settings(study)
    with ThreadPoolExecutor() as pool:
        sends = [pool.submit(send_report, *arguments) for _ in range(2)]
    assert not any(send.result().failed for send in sends)
    assert server.recipients == [[A, B]]


def test_each_run_is_a_report_of_its_own(study, serve):
    server = serve()
    add_run(study, verdict="no_difference")
    reportgen("send", study)
    reportgen("send", study, "--run", 1)
    assert [attempt["run"] for attempt in attempts(study)] == [2, 2, 1, 1]
    assert server.recipients == [[A, B], [A, B]]
    assert "It has 1, 2" in reportgen("send", study, "--run", 0, expect=2)


def test_an_attempt_is_logged_in_the_study_and_beside_the_bundle(study, serve):
    server = serve()
    run_files = files_in(study / "reports")
    reportgen("send", study)
    intent, attempt = attempts(study)
    assert {r["status"] for r in intent["recipients"]} == {"sending"}
    assert attempt["answers"] == intent["time"]
    assert attempt["pdf_sha256"] == hashlib.sha256(run_files["001/report.pdf"]).hexdigest()
    assert attempt["message_id"] == server.message()["Message-ID"]
    assert attempt["format_version"] == 2 and datetime.fromisoformat(attempt["time"]).tzinfo
    reportgen("send", study, "--again")
    (beside,) = study.glob("archive/*.sent.jsonl")
    assert beside.read_bytes() == (study / "sent.jsonl").read_bytes()
    assert files_in(study / "reports") == run_files


def test_without_a_server_there_is_a_draft(study):
    assert "Nothing was sent" in reportgen("send", study)
    message = draft(study)
    assert (message["X-Unsent"], message["To"]) == ("1", f"{A}, {B}")
    (attachment,) = message.iter_attachments()
    assert attachment.get_content() == (study / "reports/001/report.pdf").read_bytes()


def test_a_dry_run_needs_no_secret_and_does_not_count_as_sent(study, serve, monkeypatch):
    server = serve()
    with monkeypatch.context() as patch:
        patch.delenv("REPORTGEN_SMTP_PASSWORD")
        assert "Nothing was sent" in reportgen("send", study, "--dry-run")
    assert (server.envelopes, draft(study)["From"]) == ([], "lab@example.org")
    assert not (study / "archive").exists()
    reportgen("send", study)
    assert server.recipients == [[A, B]]


def test_mark_sent_records_the_recipients_of_the_draft(study, serve):
    server = serve()
    reportgen("send", study, "--dry-run", "--to", B)
    reportgen("send", study, "--dry-run", "--mark-sent", expect=2)
    reportgen("send", study, "--mark-sent")
    assert "Nothing new" in reportgen("send", study, "--mark-sent")
    assert (statuses(study), server.envelopes) == ([{B: "draft"}, {B: "marked_sent"}], [])
    reportgen("send", study)
    assert server.recipients == [[A]]


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--mark-sent"]])
def test_a_run_without_a_pdf_cannot_be_sent(study, options):
    add_run(study, pdf=False)
    before = files_in(study)
    assert "Run 002 has no PDF" in reportgen("send", study, *options, expect=2)
    assert files_in(study) == before


def test_a_changed_pdf_is_not_sent(study):
    (study / "reports/001/report.pdf").write_bytes(b"%PDF edited")
    assert "not the PDF that the run wrote" in reportgen("send", study, expect=2)


@pytest.mark.parametrize(
    "block", [lambda s: (s / "archive").touch(), lambda s: (s / "sent.jsonl").mkdir()]
)
def test_nothing_is_sent_that_cannot_be_archived_and_logged(study, serve, block):
    server = serve()
    block(study)
    reportgen("send", study, expect=1)
    assert server.envelopes == []


def test_recipients_may_be_put_right_after_the_run(study, serve):
    server = serve()
    write_settings(study, to=["c@example.org"], more="# Now with the right address.")
    assert "Archived" in reportgen("send", study)
    assert server.recipients == [["c@example.org"]]


@pytest.mark.parametrize("options", [[], ["--dry-run"], ["--again"], ["--to", B]])
def test_any_other_change_since_the_run_stops_a_send_and_is_named(study, serve, profile, options):
    server = serve()
    archived(study)
    write_settings(study, title="Other")
    (study / "spectra/a 1.csv").write_text("1000,1\n1001,3\n")
    (study / "commentary.md").unlink()
    (study / "key.csv").write_text("sample,group\n")
    (study / "reports/001/tables/test.csv").write_text("edited")
    profile(smtp=server.settings, preprocessing={"snr": 5})
    output = reportgen("send", study, *options, expect=2)
    for change in (
        "study.title went from Serum profiling to Other",
        "preprocessing.snr went from 2 to 5",
        "a 1.csv has changed",
        "commentary.md has gone",
        "key.csv was added",
        "test.csv has changed",
    ):
        assert change in output
    assert server.envelopes == [] and not (study / "outbox").exists()


def test_many_changed_spectra_take_one_line_and_bury_no_other_change(study):
    paths = [study / f"spectra/s{i:03}.csv" for i in range(300)]
    for path in paths:
        path.write_text("1000,1\n")
    add_run(study)
    for path in paths[:200]:
        path.write_text("1000,2\n")
    for path in (*paths[200:], study / "commentary.md"):
        path.unlink()
    output = reportgen("send", study, "--dry-run", expect=2)
    assert "200 files of spectra have changed since run 002: spectra/s000.csv, " in output
    assert "100 files of spectra have gone" in output and "commentary.md has gone" in output
    assert len(output.splitlines()) < 10


def test_a_mail_that_has_gone_is_recorded_even_if_the_study_has_changed(study):
    write_spectra(study, height=7)
    assert "is not archived" in reportgen("send", study, "--mark-sent")
    assert statuses(study) == [{A: "marked_sent", B: "marked_sent"}]


def test_a_damaged_bundle_stops_a_send(study, serve):
    server, bundle = serve(), archived(study)
    bundle.write_bytes(bundle.read_bytes().replace(b"samples.csv", b"sampler.csv"))
    assert "is damaged" in reportgen("send", study, expect=1)
    assert server.envelopes == []


def test_an_unchanged_report_goes_only_to_those_who_lack_it(study, serve):
    server = serve()
    reportgen("send", study, "--to", A)
    write_settings(study, more="# A remark.")
    add_run(study)
    assert f"{A} already has report 001" in reportgen("send", study)
    with (study / "samples.csv").open("a") as sheet:
        sheet.write("\n")
    add_run(study)
    assert "Nothing was sent" in reportgen("send", study)
    reportgen("send", study, "--again", "--to", A)
    revise(study)
    reportgen("send", study)
    assert server.recipients == [[A], [B], [A], [A, B]]


@pytest.mark.parametrize(
    "change",
    [
        {"provenance": {"report_columns_sha256": "other"}},
        {"about": {"files": {"tables/features.csv": "other"}}},
        {"findings": [{"code": "new", "message": "Something new."}]},
    ],
)
def test_an_edited_sheet_makes_a_new_report_only_if_the_client_would_see_it(change):
    def run(sheet, about=(), provenance=(), **more):
        about = {"files": {"tables/features.csv": "same"}} | dict(about)
        provenance = {"inputs": {"samples.csv": sheet}} | dict(provenance)
        return Run(None, b"", results_of(1, about, provenance, **more))

    assert is_unchanged(run("first"), run("edited"))
    assert not is_unchanged(run("first"), run("edited", **change))


def test_the_log_beside_the_bundle_remembers_what_the_studys_log_forgot(study, serve):
    server = serve()
    reportgen("send", study)
    (study / "sent.jsonl").unlink()
    add_run(study)
    assert "Nothing was sent" in reportgen("send", study, "--run", 1)
    assert "Nothing was sent" in reportgen("send", study)
    assert len(server.envelopes) == 1


def test_a_correction_says_so_and_is_sent_once(study, serve):
    server, correction = serve(), {"supersedes": 1, "reason": "The logo <b>was</b> wrong."}
    reportgen("send", study)
    write_settings(study, more='project = "P-14"')
    for _ in range(2):
        add_run(study, about=correction)
        reportgen("send", study)
    _, message = server.messages
    assert (
        message["Subject"] == "P-14, Serum profiling: report 002 (correction, replaces report 001)"
    )
    assert correction["reason"] in message.get_body(["plain"]).get_content()
    assert "logo &lt;b&gt;was" in message.get_body(["html"]).get_content()
    assert "Run 002 supersedes it" in reportgen("send", study, "--run", 1, "--again", expect=2)


def test_the_email_says_what_is_new_to_its_recipients(study, serve):
    server = serve()
    calls = {"n": 20, "undefined": 1, "awaiting": 0, "correct": None, "errors": None}
    revise(study, test=calls | {"status": "awaiting_labels"})
    reportgen("send", study, "--to", A)
    scored = calls | {"status": "blinded", "correct": 11, "errors": 8}
    revise(study, test=scored, verdict="not_reproduced")
    reportgen("send", study, "--to", A)
    reportgen("send", study, "--to", B)
    first, second, to_newcomer = (m.get_body(["plain"]).get_content() for m in server.messages)
    assert "gives the calls for 20 test samples" in first
    result = (
        "The blinded test is scored: 11 of 20 samples were called correctly, and 1 got no call."
    )
    assert result in second and result in to_newcomer
    assert "Since report 002, the verdict went from “difference” to “not reproduced”." in second
    assert "002" not in to_newcomer


def test_a_folder_copied_for_another_client_crosses_no_mail(study, serve, tmp_path):
    server = serve()
    reportgen("send", study, "--to", A)
    copy = shutil.copytree(study, tmp_path / "copy")
    write_settings(copy, to=["new@example.net"], client="New Client")
    reportgen("send", copy, expect=2)
    write_spectra(copy, height=7)
    write_settings(copy, to=["new@example.net", B], client="New Client")
    add_run(copy)
    reportgen("send", copy, "--run", 1, "--to", "new@example.net", expect=2)
    assert f"still names {B}" in reportgen("send", copy, expect=2)
    write_settings(copy, to=["new@example.net"], client="New Client")
    reportgen("send", copy)
    assert server.recipients == [[A], ["new@example.net"]]
    assert server.messages[1]["Subject"].endswith("report 002")
    (bundle,) = copy.glob("archive/new-client-*.zip")
    held = files_in(unzipped(bundle, tmp_path))
    assert not any(b"Example Clinic" in content for content in held.values())
    assert A not in bundle.with_suffix(".sent.jsonl").read_text()


def test_a_new_client_with_the_old_recipients_is_mailed_only_as_a_correction(study, serve):
    server = serve()
    write_settings(study, client="Exemplary Clinic")
    add_run(study)
    assert f"still names {A}, {B}" in reportgen("send", study, expect=2)
    add_run(study, about={"supersedes": 1, "reason": "Your name was misspelt."})
    reportgen("send", study)
    revise(study)
    reportgen("send", study)
    assert len(server.envelopes) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("shared", [True, False])
def test_what_a_send_leaves_is_open_to_those_who_share_the_folder(study, shared):
    study.chmod(0o770 if shared else 0o750)
    umask = os.umask(0o022)
    try:
        reportgen("send", study)
    finally:
        os.umask(umask)
    names = ("sent.jsonl", ".sending.lock", "archive", "outbox", "archive/*.jsonl")
    modes = [path.stat().st_mode for name in names for path in study.glob(name)]
    assert [bool(mode & stat.S_IWGRP) for mode in modes] == [shared] * 5


def test_a_torn_line_in_the_log_is_named_and_swallows_nothing(study, serve):
    server = serve()
    (study / "sent.jsonl").write_text('{"format_version": 1, "ti')
    assert "line 1, cannot be read" in reportgen("send", study)
    reportgen("send", study)
    assert server.recipients == [[A, B]]


def test_a_log_of_a_newer_format_is_refused(study):
    (study / "sent.jsonl").write_text('{"format_version": 3}\n')
    assert "newer reportgen" in reportgen("send", study, expect=2)


def test_every_problem_with_the_mail_settings_is_listed_at_once(study, profile):
    profile(smtp={"host": "smtp://lab:secret@127.0.0.1", "user": "lab", "ca_file": "absent.pem"})
    before = files_in(study)
    output = reportgen("send", study, "--to", "a@", "--to", "b", expect=2)
    for problem in ("'a@'", "'b'", "no sender", "not a host name", "neither is set", "absent.pem"):
        assert problem in output
    assert "secret" not in output and files_in(study) == before


def test_nobody_to_send_to(study):
    (study / "study.toml").unlink()
    assert "nobody to send" in reportgen("send", study, expect=2)


def test_the_lab_has_its_own_template_and_signature(study, profile, tmp_path):
    (tmp_path / "own/email").mkdir(parents=True)
    subject = tmp_path / "own/email/subject.txt"
    subject.write_text("[{{ branding.name }}] {{ client }} {{ number }}\n")
    profile(branding={"name": "Core & Co", "templates": str(tmp_path / "own")})
    reportgen("send", study)
    assert draft(study)["Subject"] == "[Core & Co] Example Clinic 001"
    assert "Core &amp; Co" in draft(study).get_body(["html"]).get_content()
    subject.write_text("{{ cilent }}")
    assert "email/subject.txt cannot be used" in reportgen("send", study, expect=2)


def test_an_earlier_twin_of_a_report_that_was_sent_is_not_sent(study, serve):
    server = serve()
    add_run(study)
    reportgen("send", study)
    assert "already has report 002" in reportgen("send", study, "--run", 1)
    assert len(server.envelopes) == 1


def test_a_note_on_deleted_runs_is_not_news(study, serve):
    server = serve()
    reportgen("send", study)
    with (study / "samples.csv").open("a") as sheet:
        sheet.write("\n")
    note = {"code": "runs_missing", "message": "The folder no longer holds run 001."}
    add_run(study, findings=[note])
    reportgen("send", study)
    assert len(server.envelopes) == 1


@pytest.mark.parametrize(
    ("client", "to", "message"),
    [
        ("", A, f"to still names {A}"),
        ("Example Clinic", "new@example.net", "client still names Example Clinic"),
        ("Example Clinic", "colleague@example.org", None),
        ("", "new@example.net", None),
    ],
)
def test_a_copy_for_the_next_study_that_is_half_edited(study, serve, client, to, message):
    server = serve()
    write_spectra(study, height=7)
    write_settings(study, to=[to], title="Another cohort", client=client)
    add_run(study)
    if message:
        assert message in reportgen("send", study, expect=2)
        assert not server.envelopes
        reportgen("send", study, "--to", to)
    reportgen("send", study)
    assert server.recipients == [[to]]


@pytest.mark.parametrize("runs_again", [False, True])
def test_a_copy_with_only_new_recipients_mails_them_once_confirmed(
    study, serve, tmp_path, runs_again
):
    server = serve()
    copy = shutil.copytree(study, tmp_path / "copy")
    write_settings(copy, to=["new@example.org", B])
    if runs_again:
        add_run(copy)
    assert "now names new@example.org, but" in reportgen("send", copy, expect=2)
    assert not server.envelopes
    reportgen("send", copy, "--to", "new@example.org")
    reportgen("send", copy)
    assert server.recipients == [["new@example.org"], [B]]


def test_a_study_that_was_only_moved_is_sent_without_a_question(study, serve, tmp_path):
    server = serve()
    reportgen("send", study.rename(tmp_path / "moved"))
    assert server.recipients == [RECIPIENTS]
