"""The facility's mail account: `[smtp]` and its secret, checked without a connection."""

import os
import re
import ssl
from dataclasses import dataclass, field
from email.headerregistry import Address

from reportgen.errors import InputError
from reportgen.mail.addresses import parse_address
from reportgen.study.settings import SmtpSettings

PASSWORD_VARIABLE, TOKEN_VARIABLE = "REPORTGEN_SMTP_PASSWORD", "REPORTGEN_SMTP_TOKEN"
_USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*", re.A | re.I)


@dataclass(frozen=True)
class Login:
    user: str
    secret: str = field(repr=False)
    is_token: bool


def port(smtp: SmtpSettings) -> int:
    return smtp.port or _USUAL_PORTS[smtp.security]


def check_host(smtp: SmtpSettings) -> None:
    # The value is not repeated: a URL pasted here may hold a password.
    if not _HOST.fullmatch(smtp.host):
        raise InputError(
            '[smtp] host is not a host name. Give the name alone, such as "mail.example.org", '
            "and the port as `port`."
        )


def sender(smtp: SmtpSettings) -> Address:
    if smtp.sender:
        return parse_address(smtp.sender, "[smtp] sender")
    if smtp.user and "@" in smtp.user:
        return parse_address(smtp.user, "[smtp] user")
    raise InputError('[smtp] has no sender. Add sender = "lab@example.org" to the profile.')


def login(smtp: SmtpSettings) -> Login | None:
    """Return the credentials, or None for a server that is used without any."""
    if not smtp.user:
        return None
    if smtp.security == "none":
        raise InputError(
            '[smtp] has a user and security = "none", which would send the secret unencrypted. '
            'Set security to "starttls" or "tls", or remove the user.'
        )
    password, token = os.environ.get(PASSWORD_VARIABLE, ""), os.environ.get(TOKEN_VARIABLE, "")
    if bool(password) == bool(token):
        raise InputError(
            f"[smtp] has a user, so set one of the environment variables {PASSWORD_VARIABLE} and "
            f"{TOKEN_VARIABLE}; {'both are' if token else 'neither is'} set."
        )
    return Login(smtp.user, password or token.strip(), is_token=bool(token))


def tls_context(smtp: SmtpSettings) -> ssl.SSLContext:
    """Return a context that verifies the server's certificate and its name."""
    try:
        context = ssl.create_default_context(cafile=smtp.ca_file)
    except OSError as error:
        raise InputError(
            f"[smtp] ca_file: {smtp.ca_file} cannot be read ({error}). Name a PEM file of "
            "certificates, or remove the setting to trust those of the system."
        ) from None
    # From 3.13, Python also insists on extensions that most home-made authorities lack. The
    # signature, the dates and the name are verified all the same.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
