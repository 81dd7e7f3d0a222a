"""`Mesh.replace(points=…)`: the normals follow, by the smoothing of the mesh at rest."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, primitives
from engine3d.film.fingerprints import fingerprint
from engine3d.maths.arrays import unit

TURN = np.array([(2, -1, 2), (2, 2, -1), (-1, 2, 2)]) / 3


def corner_normals(mesh):
    shaded = mesh.with_normals()
    return shaded.normals[shaded.faces]


def face_normals(mesh):
    a, b, c = mesh.points[mesh.faces.T]
    return np.repeat(unit(np.cross(b - a, c - a))[:, None], 3, axis=1)


def hinge(degrees):
    """Two faces on the y axis, whose normals differ by an angle."""
    return np.array([(0, 0, 0), (0, 1, 0), (-1, 0, 0), (np.cos(np.radians(degrees)), 0, np.sin(np.radians(degrees)))])


def hinged(degrees, **options):
    return Mesh(hinge(degrees), [(0, 1, 2), (1, 0, 3)], **options)


@pytest.mark.parametrize("rest", ["with normals", "without", "placeholder", "placeholder with normals"])
def test_a_waving_sheet_gets_the_normals_of_its_waves(rest):
    sheet = primitives.surface(np.zeros((60, 60)), 2)
    x, y, _ = sheet.points.T
    points = sheet.points * ("placeholder" not in rest)
    mesh = Mesh(points, sheet.faces, sheet.normals if "with normals" in rest else None)

    waving = mesh.replace(points=np.column_stack([x, y, 0.3 * np.sin(2 * x)]))

    expected = unit(np.column_stack([-0.6 * np.cos(2 * x), 0 * x, 1 + 0 * x]))
    assert_allclose(corner_normals(waving), expected[sheet.faces], atol=0.02)


def test_edges_stay_as_smooth_or_as_sharp_as_they_were_at_rest():
    folded, opened = hinged(10).replace(points=hinge(90)), hinged(90).replace(points=hinge(10))

    assert_allclose(corner_normals(folded)[0, :2], [unit([-1, 0, 1])] * 2, atol=0.35)
    assert_array_equal(corner_normals(folded)[0, :2], corner_normals(folded)[1, 1::-1])
    assert_allclose(corner_normals(opened), face_normals(opened), atol=1e-6)


def test_a_box_that_is_flat_at_rest_gets_sides_of_its_own():
    cube = primitives.cube()

    opened = Mesh(cube.points * (1, 1, 0), cube.faces).replace(points=cube.points)

    assert_allclose(corner_normals(opened), cube.normals[cube.faces], atol=1e-6)


@pytest.mark.parametrize("shape", ["cube", "sphere", "cone", "torus"])
@pytest.mark.parametrize("two_sided", [False, True])
def test_given_normals_move_rigidly_with_the_points(shape, two_sided):
    mesh = getattr(primitives, shape)()
    given = unit(np.random.default_rng(1).normal(size=mesh.points.shape))
    faces = np.concatenate([mesh.faces, mesh.faces[:, ::-1]]) if two_sided else mesh.faces
    mesh = Mesh(mesh.points.astype(float), faces, given)

    moved = mesh.replace(points=mesh.points @ TURN.T * 1e3 + (5e5, 5e6, 0))

    assert_allclose(moved.normals[faces], (given @ TURN.T)[faces], atol=1e-5)


def test_a_seam_does_not_show_when_the_points_move():
    ring = primitives.torus()
    _, first, place = np.unique(np.round(ring.points, 4) + 0, axis=0, return_index=True, return_inverse=True)
    twins = first[place.ravel()]
    assert (twins != np.arange(len(twins))).any()

    bumpy = ring.replace(points=(ring.points + np.random.default_rng(2).normal(0, 0.01, ring.points.shape))[twins])

    assert_allclose(bumpy.normals, bumpy.normals[twins], atol=1e-5)
    assert np.abs(bumpy.normals - ring.normals).max() > 0.05


def test_new_points_share_the_other_arrays_and_keep_no_earlier_pose():
    rest = primitives.cube().replace(colors=np.ones((24, 3)))
    between = rest.replace(points=rest.points * 2)
    last, earlier = between.replace(points=rest.points * 3), weakref.ref(between.points)
    del between
    gc.collect()

    assert earlier() is None
    assert all(
        getattr(last, name) is getattr(rest, name) for name in ("faces", "uvs", "colors", "connectivity", "rest")
    )


def test_other_fields_can_be_replaced_and_the_normals_still_follow():
    folded = hinged(10).replace(points=hinge(90))

    painted = folded.replace(colors=np.ones((4, 3)), name="painted", faces=folded.faces, face_materials=[0, 1])

    assert_array_equal(corner_normals(painted), corner_normals(folded))
    assert_allclose(corner_normals(folded.replace(crease_angle=5)), face_normals(folded), atol=1e-6)


def test_giving_normals_starts_afresh():
    flat, up = hinged(0).with_normals(), [(0, 0, 1)] * 4

    assert_array_equal(flat.replace(points=hinge(90), normals=flat.normals).normals, up)
    for afresh in (flat.replace(points=hinge(90), normals=None), flat.replace(points=hinge(90)).replace(normals=None)):
        assert_allclose(corner_normals(afresh), face_normals(afresh), atol=1e-6)


def test_new_faces_keep_the_followed_normals_but_with_new_points_drop_them():
    flat = hinged(0).with_normals()
    turned = flat.replace(points=flat.points @ TURN.T)

    assert_allclose(turned.replace(faces=flat.faces[:1]).normals, [TURN[:, 2]] * 4, atol=1e-6)
    assert flat.replace(points=flat.points[::-1], faces=3 - flat.faces).normals is None


def test_points_without_faces_keep_their_normals():
    cloud = Mesh(np.eye(3), normals=np.eye(3))
    loose = Mesh(hinge(0), [(0, 1, 2)], [(0, 0, 1)] * 4)

    assert cloud.replace(points=-np.eye(3)).normals is cloud.normals
    assert_allclose(loose.replace(points=hinge(0) @ TURN.T).normals[3], (0, 0, 1))


@pytest.mark.parametrize(
    ("changes", "error", "complaint"),
    [
        ({"points": hinge(0) * np.nan}, ValueError, "^points.*NaN"),
        ({"points": hinge(0)[:3]}, ValueError, "^faces.*out of range"),
        ({"points": np.ones((5, 3))}, ValueError, r"^normals must have shape \(5, 3\)"),
        ({"faces": [(0, 1, 2)]}, ValueError, r"^face_materials must have shape \(1,\)"),
        ({"faces": None}, ValueError, "^faces must have shape"),
        ({"point": hinge(0)}, TypeError, "'point'"),
    ],
)
def test_what_is_replaced_is_checked_against_what_stays(changes, error, complaint):
    with pytest.raises(error, match=complaint):
        hinged(0, face_materials=[0, 1]).with_normals().replace(**changes)


def test_the_rest_shape_is_pickled_and_fingerprinted():
    smooth, sharp = (hinged(degrees).replace(points=hinge(60)) for degrees in (10, 90))

    twin = pickle.loads(pickle.dumps(smooth))

    assert_array_equal(corner_normals(twin), corner_normals(smooth))
    assert not twin.rest.points.flags.writeable
    assert fingerprint(twin) == fingerprint(smooth) != fingerprint(sharp)


def test_a_deformed_mesh_that_is_done_in_blocks_shows_no_seams(monkeypatch):
    monkeypatch.setattr("engine3d.scene.normals._FACES_AT_ONCE", 50)
    ball = primitives.sphere().replace(normals=None)

    turned = ball.replace(points=ball.points @ TURN.T)

    assert_allclose(corner_normals(turned), turned.points[ball.faces], atol=0.06)
