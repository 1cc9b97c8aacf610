from functools import cache

import pytest

from reportgen.pipeline import analyse
from reportgen.report.write import write_report
from reportgen.work import Work
from tests.report.cases import CASES


@pytest.fixture(scope="session")
def analysed(tmp_path_factory):
    """Return a function that gives the results of a case."""
    return cache(lambda case: analyse(CASES[case](tmp_path_factory.mktemp(case)), Work(1)))


@pytest.fixture(scope="session")
def written(analysed, tmp_path_factory):
    """Return a function that gives the folder with a case's report."""

    @cache
    def write(case, pdf=False):
        folder = tmp_path_factory.mktemp("report")
        assert write_report(analysed(case), folder, pdf=pdf, work=Work()) is None
        return folder

    return write
