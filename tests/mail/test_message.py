"""Titles, names and addresses stay text."""

from email import message_from_bytes, policy
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.mail.addresses import parse_address
from reportgen.mail.message import compose
from reportgen.runs.record import Run
from reportgen.study.settings import BrandingSettings
from tests.made_up_runs import results_of

PIECES = [
    "\r\n",
    "\n",
    "\u2028",
    "\x85",
    "\0",
    " ",
    ",",
    '"',
    "=?",
    "?=",
    "utf-8?q?",
    "=0A",
    "Bcc: ",
]
TEXT = st.lists(st.sampled_from([*PIECES, "血清" * 9, "x" * 60]) | st.text(max_size=5)).map("".join)


def received(title, recipient, **more):
    about = dict.fromkeys(["title", "client", "analyst", "headline", "reason"], title)
    run = Run(Path(), b"", results_of(7, about | more))
    sent = compose(run, b"%PDF", [recipient], BrandingSettings()).as_bytes()
    return message_from_bytes(sent, policy=policy.default)


@settings(max_examples=30)
@given(TEXT)
@example("Serum\r\nBcc: other@example.net")
@example("=?utf-8?q?x=0D=0ABcc:_other@example.net?=")
@example("=?utf-8?q?x=2C_other=40example.net?=")
def test_no_text_adds_a_header_or_a_recipient(text):
    name = " ".join(text.translate(dict.fromkeys(map(ord, "<>@"))).splitlines())
    message = received(
        text, parse_address(f"{name} <a@example.org>", "to"), project=text, supersedes=1
    )
    assert sorted(message) == ["Content-Type", "MIME-Version", "Subject", "To"]
    assert [address.addr_spec for address in message["To"].addresses] == ["a@example.org"]
    (attachment,) = message.iter_attachments()
    assert attachment.get_filename().isascii() and len(attachment.get_filename()) <= 55


@pytest.mark.parametrize(
    ("title", "subject", "attachment"),
    [
        ("血清", "血清: report 007", "report-007.pdf"),
        ("../Größe <b>", "../Größe <b>: report 007", "grosse-b-report-007.pdf"),
    ],
)
def test_subject_and_attachment_name(title, subject, attachment):
    message = received(title, parse_address("a@example.org", "to"))
    assert message["Subject"] == subject
    assert next(message.iter_attachments()).get_filename() == attachment
    assert "<b>" not in message.get_body(["html"]).get_content()


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        (" o'neil+lab@Example.ORG ", "o'neil+lab@example.org"),
        ('"Clinic, Ward 3" <a@example.org>', "a@example.org"),
        ("Clinic, Ward 3 <a@example.org>", "a@example.org"),
        ("a@bücher.example", "a@xn--bcher-kva.example"),
    ],
)
def test_addresses_as_people_type_them(typed, address):
    assert parse_address(typed, "to").addr_spec == address


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "a@example",
        "a@example.org.",
        "a b@example.org",
        "a@example.org, b@example.org",
        "a@example.org; b@example.org",
        "a@example.org <b@example.org>",
        "A <a@example.org>, B <b@example.org>",
        "a@example.org\nBcc: b@example.org",
        "A\r\nBcc: <a@example.org>",
        "a@example.org>\r\nRCPT TO:<b@example.org",
        "=?utf-8?q?b=40example.net=2C?=@example.org",
        "ä@example.org",
        "a@straße.example",
    ],
)
def test_anything_but_one_address_is_refused(typed):
    with pytest.raises(InputError, match="not one email address"):
        parse_address(typed, "to")


def test_the_to_header_stays_a_list_of_addresses_wherever_it_folds():
    run = Run(Path(), b"", results_of())
    for length in range(1, 45):
        typed = [f"José G{'a' * length} <{n}@uni-tuebingen.example.org>" for n in range(3)]
        recipients = [parse_address(text, "to") for text in [*typed, "plain@example.org"]]
        sent = compose(run, b"%PDF", recipients, BrandingSettings()).as_bytes()
        found = message_from_bytes(sent, policy=policy.default)["To"].addresses
        assert [a.addr_spec for a in found] == [a.addr_spec for a in recipients]
        assert sent.isascii() and b"\n" not in sent.replace(b"\r\n", b"")
