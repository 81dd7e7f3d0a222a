"""No light gets through a wall, and no face shadows itself, wherever a scene is and however large."""

import numpy as np
import pytest

from engine3d import DirectionalLight, Material, Mesh, PointLight, TCamera, primitives
from support.physical import even
from support.traced import PLACES, dark_world, glass, glowing, light_of, matte, quad

pytestmark = pytest.mark.filterwarnings("error")
everywhere = pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)

AXES = np.eye(3)
WALLS = [quad(side * AXES[axis], AXES[axis - 1], AXES[axis - 2]) for axis in range(3) for side in (-1, 1)]
ROOMS = {
    "a box": [primitives.cube()],
    "six walls": WALLS,
    "walls that cross": [
        quad(side * AXES[axis], 3 * AXES[axis - 1], 2 * AXES[axis - 2]) for axis in range(3) for side in (-1, 1)
    ],
    "a box with smooth normals": [
        Mesh(primitives.cube().points, primitives.cube().faces, normals=primitives.cube().points)
    ],
    "a coarse ball": [primitives.sphere(1.5, segments=7, rings=4)],
    "a fine ball": [primitives.sphere(1.5, segments=200, rings=100)],
}


@everywhere
@pytest.mark.parametrize("room", ROOMS)
def test_a_closed_room_stays_dark(place, room):
    lamps = [DirectionalLight(place.direction((1, 2, -3)), intensity=1e3), PointLight(place.point((1.6, 0.1, 0.2)))]
    world = dark_world(lights=lamps, environment=even(1e3), background="white")
    for mesh in ROOMS[room]:
        place.add(world, mesh, matte(0.9))
    place.add(world, quad((0, 0, 4), (1, 0, 0), (0, 1, 0)), glowing(1e3))
    ball = primitives.sphere(0.3, segments=5, rings=3)
    place.add(world, ball.replace(points=ball.points + np.array([0.6, 0.6, 0.3])), matte())
    place.add(world, primitives.cube(0.3), glass())
    for target in ((1, 1, 1), (-1, -1, -1), (1, 0, -1)):
        for fov in (100, 1e-3):  # the narrow view is of nothing but a corner
            camera = place.camera((0.3, -0.5, 0.2), target, fov=fov, size=(24, 24))
            assert not light_of(camera, world, 16, bounces=8).any()


@everywhere
def test_no_light_gets_into_a_ball_along_the_plane_of_a_face(place):
    (ball,), world = ROOMS["a coarse ball"], dark_world()
    place.add(world, ball, matte())
    for a, b, c in ball.points[ball.faces[::3]].astype(float):
        world.lights = [DirectionalLight(place.direction(way)) for way in (b - a, c - b, a - c)]
        assert not light_of(place.camera((0, 0, 0), (a + b + c) / 3, size=(8, 8)), world, 4, bounces=1).any()


@everywhere
@pytest.mark.parametrize("rise", [0.5, 0.01])
def test_a_finely_divided_floor_is_evenly_lit_by_a_low_sun(place, rise):
    world = dark_world(lights=[DirectionalLight(place.direction((0.6, 0.8, -rise)))])
    place.add(world, primitives.plane(4, divisions=60), matte())
    light = light_of(place.camera((1, -2, 2), (0, 0, 0), fov=25, size=(48, 48)), world, 4)
    assert light == pytest.approx(rise / np.hypot(1, rise), rel=1e-3)


def test_a_coarse_ball_is_lit_by_its_smooth_normals_with_no_steps_where_it_turns_from_the_light():
    world, towards = dark_world(lights=[DirectionalLight((-0.8, 0, -0.6))]), np.array([0.8, 0, 0.6])
    world.add(primitives.sphere(segments=12, rings=6), material=matte(), rotation=(20, 30, 0))
    picture = TCamera(fov=14, size=(64, 64)).trace(world, samples=16, bounces=1, denoise=False)
    assert picture.linear[..., 0] == pytest.approx(np.maximum(picture.normals @ towards, 0), abs=0.01)


@pytest.mark.parametrize("floor", [10, 1e7])
def test_a_speck_casts_its_shadow_on_a_floor_of_any_size(floor):
    world = dark_world(lights=[DirectionalLight((1, 0, -1))])
    world.add(primitives.plane(floor), material=matte())
    world.add(primitives.cube(1e-3), position=(0, 0, 5e-4), material=matte(0))
    light = light_of(TCamera((1e-3, 0, 0.01), (1e-3, 0, 0), ortho_height=2e-3, size=(20, 20)), world, 4, bounces=1)
    expected = np.full((20, 20), np.sqrt(0.5))
    expected[5:15, :15] = 0
    assert light[..., 0] == pytest.approx(expected, abs=1e-3)


def test_a_view_from_very_far_is_as_sharp():
    world = dark_world(lights=[DirectionalLight((1, 1, -2))])
    world.add(primitives.torus(), material=matte())
    near, far = (
        light_of(TCamera(np.multiply((1, -2, 2), away), ortho_height=2, near=1, size=(32, 32)), world, 8, bounces=1)
        for away in (1, 1e4)
    )
    assert np.abs(near - far).mean() < 1e-3


@everywhere
@pytest.mark.parametrize("sign_first", [False, True])
@pytest.mark.parametrize("opacity", [1, 0.25])
def test_a_sign_shows_whole_on_the_wall_that_it_lies_in_and_casts_no_shadow_on_it(place, sign_first, opacity):
    world = dark_world(lights=[DirectionalLight(place.direction((0.6, 0, -0.8)))])
    parts = [
        (primitives.plane(7, divisions=3), matte((1, 0, 0))),
        (quad((0.1, 0, 0), (1, 0.3, 0), (-0.3, 1, 0)), matte((0, 1, 0), opacity=opacity)),
    ]
    for mesh, material in parts[:: -1 if sign_first else 1]:
        place.add(world, mesh, material)
    light = light_of(place.camera((1, -2, 2), (0, 0, 0), fov=12, size=(16, 16)), world, 16)
    assert light == pytest.approx(np.broadcast_to([0.8 * (1 - opacity), 0.8 * opacity, 0], light.shape), abs=1e-3)


def test_an_object_that_is_squashed_flat_or_mirrored_is_still_there():
    world = dark_world(lights=[DirectionalLight((0, 0, -1))])
    one_sided = Material(two_sided=False)
    world.add(primitives.cube(), position=(-1, 0, 0), scale=(1, 1, 0), material=one_sided)
    world.add(primitives.cube(), position=(1, 0, -1), scale=(-1, 1, 1), material=one_sided)
    world.add(primitives.cube(), scale=0)
    assert light_of(TCamera((0.3, -1, 6), fov=10, size=(24, 12)), world, 4, bounces=1) == pytest.approx(1, abs=1e-3)


@everywhere
def test_a_bounce_that_skims_a_floor_stays_above_it(place):
    world, floor = dark_world(), primitives.plane(4, divisions=9)
    leaning = np.tile((0.6, 0.8, 1), (len(floor.points), 1))  # so that a ray from straight above leaves it level
    place.add(world, floor.replace(normals=leaning), Material(metallic=1, roughness=0))
    place.add(world, quad((0, 0, -0.01), (2, 0, 0), (0, 2, 0)), glowing())
    assert not light_of(place.camera((0, 0, 3), (0, 0, 0), ortho_height=2, size=(48, 48)), world, 16).any()
