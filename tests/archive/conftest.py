import pytest

from tests.made_up_runs import make_study


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "study")
