"""Every sample runs, and makes what it says."""

import runpy
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine3d import load
from engine3d.modes import registry
from support.pseudo_terminal import PseudoTerminal

SAMPLES = Path(__file__).parents[2] / "samples"
PICTURES = {"first_scene": 1, "instances": 1, "tunnel": 1, "keyframes": 30, "cloth": 60, "character": 32}

pytestmark = pytest.mark.filterwarnings("ignore::engine3d.FormatWarning")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that runs a copy of a sample in an empty folder, and returns its variables."""
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["sample"])
    monkeypatch.setattr(registry, "_modes", registry.modes())
    return lambda name: runpy.run_path(f"samples/{name}.py", run_name="__main__")


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB")).astype(int)


def test_every_sample_has_a_test_and_a_line_in_the_manual():
    tests, manual = Path(__file__).read_text("utf-8"), (SAMPLES.parent / "docs/viewers.md").read_text("utf-8")
    for sample in SAMPLES.glob("*.py"):
        assert f'"{sample.stem}' in tests and f"`{sample.name}`" in manual


@pytest.mark.parametrize("name", PICTURES)
def test_a_sample_draws_its_picture(run, name):
    run(name)
    (file,) = Path().glob(f"{name}.*")
    with Image.open(file) as image:
        assert image.n_frames == PICTURES[name]
    assert pixels(file).std(axis=(0, 1)).min() > 10


def test_the_dot_cube_starts_on_the_classic_pixels(run):
    run("dot_cube")
    lit = pixels("dot_cube.gif").any(axis=-1)
    offsets = [(x * reach, y * reach) for reach in (50, 100 / 3) for x in (-1, 1) for y in (-1, 1)]
    assert all(lit[int(100 + y), int(160 + x)] for x, y in offsets) and lit.sum() == 8 * 3 * 3


def test_the_orbit_starts_on_the_classic_pixels(run):
    run("orbit")
    picture = pixels("orbit_0.png")
    for x, up, away in [(0, -5, -5), (0, -5, 5), (-6, 5, 1), (8, 8, 0)]:
        column, row = (200 + 200 / np.tan(np.radians(30)) * np.array([x, -up]) / (30 + away)).astype(int)
        assert picture[row - 1 : row + 2, column - 1 : column + 2, 1].max() > 200


def test_the_gallery_shows_18_labelled_modes_that_all_differ(run):
    sample = run("mode_gallery")
    side, caption, columns = sample["TILE"], sample["CAPTION"], sample["COLUMNS"]
    corners = [(place // columns * (side + caption), place % columns * side) for place in range(18)]
    tiles = [pixels("modes.png")[top : top + side + caption, left : left + side] for top, left in corners]

    assert len({tile[:side].tobytes() for tile in tiles}) == len({tile[side:].tobytes() for tile in tiles}) == 18
    # Other tests' modes may have added rows to this sheet.
    assert pixels(SAMPLES.parent / "docs/images/modes.png").shape == (3 * (side + caption) + 8, columns * side, 3)


def test_toon_shading_has_flat_bands_and_ink(run):
    run("toon")
    colors, counts = np.unique(pixels("toon.png")[:, :400].reshape(-1, 3), axis=0, return_counts=True)
    # The paper, the ink, and light in 0, 1 and 2 thirds: the lamp is too weak for the third.
    assert len(broad := colors[counts > 1000].tolist()) == 5 and [0, 0, 0] in broad


def test_the_data_sets_depth_masks_and_cameras_agree_with_the_scene(run):
    run("dataset")
    for view in range(8):
        saved, mask = np.load(f"dataset/{view}.npz"), pixels(f"dataset/{view}_mask.png")[..., 0]
        rows, columns = np.nonzero(mask == 2)
        in_camera = np.linalg.solve(saved["K"], [columns, rows, np.ones_like(rows)]) * saved["depth"][rows, columns]
        in_world = (in_camera.T - saved["t"]) @ saved["R"]

        assert np.array_equal(mask > 0, np.isfinite(saved["depth"])) and len(rows)
        assert np.linalg.norm(in_world - (1, 0.8, 0), axis=1) == pytest.approx(0.7, abs=0.01)


def test_the_conversions_keep_the_shapes(run):
    run("convert")
    for original, converted in [
        ("windmill.3ds", "windmill.3dt"),
        ("windmill.3ds", "windmill.glb"),
        ("temple.dxf", "temple.3ds"),
    ]:
        before, after = (load(file).triangles(10) for file in (SAMPLES / "models" / original, converted))
        assert after.shape == before.shape and after.mean(axis=(0, 1)) == pytest.approx(
            before.mean(axis=(0, 1)), abs=1e-3
        )


def test_the_stored_models_are_those_that_the_sample_makes(run):
    for stored in (made := Path("samples/models")).iterdir():
        stored.unlink()
    run("make_models")
    for stored in (SAMPLES / "models").iterdir():
        assert np.allclose(load(made / stored.name).triangles(17), load(stored).triangles(17), atol=1e-4)


def test_the_game_can_be_played(tmp_path):
    terminal = PseudoTerminal([SAMPLES / "game.py", "--terminal"], tmp_path, size=(60, 20))
    try:
        terminal.shows("8 rings to go")
        terminal.until(lambda: terminal.type("\x1b[C") or "7 rings to go" in terminal.text)
        terminal.type("q")
        assert terminal.finish() == 0
    finally:
        terminal.close()
