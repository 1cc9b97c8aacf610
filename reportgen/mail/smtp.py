"""One conversation with the mail server, and what it means for each recipient."""

import smtplib
import ssl
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from reportgen.errors import RunError
from reportgen.mail import smtp_settings
from reportgen.mail.smtp_settings import Login
from reportgen.runs.sent_log import Receipt, Status
from reportgen.storage.names import one_line
from reportgen.study.settings import SmtpSettings

FINAL_REPLY_TIMEOUT_S = 600
"""RFC 5321, 4.5.3.2.6: giving up sooner on the reply to a whole message causes second copies."""
_LOGGED_IN, _GO_ON = 235, 334
Reply = tuple[int, bytes | str]


def _words(reply: Reply) -> str:
    code, text = reply
    said = one_line(f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}")
    return f"{said}; that is for now only, so try again later" if _is_for_now(reply) else said


def _is_for_now(reply: Reply) -> bool:
    """RFC 5321, 4.2.1. Servers that greylist answer so to every new sender."""
    return 400 <= reply[0] < 500


def _agreed(reply: Reply) -> bool:
    return 200 <= reply[0] < 300


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def _login_lines(login: Login) -> dict[str, list[str]]:
    """Return what each usable mechanism says, best first; smtplib's own take only ASCII."""
    if login.is_token:
        bearer = _base64(f"user={login.user}\1auth=Bearer {login.secret}\1\1")
        # A server that refuses a token waits for an empty line before its last word.
        return {"XOAUTH2": [bearer, ""]}
    return {
        "PLAIN": [_base64(f"\0{login.user}\0{login.secret}")],
        "LOGIN": [_base64(login.user), _base64(login.secret)],
    }


def _without_secret(text: str, login: Login | None) -> str:
    """Blank the secret, since some servers quote the line that they refuse."""
    if login:
        said = [line for lines in _login_lines(login).values() for line in lines]
        for secret in filter(None, [*said, one_line(login.secret)]):
            text = text.replace(secret, "[hidden]")
    return text


def _log_in(server: smtplib.SMTP, login: Login) -> None:
    known = _login_lines(login)
    offered = server.esmtp_features.get("auth", "").upper().split()
    mechanism = next((name for name in known if name in offered), None)
    if not mechanism:
        raise RunError(
            f"the server offers no login by {' or '.join(known)} "
            f"(it offers {', '.join(offered) or 'none'})"
        )
    reply = server.docmd("AUTH", mechanism)
    for line in known[mechanism]:
        if reply[0] == _GO_ON:
            reply = server.docmd(line)
    if _is_for_now(reply):
        raise RunError(_words(reply))
    if reply[0] != _LOGGED_IN:
        variable = (
            smtp_settings.TOKEN_VARIABLE if login.is_token else smtp_settings.PASSWORD_VARIABLE
        )
        raise RunError(f"the login was refused ({_words(reply)}); check [smtp] user and {variable}")


@contextmanager
def _connection(smtp: SmtpSettings, login: Login | None) -> Iterator[smtplib.SMTP]:
    place, context = (smtp.host, smtp_settings.port(smtp)), smtp_settings.tls_context(smtp)
    server = (
        smtplib.SMTP_SSL(*place, timeout=smtp.timeout_s, context=context)
        if smtp.security == "tls"
        else smtplib.SMTP(*place, timeout=smtp.timeout_s)
    )
    with closing(server):
        if smtp.security == "starttls":
            server.starttls(context=context)
        server.ehlo_or_helo_if_needed()
        if login:
            _log_in(server, login)
        yield server
        with suppress(OSError):
            server.quit()


def _check_size(size: int, limit: float, whose: str) -> None:
    if 0 < limit < size:
        raise RunError(
            f"the message is {size / 1e6:.3g} MB, over the size limit of {limit / 1e6:.3g} MB "
            f"({whose}); hand the PDF over another way, then use --mark-sent"
        )


def _announce(server: smtplib.SMTP, sender: str, size: int) -> None:
    limit = server.esmtp_features.get("size", "")
    _check_size(size, int(limit) if limit.isdecimal() else 0, "the server's")
    reply = server.mail(sender, [f"SIZE={size}"] if server.has_extn("size") else [])
    if not _agreed(reply):
        raise RunError(f"the server refused a message from {sender} ({_words(reply)})")


def _reason(error: BaseException, smtp: SmtpSettings) -> str:
    server = f"{smtp.host}:{smtp_settings.port(smtp)}"
    match error:
        case RunError():
            return str(error).removesuffix(".")
        case KeyboardInterrupt():
            return "sending was interrupted"
        case ssl.SSLCertVerificationError():
            return (
                f"the certificate of {server} is not trusted ({error.verify_message}); check "
                "[smtp] host, or name your own authority's certificate in [smtp] ca_file"
            )
        case ssl.SSLError() | smtplib.SMTPNotSupportedError():
            return f"no encrypted connection to {server} ({error}); check [smtp] port and security"
        case smtplib.SMTPResponseException():
            return f"{server} answered {_words((error.smtp_code, error.smtp_error))}"
        case smtplib.SMTPServerDisconnected():
            return f"the connection to {server} was lost ({error})"
    return f"the connection to {server} failed ({error})"


def _hand_over(server: smtplib.SMTP, message: bytes, timeout_s: float) -> tuple[Status, str]:
    assert server.sock
    server.sock.settimeout(max(timeout_s, FINAL_REPLY_TIMEOUT_S))
    try:
        reply: Reply = server.data(message)
    except smtplib.SMTPDataError as refusal:  # Before any of the message had left.
        return "failed", _words((refusal.smtp_code, refusal.smtp_error))
    server.sock.settimeout(timeout_s)
    if _agreed(reply):
        return "sent", _words(reply)
    if 400 <= reply[0] < 600:
        return "failed", _words(reply)
    return "unconfirmed", f"the server's answer made no sense ({_words(reply)})"


def transmit(
    smtp: SmtpSettings,
    message: bytes,
    addresses: Sequence[str],
    record_intent: Callable[[Sequence[str]], None],
    record_answer: Callable[[Sequence[Receipt]], None],
) -> None:
    """Hand the message to the server. A failure is an answer too, and is recorded, not raised.

    The message does not leave if `record_intent` raises a RunError.
    """
    login = smtp_settings.login(smtp)
    declined: dict[str, tuple[Status, str]] = {}
    status: Status = "failed"
    answer, interrupted = "", False
    with ExitStack() as conversation:
        try:
            _check_size(len(message), smtp.max_message_mb * 1e6, "[smtp] max_message_mb")
            server = conversation.enter_context(_connection(smtp, login))
            _announce(server, smtp_settings.sender(smtp).addr_spec, len(message))
            for address in addresses:
                if not _agreed(reply := server.rcpt(address)):
                    declined[address] = "failed" if _is_for_now(reply) else "refused", _words(reply)
            if accepted := [address for address in addresses if address not in declined]:
                record_intent(accepted)
                # From here to the reply, a lost connection may still have delivered the message.
                status = "unconfirmed"
                status, answer = _hand_over(server, message, smtp.timeout_s)
        except (OSError, RunError, KeyboardInterrupt) as error:
            answer, interrupted = _reason(error, smtp), isinstance(error, KeyboardInterrupt)
        # Before saying goodbye to the server, which can take long.
        answers = {address: declined.get(address, (status, answer)) for address in addresses}
        record_answer(
            [
                Receipt(address=address, status=own, answer=_without_secret(said, login))
                for address, (own, said) in answers.items()
            ]
        )
        if interrupted:
            raise KeyboardInterrupt
