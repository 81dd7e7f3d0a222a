"""The compiled normals are those of the numpy version. test_bounds_checks.py runs these with checks on."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, primitives, set_threads
from engine3d.maths.arrays import unit
from engine3d.maths.welding import weld
from engine3d.pipeline.flatten import normals
from engine3d.pipeline.flatten.normals import shaded

SHAPES = [primitives.cube, primitives.sphere, primitives.cone, primitives.cylinder, primitives.torus]


def awkward_mesh(random):
    def sometimes():
        return random.random() < 0.35

    if sometimes():  # few points, so that many faces share an edge, and some are degenerate
        points = random.normal(size=(count := random.integers(1, 12), 3))
        faces, given = random.integers(0, count, (random.integers(1, 90), 3)), random.normal(size=points.shape)
    else:
        shape = SHAPES[random.integers(len(SHAPES))]()
        points, faces, given = shape.points.astype(float), shape.faces.copy(), shape.normals
    if sometimes():
        faces = np.concatenate([faces, faces[:, ::-1], faces[:5], faces[:9, [0, 1, 1]]])
    if sometimes():
        turned = random.random(len(faces)) < 0.5
        faces[turned] = faces[turned, ::-1]
    if sometimes():
        faces = random.permutation(faces)[: 1 + len(faces) * 3 // 4]
    if sometimes():
        points, given, faces = points[faces.ravel()], given[faces.ravel()], np.arange(faces.size).reshape(-1, 3)
    if sometimes():
        points = points + 0.1 * np.sin(5 * points[:, ::-1] + 1)
    if sometimes():
        points = points * (points[:, :1] > random.choice([0.1, 99]))  # half of it, or all, collapses
    dtype = random.choice([np.float32, np.float64])
    scale, offset = [(1, 0), (1e-20, 0), (1e25, 0), (100, (5e5, 5e6, 0))][random.integers(4)]
    given = given * random.choice([0, 1e-20, 1, 1e20], (len(points), 1), p=(0.05, 0.05, 0.85, 0.05))
    angle = random.choice([0, 20, 40, 40, 100, 180])
    rest = Mesh((points * scale + offset).astype(dtype), faces, given if sometimes() else None, crease_angle=angle)
    moved = (points + 0.05 * random.normal(size=points.shape)) * scale + offset
    return rest, rest.replace(points=moved.astype(random.choice([np.float32, np.float64])))


def sound_faces(mesh):
    """Those that are drawn: at rest, a degenerate face's normals are anything."""
    a, b, c = mesh.points.astype(float)[mesh.faces.T]
    place, longest = weld(mesh.points)[mesh.faces], np.abs([b - a, c - a]).max(axis=(0, 2))
    wide = np.abs(np.cross(b - a, c - a)).max(axis=1) > 1e-10 * longest**2
    return wide & (place != np.roll(place, 1, axis=1)).all(axis=1)


@pytest.fixture(params=["whole", "in parts"])
def _parts(request, monkeypatch):
    if request.param == "in parts":
        monkeypatch.setattr(normals, "_FACES_IN_A_PART", 16)
        monkeypatch.setattr(normals, "_BATCH_SIZE", 3000)


@pytest.mark.usefixtures("_parts")
@pytest.mark.parametrize("seed", range(12))
def test_the_compiled_normals_are_those_of_numpy(seed):
    random = np.random.default_rng(seed)
    meshes = [mesh for _ in range(20) for mesh in awkward_mesh(random)]

    for mesh, found in zip(meshes, shaded(meshes), strict=True):
        expected, rows = mesh.with_normals(), slice(None) if mesh.is_deformed else sound_faces(mesh)
        assert (found.faces.dtype, found.normals.dtype) == (np.int32, np.float32)
        assert_array_equal(found.faces if found.sources is None else found.sources[found.faces], mesh.faces)
        ours, theirs = (unit(each.normals.astype(float))[each.faces[rows]] for each in (found, expected))
        assert_allclose(ours, theirs, atol=1e-3)
        if mesh.normals is not None:
            assert_allclose(unit(found.normals.astype(float)), unit(mesh.normals.astype(float)), atol=1e-3)


@pytest.mark.parametrize("given", [False, True])
def test_the_normals_do_not_depend_on_the_threads(given, monkeypatch):
    monkeypatch.setattr(normals, "_FACES_IN_A_PART", 64)
    cone = primitives.cone(segments=2000, rings=8)
    faces = np.random.default_rng(1).permutation(np.concatenate([cone.faces, cone.faces[::3, ::-1]]))
    results = []
    try:
        for threads in (1, 2, 7):
            set_threads(threads)
            rest = Mesh(cone.points, faces, cone.normals if given else None)
            results.append(shaded([rest, rest.replace(points=cone.points + np.sin(cone.points[:, ::-1]))]))
    finally:
        set_threads(None)

    for result in results[1:]:
        np.testing.assert_equal(result, results[0])


def test_a_fan_of_100000_faces_is_no_trouble():
    cone = primitives.cone(segments=100_000, rings=1, caps=False)

    (found,) = shaded([cone.replace(normals=None)])

    assert_allclose(unit(found.normals)[found.faces], cone.normals[cone.faces], atol=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_stray_point_far_away_does_not_weld_the_rest(dtype):
    ball = primitives.sphere()

    (found,) = shaded([Mesh(np.concatenate([ball.points, [(1e30, 0, -1e30)]]).astype(dtype), ball.faces)])

    assert_allclose(unit(found.normals)[found.faces], ball.points[ball.faces], atol=0.05)
