import os
import subprocess
import sys

import pytest

from reportgen.work import Work

IN_FORKS = """
import os
from reportgen import InputError, RunError
from reportgen.work import Work

def refuse(i):
    raise InputError("one", "two")

done = list(Work(2).map(lambda i: (i * i, os.getpid()), zip(range(50)), "", batch=4))
print([square for square, _ in done] == [i * i for i in range(50)])
print(os.getpid() not in {pid for _, pid in done})
for step in (refuse, os._exit):
    try:
        list(Work(2).map(step, zip(range(50)), ""))
    except (InputError, RunError) as error:
        print(error.args[-1][:9])
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_few_tasks_are_done_in_order_in_this_process(jobs):
    done = Work(jobs).map(lambda i: (i, os.getpid()), zip(range(5)), "")
    assert list(done) == [(i, os.getpid()) for i in range(5)]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_many_tasks_are_done_in_order_in_forks_whose_failures_are_told():
    # In a new process, since one with threads never forks.
    done = subprocess.run([sys.executable, "-c", IN_FORKS], capture_output=True, text=True)
    assert (done.stdout.splitlines(), done.stderr) == (["True", "True", "two", "A process"], "")
