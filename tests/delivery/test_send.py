"""Who is sent a report, when nobody is, and what is recorded."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from email import message_from_bytes, policy

import pytest

from reportgen.mail.sending import send_report
from reportgen.runs.record import read_run
from reportgen.study.config import load_settings
from tests.commands import reportgen
from tests.delivery.made_up import RECIPIENTS, add_run, attempts, files_in, statuses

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
    add_run(study)
    reportgen("send", study)
    reportgen("send", study, "--run", 1)
    assert [attempt["run"] for attempt in attempts(study)] == [2, 1]
    assert server.recipients == [[A, B], [A, B]]
    assert "It has 1, 2" in reportgen("send", study, "--run", 0, expect=2)


def test_an_attempt_is_logged_in_the_study_and_beside_the_bundle(study, serve):
    server = serve()
    run_files = files_in(study / "reports")
    reportgen("send", study)
    (attempt,) = attempts(study)
    assert attempt["pdf_sha256"] == hashlib.sha256(run_files["001/report.pdf"]).hexdigest()
    assert attempt["message_id"] == server.message()["Message-ID"]
    assert attempt["format_version"] == 1 and datetime.fromisoformat(attempt["time"]).tzinfo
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
    (study / "study.toml").write_text('[email]\nto = "c@example.org"')
    output = reportgen("send", study)
    assert "Run 001 is not archived" in output and "study.toml has changed" in output
    assert server.recipients == [["c@example.org"]]


def test_a_torn_line_in_the_log_is_named_and_swallows_nothing(study, serve):
    server = serve()
    (study / "sent.jsonl").write_text('{"format_version": 1, "ti')
    assert "line 1, cannot be read" in reportgen("send", study)
    reportgen("send", study)
    assert server.recipients == [[A, B]]


def test_a_log_of_a_newer_format_is_refused(study):
    (study / "sent.jsonl").write_text('{"format_version": 2}\n')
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
