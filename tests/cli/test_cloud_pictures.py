"""The command's own picture of a cloud."""

import numpy as np
import pytest
from PIL import Image

from engine3d import Mesh, save
from support.exchange import world_with
from support.stage import unit

BALL = unit(np.random.default_rng(0).normal(size=(10_000, 3)))


@pytest.mark.parametrize("suffix", ["ply", "xyz", "obj", "off", "glb"])
def test_a_bare_scan_is_closed_and_shaded(engine3d, tmp_path, suffix):
    path = tmp_path / f"ball.{suffix}"
    if suffix in ("xyz", "off"):
        np.savetxt(path, BALL, header=f"OFF\n{len(BALL)} 0 0" * (suffix == "off"), comments="")
    else:
        save(world_with(Mesh(BALL)), path)
    assert engine3d(f"render {path.name} -o a.png --size 100x100 --background transparent").code == 0
    middle = np.asarray(Image.open(tmp_path / "a.png"))[22:78, 22:78]

    assert (middle[..., 3] == 255).mean() > 0.99
    assert np.ptp(np.percentile(middle[..., 1], [5, 95])) > 30
    assert 100 < middle[..., 1].mean() < 220
