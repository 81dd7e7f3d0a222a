"""The command's own picture of a cloud."""

import numpy as np
import pytest
from PIL import Image

import engine3d
from engine3d import Mesh
from support.exchange import world_with
from support.stage import unit

BALL = unit(np.random.default_rng(0).normal(size=(10_000, 3)))


@pytest.mark.parametrize("suffix", ["ply", "xyz", "obj", "off", "glb"])
def test_a_bare_scan_is_closed_and_shaded(run, tmp_path, suffix):
    path = tmp_path / f"ball.{suffix}"
    if suffix in ("xyz", "off"):
        np.savetxt(path, BALL, header=f"OFF\n{len(BALL)} 0 0" * (suffix == "off"), comments="")
    else:
        engine3d.save(world_with(Mesh(BALL)), path)
    run("render", path, "-o", tmp_path / "a.png", "--size", "100x100", "--background", "transparent")
    middle = np.asarray(Image.open(tmp_path / "a.png"))[22:78, 22:78]

    assert (middle[..., 3] == 255).mean() > 0.99
    assert np.ptp(np.percentile(middle[..., 1], [5, 95])) > 30
    assert 100 < middle[..., 1].mean() < 220
