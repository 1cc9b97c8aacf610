import gc
import json
import os
import shutil
from pathlib import Path

import jinja2
import pytest
import trustme
from hypothesis import settings

from tests.commands import ONE_CORE
from tests.mail_server import PASSWORD, USER, MailServer

# Before numpy is imported.
os.environ.update(ONE_CORE)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_facility_profile(tmp_path_factory):
    """Keep the developer's own profile and mail secrets out of every test."""
    profile = tmp_path_factory.mktemp("facility") / "config.toml"
    profile.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REPORTGEN_CONFIG", str(profile))
        patch.delenv("REPORTGEN_SMTP_PASSWORD", raising=False)
        patch.delenv("REPORTGEN_SMTP_TOKEN", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _templates_compiled_once(tmp_path_factory):
    """Compiling them is half the time of a small report. One that differs is compiled anew."""
    from reportgen.report import branding

    cache = jinja2.FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    plain = branding.environment
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(branding, "environment", lambda own: plain(own).overlay(bytecode_cache=cache))
        yield


@pytest.fixture(scope="session")
def public_data(tmp_path_factory):
    """Return a function that unpacks a fresh copy of a public data set and gives its folder."""

    def unpack(name):
        if not os.environ.get("REPORTGEN_DATA"):
            pytest.skip("public data absent: set REPORTGEN_DATA (see docs/validation.md)")
        folder = tmp_path_factory.mktemp("public")
        shutil.unpack_archive(Path(os.environ["REPORTGEN_DATA"]) / f"{name}.tar.xz", folder)
        return folder / name

    return unpack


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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a run go to one worker: those of a file, and all that read the cases."""
    for item in items:
        group = "cases" if "analysed" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{group}"))
    # The garbage collector need not search the imported libraries again and again.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report
