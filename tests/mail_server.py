"""A real SMTP server on loopback that can refuse, stall or hang up."""

import asyncio
import socket
import ssl
from base64 import b64decode
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

USER, PASSWORD, TOKEN = "lab@example.org", "pässword-8d1f", "token-5c7e"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class MailServer:
    def __init__(self, security, certificate, **options):
        self.envelopes, self.logins, self.unknown = [], [], set()
        self.hang_up_at = self.stall_at = None
        self.on_arrival, self.delay_s = lambda envelope: None, 0
        self.answer, self.refusal = "250 queued as 4F2A", "550 no such mailbox"
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(context)
        self.port = free_port()
        self.controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="mail.example.org",
            ssl_context=context if security == "tls" else None,
            tls_context=context if security == "starttls" else None,
            authenticator=self._check_password,
            # aiosmtpd knows only STARTTLS as encryption.
            auth_require_tls=security == "starttls",
            **options,
        )

    @property
    def recipients(self):
        return [envelope.rcpt_tos for envelope in self.envelopes]

    @property
    def messages(self):
        return [message_from_bytes(e.content, policy=policy.default) for e in self.envelopes]

    def message(self):
        (message,) = self.messages
        return message

    def _check_password(self, server, session, envelope, mechanism, given):
        self.logins.append(mechanism)
        if (given.login.decode(), given.password.decode()) == (USER, PASSWORD):
            return AuthResult(success=True)
        quoted = given.password.decode("ascii", "ignore")
        return AuthResult(success=False, handled=False, message=f"535 {quoted} is wrong")

    async def auth_XOAUTH2(self, server, _):
        self.logins.append("XOAUTH2")
        given = await server.challenge_auth("")
        if given == f"user={USER}\x01auth=Bearer {TOKEN}\x01\x01".encode():
            return AuthResult(success=True)
        assert b64decode(await server.challenge_auth('{"status":"401"}')) == b""
        return AuthResult(success=False, handled=False)

    async def _misbehave(self, server, step):
        if self.hang_up_at == step:
            server.transport.abort()
        if step in (self.hang_up_at, self.stall_at):
            await asyncio.Event().wait()

    async def handle_RCPT(self, server, session, envelope, address, options):
        await self._misbehave(server, "RCPT")
        if address in self.unknown:
            return self.refusal
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        await self._misbehave(server, "DATA")
        if self.answer.startswith("250"):
            self.envelopes.append(envelope)
            self.on_arrival(envelope)
        await self._misbehave(server, "REPLY")
        await asyncio.sleep(self.delay_s)
        return self.answer

    async def handle_QUIT(self, server, session, envelope):
        await self._misbehave(server, "QUIT")
        return "221 Bye"
