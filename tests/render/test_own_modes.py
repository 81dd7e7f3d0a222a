"""Modes that users write."""

import logging
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import DirectionalLight, Material, Mesh, ModeError, TCamera, Texture, TWorld, primitives, shading_mode
from engine3d.shading import floor, where
from support.rays import pixel_rays, seen_points
from support.stage import card, output_of, pixel_camera, start_python, still_life, unit, unlit

MODE = """
from engine3d import shading_mode

@shading_mode
def reddish(pixel, level=0.2):
    return level, 0, 0
"""
DRAW = """
from engine3d import TCamera, Texture, TWorld, primitives
world = TWorld()
world.add(primitives.cube(), mode="Reddish")
print(TCamera(size=(1, 1)).render(world).color[0, 0].tolist())
"""


def strip(function, width=4, **material):
    """Return the colours of a row of pixels, along which u runs from 0 to 1."""
    shading_mode(name="trial")(function)
    world = unlit(background="blue")
    world.add(card(0, 0, width, 1), mode="trial", material=Material(**material))
    return pixel_camera(width, 1).render(world).color[0].tolist()


def test_a_mode_works_from_a_script(tmp_path):
    assert output_of(start_python(MODE + DRAW, tmp_path)) == "[51, 0, 0]"


def test_a_mode_works_from_a_plug_in_and_a_broken_one_does_not_stop_it(tmp_path):
    (tmp_path / "my_modes.py").write_text(MODE)
    (info := tmp_path / "my_modes-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-modes\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[engine3d.modes]\nbroken = is_not_there\nmine = my_modes\n")
    code = "import sys, warnings\nwarnings.showwarning = lambda message, *_: print(message)\n" + DRAW
    warning, color = output_of(start_python(code, tmp_path)).splitlines()
    assert "'broken' failed to load" in warning
    assert color == "[51, 0, 0]"


def test_a_mode_works_from_a_cell_that_has_no_file_and_running_it_again_replaces_it(capsys):
    cells = {"__name__": "notebook"}
    exec(MODE + DRAW, cells)
    exec(MODE.replace("level, 0, 0", "0, level, 0") + DRAW.splitlines()[-1], cells)
    assert capsys.readouterr().out == "[51, 0, 0]\n[0, 51, 0]\n"


def test_a_users_copy_of_phong_draws_the_same_pixels():
    @shading_mode
    def my_phong(pixel):
        diffuse, highlight = pixel.sum_lights(lambda light: (light.diffuse, light.highlight))
        return pixel.color * (pixel.ambient + diffuse) + highlight

    world, camera = still_life()
    expected = camera.render(world).color
    world.find("ring").mode = world.find("glass").mode = "my_phong"
    assert_allclose(camera.render(world).color, expected, atol=1)


@pytest.mark.parametrize("where_from", ["pixel", "corners"])
@pytest.mark.parametrize("lens", [{}, {"ortho_height": 0.6}])
def test_a_mode_sees_position_normal_uv_colour_and_depth(lens, where_from):
    @shading_mode
    def inspect(pixel, part=0):
        def read(point):
            values = point.position, (point.normal + 1) / 2, (*point.uv, point.depth / 4), point.color
            return sum(where(part == index, value, 0.0) for index, value in enumerate(values))

        return read(pixel) if where_from == "pixel" else pixel.at_corners(read)

    world, camera = unlit(), TCamera((0.2, -0.5, 2), (0.5, 0.5, 0.25), fov=15, size=(20, 20), **lens)
    sheet = world.add(
        primitives.plane(1), position=(0.5, 0.5, 0.25), mode="inspect", material=Material((0.2, 0.4, 0.6))
    )
    starts, directions = pixel_rays(camera)
    points = seen_points(camera, depth := (0.25 - starts[..., 2]) / directions[..., 2])
    for part, expected in enumerate((points, (0.5, 0.5, 1), np.dstack([points[..., :2], depth / 4]), (0.2, 0.4, 0.6))):
        sheet.material.params = {"part": part}
        assert np.abs(camera.render(world).color - np.multiply(255, expected)).max() < 0.6


def test_a_mode_sees_each_light_and_can_branch_on_it():
    @shading_mode
    def two_tone(pixel):
        return pixel.sum_lights(lambda light: light.color if light.facing > 0.5 else 0.0)

    directions, colors = unit(np.array([(1, 1, 0), (-1, 1, -1.0)])), np.eye(3)[:2]
    world = TWorld(lights=[DirectionalLight(way, color=color) for way, color in zip(directions, colors, strict=True)])
    world.add(primitives.sphere(), mode="two_tone")
    picture = TCamera(size=(50, 50)).render(world)
    assert_array_equal(picture.color, 255 * (picture.normals @ -directions.T > 0.5) @ colors)


def test_a_mode_sees_textures_the_screen_and_can_return_alpha():
    ramp = np.array([[0, 80, 160, 240]])
    assert strip(lambda pixel: pixel.texture_at(1 - pixel.uv[0], 0.5), texture=ramp) == [[v] * 3 for v in ramp[0, ::-1]]
    assert strip(lambda pixel: (pixel.screen[0] * 0.4, pixel.screen[1] * 0.4, 0), 2) == [[51, 51, 0], [153, 51, 0]]
    assert strip(lambda pixel: ((1, 0, 0), floor(pixel.uv[0] * 2) * 0.8), 2) == [[0, 0, 255], [204, 0, 51]]


def test_pythons_own_conditions_loops_and_built_ins_work():
    def banded(pixel):
        u, total = pixel.uv[0], 0
        if u < 0.25 or u > 0.75:
            return 1, 0, 0
        for _ in range(3):
            total += min(abs(u - 0.5), 0.1) if u > 0.5 else 0
        return 0, total * 2, math.sqrt(0.04)

    assert strip(banded) == [[255, 0, 0], [0, 0, 51], [0, 153, 51], [255, 0, 0]]


def test_colours_out_of_range_are_cut_off_and_nan_is_black():
    assert strip(lambda pixel: (pixel.uv[0] + 9, -pixel.uv[0], (pixel.uv[0] * 0) / 0.0), 1) == [[255, 0, 0]]


@pytest.mark.parametrize(("draws", "count"), [("points", 2), ("edges", 4)])
def test_a_mode_can_shade_points_or_edges(draws, count):
    shading_mode(name="trial", draws=draws)(lambda pixel: (0, 1, 0))
    world = unlit()
    world.add(Mesh([(0.5, 5, -0.5), (3.5, 5, -0.5)], segments=[(0, 1)]), mode="trial")
    assert pixel_camera(4, 1).render(world).color.sum(axis=(0, 1)).tolist() == [0, 255 * count, 0]


def test_parameters_change_without_compiling_or_tracing_again(caplog):
    traced = []

    @shading_mode
    def tinted(pixel, tint="red", gain=1.0):
        traced.append(1)
        return tint * gain

    world, camera = unlit(), pixel_camera(2, 1)
    first = world.add(card(0, 0, 1, 1), mode="tinted")
    assert camera.render(world).color[0, 0].tolist() == [255, 0, 0]
    traced.clear()
    with caplog.at_level(logging.INFO, "engine3d.compile"):
        first.material.params = {"gain": 0.2}
        world.add(card(1, 0, 2, 1), mode="tinted", material=Material(params={"tint": (0, 1, 0.4)}))
        assert camera.render(world).color[0].tolist() == [[51, 0, 0], [0, 255, 102]]
    assert not traced and not caplog.records
    first.material.params = {"gain": "red"}
    with pytest.raises(ModeError, match="one number for 'gain'"):
        camera.render(world)


def test_a_parameter_that_no_mode_reads_is_warned_of_but_another_modes_is_not():
    shading_mode(name="striped")(lambda pixel, spacing=1.0: spacing)
    assert strip(lambda pixel, ink="red": ink, 1, params={"spacing": 2}) == [[255, 0, 0]]
    with pytest.warns(UserWarning, match="material 'sign' has the parameter 'inc'.*nearest: 'ink'"):
        strip(lambda pixel, ink="red": ink, params={"inc": "blue"}, name="sign")


@pytest.mark.parametrize(
    "function",
    [
        lambda pixel: (1, 0, 0),
        lambda pixel: pixel.texture() * (1, 0, 0),
        lambda pixel: pixel.texture_at(0, 0) * (1, 0, 0),
        lambda pixel: pixel.texture() * (1, 0, 0) if pixel.uv[0] > 0.5 else (1, 0, 0),
        lambda pixel: pixel.sum_lights(lambda light: pixel.texture()) + pixel.color * (1, 0, 0),
    ],
)
def test_the_textures_alpha_counts_whatever_the_mode_reads(function):
    alphas = Texture(np.array([[(255, 255, 255, alpha) for alpha in (0, 102, 255, 0)]]), filter="nearest")
    assert strip(function, texture=alphas) == [[0, 0, 255], [102, 0, 153], [255, 0, 0], [0, 0, 255]]


def test_a_mode_can_leave_the_textures_alpha_out():
    shading_mode(name="solid", texture_alpha=False)(lambda pixel: pixel.texture())
    world = unlit()
    sheet = world.add(card(0, 0, 1, 1), material=Material(texture=np.array([[(255, 0, 0, 0)]])))
    for sheet.mode, alpha in (("solid", 255), ("phong", 255), ("textmap", 0)):
        assert pixel_camera(1, 1).render(world).alpha[0, 0] == alpha


def test_one_program_serves_a_mode_whatever_the_mesh_and_the_material():
    traced, world, image = [], unlit(), np.full((2, 2, 4), (255, 255, 0, 255))
    shading_mode(name="counted")(lambda pixel: traced.append(1) or pixel.color * pixel.texture())
    image[0, 0, 3] = 0
    for column, (colors, material) in enumerate(
        [
            (None, Material("red")),
            ([(0, 1, 1)] * 4, Material()),
            (None, Material(texture=image[1:, :, :3])),
            ([(1, 0, 1)] * 4, Material(opacity=0.4, texture=image[1:, :, :3])),
            (None, Material(texture=Texture(image, filter="nearest"))),
        ]
    ):
        world.add(
            card(column, 0, column + 1, 1, colors=colors, uvs=[(0.7, 0.2)] * 4), material=material, mode="counted"
        )
    picture = pixel_camera(5, 1).render(world)
    assert picture.color[0].tolist() == [[255, 0, 0], [0, 255, 255], [255, 255, 0], [102, 0, 0], [255, 255, 0]]
    assert picture.ids.tolist() == [[0, 1, 2, 3, 4]]
    assert len(traced) == 1


def misspelt(pixel):
    return pixel.colour


def uses_math(pixel):
    return math.sin(pixel.depth)


def uses_numpy(pixel):
    return np.sin(pixel.depth)


def fails_in_a_light(pixel):
    return pixel.sum_lights(lambda light: light.colour)


def asks_a_vector(pixel):
    return 1 if pixel.normal else 0


def never_ends(pixel):
    while pixel.depth > 0:
        pass


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        (misspelt, "no attribute 'colour'"),
        (uses_math, "engine3d.shading"),
        (uses_numpy, "ufunc"),
        (fails_in_a_light, "no attribute 'colour'"),
        (asks_a_vector, "test one of its parts"),
        (never_ends, "too many branches"),
    ],
)
def test_a_mistake_gives_a_short_error_that_points_at_its_line(function, complaint):
    with pytest.raises(ModeError, match=complaint) as caught:
        strip(function)
    assert f'"{__file__}", line {function.__code__.co_firstlineno + 1}:' in str(caught.value)
    assert len(str(caught.value).splitlines()) == 2
    assert strip(lambda pixel: 1, 1) == [[255] * 3]


@pytest.mark.parametrize("result", [None, "red", (1, 0, 0, 1), ((1, 0, 0), (1, 1, 1)), ("a", "b", "c")])
def test_a_result_that_is_no_colour_is_explained(result):
    with pytest.raises(ModeError, match=r"shading mode 'trial', file .*test_own_modes.py"):
        strip(lambda pixel: result)


@pytest.mark.parametrize(
    ("function", "name", "complaint"),
    [
        (lambda pixel: 1, "phong", "already, from engine3d"),
        (lambda: 1, "trial", "must take a pixel"),
        (lambda pixel, level: 1, "trial", "needs a default"),
        (lambda pixel, level=None: 1, "trial", "default of 'level'"),
    ],
)
def test_a_mode_that_cannot_work_is_refused_when_it_is_defined(function, name, complaint):
    with pytest.raises(ModeError, match=complaint):
        shading_mode(name=name)(function)


def test_a_value_first_read_inside_a_light_can_be_used_outside_and_at_corners():
    def mixed(pixel):
        inside = pixel.sum_lights(lambda light: pixel.texture() * pixel.uv[0] * pixel.color)
        return inside + pixel.uv[0] * pixel.color * pixel.at_face(lambda face: face.color)

    assert strip(mixed, 2, texture=np.ones((1, 1))) == [[64] * 3, [191] * 3]


@pytest.mark.parametrize("method", ["at_corners", "at_face"])
def test_a_pixels_value_cannot_be_used_at_a_corner(method):
    def muddled(pixel):
        return getattr(pixel, method)(lambda corner: corner.color * pixel.depth)

    with pytest.raises(ModeError, match="cannot see the pixel's values"):
        strip(muddled)


def test_a_parameter_can_be_used_at_a_corner():
    assert strip(lambda pixel, gain=0.2: pixel.at_corners(lambda corner: corner.color * gain), 1) == [[51] * 3]
    assert strip(lambda pixel, gain=0.2: pixel.at_face(lambda face: face.color * gain), 1) == [[51] * 3]
