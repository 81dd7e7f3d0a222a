"""The filter takes noise out of a traced picture, and nothing else."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import (
    DirectionalLight,
    Environment,
    Gradient,
    Ground,
    Material,
    TCamera,
    Texture,
    TWorld,
    primitives,
    set_threads,
)
from support.stage import light_in

SIZE = 61, 45
FROM_ABOVE = TCamera((0, 0, 10), (0, 0, 0), fov=np.degrees(2 * np.arctan(0.3)), size=(60, 60))
"""It has ten pixels to a unit."""


def matte(color="white", **fields):
    return Material(color, roughness=1, reflectance=0, **fields)


def unlit_world(**fields):
    world = TWorld(**fields)
    world.default_lights = False
    world.tone_curve = "none"
    return world


def room(scale=1.0, glow=1.0):
    """A corner under a panel that glows."""
    world = unlit_world(background="black", ambient=0)
    world.exposure = 1 / glow
    for size, place, material in [
        ((8, 8, 0.1), (0, 0, -0.05), matte("silver")),
        ((8, 0.1, 8), (0, 1, 0), matte("tan")),
        ((0.8, 0.8, 0.8), (0, 0, 0.4), matte("steelblue")),
        ((2, 2, 0.1), (1, -1, 2.5), matte("black", emissive="white", emissive_strength=6 * glow)),
    ]:
        world.add(primitives.cube(np.multiply(size, scale)), position=np.multiply(place, scale), material=material)
    return world, TCamera(np.multiply((1, -3, 2), scale), (0, 0, 0.4 * scale), fov=30, size=SIZE)


def on_the_ground(background=Gradient("gray", "white")):  # noqa: B008
    world = unlit_world(environment=Environment(), ground=Ground(0, opacity=0.8), background=background)
    world.add(primitives.sphere(), position=(0, 0, 1.2), material=Material("red", unlit=True))
    return world, TCamera((1, -5, 4), (0, 0, 0.3), fov=40, size=SIZE)


def on_clear_ground():
    return on_the_ground(None)


def levels(picture):
    """On a transparent background, a colour counts by its alpha."""
    is_transparent = not picture.color[0, 0].any() and not picture.alpha[0, 0]
    return np.dstack([picture.color * (picture.alpha[..., None] / 255 if is_transparent else 1.0), picture.alpha])


def error(picture, expected, where=...):
    return np.sqrt(np.mean((levels(picture) - levels(expected))[where] ** 2))


@cache
def traced(scene, samples, denoise, seed=0):
    world, camera = scene()
    return camera.trace(world, samples=samples, denoise=denoise, seed=seed)


@pytest.mark.parametrize("scene", [room, on_the_ground, on_clear_ground])
@pytest.mark.parametrize(("samples", "factor"), [(1, 3), (4, 2.5), (32, 1.8), (256, 1)])
def test_the_error_falls(scene, samples, factor):
    """By the factor off the silhouette, since few samples leave that ragged, and the bare background is not touched."""
    converged, raw, filtered = (
        traced(scene, 1024, False, 1),
        traced(scene, samples, False),
        traced(scene, samples, True),
    )
    covered = traced(room if scene is room else on_the_ground, 1024, False, 1).alpha
    off_silhouette = (covered == 0) | (covered == 255)

    assert error(filtered, converged) < error(raw, converged)
    assert error(filtered, converged, off_silhouette) * factor < error(raw, converged, off_silhouette)


def test_a_cut_out_keeps_its_outline_and_is_opaque_within_it():
    (world := TWorld(background="transparent")).add(primitives.cube((4, 2, 4)), position=(0, 21, 0))
    camera = TCamera((0, 0, 0), (0, 20, 0), fov=50, size=(48, 36))
    half = 2 / 20 / np.tan(np.radians(25)) * 18  # of its side, in pixels
    rows, columns = (np.clip(half + 0.5 - abs(np.arange(side) + 0.5 - side / 2), 0, 1) for side in (36, 48))
    exact, alpha = np.outer(rows, columns), camera.trace(world, samples=16).alpha / 255

    assert (alpha[exact == 1] == 1).all() and abs(alpha - exact).max() <= 2 / 16  # a sample for each edge


def test_it_fades_as_the_samples_grow():
    changes = [error(traced(room, samples, True), traced(room, samples, False)) for samples in (4, 32, 256)]

    assert changes[0] > 2 * changes[1] > 4 * changes[2]


def test_the_linear_light_is_not_filtered():
    assert_array_equal(traced(room, 4, True).linear, traced(room, 4, False).linear)


@pytest.mark.parametrize("samples", [4, 32])
def test_the_mean_brightness_is_kept(samples):
    picture = traced(room, samples, True)

    assert light_in(picture.color).mean() == pytest.approx(np.minimum(picture.linear, 1).mean(), rel=0.02)


def test_a_texture_keeps_each_texel_while_its_lighting_is_smoothed():
    texels = np.random.default_rng(0).integers(100, 220, (15, 15, 3), np.uint8)
    world = unlit_world(environment=Environment(np.tile([[[1.0] * 3], [[0.0] * 3]], (1, 4, 1)).repeat(16, 0)))
    world.add(primitives.plane(6), material=matte(texture=Texture(texels, filter="nearest")))

    raw, filtered = (FROM_ABOVE.trace(world, samples=8, denoise=each).color for each in (False, True))

    expected = texels.repeat(4, 0).repeat(4, 1).astype(float)  # white light from the whole sky shows a colour as it is
    assert np.abs(filtered - expected).mean() < min(1, np.abs(raw - expected).mean() / 2)


def test_a_sharp_shadow_stays_sharp_in_noisy_light():
    world = unlit_world(environment=Environment(intensity=0.2))
    world.lights.append(DirectionalLight((-1, 0, -1), intensity=0.6, softness=0))
    world.add(primitives.plane(20), material=matte())
    world.add(primitives.plane((4, 20)), position=(6, 0, 4), material=matte())  # its shadow begins at x = 0

    row = FROM_ABOVE.trace(world, samples=32).color[..., 1].mean(axis=0)

    assert row[29] - row[30] > 0.95 * (row[26] - row[33]) > 40


def test_a_panel_that_glows_keeps_its_antialiasing_and_has_no_halo():
    world = unlit_world(environment=Environment(intensity=0.2))
    world.add(primitives.plane(20), material=matte())
    glowing = matte("black", emissive="white", emissive_strength=3, two_sided=False)
    world.add(primitives.plane((2.025, 20)), position=(0, 0, 1e-3), material=glowing)

    picture = FROM_ABOVE.trace(world, samples=32)

    floor, edge = (light_in(picture.color[:, column]).mean() for column in (41, 40))
    assert floor == pytest.approx(picture.linear[:, 45:].mean(), rel=0.02)
    assert edge == pytest.approx(3 / 8 + floor * 7 / 8, rel=0.03)


def test_a_fold_stays_sharp():
    world = unlit_world(environment=Environment(intensity=0.5))
    world.lights.append(DirectionalLight((-1, 0, -1), intensity=0.4))
    world.add(primitives.surface([[-1, 0, -1]] * 2, 10), material=matte(), mode="flat")

    picture = FROM_ABOVE.trace(world, samples=4)

    shown, light = light_in(picture.color).mean(axis=(0, 2)), picture.linear.mean(axis=(0, 2))
    assert shown[30] - shown[29] == pytest.approx(light[30:36].mean() - light[24:30].mean(), rel=0.15)


def test_the_alpha_of_a_see_through_face_is_smooth():
    world = unlit_world(background=None)
    world.add(primitives.plane(20), material=Material("red", unlit=True, opacity=0.3))

    raw, filtered = (FROM_ABOVE.trace(world, samples=8, denoise=each).alpha for each in (False, True))

    assert filtered.mean() == pytest.approx(0.3 * 255, abs=2)
    assert filtered.std() < raw.std() / 2


def test_a_panorama_out_of_focus_loses_its_grain():
    sky = Environment(np.random.default_rng(0).random((64, 128, 3)))
    world, camera = unlit_world(environment=sky, background=sky), TCamera((0, -2, 0), (0, 0, 0), fov=10, size=SIZE)

    raw, filtered = (camera.trace(world, samples=4, aperture=0.3, denoise=each) for each in (False, True))

    converged = camera.trace(world, samples=256, aperture=0.3, denoise=False, seed=1)
    assert error(filtered, converged) < error(raw, converged) / 2


@pytest.mark.parametrize("samples", [1, 4, 32])
def test_the_background_stays_exact(samples):
    photo = np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8)
    world, camera = on_the_ground(photo)
    world.ground = None

    raw, filtered = (camera.trace(world, samples=samples, denoise=each) for each in (False, True))

    is_bare = raw.alpha == 0
    assert 0.5 < is_bare.mean() < 0.95
    assert_array_equal(filtered.color[is_bare], photo[is_bare])
    assert not filtered.alpha[is_bare].any()


@pytest.mark.parametrize("changes", [{"scale": 2.0**-14}, {"scale": 2.0**17}, {"glow": 2.0**-10}, {"glow": 2.0**10}])
def test_neither_size_nor_the_unit_of_light_matters(changes):
    world, camera = room(**changes)

    assert error(camera.trace(world, samples=4), traced(room, 4, True)) < 0.3


def test_the_threads_do_not_matter():
    world, camera = room()
    camera.size, pictures = (203, 150), []
    try:
        for count in (1, 5):
            set_threads(count)
            pictures.append(camera.trace(world, samples=2).color)
    finally:
        set_threads(None)

    assert_array_equal(*pictures)


@pytest.mark.parametrize("size", [(1, 1), (1, 37), (37, 1), (2, 2), (8, 3), (9, 33)])
def test_any_size_keeps_an_even_colour(size):
    world = unlit_world(environment=Environment(np.ones((2, 4, 3))))
    world.add(primitives.plane(1000), material=matte((0.4, 0.6, 0.8)))

    picture = TCamera((0, -1, 10), (0, 0, 0), fov=1, size=size).trace(world, samples=2)

    assert np.abs(picture.color - np.array([102, 153, 204])).max() <= 1
