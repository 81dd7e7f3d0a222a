"""Every sample runs, and makes what it says."""

import runpy
import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import trimesh
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.mask import area

from engine3d import load
from engine3d.modes import registry
from support.pseudo_terminal import PseudoTerminal

SAMPLES = Path(__file__).parents[2] / "samples"
PICTURES = {"first_scene": 1, "instances": 1, "tunnel": 1, "section": 1, "keyframes": 30, "cloth": 60, "character": 32}

pytestmark = pytest.mark.filterwarnings("ignore::engine3d.FormatWarning", "ignore::DeprecationWarning:pycocotools")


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
    tests, manual = Path(__file__).read_text("utf-8"), (SAMPLES.parent / "docs/gallery.md").read_text("utf-8")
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


def test_the_flange_is_a_closed_solid_with_seven_holes(run):
    run("flange")
    solid = trimesh.load_mesh("flange.stl")
    assert solid.is_volume and solid.euler_number == 2 - 2 * 7
    assert pixels("flange.png").shape == pixels(SAMPLES.parent / "docs/images/flange.png").shape


def test_the_plan_has_its_ink_and_its_table_on_both_grounds(run):
    run("plan")
    light, dark = pixels("plan.png"), pixels("plan_dark.png")
    assert ((light == 0) & (dark == 255)).all(axis=-1).sum() > 5000
    assert ((light == (255, 223, 127)) & (dark == light)).all(axis=-1).sum() > 5000


def test_the_gallery_shows_21_labelled_modes_that_all_differ(run):
    sample = run("mode_gallery")
    side, caption, columns = sample["TILE"], sample["CAPTION"], sample["COLUMNS"]
    corners = [(place // columns * (side + caption), place % columns * side) for place in range(21)]
    tiles = [pixels("modes.png")[top : top + side + caption, left : left + side] for top, left in corners]

    assert len({tile[:side].tobytes() for tile in tiles}) == len({tile[side:].tobytes() for tile in tiles}) == 21
    # Other tests' modes may have added rows to this sheet.
    assert pixels(SAMPLES.parent / "docs/images/modes.png").shape == (3 * (side + caption) + 8, columns * side, 3)


def test_toon_shading_has_flat_bands_and_ink(run):
    run("toon")
    colors, counts = np.unique(pixels("toon.png")[:, :400].reshape(-1, 3), axis=0, return_counts=True)
    # The paper, the ink, and light in 0, 1 and 2 thirds: the lamp is too weak for the third.
    assert len(broad := colors[counts > 1000].tolist()) == 5 and [0, 0, 0] in broad


def test_the_data_sets_annotations_depth_and_cameras_agree_with_the_scene(run):
    world = run("dataset")["world"]
    coco = COCO("dataset/coco.json")
    assert len(coco.imgs) == 12 and len(coco.cats) == 6
    assert 0.3 < np.mean([entry["visible_share"] < 1 for entry in coco.anns.values()]) < 0.95  # it is cluttered

    boxes = [world.bounds(of=group) for group in world.children(None)[1:]]
    for entry in coco.anns.values():
        saved, mask = np.load(f"dataset/{entry['image_id']}.npz"), coco.annToMask(entry)
        assert entry["bbox"] == list(cv2.boundingRect(mask)) and entry["area"] == mask.sum()
        assert entry["visible_share"] == pytest.approx(mask.sum() / area(entry["amodal_segmentation"]))
        rows, columns = np.nonzero(mask)
        in_camera = np.linalg.solve(saved["K"], [columns, rows, np.ones_like(rows)]) * saved["depth"][rows, columns]
        in_world = (in_camera.T - saved["t"]) @ saved["R"]
        assert any(np.abs(in_world - in_world.clip(low, high)).max() < 0.01 for low, high in boxes)


def test_the_model_and_its_shadow_lie_where_opencv_finds_the_board_and_the_rest_is_the_photograph(run):
    shot, photo = run("overlay")["shot"], pixels(SAMPLES / "photos/desk.jpg")
    lens = np.array(shot["K"], float), np.array(shot["distortion"])
    _, corners = cv2.findChessboardCornersSB(photo.astype(np.uint8), (7, 6))
    board = 0.025 * np.array([(x, y, 0) for y in range(6) for x in range(7)])
    pose = np.array(shot["rvec"]), np.array(shot["tvec"])
    expected = cv2.projectPoints(board, *pose, *lens)[0].reshape(-1, 1, 2)
    assert np.linalg.norm(expected - corners.reshape(1, -1, 2), axis=2).min(axis=1).max() < 0.5

    def at(image, point):
        column, row = cv2.projectPoints(np.array([point], float), *pose, *lens)[0].ravel().round().astype(int)
        return image[row, column]

    laid, meadow, shaded = pixels("overlay.png"), (0.02, 0.085, -0.006), (0.19, 0.095, 0)
    red, green, blue = at(laid, meadow)
    assert green > red > 2 * blue and 0.5 < at(laid, shaded).sum() / at(photo, shaded).sum() < 0.8
    assert (laid == photo).all(axis=2).mean() > 0.7


def test_the_arms_hand_is_where_its_angles_put_it_and_its_camera_sees_the_block_below(run):
    hand = run("arm")["joints"][-1].world_matrix()[:3, 3]
    slopes, lengths, turn = np.radians([60, -25, -90]), np.array([1.1, 0.9, 0.3]), np.radians(-50)
    reach = lengths @ np.cos(slopes)
    assert hand == pytest.approx((reach * np.cos(turn), reach * np.sin(turn), 0.5 + lengths @ np.sin(slopes)))

    red, _, blue = pixels("wrist.png")[300, 400]
    with Image.open("arm.webp") as film:
        assert film.n_frames == 48 and blue > 2 * red


def test_the_figures_paths_end_in_the_functions_minima_and_it_has_its_bar(run):
    sample = run("figure")
    assert sample["path"][-1, :2] == pytest.approx((3.584428, -1.848126), abs=0.01)
    beside = pixels("figure.png")[:, 800:].reshape(-1, 1, 3)
    bands = np.rint(255 * sample["bands"](np.arange(0.125, 3, 0.25)))
    assert (np.abs(beside - bands).max(axis=2) <= 1).sum(axis=0).min() > 300


def test_the_stored_photograph_is_the_one_that_the_sample_makes(run):
    shutil.rmtree("samples/photos")
    run("make_photo")
    assert np.abs(pixels("samples/photos/desk.jpg") - pixels(SAMPLES / "photos/desk.jpg")).mean() < 1
    assert Path("samples/photos/desk.json").read_text() == (SAMPLES / "photos/desk.json").read_text()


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
    run("plan")
    shutil.move("plan.dxf", made)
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


def test_the_still_lifes_mirror_is_blank_when_drawn_and_shows_the_floor_when_traced(run, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["sample", "2"])
    made = run("still_life")
    is_mirror = made["camera"].render(made["world"]).ids == made["mirror"].id
    drawn, traced = (np.percentile(pixels(f"{name}.png")[is_mirror][:, 1], (20, 80)) for name in ("drawn", "traced"))
    assert np.ptp(drawn) < 20 and np.ptp(traced) > 80
