"""Any value that a field accepts gives a picture or a clear error. test_bounds_checks.py runs these with checks on."""

import warnings
from itertools import product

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
    T3DObject,
    TCamera,
    TFixedView,
    TWorld,
    primitives,
    shading_mode,
)
from engine3d.effects import SHAPES
from engine3d.scene.record import Field
from support.stage import still_life

NUMBERS = [0, 5e-324, 1e-100, 1e-38, 1e-20, 1e-7, 0.95, 1, 179.999999, 1023.9, 1e7, 1e19, 3e38, 1e39, 1e100, -1, -1e100]
VALUES = [
    *NUMBERS,
    *(value for n in NUMBERS for value in ((n, n), (0, n), (n, n, n), (n, 1, 1), (0, 0, n), {"level": n})),
    *(np.nan, np.inf, None, True, "", "text", [], object()),
]
OWNERS = {
    TCamera: lambda world, camera: camera,
    TWorld: lambda world, camera: world,
    T3DObject: lambda world, camera: world.objects[0],
    Material: lambda world, camera: world.find("ring").material,
    DirectionalLight: lambda world, camera: world.lights[0],
    PointLight: lambda world, camera: world.lights[1],
    SpotLight: lambda world, camera: world.lights[2],
    Effect: lambda world, camera: world.backdrop,
}
FIELDS = [(kind, name) for kind in OWNERS for name in dir(kind) if isinstance(getattr(kind, name), Field)]


def assert_draws(world, camera, frame=0):
    """Draw every output. Only what is impossible as a whole, or an unknown mode, may be refused this late."""
    try:
        picture = camera.render(world, frame)
    except ValueError as error:
        assert any(
            words in str(error)
            for words in ("looks nowhere", "less than far", "unknown shading mode", "scaled or moved beyond")
        )
        return
    assert picture.size == camera.size
    assert not np.isnan(picture.depth).any()
    assert np.isfinite(picture.normals).all()


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize(("kind", "name"), FIELDS, ids=lambda each: getattr(each, "__name__", each))
def test_any_value_of_a_field_is_refused_or_drawn(kind, name, orthographic):
    world, camera = still_life()
    camera.size, camera.ortho_height = (9, 7), 6 if orthographic else None
    world.find("box").mode = "z_gouraud"
    if name == "params":
        shading_mode(name="levelled")(lambda pixel, level=(1, 1, 1): pixel.lit(level))
        world.find("ring").mode = "levelled"
    world.lights = [DirectionalLight(), PointLight((1, 1, 3), fade=(1, 9)), SpotLight((0, 0, 4))]
    if kind in (Effect, TCamera):
        world.backdrop = Effect(blend_shape="torus", ripple=0.2, fog=900, scale=0.05, grid=orthographic)
    for value in VALUES:
        try:
            setattr(OWNERS[kind](world, camera), name, value)
        except (TypeError, ValueError, OSError) as error:
            assert name in str(error) or isinstance(error, OSError)
        else:
            assert_draws(world, camera)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_effect_of_any_proportions_is_drawn(shape):
    random = np.random.default_rng(0)
    for _ in range(100):
        sizes = {
            name: random.choice(NUMBERS[1:-2])
            for name in random.choice(["radius", "height", "ring_radius", "scale", "fog"], 2)
        }
        assert_draws(TWorld(backdrop=Effect(shape, grid=random.random() < 0.5, **sizes)), TCamera(size=(19, 11)))


@pytest.mark.parametrize("mode", ["flat", "phong_mapping", "environment_mapping", "wire", "z_dots"])
@pytest.mark.parametrize("array", ["points", "normals", "uvs"])
def test_a_mesh_with_any_finite_numbers_is_drawn(array, mode):
    random, ball = np.random.default_rng(0), primitives.sphere(segments=12, rings=6)
    for size in (0, 1e-45, 1e-30, 1e-10, 1e10, 1e20, 1e30):
        for share in (0.1, 1):
            values = getattr(ball, array).astype(float)
            values = np.where(random.random(values.shape) < share, values * size, values)
            world = TWorld()
            mesh = ball.replace(**{"normals": None, array: values})
            world.add(mesh, mode=mode, material=Material(texture=np.eye(3), specular=1))
            for visibility in ("z_buffer", "z_sort"):
                assert_draws(world, TCamera(size=(20, 20), visibility=visibility))


@pytest.mark.parametrize("field", ["point_size", "sizes", "points", "scale", "fov", "ortho_height", "pixel_aspect"])
@pytest.mark.parametrize("point_unit", ["pixels", "world", None])
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_cloud_of_any_sizes_is_refused_or_drawn(field, point_unit, opacity):
    points = np.random.default_rng(0).normal(size=(70, 3))
    for number, lens in product(NUMBERS, ({}, {"distortion": (0.1, 0, 0, 0)})):
        world, camera = TWorld(ground=Ground(-2)), TCamera(size=(9, 7), **lens)
        sizing = {"point_size": 2, "point_unit": point_unit} if point_unit else {}
        cloud = world.add(Mesh(points), material=Material(opacity=opacity, **sizing))
        try:
            if field in ("sizes", "points"):
                values = points * number if field == "points" else np.resize([number, 0, 1], 70)
                cloud.mesh = cloud.mesh.replace(**{field: values})
            else:
                setattr({"point_size": cloud.material, "scale": cloud}.get(field, camera), field, number)
        except ValueError as error:
            assert field in str(error)
        else:
            assert_draws_through_a_lens(world, camera, shadows=True, occlusion=True)


def assert_draws_through_a_lens(world, camera, **options):
    """A lens may fold over before it reaches the picture, or be too strong; either is said."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the distortion folds over inside the picture")
        try:
            smooth = camera.render(world, antialias=True, **options)
        except ValueError as error:
            assert any(words in str(error) for words in ("before it reaches the picture", "too strong to draw"))
            return
        assert_draws(world, camera)
        assert sum(each.area for each in smooth.instances.values()) == (smooth.ids >= 0).sum()
        camera.pick(world, 0, 0)


@pytest.mark.parametrize("place", range(14))
def test_any_coefficient_of_distortion_is_refused_or_drawn(place):
    world, camera = still_life()
    camera.size, world.ground, world.background = (9, 7), Ground(-1), Gradient("red", "blue")
    world.find("ring").material = Material(transmission=1)
    for number in NUMBERS:
        camera.distortion = np.eye(14)[place] * number
        assert_draws_through_a_lens(world, camera, shadows=True)


@pytest.mark.parametrize("name", ["fov", "pixel_aspect", "shift", "near", "far", "size"])
@pytest.mark.parametrize("lens", [{"skew": -1}, {"distortion": (0.1, 0, 0, 0)}, {"distortion": (-0.3, 0, 0.01, 0)}])
def test_any_value_of_a_field_is_refused_or_drawn_through_a_lens(name, lens):
    world, camera = still_life()
    world.background = Environment()
    for value in [(1, 1), (1, 300), (300, 2), (32768, 1)] if name == "size" else VALUES:
        try:
            changed = camera.replace(**{"size": (9, 7), name: value}, **lens)
            changed.projection()
        except (TypeError, ValueError) as error:
            assert name in str(error)
        else:
            assert_draws_through_a_lens(world, changed, shadows=True, occlusion=True)


@pytest.mark.parametrize("frame", NUMBERS)
def test_any_frame_is_drawn(frame):
    assert_draws(*still_life(), frame)


@pytest.mark.parametrize("scale", [1e100, 1e-100])
def test_scales_that_multiply_beyond_any_float_are_drawn_or_refused(scale):
    world, parent = TWorld(), None
    for _ in range(5):
        parent = world.add(primitives.cube(), scale=scale, position=(1, 0, 0), parent=parent, mode="z_gouraud")
    for view in (TCamera(size=(9, 9)), TFixedView(size=(9, 9))):
        assert_draws(world, view)


@pytest.mark.parametrize("mesh", [Mesh(np.empty((0, 3))), Mesh([(0, 0, 0)], [(0, 0, 0)], segments=[(0, 0)])])
@pytest.mark.parametrize("mode", [None, "flat", "wire", "z_dots"])
def test_a_mesh_of_nothing_is_drawn(mesh, mode):
    world = TWorld()
    world.add(mesh, mode=mode)
    assert np.count_nonzero(TCamera(size=(9, 9)).render(world).alpha) <= 1
