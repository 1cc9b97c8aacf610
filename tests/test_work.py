"""Forks need a process without threads, which a test's own is not."""

import subprocess
import sys
import time

import pytest

from reportgen.work import Work

SCRIPT = """
import os
from functools import partial

from reportgen.errors import InputError, RunError
from reportgen.work import Work

def refuse():
    raise InputError("one", "two")

work = Work(jobs=2)
with work.meanwhile(os.getpid) as other:
    assert other() != os.getpid()
with Work(jobs=1).meanwhile(os.getpid) as same:
    assert same() == os.getpid()
assert list(work.map_in_forks(pow, [(n, 2) for n in range(9)], "")) == [n * n for n in range(9)]

with work.loading(partial(os.environ.update, LOADED="yes")) as helped:
    assert helped.with_libraries(partial(os.getenv, "LOADED"), "") == "yes"
    assert "LOADED" not in os.environ
    for step, expected in ((refuse, InputError), (partial(os._exit, 1), RunError), (int, RunError)):
        try:
            helped.with_libraries(step, "")
        except expected as error:
            print(str(error).split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_forks_give_back_results_and_errors_and_their_end_is_noticed():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["one", "A", "A"], "")


@pytest.mark.filterwarnings("error")
def test_work_that_is_given_up_raises_no_warning():
    results = Work(jobs=2).map(time.sleep, [(0.01,)] * 9, "")
    assert next(results) is None
    results.close()
