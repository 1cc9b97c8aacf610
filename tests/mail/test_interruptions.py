"""A send is killed, or its disk fills up, at each of its steps. Then it is tried again."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from reportgen.mail.sending import send_report
from reportgen.runs.bundles import verify_bundle
from reportgen.runs.record import read_run
from reportgen.study.config import load_settings


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("how", ["kill", "starve"])
def test_never_two_copies_nor_a_mail_without_a_sound_bundle(study, serve, how):
    server, archived_on_arrival = serve("none", smtp={"user": None, "sender": "c@example.org"}), []

    def check_bundle(envelope):
        copy = study.with_name(f"study-{envelope.rcpt_tos[0].partition('@')[0]}")
        archived_on_arrival.extend(verify_bundle(path).run for path in copy.glob("archive/*.zip"))

    server.on_arrival = check_bundle
    script = Path(__file__).with_name("interrupt.py")
    subprocess.run([sys.executable, script, how, study], check=True)

    endings = set()
    for copy in study.parent.glob("study-*"):
        to = [f"{copy.name.removeprefix('study-')}@example.org"]
        arguments = copy, read_run(copy / "reports/001"), load_settings(copy)
        retry = send_report(*arguments, to=to)
        copies = server.recipients.count(to)
        if retry.failed:
            assert copies <= 1 and "--again" in " ".join(retry.lines)
        else:
            assert copies == 1
        endings.add((retry.summary, copies))
    assert archived_on_arrival == [1] * len(server.envelopes)
    # The steps did fall before, during and after the handing over.
    assert endings >= {
        ("sent to 1 recipient", 1),
        ("unconfirmed, not sent again", 1),
        ("already sent", 1),
    }
