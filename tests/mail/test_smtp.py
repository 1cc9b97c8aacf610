"""`reportgen send` against a real SMTP server."""

import ssl

import pytest

from reportgen.mail.smtp_settings import tls_context
from reportgen.study.settings import SmtpSettings
from tests.commands import reportgen
from tests.made_up_runs import HEADLINE, RECIPIENTS, add_run, attempts, files_in, statuses
from tests.mail_server import PASSWORD, TOKEN, USER, free_port

A, B = RECIPIENTS


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_the_pdf_arrives_byte_for_byte_and_alone(study, serve, security):
    server = serve(security)
    assert f"Report 001 was sent to {A}, {B}" in reportgen("send", study)
    assert (server.recipients, server.envelopes[0].mail_from) == ([[A, B]], USER)
    message = server.message()
    (attachment,) = message.iter_attachments()
    assert attachment.get_content() == (study / "reports/001/report.pdf").read_bytes()
    assert attachment.get_filename() == "serum-profiling-report-001.pdf"
    assert message["Subject"] == "Serum profiling: report 001"
    assert message["Date"].datetime and message["Message-ID"].endswith("@example.org>")
    assert all(HEADLINE in message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert server.envelopes[0].content.isascii()


@pytest.mark.parametrize(("withheld", "used"), [("LOGIN", "PLAIN"), ("PLAIN", "LOGIN")])
def test_password_login(study, serve, withheld, used):
    server = serve(auth_required=True, auth_exclude_mechanism=[withheld])
    output = reportgen("send", study)
    assert (server.logins, server.recipients) == ([used], [[A, B]])
    assert PASSWORD not in output


@pytest.mark.parametrize(("token", "exit_code"), [(TOKEN, 0), ("expired-token", 1)])
def test_token_login(study, serve, monkeypatch, token, exit_code):
    server = serve(auth_required=True)
    monkeypatch.delenv("REPORTGEN_SMTP_PASSWORD")
    monkeypatch.setenv("REPORTGEN_SMTP_TOKEN", token)
    output = reportgen("send", study, expect=exit_code)
    assert (server.logins, len(server.envelopes)) == (["XOAUTH2"], 1 - exit_code)
    assert ("REPORTGEN_SMTP_TOKEN" in output) == bool(exit_code)


def test_a_wrong_password_is_tried_once_and_never_repeated_back(study, serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", "mistyped-secret")
    output = reportgen("send", study, expect=1)
    assert "535 [hidden] is wrong" in output
    assert (server.logins, server.envelopes) == (["PLAIN"], [])
    assert not any(b"mistyped-secret" in content for content in files_in(study).values())


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("wrong", [{"certified_as": "example.net"}, {"smtp": {"ca_file": None}}])
def test_a_wrong_certificate_gets_neither_login_nor_report(study, serve, security, wrong):
    server = serve(security, **wrong)
    assert "is not trusted" in reportgen("send", study, expect=1)
    assert (server.logins, server.envelopes) == ([], [])
    assert statuses(study) == [{A: "failed", B: "failed"}]


@pytest.mark.parametrize(("security", "exit_code"), [("starttls", 1), ("tls", 1), ("none", 2)])
def test_no_credential_goes_to_a_server_without_encryption(study, serve, security, exit_code):
    server = serve("none", smtp={"security": security})
    assert "encrypted" in reportgen("send", study, expect=exit_code)
    assert (server.logins, server.envelopes) == ([], [])


def test_a_relay_needs_no_login(study, serve):
    server = serve("none", smtp={"user": None, "sender": "Proteomics Core <core@example.org>"})
    reportgen("send", study)
    assert server.logins == []
    assert server.message()["From"] == "Proteomics Core <core@example.org>"


def test_after_a_partial_refusal_a_retry_reaches_only_the_others(study, serve):
    server = serve()
    server.unknown = {B}
    output = reportgen("send", study, expect=1)
    assert f"was sent to {A} " in output and f"was NOT sent to {B}:" in output
    assert attempts(study)[1]["recipients"] == [
        {"address": A, "status": "sent", "answer": "250 queued as 4F2A"},
        {"address": B, "status": "refused", "answer": "550 no such mailbox"},
    ]
    assert f"{A} already has the report" in reportgen("send", study, expect=1)
    server.unknown = set()
    reportgen("send", study)
    assert server.recipients == [[A], [B]]


def test_a_connection_lost_before_the_message_left_is_simply_tried_again(study, serve):
    server = serve()
    server.hang_up_at = "RCPT"
    output = reportgen("send", study, expect=1)
    assert f"NOT sent to {A}, {B}" in output and "was lost" in output
    server.hang_up_at = None
    reportgen("send", study)
    assert statuses(study) == [{A: "failed", B: "failed"}, {A: "sent", B: "sent"}]


def test_a_message_that_may_have_arrived_is_repeated_only_on_request(study, serve):
    server = serve()
    server.hang_up_at = "REPLY"
    assert "may still arrive" in reportgen("send", study, expect=1)
    server.hang_up_at, server.answer = None, "451 try later"
    reportgen("send", study, "--again", expect=1)
    server.answer = "250 queued"
    assert "--again" in reportgen("send", study, expect=1)
    add_run(study)
    assert "may already have report 001" in reportgen("send", study, expect=1)
    assert len(server.envelopes) == 1

    reportgen("send", study, "--run", 1, "--again", "--to", A)
    assert f"you sent report 001 to {B}." in reportgen("send", study, "--run", 1, "--mark-sent")
    assert "Nothing was sent" in reportgen("send", study)
    assert server.recipients == [[A, B], [A]]
    assert len({message["Message-ID"] for message in server.messages}) == 1


def test_the_last_reply_is_awaited_for_longer_than_the_timeout(study, serve):
    serve(smtp={"timeout_s": 1}).delay_s = 1.2
    reportgen("send", study)
    assert statuses(study) == [{A: "sent", B: "sent"}]


def test_a_private_authority_is_verified_but_not_held_to_the_strict_profile(monkeypatch):
    def as_in_python_3_13(cafile):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    context = tls_context(SmtpSettings(host="127.0.0.1"))
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
    assert context.check_hostname and context.verify_mode == ssl.CERT_REQUIRED


def test_hanging_up_after_accepting_is_no_failure(study, serve):
    serve().hang_up_at = "QUIT"
    reportgen("send", study)
    assert statuses(study) == [{A: "sent", B: "sent"}]


def test_ctrl_c_is_logged_and_stops_the_command(study, serve, monkeypatch):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    serve()
    monkeypatch.setattr("smtplib.SMTP.data", press_ctrl_c)
    reportgen("send", study, expect=130)
    assert statuses(study) == [{A: "unconfirmed", B: "unconfirmed"}]


def test_a_silent_server_times_out(study, serve):
    serve(smtp={"timeout_s": 0.5}).stall_at = "RCPT"
    assert "timed out" in reportgen("send", study, expect=1)


def test_a_server_that_is_down(study, serve):
    serve(smtp={"port": free_port()})
    assert f"NOT sent to {A}, {B}: the connection" in reportgen("send", study, expect=1)


@pytest.mark.parametrize("limit", [{"data_size_limit": 2000}, {"smtp": {"max_message_mb": 0.002}}])
def test_a_message_over_the_size_limit(study, serve, limit):
    server = serve(**limit)
    assert "over the size limit of 0.002 MB" in reportgen("send", study, expect=1)
    assert (server.envelopes, statuses(study)) == ([], [{A: "failed", B: "failed"}])


def test_a_message_refused_at_the_end_has_reached_nobody(study, serve):
    serve().answer = "554 looks like spam"
    assert f"NOT sent to {A}, {B}: 554 looks like spam" in reportgen("send", study, expect=1)
    assert statuses(study) == [{A: "failed", B: "failed"}]


@pytest.mark.parametrize("step", ["recipient", "message"])
def test_a_refusal_for_now_is_told_as_such(study, serve, step):
    server = serve()
    server.refusal = server.answer = "451 4.7.1 Greylisted"
    server.unknown = {A, B} if step == "recipient" else set()
    said = reportgen("send", study, expect=1)
    assert "try again later" in said and "refused" not in said
    assert {receipt["status"] for receipt in attempts(study)[-1]["recipients"]} == {"failed"}
