"""Any value of a field gives finite light or a clear error. test_bounds_checks.py runs these with checks on."""

from itertools import product

import numpy as np
import pytest

from engine3d import (
    DirectionalLight,
    Effect,
    Environment,
    Ground,
    Material,
    PointLight,
    SpotLight,
    T3DObject,
    TCamera,
    Texture,
    TWorld,
    primitives,
)
from engine3d.scene.material import MAPS
from engine3d.scene.record import Field
from support.stage import still_life
from support.traced import assert_traces, glass

pytestmark = pytest.mark.filterwarnings("error", "ignore::UserWarning")

NUMBERS = [0, 5e-324, 1e-38, 1e-7, 1, 179.999999, 1e19, 3e38, 1e100, -1, -1e100]
OWNERS = {
    TCamera: lambda world, camera: camera,
    TWorld: lambda world, camera: world,
    T3DObject: lambda world, camera: world.find("ring"),
    Material: lambda world, camera: world.find("ring").material,
    DirectionalLight: lambda world, camera: world.lights[0],
    PointLight: lambda world, camera: world.lights[1],
    SpotLight: lambda world, camera: world.lights[2],
    Ground: lambda world, camera: world.ground,
    Environment: lambda world, camera: world.environment,
    Effect: lambda world, camera: world.backdrop,
}
FIELDS = [(kind, name) for kind in OWNERS for name in dir(kind) if isinstance(getattr(kind, name), Field)]
REFUSALS = "looks nowhere", "less than far", "moved beyond", "before it reaches the picture", "too strong to draw"


def stage():
    world, camera = still_life()
    camera.size, world.ground, world.environment = (9, 7), Ground(-1), Environment()
    world.background = world.environment
    world.lights = [DirectionalLight(softness=3), PointLight((1, 1, 3), fade=(1, 9)), SpotLight((0, 0, 4))]
    world.find("ring").material = glass(transmission=0.5, clearcoat=1, sheen=1, attenuation_distance=1, emissive=0.2)
    return world, camera


@pytest.mark.parametrize(("kind", "name"), FIELDS, ids=lambda each: getattr(each, "__name__", each))
def test_any_value_of_a_field_is_refused_or_traced(kind, name):
    world, camera = stage()
    if kind is Effect:
        world.backdrop = Effect(ripple=0.2, fog=900, scale=0.05)
    for value in (value for n in NUMBERS for value in (n, (n, n), (n, 1, 1), (0, 0, n))):
        try:
            setattr(OWNERS[kind](world, camera), name, value)
            assert_traces(world, camera)
        except (TypeError, ValueError, OSError) as error:
            assert any(words in str(error) for words in (name, *REFUSALS))


@pytest.mark.parametrize("ortho_height", [None, 6])
def test_any_aperture_and_focus_are_traced(ortho_height):
    world, camera = stage()
    camera.ortho_height = ortho_height
    for aperture, focus in product([*NUMBERS[:-2:2], "3%", "1e100%"], [*NUMBERS[1:-2:2], 1e100, (0, 0), (4, 3)]):
        assert_traces(world, camera, aperture=aperture, focus=focus)


@pytest.mark.parametrize("place", [0, 2, 4, 5, 8, 12])
def test_any_coefficient_of_distortion_is_refused_or_traced(place):
    world, camera = stage()
    for number in (*NUMBERS, -0.3, -5):
        try:
            assert_traces(world, camera.replace(distortion=np.eye(14)[place] * number), aperture=0.1)
        except ValueError as error:
            assert any(words in str(error) for words in REFUSALS)


@pytest.mark.parametrize("size", [(1, 1), (1, 2), (2, 1), (3, 3), (90, 7), (5, 131), (513, 3), (2, 1025)])
@pytest.mark.parametrize("brightest", [0, 1e-40, 1, 3e38])
def test_any_panorama_is_traced(size, brightest):
    world, camera = stage()
    for lit in (np.s_[:], np.s_[0, 0], np.s_[-1, -1]):
        pixels = np.zeros((*size, 3))
        pixels[lit] = brightest
        world.background = world.environment = Environment(pixels, rotation=1e9)
        assert_traces(world, camera)


@pytest.mark.parametrize("array", ["points", "normals", "uvs", "tangents"])
@pytest.mark.parametrize("transmission", [0, 1])
def test_a_mesh_with_any_finite_numbers_is_traced(array, transmission):
    random, ball = np.random.default_rng(0), primitives.sphere(segments=12, rings=6)
    ball, image = ball.replace(tangents=random.uniform(-1, 1, (len(ball.points), 4))), Texture(random.random((3, 5, 4)))
    material = glass(transmission=transmission, texture=image, emissive=1, maps=dict.fromkeys(MAPS, image))
    for size, share in product((0, 1e-45, 1e-30, 1e-10, 1e10, 1e20, 1e30), (0.1, 1)):
        values, world = getattr(ball, array).astype(float), TWorld()
        values = np.where(random.random(values.shape) < share, values * size, values)
        world.add(ball.replace(**{"normals": None, array: values}), material=material)
        assert_traces(world, TCamera(size=(12, 12)))


@pytest.mark.parametrize("mesh_size", [1e-30, 1, 1e30])
def test_any_matrix_is_refused_or_traced(mesh_size):
    cube = primitives.cube(mesh_size)
    for scale in product([0, 1e-100, -1e-30, 1, 1e30, 1e100], repeat=2):
        for depth in (1, 3):
            world, parent = TWorld(), None
            for _ in range(depth):
                parent = world.add(cube, scale=(*scale, scale[0]), rotation=(10, 20, 30), parent=parent)
                parent.material = Material(emissive=1, opacity=0.5)
            try:
                assert_traces(world, TCamera(size=(5, 5)))
            except ValueError as error:
                assert "moved beyond" in str(error)
