import pytest

from engine3d_tools.batch import receipts


@pytest.fixture(autouse=True)
def receipts_apart(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache") / "receipts"
    monkeypatch.setattr(receipts, "folder", lambda: folder)
