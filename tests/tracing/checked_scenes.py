"""Random scenes, and those that strain the trees and the waves. test_bounds_checks.py runs these with checks on."""

import numpy as np
import pytest

from engine3d import (
    DirectionalLight,
    Effect,
    Environment,
    Gradient,
    Ground,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    TCamera,
    Texture,
    TWorld,
    primitives,
)
from engine3d.scene.material import MAPS
from engine3d.scene.texture import WRAPS
from support.every_feature import world_with_every_feature
from support.every_light_feature import world_with_every_light_feature
from support.every_rig_feature import world_with_every_rig_feature
from support.stage import soup
from support.traced import assert_traces, dark_world, glass, glowing, light_of, matte, quad

pytestmark = pytest.mark.filterwarnings("error", "ignore::UserWarning")

SQUARE = quad((0, 0, 0), (1, 0, 0), (0, 1, 0))
FROM_ABOVE = TCamera((0.1, -0.2, 3), fov=10, size=(4, 3))


def one_of(random, *choices):
    return choices[random.integers(len(choices))]


def random_texture(random):
    return Texture(
        random.integers(0, 256, (*random.integers(1, 9, 2), 4)) * random.integers(0, 2, 4),
        filter=one_of(random, "trilinear", "nearest"),
        wrap=random.choice(WRAPS, 2).tolist(),
        uv_set=random.integers(2),
        scale=10.0 ** random.choice([-30, 0, 0, 1, 60], 2),
        strength=one_of(random, 0, 1, -1e50),
    )


def random_material(random):
    shares = "roughness", "metallic", "clearcoat", "sheen", "transmission", "thickness", "reflectance", "emissive"
    return Material(
        one_of(random, "white", "black", "tan", "ink"),
        texture=random_texture(random) if random.random() < 0.5 else None,
        maps={name: random_texture(random) for name in MAPS if random.random() < 0.15},
        opacity=one_of(random, 1, 1, 0.5, 1e-9),
        alpha_cutoff=one_of(random, None, None, 0, 0.5),
        two_sided=random.random() < 0.5,
        ior=one_of(random, 1, 1.5, 1e9),
        attenuation_color=random.integers(0, 2, 3).astype(float),
        attenuation_distance=one_of(random, None, 1e-40, 1),
        **{name: one_of(random, 0.0, 0.0, 0.4, 1.0) for name in shares},
    )


def random_mesh(random):
    """Corners on a lattice make faces that are degenerate, doubled, or in one plane. Moving some makes slivers."""
    if random.random() < 0.4:
        return one_of(random, primitives.sphere(segments=9, rings=5), primitives.cube(), primitives.plane(50))
    arrays = {"uvs": 2, "second_uvs": 2, "tangents": 4, "normals": 3}
    given = {name: random.normal(size=(9, size)).round() for name, size in arrays.items() if random.random() < 0.5}
    given |= {"alphas": random.random(9).round(), "colors": random.random((9, 3))} if random.random() < 0.4 else {}
    points = random.normal(size=(9, 3)).round() + random.normal(size=(9, 3)) * one_of(random, 0, 1e-7, 1e-5)
    return Mesh(
        points, random.integers(0, 9, (random.integers(40), 3)), segments=[(0, 1)][: random.integers(2)], **given
    )


def random_scene(random):
    unit = 10.0 ** one_of(random, 0, 0, -30, 30, random.uniform(-30, 30))
    sky = Environment(random.random((*random.integers(1, 9, 2), 3)) ** 30 * 1e3)
    world = TWorld(
        environment=one_of(random, None, sky),
        background=one_of(random, None, "grey", sky, Gradient("red", "blue")),
        ground=one_of(random, None, Ground(random.normal() * unit)),
        backdrop=one_of(random, None, None, None, Effect()),
    )
    for _ in range(random.integers(9)):
        in_mesh = one_of(random, 1, unit / 100)
        world.add(
            (mesh := random_mesh(random)).replace(points=mesh.points.astype(float) * in_mesh),
            material=random_material(random),
            mode=one_of(random, None, None, None, "flat", "environment_mapping", "textmap"),
            position=random.normal(size=3).round() * unit,
            rotation=one_of(random, (0, 0, 0), (10, 20, 30)),
            scale=random.choice([0, -1e-7, -1, 1], 3, p=[0.05, 0.05, 0.1, 0.8]) * (unit / in_mesh),
        )
    lamps = DirectionalLight(random.normal(size=3)), PointLight(inverse_square=True), SpotLight((0, 0, 3 * unit))
    world.lights = [lamp.replace(softness=one_of(random, 0, 45)) for lamp in lamps if random.random() < 0.6]
    lens = one_of(random, {}, {}, {"ortho_height": 5 * unit}, {"distortion": (-0.4, 0, 0.01, 0)})
    eye = one_of(random, random.normal(size=3) * 3, (0, -2, 0), (0, 0, 1))
    size = random.integers(1, 30, 2).tolist()
    return world, TCamera(np.multiply(eye, unit), size=size, fov=random.uniform(1, 120), **lens)


@pytest.mark.parametrize("seed", range(100))
def test_a_random_scene_is_traced_the_same_twice(seed):
    world, camera = random_scene(random := np.random.default_rng(seed))
    settings = {"samples": one_of(random, 1, 2, 7, 19), "bounces": one_of(random, 1, 5, 1024)}
    settings |= {"aperture": one_of(random, 0, "5%"), "denoise": random.random() < 0.5}
    first, second = (assert_traces(each, camera, **settings) for each in (world, world.replace()))
    np.testing.assert_array_equal(first.linear, second.linear)
    np.testing.assert_array_equal(first.color, second.color)


@pytest.mark.parametrize(
    "make", [world_with_every_feature, world_with_every_light_feature, world_with_every_rig_feature]
)
def test_every_feature_is_traced(make):
    assert_traces(make(), TCamera((3, -6, 2), size=(33, 31)), frame=3.5)


@pytest.mark.parametrize("size", [(1, 1), (7, 1), (1, 9), (63, 1), (5, 13), (33, 31), (32, 32), (1025, 1)])
@pytest.mark.parametrize("samples", [1, 3, 17, 31])
def test_waves_and_groups_that_are_not_full_give_each_pixel_its_samples(size, samples):
    world = dark_world()
    world.add(primitives.cube(20), material=glowing(0.5))
    assert light_of(TCamera(size=size), world, samples) == pytest.approx(0.5, rel=1e-4)


def test_more_surfaces_than_buckets_each_keep_their_own_material():
    world, radiances = dark_world(), np.linspace(0.1, 1, 600).reshape(20, 30)
    for (row, column), radiance in np.ndenumerate(radiances):
        world.add(SQUARE, position=(2 * column - 29, 19 - 2 * row, 0), material=glowing(radiance))
    light = light_of(TCamera((0, 0, 5), ortho_height=40, size=(30, 20)), world, 1)
    assert light[..., 0] == pytest.approx(radiances, rel=1e-4)


@pytest.mark.parametrize(("faces", "instances"), [(20_000, 1), (2, 3000)])
def test_thousands_that_coincide_are_lit_as_one(faces, instances):
    world, material = dark_world(lights=[DirectionalLight((0.6, 0, -0.8))]), matte()
    mesh = Mesh(SQUARE.points, np.resize(SQUARE.faces, (faces, 3)))
    for _ in range(instances):
        world.add(mesh, material=material)
    assert light_of(FROM_ABOVE, world, 2) == pytest.approx(0.8, rel=1e-3)


@pytest.mark.parametrize("gap", [0, 1e-3])
def test_light_gets_through_hundreds_of_layers_by_the_product_of_their_shares(gap):
    world, veil = dark_world(lights=[DirectionalLight((0, 0, -1))]), matte(0, opacity=0.002)
    world.add(SQUARE, material=matte())
    for layer in range(200):
        world.add(SQUARE, position=(0, 0, 1 + layer * gap), material=veil)
    camera = TCamera((0.1, -0.2, 0.5), fov=10, size=(4, 3))
    assert light_of(camera, world, 1, bounces=1) == pytest.approx(0.998**200, rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_no_ray_goes_round_in_circles_among_holes_that_nearly_coincide(seed):
    """Faces of many sizes have many tolerances, so one may coincide with two that do not with each other."""
    random, hole = np.random.default_rng(seed), matte(texture=np.zeros((1, 1, 4)))
    world = dark_world(lights=[DirectionalLight((0.6, 0, -0.8))])
    world.add(SQUARE, position=(0, 0, -1), material=matte())
    for _ in range(12):
        size, height, lean = 10 ** random.uniform((0.5, -7, -8), (4, -3, -4))
        world.add(quad((0, 0, height), (size, 0, size * lean), (0, size, 0)), material=hole)
        world.add(primitives.cube(size), position=(0, 0, size / 2 + height), material=hole)
    assert light_of(FROM_ABOVE, world, 2, bounces=1) == pytest.approx(0.8, rel=1e-3)


@pytest.mark.parametrize("ratio", [1.02, 1.3, 2, 17])
@pytest.mark.parametrize("material", [glass(), matte(opacity=0.01)], ids=["glass", "veils"])
def test_geometry_that_is_spaced_exponentially_is_traced(ratio, material):
    """Such trees are as deep as any can be, and the rays along their axis enter every box."""
    sizes = ratio ** -np.arange(min(1500, np.log(1e30) // np.log(ratio)))
    nested = soup(sizes[:, None, None] * np.array([(-1, 1, -1), (2, 1, -1), (-1, 1, 2)]))
    world = TWorld()
    for size in sizes[:: -(-len(sizes) // 40)]:
        world.add(nested, scale=size, material=material)
    for eye in ((0, -1e-30, 0), (0, 3, 0)):
        assert_traces(world, TCamera(eye, size=(3, 2), fov=1, near=1e-32), 1, bounces=3)
