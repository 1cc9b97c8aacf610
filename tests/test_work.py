"""Forks need a process without threads, which a test's own is not."""

import subprocess
import sys
import time

import pytest

from reportgen.work import Work
from tests.studies import two_groups

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PRELUDE = """
import os, sys
forks = []
os.register_at_fork(before=lambda: forks.append(1))
from reportgen.errors import InputError, RunError
from reportgen.work import Work
"""


def printed(script, *arguments):
    """Run a script that has no main guard."""
    command = [sys.executable, "-c", PRELUDE + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_forks_give_back_results_in_order_and_errors_as_they_were_raised():
    script = """
def refuse():
    raise InputError("one", "two")

work = Work(jobs=2)
assert list(work.map(pow, [(n, 2) for n in range(99)], "")) == [n * n for n in range(99)]
with work.meanwhile(os.getpid) as other:
    assert other() != os.getpid()
try:
    with work.meanwhile(refuse) as other:
        other()
except InputError as error:
    print(len(forks), *error.problems)
"""
    assert printed(script) == ["4", "one", "two"]


def test_a_process_that_is_killed_while_it_hands_results_back_ends_the_work():
    script = """
import signal

def long_result(delay_s):
    signal.setitimer(signal.ITIMER_REAL, delay_s)  # The signal kills the process.
    return bytes(4_000_000)

for delay_s in (0.0005, 0.001, 0.002, 0.004):
    try:
        for _ in Work(jobs=2).map(long_result, [(delay_s,)] * 40, ""):
            pass
    except RunError as error:
        print("stopped" in str(error))
"""
    assert set(printed(script)) == {"True"}


def test_one_job_needs_no_process_or_semaphore_and_gives_the_tables_of_three(tmp_path):
    script = """
import _multiprocessing, reportgen

class Broken(_multiprocessing.SemLock):
    def __new__(*_, **__):
        raise OSError(38, "Function not implemented")

if (jobs := int(sys.argv[2])) == 1:
    _multiprocessing.SemLock = Broken
reportgen.run(sys.argv[1], pdf=False, jobs=jobs)
print(bool(forks))
"""
    folder = two_groups(tmp_path, n=6, test=2, effect=1, replicates=2).write()
    assert [printed(script, folder, jobs) for jobs in "13"] == [["False"], ["True"]]
    one, three = (
        {path.name: path.read_bytes() for path in [run / "model.json", *run.glob("tables/*")]}
        for run in sorted(folder.glob("reports/0*"))
    )
    assert one == three and "clusters.csv" in one


@pytest.mark.filterwarnings("error")
def test_work_that_is_given_up_raises_no_warning():
    results = Work(jobs=2).map(time.sleep, [(0.01,)] * 9, "")
    assert next(results) is None
    results.close()
