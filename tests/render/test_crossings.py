"""Random scenes in which clouds, face colours, glass, shadows, backdrops and lenses all meet.

test_bounds_checks.py runs them too.
"""

import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import engine3d
from engine3d import (
    DirectionalLight,
    Effect,
    Environment,
    Gradient,
    Ground,
    Material,
    Mesh,
    SpotLight,
    TCamera,
    TFixedView,
    TWorld,
    primitives,
)
from support.stage import assert_same_picture, assert_true_to_renders_alone

SEEDS = range(12)
LENSES = [{"distortion": (-0.2, 0.05, 0.01, -0.01)}, {"distortion": (0.3, 0, 0, 0), "skew": -0.2}, {}]


def one_of(random, *choices):
    return choices[random.integers(len(choices))]


def random_cloud(random, sized_in):
    count = one_of(random, 1, 9, 70, 3000 if "pixels" in sized_in else 200)
    arrays = {
        "sizes": random.uniform(0, 1.5, count).round(1),
        "normals": random.normal(size=(count, 3)),
        "colors": random.random((count, one_of(random, 3, 4))),
    }
    points = random.normal(size=(count, 3))
    mesh = Mesh(points, **{name: each for name, each in arrays.items() if random.random() < 0.5})
    unit = one_of(random, *sized_in)
    size = {"pixels": one_of(random, 1, 5, 40), "world": 0.5}.get(unit)
    return mesh, Material(point_size=size, point_unit=unit or "pixels", opacity=one_of(random, 1, 1, 0.6))


def random_solid(random):
    mesh = one_of(random, primitives.cube(1.3), primitives.sphere(segments=10, rings=6), primitives.torus())
    if random.random() < 0.4:
        mesh = mesh.replace(face_colors=random.random((len(mesh.faces), one_of(random, 3, 4))))
    looks = (
        {},
        {"opacity": 0.5},
        {"texture": random.random((4, 4, 4)).round(), "two_sided": True},
        {"metallic": 0, "roughness": 0.1, "transmission": 1, "thickness": 0.3},
        {"metallic": 1, "roughness": 0.4},
    )
    return mesh, Material(random.uniform(0.3, 1, 3), **one_of(random, *looks))


def random_scene(seed, sized_in=("pixels", "world", None)):
    random = np.random.default_rng(seed)
    world = TWorld(
        background=one_of(random, "gray", "transparent", Environment(), Gradient("navy", "white")),
        backdrop=one_of(random, None, None, None, Effect("sphere", radius=9, grid=random.random() < 0.5)),
        ground=one_of(random, None, Ground(-2)),
        lights=[one_of(random, DirectionalLight((1, 1, -2)), SpotLight((2, -3, 8)))],
    )
    for index in range(7):
        mesh, material = random_cloud(random, sized_in) if index % 2 else random_solid(random)
        place = {"position": random.normal(size=3), "rotation": random.uniform(0, 360, 3)}
        world.add(mesh, material=material, id=one_of(random, 0, 5, 2**31 - 9, index + 9), **place)
    world.add(mesh, material=Material("red"), **place)  # coincident with the last
    camera = TCamera(
        (1, -random.uniform(3, 7), 2),
        size=one_of(random, (131, 70), (64, 129), (96, 64)),
        visibility=one_of(random, "z_buffer", "z_buffer", "z_sort"),
        near=one_of(random, None, None, 3),
        **LENSES[seed % 3],
    )
    options = {"antialias": one_of(random, 1, 1, 2, 4, 8), "shadows": random.random() < 0.5}
    return world, camera, options | {"occlusion": random.random() < 0.3}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_picture_does_not_depend_on_the_threads_the_view_or_a_pickle(seed):
    world, camera, options = random_scene(seed)
    view = TFixedView(camera)
    view.render(world, **options)
    world.objects[1].position = (0.5, 0, 0)
    try:
        engine3d.set_threads(1)
        picture = pickle.loads(pickle.dumps(camera.render(world, **options)))
        engine3d.set_threads(5)
        for other in (view.render(world, **options), camera.render(pickle.loads(pickle.dumps(world)), **options)):
            assert_same_picture(other, picture)
            assert repr(other.instances) == repr(picture.instances)
    finally:
        engine3d.set_threads(None)


@pytest.mark.parametrize("seed", SEEDS)
def test_picks_and_masks_agree_with_the_ids(seed):
    world, camera, options = random_scene(seed)
    ids = camera.render(world, **options).ids
    for column, row in np.random.default_rng(0).integers(0, camera.size, (12, 2)):
        found = camera.pick(world, column, row)
        assert (found.id if found else -1) == ids[row, column]
    assert_array_equal(camera.render(world).ids, ids)
    world.backdrop = None
    assert_true_to_renders_alone(world, camera)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_lens_shows_what_opencv_makes_of_a_pinholes_picture(seed):
    """Occlusion, and points in pixels, go by the picture's size, which the two do not share."""
    world, camera, options = random_scene(seed, sized_in=("world",))
    if isinstance(world.background, Gradient):
        world.background = "teal"
    camera.size, camera.skew, camera.distortion = (160, 120), 0, LENSES[seed % 2]["distortion"]
    options["occlusion"], intrinsics = False, camera.to_opencv()[0]
    wide = camera.replace(distortion=None, size=(240, 180), fov=np.degrees(2 * np.arctan(90 / intrinsics[1, 1])))
    pixels = np.dstack(np.meshgrid(np.arange(160.0), np.arange(120.0))).reshape(-1, 1, 2)
    places = cv2.undistortPoints(pixels, intrinsics, np.array(camera.distortion), P=wide.to_opencv()[0])

    def over_white(picture):
        cover = picture.alpha[..., None] / 255 if picture.transparent else 1
        return picture.color * cover + 255.0 * (1 - cover)

    straight = over_white(wide.render(world, **options | {"antialias": 4}))
    expected = cv2.remap(straight, places.reshape(120, 160, 2).astype(np.float32), None, cv2.INTER_LINEAR)
    error = np.abs(cv2.GaussianBlur(over_white(camera.render(world, **options)) - expected, (0, 0), 2))
    assert np.percentile(error, 99) < 10
    assert error.mean() < 1.5
