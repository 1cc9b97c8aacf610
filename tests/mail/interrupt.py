"""Send copies of a study, and make each send fail one step later than the last.

Usage: python interrupt.py kill|starve STUDY. Copy N is STUDY-N, and is sent to N@example.org.
"""

import itertools
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

from reportgen.errors import RunError
from reportgen.mail.sending import send_report
from reportgen.runs.record import read_run
from reportgen.study.config import load_settings

ON_DISK = {"mkdir", "fsync", "rename", "replace", "BufferedRandom.flush"}
STEPS = {"starve": {("c_call", name) for name in ON_DISK}}
# Before and after each of the server's replies, however many packets they come in.
STEPS["kill"] = STEPS["starve"] | {(event, "SMTP.getreply") for event in ("call", "return")}
NOT_REACHED = 3


def fail(how):
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def send(study, how, step):
    steps = itertools.count()

    def watch(frame, event, function):
        name = function.__qualname__ if event.startswith("c_") else frame.f_code.co_qualname
        if (event, name) in STEPS[how] and next(steps) == step:
            fail(how)

    arguments = study, read_run(study / "reports/001"), load_settings(study)
    sys.setprofile(watch)
    try:
        send_report(*arguments, to=[f"{step}@example.org"])
    except RunError as error:
        assert "the disk is full" in str(error)
    sys.setprofile(None)
    return 0 if next(steps) > step else NOT_REACHED


def main(how, original):
    send_report(original, read_run(original / "reports/001"), load_settings(original), dry_run=True)
    (original / "sent.jsonl").unlink()
    for step in itertools.count():
        study = shutil.copytree(original, original.with_name(f"{original.name}-{step}"))
        if not (child := os.fork()):
            code = 1
            try:
                code = send(study, how, step)
            finally:
                os._exit(code)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code == NOT_REACHED:
            return
        assert code == (-signal.SIGKILL if how == "kill" else 0), (step, code)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
