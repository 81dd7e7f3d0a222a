"""Colour bars and axes, and how files keep overlays."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Axes, ColorBar, ColorMap, FormatWarning, Label, TCamera, TWorld, figures, load, primitives, save
from engine3d.overlay.canvas import Canvas
from engine3d.overlay.ticks import fitting_ticks

RAMP = ColorMap(["red", "blue"], (-1.2, 3.4))


def world_with(*items):
    world = TWorld(background="white")
    for item in items:
        world.add(item)
    return world


@pytest.fixture
def written(monkeypatch):
    """The centres of all text that is drawn."""
    centres, write = [], Canvas.write
    monkeypatch.setattr(Canvas, "write", lambda *given: (centres.append(given[2]), write(*given)))
    return centres


@pytest.mark.parametrize(
    ("low", "high", "texts"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0"),
        (-1.2, 3.4, "−1 0 1 2 3"),
        (0.1 + 0.2, 0.7, "0.3 0.4 0.5 0.6 0.7"),
        (4_000_003, 4_000_041, "4000010 4000020 4000030 4000040"),
        (0, 2.2e8, "0 0.5×10⁸ 1.0×10⁸ 1.5×10⁸ 2.0×10⁸"),
        (-3e-7, 3e-7, "−2×10⁻⁷ 0 2×10⁻⁷"),
        (7, 7, "7"),
    ],
)
def test_ticks_are_round(low, high, texts):
    assert " ".join(fitting_ticks(low, high, 5).values()) == texts


def test_any_range_has_two_different_numbers_within_it():
    random = np.random.default_rng(3)
    for power, narrowing, most in random.uniform((-90, 0, 0), (90, 12, 10), (300, 3)):
        high = (low := random.normal() * 10**power) + 10 ** (power - narrowing)
        ticks, slack = fitting_ticks(low, high, most), 1e-3 * (high - low)
        assert len(set(ticks.values())) == len(ticks) > 1 and low - slack <= min(ticks) < max(ticks) <= high + slack


@pytest.mark.parametrize("height", [400, 1200])
def test_each_number_of_a_bar_is_beside_its_own_colour(height, written):
    color = TCamera(size=(height, height)).render(world_with(ColorBar(RAMP))).color / 255

    rows, columns = np.nonzero((color[..., 1] == 0) & (color.sum(axis=2) > 0.9))
    assert np.ptp(rows) == pytest.approx(0.66 * height, abs=2)
    beside = color[[int(y) for _, y in written[:-1]], int(columns.mean())]
    assert_allclose(-1.2 + 4.6 * beside[:, 2], np.arange(-1, 3.1, 0.5), atol=0.04)


def test_equal_bars_show_as_one_and_others_do_not():
    camera, model = TCamera(size=(300, 300)), world_with(ColorBar(RAMP, "a"))
    one = camera.render(model).color

    assert_array_equal(camera.render(world_with(model, model)).color, one)
    assert (camera.render(world_with(model, ColorBar(RAMP, "b"))).color != one).any()


def test_framing_leaves_room_for_the_bar():
    world = world_with(primitives.cube((9, 1, 1)), ColorBar(RAMP, "title"))
    picture = TCamera.framing(world, size=(400, 300)).render(world)

    bar_alone = TCamera(size=(400, 300)).render(world_with(ColorBar(RAMP, "title")))
    assert np.nonzero(picture.ids >= 0)[1].max() < np.nonzero(bar_alone.alpha)[1].min()


@pytest.mark.parametrize(("azimuth", "elevation"), [(35, 25), (130, 50), (250, -20), (0, 0), (0, 90), (3, 10)])
@pytest.mark.parametrize("orthographic", [False, True])
def test_axes_keep_off_what_is_in_their_box_and_in_the_picture(azimuth, elevation, orthographic, written):
    world = world_with()
    cube = world.add(primitives.cube((2, 3, 1)), position=(500_000, 4_000_000, 0), scale=(1, 1, 2))
    world.add(Axes(cube.mesh.bounds, parent=cube, color="red"))
    camera = TCamera.framing(world, azimuth=azimuth, elevation=elevation, orthographic=orthographic, size=(400, 300))

    picture = camera.render(world)

    inside = np.all([np.roll(picture.ids == cube.id, (y, x), (0, 1)) for x in (-4, 4) for y in (-4, 4)], axis=0)
    assert inside.sum() > 5000 and not np.ptp(picture.color[inside], axis=1).max() > 20
    assert len(written) >= 8 and (np.array(written) > 5).all() and (np.array(written) < (395, 295)).all()


def test_the_numbers_of_axes_stand_at_their_values(written):
    camera = TCamera((2, -9, 1), (2, 0, 1), ortho_height=4, size=(600, 300))

    camera.render(world_with(Axes([(0.2, 0, 0), (4.4, 1, 2)], size=2)))

    assert_allclose(np.array(written)[:4, 0], camera.project([(x, 0, 0) for x in (1, 2, 3, 4)])[:, 0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "box", [[(0, 0, 0)], [(-1, -1, 0), (1, 1, 0)], [(-9, -9, -9), (9, 9, 9)], [(0, -9, 0), (1, 9, 1)]]
)
@pytest.mark.parametrize("scale", [1, 0])
def test_axes_may_be_flat_or_pass_the_eye(box, scale):
    assert TCamera((1, -5, 1), size=(80, 60)).render(world_with(Axes(box, scale=scale))).size == (80, 60)


def annotated():
    color_map = ColorMap("magma", steps=7, over="red", missing="green")
    world = world_with(figures.colored(mesh := primitives.torus(), mesh.points[:, 0], color_map, title="λ"))
    note = world.add(Label("λ\n2", offset=(2, -1), size=2, color="teal", position=(0, -1, 0)))
    world.add(primitives.cube(0.1), parent=note)
    world.add(Axes(world.bounds(), ["a", "b", "c"], grid=False, size=1.5))
    return world


def test_3dt_keeps_overlays(tmp_path):
    save(world := annotated(), tmp_path / "figure.3dt")
    again, camera = load(tmp_path / "figure.3dt"), TCamera.framing(world, size=(300, 200))

    assert list(map(repr, again.objects)) == list(map(repr, world.objects))
    assert again.find("color bar").color_map == world.find("color bar").color_map
    assert_array_equal(camera.render(again).color, camera.render(world).color)


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl", ".dxf", ".3ds"])
def test_other_formats_say_that_they_are_lost(tmp_path, suffix):
    with pytest.warns(FormatWarning) as caught:
        save(annotated(), tmp_path / f"figure{suffix}")

    said = " ".join(str(each.message) for each in caught)
    assert all(what in said for what in ("labels", "colour bars", "axes"))
    assert len(load(tmp_path / f"figure{suffix}").triangles()) == len(annotated().triangles())


def test_axes_behind_a_wall_do_not_show():
    wall, camera = world_with(primitives.cube((20, 1, 20))), TCamera((1, -5, 1), size=(200, 150))

    assert_array_equal(camera.render(world_with(wall, Axes([(0, 1, 0), (2, 3, 2)]))).color, camera.render(wall).color)
