import logging

import pytest

from engine3d.views import warmup
from engine3d_tools.cli import run


@pytest.fixture
def steps(monkeypatch):
    """Stands in for the real steps, which take minutes."""
    monkeypatch.setattr(warmup, "warmup_steps", lambda: listed)
    listed = []
    return listed


def test_compiling_is_said_once_and_as_it_begins(steps, capsys, tmp_path, monkeypatch):
    monkeypatch.setenv("ENGINE3D_CACHE_DIR", str(tmp_path))
    said = []

    def step():
        logging.getLogger("engine3d.compile").info("compiling something")
        said.append(capsys.readouterr().err)

    steps += [step, step]
    assert run(["warmup", "--jobs", "1"]) == 0
    assert ["compiling for this processor" in line for line in said] == [True, False]
    assert str(tmp_path) in capsys.readouterr().err


def test_workers_share_the_steps(steps, engine3d, tmp_path, monkeypatch):
    monkeypatch.setenv("ENGINE3D_CACHE_DIR", str(tmp_path))
    steps += [(tmp_path / str(index)).mkdir for index in range(9)]
    assert engine3d("warmup --jobs 2").code == 0
    assert len(list(tmp_path.iterdir())) == 9


def test_warmup_with_nowhere_to_write_fails_before_it_compiles(steps, engine3d, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ENGINE3D_CACHE_DIR", str(tmp_path / "file" / "cache"))
    steps.append(lambda: pytest.fail("compiled for nothing"))
    code, _, [error] = engine3d("warmup")
    assert code == 1
    assert "ENGINE3D_CACHE_DIR" in error
