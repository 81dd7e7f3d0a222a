import pytest

from support.drawings import Sheet


@pytest.fixture
def sheet(tmp_path):
    return Sheet(tmp_path)
