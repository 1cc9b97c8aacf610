import json

import pytest
import trustme

from tests.delivery.made_up import make_study
from tests.delivery.mail_server import PASSWORD, USER, MailServer


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "study")


@pytest.fixture
def profile(tmp_path, monkeypatch):
    """Return a function that writes the facility profile; None leaves a setting out."""

    def write(**sections):
        lines = []
        for name, values in sections.items():
            lines += [f"[{name}]"]
            lines += [f"{k} = {json.dumps(v)}" for k, v in values.items() if v is not None]
        (tmp_path / "profile.toml").write_text("\n".join(lines))
        monkeypatch.setenv("REPORTGEN_CONFIG", str(tmp_path / "profile.toml"))

    return write


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def serve(tmp_path, profile, monkeypatch, authority):
    """Return a function that starts a mail server and points the profile at it."""
    servers = []
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REPORTGEN_SMTP_PASSWORD", PASSWORD)

    def start(security="starttls", certified_as="127.0.0.1", smtp=None, **options):
        server = MailServer(security, authority.issue_cert(certified_as), **options)
        server.controller.start()
        servers.append(server)
        usual = {"host": "127.0.0.1", "port": server.port, "security": security, "user": USER}
        server.settings = usual | {"ca_file": str(tmp_path / "ca.pem")} | (smtp or {})
        profile(smtp=server.settings)
        return server

    yield start
    for server in servers:
        server.controller.stop()
