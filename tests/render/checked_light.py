"""Physical light, shadows and occlusion take any scene and value. test_bounds_checks.py runs these with checks on."""

import numpy as np
import pytest

from engine3d import (
    DirectionalLight,
    Environment,
    Ground,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    T3DObject,
    TCamera,
    Texture,
    TWorld,
    primitives,
)
from engine3d.pipeline.draft import Draft
from engine3d.pipeline.steps import finished
from engine3d.scene.material import MAPS
from engine3d.scene.record import Field
from engine3d.scene.texture import WRAPS
from engine3d.views.stepwise import render_in_steps
from support.stage import still_life

NUMBERS = [0, 5e-324, 1e-38, 1e-7, 1, 45, 179.999999, 1e19, 1e39, 1e100, -1, -1e100]
OWNERS = {
    TCamera: lambda world, camera: camera,
    TWorld: lambda world, camera: world,
    T3DObject: lambda world, camera: world.find("box"),
    Material: lambda world, camera: world.find("ring").material,
    DirectionalLight: lambda world, camera: world.lights[0],
    PointLight: lambda world, camera: world.lights[0],
    SpotLight: lambda world, camera: world.lights[0],
    Ground: lambda world, camera: world.ground,
    Environment: lambda world, camera: world.environment,
}
FIELDS = [(kind, name) for kind in OWNERS for name in dir(kind) if isinstance(getattr(kind, name), Field)]


@pytest.mark.parametrize(("kind", "name"), FIELDS, ids=lambda each: getattr(each, "__name__", each))
def test_any_value_of_a_field_is_refused_or_drawn(kind, name):
    world, camera = still_life()
    camera.size, world.ground, world.environment = (9, 7), Ground(-1), Environment()
    world.find("ring").material = Material(transmission=0.5, thickness=1, clearcoat=1, sheen=1, attenuation_distance=1)
    light = kind((1, 1, 3)) if kind in (PointLight, SpotLight) else DirectionalLight()
    world.lights = [light.replace(softness=3)]
    for value in (value for n in NUMBERS for value in (n, (n, 1, 1), (0, 0, n))):
        try:
            setattr(OWNERS[kind](world, camera), name, value)
            picture = camera.render(world, shadows=True, occlusion=True)
        except (TypeError, ValueError, OSError) as error:
            assert any(words in str(error) for words in (name, "looks nowhere", "less than far", "moved beyond"))
        else:
            assert picture.size == camera.size


def random_texture(random):
    return Texture(
        random.integers(0, 256, (*random.integers(1, 40, 2), 4)),
        filter=random.choice(["trilinear", "nearest"], p=[0.8, 0.2]).item(),
        wrap=random.choice(WRAPS, 2).tolist(),
        uv_set=random.integers(2),
        scale=10.0 ** random.choice([-30, -1, 0, 1, 60], 2),
        rotation=random.uniform(0, 360),
        strength=random.choice([0, 1, -1e50]),
    )


def random_mesh(random):
    if random.random() < 0.5:
        return [primitives.sphere(segments=9, rings=5), primitives.cube(), primitives.plane(50)][random.integers(3)]
    arrays = {"uvs": 2, "second_uvs": 2, "tangents": 4, "normals": 3}
    given = {name: random.normal(size=(9, size)).round() for name, size in arrays.items() if random.random() < 0.6}
    given |= {"alphas": random.random(9)} if random.random() < 0.5 else {}
    return Mesh(
        random.normal(size=(9, 3)).round(), random.integers(0, 9, (random.integers(8), 3)), segments=[(0, 1)], **given
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_random_scene_is_drawn_the_same_twice(seed):
    random, scale = np.random.default_rng(seed), 10.0 ** (seed % 5 * 6 - 12)
    world = TWorld(ground=Ground(random.normal() * scale), background=[None, "grey", Environment()][seed % 3])
    for _ in range(random.integers(6)):
        material = Material(
            texture=random_texture(random) if random.random() < 0.6 else None,
            maps={name: random_texture(random) for name in MAPS if random.random() < 0.2},
            alpha_cutoff=[None, 0, 0.5][random.integers(3)],
            two_sided=random.random() < 0.5,
            **{
                name: random.choice([0, 0.4, 1])
                for name in ("roughness", "metallic", "clearcoat", "transmission", "thickness")
            },
        )
        placing = {"position": random.normal(size=3) * scale, "scale": random.choice([0, 1, 1, 1, 1, -0.01], 3) * scale}
        world.add(random_mesh(random), material=material, mode=[None, None, "gouraud"][random.integers(3)], **placing)
    lights = DirectionalLight(random.normal(size=3)), PointLight(), SpotLight(falloff=random.choice([0, 60, 180]))
    world.lights = [light.replace(softness=random.choice([0, 5, 45])) for light in lights]
    size, ortho_height = random.integers(1, 70, 2).tolist(), 5 * scale if seed % 2 else None
    camera = TCamera(
        random.normal(size=3) * 3 * scale, size=size, ortho_height=ortho_height, fov=random.uniform(1, 179)
    )

    first, second = (
        camera.render(each, antialias=2 ** (seed % 4), shadows=True, occlusion=True)
        for each in (world, world.replace())
    )

    np.testing.assert_array_equal(first.color, second.color)
    assert np.isfinite(first.normals).all()
    for draft in (Draft(sparse_shading=True), Draft(sparse_shading=True, rough=True)):
        wide = camera.replace(size=(size[0] * 7, size[1] * 7))
        first, second = (
            finished(render_in_steps(wide, world, 0, samples=1, shadows=True, occlusion=False, draft=draft))
            for _ in range(2)
        )
        np.testing.assert_array_equal(first.color, second.color)


@pytest.mark.parametrize("seed", range(24))
def test_close_ups_of_solids_in_wide_scenes_do_not_depend_on_the_view_before(seed):
    random = np.random.default_rng(seed)
    unit, spread, softness = 10 ** random.uniform(-9, 9), 10 ** random.uniform(1, 4), random.choice([0, 0.3, 5])
    light = DirectionalLight(random.normal(size=3)) if seed % 3 else PointLight(random.normal(size=3) * unit * spread)
    world = TWorld(lights=[light.replace(shadows=True, softness=softness)], ground=Ground(-unit))
    ball = primitives.sphere(segments=int(random.integers(20, 30)), rings=15)  # enough of them have their backs culled
    for place in random.normal(size=(40, 3)) * np.where(np.arange(40) < 4, 1, spread)[:, None]:
        world.add(ball, position=place * unit, scale=unit, material=Material(two_sided=False))
    camera = TCamera(random.normal(size=3) * 4 * unit, fov=random.uniform(5, 100), size=(80, 60))
    first = camera.render(world).color
    camera.replace().orbit(20).render(world)
    assert np.array_equal(camera.render(world).color, first)
