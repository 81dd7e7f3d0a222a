"""The picture that the commands make with no options, and the options that change it."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from engine3d import (
    DirectionalLight,
    Environment,
    Gradient,
    Ground,
    Material,
    Mesh,
    PointLight,
    TCamera,
    TPath,
    TWorld,
    load,
    primitives,
)
from support.small_models import cube, pixels, saved

FROM_ABOVE = "--azimuth 0 --elevation 90 --orthographic"


@pytest.fixture
def draw(engine3d, tmp_path):
    """Renders a world from a file of some format, and returns the pixels and where the model is."""

    def render(world, options="", suffix="3dt"):
        saved(world, tmp_path / f"model.{suffix}")
        assert engine3d(f"render model.{suffix} -o x.png --size 160x120 --antialias 1 --ids {options}").code == 0
        return pixels("x.png"), np.load("x.ids.npy") >= 0

    return render


def ball(**fields):
    world = TWorld()
    world.add(primitives.sphere(), material=Material(**fields))
    return world


def shadow_in(path="x.png"):
    """The alpha that the ground gives a transparent background."""
    return np.asarray(Image.open(path))[..., 3] * (np.load("x.ids.npy") < 0)


def sky(path, column, row=8):
    """Write a dim panorama with one bright patch."""
    image = np.full((32, 64, 3), 40, np.uint8)
    image[row - 1 : row + 1, column - 1 : column + 1] = 255
    Image.fromarray(image).save(path)


@pytest.mark.parametrize("suffix", ["stl", "obj", "3ds", "glb", "3dt"])
def test_a_model_stands_on_its_shadow_which_fades_before_the_edge(draw, suffix):
    _, model = draw(ball(), "--background transparent", suffix)
    shadow = shadow_in()
    assert (shadow > 50).sum() > 0.05 * model.sum()
    assert np.nonzero(shadow)[0].mean() > np.nonzero(model)[0].mean()
    assert max(shadow[[0, -1]].max(), shadow[:, [0, -1]].max()) < 10


@pytest.mark.parametrize("world", [ball, cube])
def test_a_square_thumbnail_does_not_cut_the_shadow_off(draw, world):
    draw(world(), "--background transparent --size 128x128", "stl")
    shadow = shadow_in()
    assert shadow.max() > 50 and max(shadow[[0, -1]].max(), shadow[:, [0, -1]].max()) < 10


def test_the_ground_changes_neither_the_model_nor_any_measure(draw):
    results = []
    for option in ("--ground", "--no-ground"):
        colors, model = draw(ball(), f"{option} --depth --normals --no-occlusion --background transparent")
        results.append([colors[model], *(np.load(f"x.{name}.npy") for name in ("depth", "ids", "normals"))])
        assert shadow_in().any() == (option == "--ground")
    for first, second in zip(*results, strict=True):
        assert_array_equal(first, second)


@pytest.mark.parametrize(
    ("options", "darkens"),
    [
        ("--no-shadows", True),
        ("--no-occlusion", True),
        ("--no-shadows --no-occlusion", False),
        ("--classic", False),
        ("--classic --ground", True),
        ("--classic --ground --shadows", True),
        ("--classic --ground --no-shadows", False),
    ],
)
def test_shadows_and_occlusion_each_darken_the_ground(draw, options, darkens):
    draw(ball(), f"--background transparent {options}")
    assert shadow_in().any() == darkens


def test_a_shadow_darkens_a_photograph(draw):
    Image.new("RGB", (8, 8), (200, 100, 0)).save("photo.png")
    colors, model = draw(ball(), "--background photo.png")
    red, green, _ = colors[~model].T
    assert red.max() == 200 and red.min() < 160 and np.abs(red - 2 * green).max() <= 2


def test_from_below_the_model_is_lit_and_no_ground_shows(draw):
    colors, model = draw(ball(), "--elevation -40 --background transparent")
    assert np.median(colors[model]) > 160 and not shadow_in().any()


def test_all_models_get_one_background(draw):
    corners = {
        tuple(draw(cube(color), suffix=suffix)[0][0, 0]) for color in ("white", "black") for suffix in ("3ds", "glb")
    }
    assert len(corners) == 1


@pytest.mark.parametrize("height", [0.01, 0.04])
def test_white_terrain_shows_its_relief(draw, height):
    wave = np.sin(np.linspace(0, 6 * np.pi, 60))
    world = TWorld()
    world.add(primitives.surface(height * np.outer(wave, wave), size=1))
    colors, model = draw(world, suffix="stl")
    assert np.ptp(np.percentile(colors[model], [5, 95])) > 40


def test_low_metal_is_as_bright_as_tall_metal(draw):
    tops = []
    for height in (0.1, 0.3):
        world = TWorld()
        world.add(primitives.cube(), scale=(1, 1, height), material=Material("silver", metallic=1, roughness=0.35))
        tops.append(draw(world, "--elevation 45", "glb")[0][50, 80, 1])
    assert tops[0] == pytest.approx(tops[1], abs=8)


def test_a_drawing_keeps_its_hues_and_has_no_ground(draw):
    world = TWorld()
    for y, color in enumerate(["red", "yellow", "white"]):
        world.add(Mesh([(0, y, 0), (3, y, 0)], segments=[(0, 1)]), material=Material(color))
    colors, model = draw(world, suffix="dxf")
    white, yellow, red = colors[model[:, 80], 80]
    assert red.tolist() == [255, 0, 0] and yellow[0] == yellow[1] > 100 > yellow[2] and white.max() < 60
    assert colors[~model].min() > 230


def test_white_lines_are_dense_letters_in_plain_ascii(engine3d, tmp_path):
    world = TWorld()
    world.add(Mesh([(0, 0, 0), (3, 0, 0), (3, 2, 0)], segments=[(0, 1), (1, 2), (2, 0)]))
    saved(world, tmp_path / "plan.dxf")
    letters = engine3d("view plan.dxf --ascii").out
    assert sum(map(letters.count, "*#%@")) > 40  # the denser half of the ramp, along the lines


def test_lines_beside_faces_of_their_material_are_darkened_alone(draw):
    world = TWorld()
    world.add(Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0), (2, 0, 0), (2, 1, 0)], [(0, 1, 2)], segments=[(3, 4)]))
    colors, model = draw(world)
    assert colors[60][model[60]][0].min() > 180 and colors[60][model[60]][-1].max() < 60


@pytest.mark.parametrize("mode", ["flat", "gouraud", "phong"])
def test_a_classic_mode_is_kept_and_is_not_dark(draw, mode):
    world = ball(mode=mode)
    colors, model = draw(world)
    assert np.percentile(colors[model], 2) > 90 and np.median(colors[model]) > 170
    assert_array_equal(draw(world, "--exposure 0.1")[0], colors)  # which only `pbr` heeds


def test_exposure_multiplies_the_light(draw):
    world = ball(color="gray", roughness=1)
    world.tone_curve = "none"
    (full, model), (half, _) = draw(world), draw(world, "--exposure 0.5")
    linear = [((colors[model] / 255 + 0.055) / 1.055) ** 2.4 for colors in (full, half)]
    assert np.median(linear[1] / linear[0]) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("suffix", ["glb", "3dt"])
@pytest.mark.parametrize(
    "lamp",
    [DirectionalLight((0, 1, -1), intensity=30_000), PointLight((2, -3, 3), intensity=17_000, inverse_square=True)],
)
def test_lights_of_real_strength_do_not_burn_the_picture_out(draw, lamp, suffix):
    world = ball(color=(0.5, 0.5, 0.5), roughness=1)
    world.lights = [lamp.replace()]
    colors, model = draw(world, suffix=suffix)
    assert np.median(colors[model]) > 80 and np.percentile(colors[model], 99) < 220


def test_a_gltfs_lights_join_the_environment(draw):
    world = ball(roughness=1)
    world.lights = [DirectionalLight((0, 0, -1), color="red")]
    colors, model = draw(world, suffix="glb")
    assert colors[model].min() > 60 and (colors[model] @ (1, -1, 0)).max() > 40
    assert draw(world, "--lights file", "glb")[0][model][:, 1].min() < 60
    assert abs(draw(world, "--lights studio", "glb")[0][model] @ (1, -1, 0)).max() <= 1


def test_a_whole_scene_is_drawn_as_it_was_made(draw):
    world = ball(metallic=1, roughness=0.3)
    world.environment, world.ground, world.background = Environment(rotation=70), Ground(-2), Gradient("red", "blue")
    world.lights = [DirectionalLight(shadows=True)]
    world.cameras["own"] = camera = TCamera((0, -9, 4), size=(160, 120))
    colors, _ = draw(world, "--camera own")
    assert_array_equal(colors, camera.render(load("model.3dt"), occlusion=True).color)


def test_the_classic_look_is_the_librarys_own_picture(draw):
    world = cube("white", ambient=0.25)
    colors, model = draw(world, "--classic")
    assert_array_equal(colors[model], TCamera.framing(world, size=(160, 120)).render(world).color[model])


# The middle of 64 columns lies along +Y, and +X is a quarter to its right. From above, +Y is up in the picture.
@pytest.mark.parametrize(("column", "turn", "away"), [(32, 0, (1, 0)), (48, 0, (0, -1)), (32, 90, (0, 1))])
def test_the_shadow_falls_away_from_a_panoramas_brightest_spot(draw, column, turn, away):
    sky("sky.png", column)
    draw(
        ball(),
        f"--environment sky.png --environment-rotation {turn} {FROM_ABOVE} --no-occlusion --background transparent",
    )
    offset = np.mean(np.nonzero(shadow_in() > 30), axis=1) - np.mean(np.nonzero(np.load("x.ids.npy") >= 0), axis=1)
    assert offset @ away / np.linalg.norm(offset) > 0.95


def test_a_panoramas_sun_lights_the_model_once(draw):
    light = np.full((64, 128, 3), 0.1)
    light[15:17, 4:6] = 250
    world = ball(color=(0.7, 0.7, 0.7), roughness=1, reflectance=0)
    world.environment = Environment(light)
    world.cameras["own"] = camera = TCamera((0, -4, 1), size=(160, 120))
    colors, model = draw(world, "--camera own --no-shadows --no-occlusion")
    assert np.abs(colors - camera.render(world).color)[model].mean() < 3


def test_the_background_can_be_the_environment_sharp_or_blurred(draw):
    stripes = np.zeros((64, 128, 3), np.uint8)
    stripes[:, np.arange(128) // 4 % 2 == 0] = (0, 200, 0)
    Image.fromarray(stripes).save("sky.png")
    sharp, blurred = (
        draw(ball(), f"--environment sky.png --background {kind}")[0][0, :, 1] for kind in ("environment", "blurred")
    )
    assert np.ptp(sharp) > 150 and np.ptp(blurred) < 60 and blurred.min() > 80


def test_the_ground_lies_under_the_lowest_frame_of_a_film(engine3d, tmp_path):
    world = cube()
    world.objects[0].path = TPath().key(0, position=(0, 0, 0)).key(11, position=(0, 0, -3)).key(12, position=(0, 0, 0))
    saved(world, tmp_path / "dip.3dt")
    assert engine3d("animate dip.3dt -o film/ --size 80x60 --antialias 1 --background transparent -j 1").code == 0
    for frame in ("0000", "0011"):
        alpha = np.asarray(Image.open(f"film/{frame}.png"))[..., 3]
        assert ((alpha > 30) & (alpha < 255)).any()


def test_a_turntable_is_lit_from_every_side(engine3d, tmp_path):
    saved(ball(), tmp_path / "ball.stl")
    assert engine3d("animate ball.stl -o film/ --size 40x30 --fps 2 -j 1").code == 0
    middles = [pixels(frame)[15, 20, 1] for frame in Path("film").iterdir()]
    assert len(middles) == 8 and min(middles) > 140


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--environment sunset", 2, "no file 'sunset'"),
        ("--environment model.3dt", 1, "model.3dt"),
        ("--environment none --background environment", 2, "'none'"),
        ("--classic --environment studio", 2, "classic"),
        ("--exposure 0", 2, "exposure"),
        ("--exposure nan", 2, "finite"),
        ("--environment-rotation inf", 2, "finite"),
    ],
)
@pytest.mark.parametrize(
    "command", ["render model.3dt -o x.png", "animate model.3dt -o x.gif", "view model.3dt --ascii"]
)
def test_bad_values_are_named(engine3d, tmp_path, command, options, code, words):
    saved(cube(), tmp_path / "model.3dt")
    ended = engine3d(f"{command} {options}")
    assert ended.code == code and words in ended.errors[0]


def test_a_panorama_is_never_overwritten(engine3d, tmp_path):
    saved(cube(), tmp_path / "model.3dt")
    sky("sky.png", 32)
    assert "overwrite" in engine3d("render model.3dt -o sky.png --environment sky.png").errors[0]
