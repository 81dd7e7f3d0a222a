import logging
import os
import subprocess
import sys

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


TRACING_EVERYTHING = """
import logging
import numpy as np
from engine3d import *

logging.basicConfig(level=logging.INFO)
image = np.random.default_rng(0).integers(0, 256, (4, 4, 4), np.uint8)
world = TWorld(ground=Ground(-2), edges=Edges(), lights=[PointLight((3, -3, 3))])
glass = Material(transmission=1, thickness=1, roughness=0)
glowing = Material(texture=image, emissive="red")
looks = glass, glowing, Material(mode="flat"), Material(clearcoat=1), Material(mode="wire")
for place, material in enumerate(looks):
    world.add(primitives.sphere(), position=(2 * place - 4, 0, 0), material=material)
world.add(Mesh(np.random.default_rng(0).random((50, 3))))
for options in {}, {"section": "y"}, {"environment": Environment(image / 99), "background": "blurred"}:
    render(world, size=(24, 16), trace=Tracing(2, aperture=1, focus=(9, 9)), **options).instances
world.backdrop = Effect("tunnel", ripple=0.3)
TCamera((0, -9, 0), size=(24, 16), distortion=(0.1, 0, 0, 0)).trace(world, samples=2).normals
"""


def test_after_warming_the_tracer_up_no_traced_picture_compiles(tmp_path):
    def said(*arguments):
        environment = os.environ | {"ENGINE3D_CACHE_DIR": str(tmp_path)}
        ended = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stderr
        return ended.stderr

    assert "compiling for this processor" in said("-m", "engine3d", "warmup", "--trace", "--jobs", "1")
    assert "compiling" not in said("-c", TRACING_EVERYTHING)
