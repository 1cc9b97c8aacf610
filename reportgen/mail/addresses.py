"""Email addresses as people type them: one entry is one mailbox, never more."""

import re
from collections.abc import Iterable
from email.headerregistry import Address

from reportgen.errors import InputError
from reportgen.storage.names import header_text

MAX_ADDRESS_LENGTH = 254  # RFC 5321
_NAMED = re.compile(r"(?P<name>[^<>@]*)<(?P<address>[^<>]*)>")
_MAILBOX = re.compile(r"[\w#$&'*+/=^`{|}~-]+(?:\.[\w#$&'*+/=^`{|}~-]+)*", re.ASCII)
_DOMAIN = re.compile(r"[a-z0-9][a-z0-9-]*(?:\.[a-z0-9][a-z0-9-]*)+")


def _ascii_domain(domain: str) -> str:
    """Return the domain as DNS spells it, or "" where that would be another domain (ß to ss)."""
    try:
        encoded = domain.encode("idna")
        return encoded.decode() if domain in (encoded.decode(), encoded.decode("idna")) else ""
    except UnicodeError:
        return ""


def parse_address(text: str, where: str) -> Address:
    """Read "a@example.org" or "A name <a@example.org>"."""
    name, address = "", text.strip()
    if named := _NAMED.fullmatch(address):
        name, address = named["name"], named["address"].strip()
    mailbox, _, domain = address.rpartition("@")
    domain = _ascii_domain(domain.lower())
    sound = _MAILBOX.fullmatch(mailbox) and _DOMAIN.fullmatch(domain)
    if not sound or len(address) > MAX_ADDRESS_LENGTH or len(name.splitlines()) > 1:
        raise InputError(
            f"{where}: {text!r} is not one email address. Write each address on its own, as "
            '"client@example.org" or "Client <client@example.org>".'
        )
    # A name without punctuation needs no quotes, which folding a long header can lose.
    return Address(header_text(re.sub(r'[",;:()\[\]\\]', " ", name)), mailbox, domain)


def parse_recipients(entries: Iterable[str], where: str) -> list[Address]:
    """Return each mailbox once, or list every entry that is not an address."""
    recipients: dict[str, Address] = {}
    problems: list[str] = []
    for entry in entries:
        try:
            address = parse_address(entry, where)
            recipients.setdefault(address.addr_spec.lower(), address)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    if not recipients:
        raise InputError(
            'There is nobody to send the report to. Put to = ["client@example.org"] under [email] '
            "in study.toml, or use `reportgen send --to ADDRESS`."
        )
    return list(recipients.values())
