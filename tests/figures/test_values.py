"""Colour maps, and values on meshes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import ColorBar, ColorMap, DirectionalLight, Mesh, TCamera, figures, load, primitives, save
from engine3d_formats.report import Report
from engine3d_tools.cli import run

RED, GREEN, BLUE, YELLOW, CYAN, GREY = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (0.6,) * 3])
BANDS = ColorMap([RED, GREEN, BLUE], (0, 3), steps=3, under=CYAN, over=YELLOW)
OBLIQUE = TCamera((1.5, -2.5, 0.9), size=(240, 160))


def seen(model, camera=OBLIQUE):
    """Return the points that a picture shows, and their colours."""
    picture = camera.render(model)
    rows, columns = np.nonzero(np.isfinite(picture.depth))
    return camera.unproject(columns + 0.5, rows + 0.5, picture.depth[rows, columns]), picture.color[rows, columns] / 255


def plain(mesh, values, color_map=BANDS, **fields):
    return figures.colored(mesh, values, color_map, title=None, unlit=True, **fields)


def assert_banded(values, colors, blur):
    clear = np.abs(values - np.rint(values)) > blur
    expected = np.array([CYAN, RED, GREEN, BLUE, YELLOW])[np.floor(values).clip(-1, 3).astype(int) + 1]
    assert len(np.unique(expected[clear], axis=0)) == 5
    assert_allclose(colors[clear], expected[clear], atol=1 / 255)


def test_names_give_the_published_colours_and_say_nothing(caplog):
    assert_array_equal(ColorMap("viridis")([0, 1]) * 255, [(0x44, 0x01, 0x54), (0xFD, 0xE7, 0x25)])
    assert_array_equal(ColorMap("RdBu_r")([0, 1]) * 255, [(0x05, 0x30, 0x61), (0x67, 0x00, 0x1F)])
    assert_array_equal(ColorMap("tab10", steps=2).colors * 255, [(0x1F, 0x77, 0xB4), (0xFF, 0x7F, 0x0E)])
    assert not caplog.records


def test_every_value_has_its_colour():
    values = np.ma.array([-np.inf, -1e-9, 0, 1, 2.5, 3, 3.001, np.inf, np.nan, 1], mask=[0] * 9 + [1])

    assert_allclose(BANDS(values), [CYAN, CYAN, RED, GREEN, BLUE, BLUE, YELLOW, YELLOW, GREY, GREY])
    assert_allclose(ColorMap(["black", "white"])([[2, 4, 10]]), [[[0] * 3, [0.25] * 3, [1] * 3]], atol=1 / 255)
    assert pickle.loads(pickle.dumps(BANDS)) == BANDS != ColorMap([RED, GREEN, BLUE], (0, 3), steps=3)


@pytest.mark.parametrize(
    ("limits", "values", "expected"),
    [
        ((None, None), [3, np.nan, np.inf, -2], (-2, 3)),
        ((0, None), [3, 5], (0, 5)),
        ((None, None), [50, 50], (45, 55)),
        ((None, None), [0], (-1, 1)),
        ((0, None), [-4], (0, 1)),
        ((None, None), [np.nan], (0, 1)),
    ],
)
def test_limits_are_found(limits, values, expected):
    assert ColorMap("gray", limits).fitted(values).limits == expected


@pytest.mark.parametrize("gradient", [3, 40])
@pytest.mark.parametrize("suffix", [None, ".glb", ".3dt"])
def test_values_are_interpolated_across_a_face_and_not_colours(gradient, suffix, tmp_path):
    model = plain(mesh := primitives.plane(), 1.5 + gradient * mesh.points[:, 0])
    if suffix:
        save(model, tmp_path / f"model{suffix}", report=Report("model"))
        (model := load(tmp_path / f"model{suffix}")).objects[-1].mode = "textmap_3d"

    points, colors = seen(model)

    assert_banded(1.5 + gradient * points[:, 0], colors, blur=gradient / 300)


def test_obj_keeps_the_texture_and_its_clamping(tmp_path):
    model = plain(mesh := primitives.plane(), 1.5 + 3 * mesh.points[:, 0])
    save(model, tmp_path / "model.obj", report=Report("model"))
    (model := load(tmp_path / "model.obj")).objects[-1].mode = "textmap_3d"

    points, colors = seen(model)

    assert_banded(1.5 + 3 * points[:, 0], colors, blur=0.3)


@pytest.mark.parametrize(("value", "color"), [(0, RED), (1, GREEN), (2, BLUE), (3, BLUE), (np.inf, YELLOW)])
def test_a_plateau_on_a_border_has_one_colour(value, color):
    _, colors = seen(plain(mesh := primitives.sphere(), np.full(len(mesh.points), value)))

    assert (colors == color).all()


def test_a_face_that_touches_a_missing_value_is_grey():
    mesh = primitives.plane(divisions=2)

    points, colors = seen(plain(mesh, np.where(mesh.points[:, 0] > 0.5, np.nan, 0.5)))

    assert (colors[points[:, 0] > 0.01] == GREY).all() and (colors[points[:, 0] < -0.01] == RED).all()


def test_faces_and_segments_take_one_value_each():
    mesh = primitives.plane(divisions=2)
    points, colors = seen(plain(mesh, 1 + mesh.points[mesh.faces, 0].mean(axis=1), per="face"))
    assert (colors[points[:, 0] > 0.01] == GREEN).all() and (colors[points[:, 0] < -0.01] == RED).all()

    line = Mesh([(-1, 0, 0), (0, 0, 0), (1, 0, 0)], segments=[(0, 1), (1, 2)])
    points, colors = seen(plain(line, [np.nan, 2], per="segment"))
    assert (colors[points[:, 0] > 0.05] == BLUE).all() and (colors[points[:, 0] < -0.05] == GREY).all()


@pytest.mark.parametrize("kind", ["line", "tube", "cloud"])
def test_lines_tubes_and_clouds_show_their_values(kind):
    along = np.linspace((1, 0, 0), (-1, 0, 0), 200 if kind == "cloud" else 2)
    mesh = primitives.tube(along, 0.05) if kind == "tube" else Mesh(along, segments=[(0, 1)] * (kind == "line"))

    points, colors = seen(plain(mesh, 1.5 + 2.5 * along[:, 0], point_size=2))

    assert_banded(1.5 + 2.5 * points[:, 0], colors, blur=0.15)


def test_a_line_runs_through_all_of_a_smooth_map():
    line, color_map = Mesh([(-1, 0, 0), (1, 0, 0)], segments=[(0, 1)]), ColorMap("viridis", (-1, 1))

    points, colors = seen(plain(line, [-1, 1], color_map), TCamera(ortho_height=2, size=(600, 500)))

    assert_allclose(colors, color_map(points[:, 0]), atol=4 / 255)


def test_light_only_dims_a_colour_also_in_the_studio(tmp_path):
    model = figures.colored(mesh := primitives.sphere(), np.zeros(len(mesh.points)), [(0.2, 0.5, 0.8)], title=None)
    save(model, tmp_path / "ball.3dt")
    assert run(["render", str(tmp_path / "ball.3dt"), "-o", str(tmp_path / "ball.png"), "--size", "99x99"]) == 0

    studio = np.asarray(Image.open(tmp_path / "ball.png"))[35:65, 35:65, :3].reshape(-1, 3) / 255
    model.lights = [DirectionalLight((-1, 2, -1), intensity=0.8)]
    for colors in (seen(model)[1], studio):
        strength = colors[:, 2:] / 0.8
        assert_allclose(colors, strength * (0.2, 0.5, 0.8), atol=1.5 / 255)
        assert 0.9 < strength.max() < 1.15


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: ColorMap("virdis"), "nearest: viridis"),
        (lambda: ColorMap([]), "list of colours"),
        (lambda: ColorMap("gray", (1, 1)), "limits must rise"),
        (lambda: ColorMap("gray", (0, np.nan)), "limits must be a finite"),
        (lambda: ColorMap(steps=0), "steps"),
        (lambda: ColorBar(ColorMap()), "both its limits"),
        (lambda: figures.colored(primitives.cube(), range(12)), '12 values for 24 points; give per="face"'),
        (lambda: figures.colored(primitives.arrows((0, 0, 0), np.eye(3)), [1, 2]), "2 values.*from 3"),
        (lambda: figures.colored(primitives.plane(), [1j] * 4), "real numbers"),
    ],
)
def test_bad_input_is_named(make, complaint):
    with pytest.raises((TypeError, ValueError), match=complaint):
        make()
