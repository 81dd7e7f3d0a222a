from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import primitives
from engine3d.maths.arrays import unit

FINE = {"segments": 200}
SOLIDS = {
    "cube": (primitives.cube((1, 2, 3)), 6, (0.5, 1, 1.5)),
    "sphere": (primitives.sphere(2, rings=100, **FINE), 4 / 3 * np.pi * 8, (2, 2, 2)),
    "cylinder": (primitives.cylinder(2, 3, **FINE), np.pi * 4 * 3, (2, 2, 1.5)),
    "cone": (primitives.cone(2, 3, **FINE), np.pi * 4, (2, 2, 1.5)),
    "torus": (primitives.torus(2, 0.5, sides=200, **FINE), 2 * np.pi**2 * 2 * 0.25, (2.5, 2.5, 0.5)),
}
ALL = [getattr(primitives, name)() for name in (*SOLIDS, "plane")] + [
    primitives.surface(np.sin(np.indices((9, 7)).sum(axis=0) / 3))
]


def spans(corners):
    return corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]


@pytest.mark.parametrize("name", SOLIDS)
def test_solids_are_closed_face_outwards_and_have_their_size(name):
    mesh, volume, reach = SOLIDS[name]
    corners = mesh.points[mesh.faces]
    sides = Counter((tuple(face[k - 1]), tuple(face[k])) for face in corners.tolist() for k in range(3))

    assert all(count == sides[end, start] == 1 for (start, end), count in sides.items())
    assert np.linalg.det(corners).sum() / 6 == pytest.approx(volume, rel=1e-3)
    assert_allclose(mesh.bounds, [np.negative(reach), reach])


@pytest.mark.parametrize("mesh", ALL, ids=lambda mesh: mesh.name)
def test_normals_are_unit_and_agree_with_the_faces(mesh):
    flat = unit(np.cross(*spans(mesh.points[mesh.faces])))

    assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-6)
    assert np.einsum("fci,fi->fc", mesh.normals[mesh.faces], flat).min() > 0.9


@pytest.mark.parametrize("mesh", ALL, ids=lambda mesh: mesh.name)
def test_textures_are_whole_and_never_mirrored(mesh):
    assert (mesh.uvs.min(), mesh.uvs.max()) == (0, 1)
    assert np.linalg.det(np.stack(spans(mesh.uvs[mesh.faces]), axis=1)).min() > 0


def test_a_globe_has_north_up_and_its_middle_towards_minus_y():
    globe = primitives.sphere(3)

    assert_allclose(globe.normals, globe.points / 3, atol=1e-6)
    assert_allclose(globe.uvs[:, 1], np.arccos(-globe.points[:, 2] / 3) / np.pi, atol=1e-6)
    assert_allclose(globe.points[(globe.uvs == 0.5).all(axis=1)], [(0, -3, 0)])


def test_a_surface_lies_like_the_image_of_its_heights():
    mesh = primitives.surface([[1, 2, 3], [4, 5, 6]])

    assert {(-1, 0.5, 1), (1, 0.5, 3), (-1, -0.5, 4)} <= set(map(tuple, mesh.points.tolist()))
    assert_array_equal(mesh.uvs[mesh.points[:, 2] == 1], [(0, 1)])
    assert_allclose(mesh.normals, [unit([-1.0, 3, 1])] * 6, atol=1e-6)


def test_heights_in_bytes_do_not_wrap_round_downhill():
    mesh = primitives.surface(np.array([[9, 0], [9, 0]], np.uint8), size=(9, 1))

    assert_allclose(mesh.normals, [unit([1.0, 0, 1])] * 4, atol=1e-6)


def test_divisions_and_caps_set_the_number_of_faces():
    assert len(primitives.plane(divisions=3).faces) == 18
    assert len(primitives.cylinder(segments=5, caps=False).faces) == 10
    assert len(primitives.cone(segments=5, rings=2, caps=False).faces) == 15


@pytest.mark.parametrize(
    ("shape", "argument", "value"),
    [
        ("cube", "size", 0),
        ("cube", "size", (1, 2)),
        ("plane", "size", (1, -1)),
        ("plane", "divisions", 0),
        ("sphere", "radius", np.nan),
        ("sphere", "rings", 1),
        ("sphere", "segments", 8.5),
        ("cylinder", "height", "2"),
        ("cone", "segments", 2),
        ("cone", "caps", "no"),
        ("torus", "tube", 5),
        ("surface", "heights", [1, 2]),
        ("surface", "heights", [[1, 2], [3, np.nan]]),
        ("surface", "heights", np.ma.masked_equal([[1, 2], [3, -9999]], -9999)),
    ],
)
def test_a_bad_argument_is_named(shape, argument, value):
    with pytest.raises((TypeError, ValueError), match=f"^{argument}"):
        getattr(primitives, shape)(**{argument: value})
