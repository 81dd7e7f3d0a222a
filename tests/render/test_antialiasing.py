"""Antialiasing shades a face once in a pixel. The yardstick is the mean of a larger picture that has none."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import Effect, Gradient, Material, Mesh, TCamera, Texture, TWorld, primitives, shading_mode
from engine3d.shading import fract
from support.stage import card, pixel_camera, soup, unlit

CAMERA = TCamera((2.3, -3.1, 1.7), (0.1, 0, 0), size=(53, 37), roll=11)
SIDES = pytest.mark.parametrize("side", [2, 4, 8])


def error_of(world, side, camera=CAMERA):
    width, height = camera.size
    large = camera.replace(size=(width * side, height * side)).render(world).color
    return np.abs(camera.render(world, antialias=side).color - large.reshape(height, side, width, side, 3).mean((1, 3)))


def confetti(world, seed, size, count=60, **finish):
    random = np.random.default_rng(seed)
    for color in random.random((5, 3)):
        triangles = random.normal(0, 0.6, (count, 1, 3)) + random.normal(0, size, (count, 3, 3))
        world.add(soup(triangles), material=Material(color, **finish))
    return world


@SIDES
@pytest.mark.parametrize(("size", "count"), [(0.02, 3000), (0.2, 60), (3, 2)])
def test_the_edges_of_plain_faces_are_exactly_the_mean_of_the_samples(side, size, count):
    assert error_of(confetti(unlit(background="navy"), side, size, count), side).max() <= 0.5


@SIDES
def test_so_are_they_behind_glass_and_over_an_effect(side):
    world = confetti(confetti(unlit(backdrop=Effect(grid=False)), 1, 0.2), 2, 0.3, count=5, opacity=0.4)
    assert error_of(world, side).max() <= 1


@SIDES
def test_a_pixel_with_another_face_at_every_sample(side):
    world, greys = unlit(), np.random.default_rng(side).integers(0, 256, (64, 64))
    y, x = np.indices(greys.shape).reshape(2, -1, 1) / side
    corners = np.stack(
        [x + np.divide([0.1, 0.9, 0.5], side), 10 + 0 * x + [0, 0, 0], -y - np.divide([0.8, 0.8, 0.1], side)], -1
    )
    world.add(soup(corners).replace(colors=greys.repeat(9).reshape(-1, 3) / 255))
    pixels = 64 // side
    picture = pixel_camera(pixels, pixels).render(world, antialias=side)
    assert np.abs(picture.color[..., 0] - greys.reshape(pixels, side, pixels, side).mean((1, 3))).max() <= 0.5


@SIDES
@pytest.mark.parametrize("mode", ["flat", "gouraud", "phong", "z_gouraud"])
def test_a_lit_curved_mesh_is_within_a_few_levels(side, mode):
    world = TWorld(background="white")
    world.add(primitives.torus(segments=60, sides=30), mode=mode, material=Material("orange"))
    error = error_of(world, side)
    assert error.mean() < 0.3
    assert error.max() < 8


@SIDES
def test_thin_lines_keep_their_weight(side):
    world = unlit()
    world.add(Mesh([(1, 10, -1.3), (39, 10, -17.9)], segments=[(0, 1)]), material=Material(line_width=1 / side))
    ink = pixel_camera(40, 20).render(world, antialias=side).color[:, 3:37, 0].sum() / 255
    assert ink == pytest.approx(34 / side * np.hypot(38, 16.6) / 38, rel=0.06)


@SIDES
@pytest.mark.parametrize("kind", ["cut-out", "nearest"])
def test_hard_edges_in_a_texture_are_sampled_in_full_beside_other_faces(side, kind):
    texels = np.random.default_rng(3).integers(0, 2, (7, 9, 4)) * 255
    texture = Texture(texels) if kind == "cut-out" else Texture(texels[..., :3], filter="nearest")
    world = confetti(unlit(background="teal"), 4, 0.1)
    world.add(primitives.plane(3), material=Material(texture=texture))
    assert error_of(world, side).max() <= 1


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_mode_is_run_at_every_sample_unless_it_says_that_it_is_smooth(opacity):
    def stripes(pixel):
        return 1.0 * (fract(pixel.screen[0] + 0.2) < 0.5)

    shading_mode(name="hard")(stripes)
    shading_mode(name="smooth", per_sample=False)(stripes)
    world = unlit()
    for left, mode in ((0, "hard"), (2, "smooth")):
        world.add(card(left, -90, left + 2, 1), mode=mode, material=Material(opacity=opacity))
    greys = pixel_camera(4, 1).render(world, antialias=4).color[0, :, 0]
    assert greys == pytest.approx(np.multiply([127.5, 127.5, 0, 0], opacity), abs=1)


def test_a_face_is_shaded_inside_itself_where_it_misses_the_centre_of_a_pixel():
    @shading_mode(per_sample=False)
    def place(pixel):
        return fract(pixel.screen[0]), fract(pixel.screen[1]), fract(pixel.position.x)

    world = unlit(background="transparent")
    world.add(card(0.5, 0.75, 1, 1), mode="place")
    assert pixel_camera(1, 1).render(world, antialias=4).color[0, 0] / 255 == pytest.approx(
        (0.75, 0.875, 0.75), abs=0.02
    )


@SIDES
def test_a_texture_far_finer_than_the_pixels_is_its_mean(side):
    world = unlit()
    world.add(card(-1, -1, 22, 21), material=Material(texture=np.indices((256, 256)).sum(axis=0) % 2 * 254))
    assert np.abs(pixel_camera(20, 20).render(world, antialias=side).color - 127.0).max() <= 2


@SIDES
def test_a_background_image_shows_through_part_of_a_pixel(side):
    world, camera = unlit(background=Gradient("red", "blue")), pixel_camera(70, 70)
    behind = camera.render(world).color
    world.add(card(20.5, 0, 21, 70), material=Material("lime"))
    picture = camera.render(world, antialias=side)
    assert np.abs(picture.color[:, 20] - (behind[:, 20] / 2 + (0, 127.5, 0))).max() <= 0.5
    assert_array_equal(np.delete(picture.color, 20, axis=1), np.delete(behind, 20, axis=1))
