"""Seeded random scenes against the reference ray caster. test_bounds_checks.py runs them with checks on."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import Material, TCamera, primitives
from engine3d.shading import modes
from support.reference import faults
from support.stage import soup, unlit

FACE_MODES = [name for name, mode in modes().items() if mode.draws == "faces" and name != "hidden_line"]
SIZES = [(1, 1), (2, 67), (65, 3), (33, 31), (70, 66), (129, 20)]
KINDS = ["plain", "tiny", "huge", "slivers", "degenerate", "through the eye", "behind", "solid"]


def random_mesh(random, kind):
    """Return a mesh for a camera at the origin that looks along Y."""
    if kind == "solid":
        ring = primitives.torus(2, segments=9, sides=4)
        return ring.replace(points=ring.points + random.normal((0, 2, 0)))
    middles, corners = random.normal((0, 4, 0), 1.5, (10, 1, 3)), random.normal(size=(10, 3, 3))
    if kind in ("tiny", "huge"):
        corners = (corners - corners.mean(axis=1, keepdims=True)) * 10 ** random.uniform(
            *((-6, -1) if kind == "tiny" else (1, 3)), (10, 1, 1)
        )
    if kind == "slivers":
        corners[:, 2] = (corners[:, 0] + corners[:, 1]) / 2 + corners[:, 2] * 10 ** random.uniform(-7, -1, (10, 1))
    if kind == "degenerate":
        corners[:, 1], corners[:5, 2] = corners[:, 0], corners[:5, 0]
    if kind == "through the eye":
        middles, corners = 0.3 * middles * (1, 0, 1), 3 * corners
    return soup(((corners - middles) if kind == "behind" else (corners + middles)).astype(np.float32))


def random_scene(seed, mode_names):
    random, world = np.random.default_rng(seed), unlit()
    scale = 10 ** random.uniform(-4, 6)
    group = world.add(rotation=random.uniform(0, 360, 3), scale=scale, position=random.normal(size=3) * scale * 1e3)
    for kind in random.choice(KINDS, 3):
        mesh = random_mesh(random, kind)
        finish = Material(two_sided=random.random() < 0.5, texture=random.random((3, 5, 3)), specular=0.5)
        fields = {"material": finish, "mode": random.choice(mode_names), "scale": (random.choice([-1, 1]), 1, 1)}
        world.add(mesh.replace(uvs=random.normal(size=(len(mesh.points), 2)) * 9), parent=group, **fields)
    camera = TCamera(
        (0, 0, 0),
        (0, 4, 0),
        parent=group,
        target_parent=group,
        fov=random.uniform(20, 160),
        ortho_height=random.choice([None, None, 8 * scale]),
        near=random.choice([None, 0.5 * scale]),
        far=random.choice([None, 5 * scale]),
        shift=random.uniform(-0.3, 0.3, 2),
        size=SIZES[seed % len(SIZES)],
    )
    return world, camera.at(0), random


@pytest.mark.parametrize("seed", range(78))
def test_coverage_and_depth_are_those_of_the_reference(seed):
    world, camera, _ = random_scene(seed, [FACE_MODES[seed % len(FACE_MODES)]])
    picture = camera.render(world)
    assert not np.argwhere(faults(world, camera, picture)).tolist()
    assert_array_equal(picture.alpha == 255, picture.ids >= 0)
    assert np.isfinite(picture.normals).all()


@pytest.mark.parametrize("seed", range(6))
def test_a_mesh_of_many_small_faces_matches_the_reference(seed):
    world, random = unlit(), np.random.default_rng(seed)
    ring = primitives.torus(segments=24, sides=8)
    bumpy = ring.replace(points=ring.points + random.normal(0, 0.02, ring.points.shape), normals=None)
    place = {"rotation": random.uniform(0, 360, 3), "scale": random.choice([-1, 0.5, 1], 3)}
    world.add(bumpy, material=Material(two_sided=seed % 2 == 0), **place)
    camera = TCamera((0, -(0.7, 3, 9)[seed % 3], 0), size=(80, 14), fov=12, shift=(0.3, 0))
    assert not np.argwhere(faults(world, camera, camera.render(world))).tolist()


def test_the_reference_notices_a_wrong_picture():
    world, camera = unlit(), TCamera((1, -4, 2), size=(40, 40))
    box = world.add(primitives.cube())
    picture = camera.render(world)
    assert not faults(world, camera, picture).any()
    for change in ({"position": (0.03, 0, 0)}, {"scale": 1.002}, {"id": 7}):
        changed = unlit()
        changed.add(box.replace(**change))
        assert faults(changed, camera, picture).any()


@pytest.mark.parametrize("seed", range(60))
def test_in_any_mode_glass_and_z_sorting_cover_what_the_z_buffer_covers(seed):
    world, camera, random = random_scene(seed, list(modes()))
    antialias = random.choice([1, 2, 8])
    for obj in world.objects:
        obj.material.line_width = random.choice([0.1, 1, 7, 1000])
    covered = camera.render(world, antialias=antialias).alpha
    assert_array_equal(camera.replace(visibility="z_sort").render(world, antialias=antialias).alpha, covered)
    for obj in world.objects:
        obj.material.opacity = 0.999
    assert_array_equal(camera.render(world, antialias=antialias).alpha, covered)
