"""What the renderer keeps of the normals that it makes."""

import gc
import pickle
import weakref

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, primitives
from engine3d.maths.arrays import unit
from engine3d.pipeline.flatten.normals import point_normals, shaded


def bare_cube():
    cube = primitives.cube()
    points, places = np.unique(cube.points, axis=0, return_inverse=True)
    return Mesh(points, places.ravel()[cube.faces])


def test_given_normals_are_drawn_as_they_are():
    ball = primitives.sphere()

    (found,) = shaded([ball])

    assert found.faces is ball.faces
    assert found.sources is None
    assert found.normals is ball.normals


def test_all_poses_share_their_faces_and_sources_whichever_is_drawn_first():
    for order in (1, -1):
        rest = bare_cube()
        taller = rest.replace(points=rest.points * (1, 1, 2))
        poses = [rest, taller, taller.replace(name="tall").replace(points=rest.points * 3)]

        first, *others = (shaded([mesh])[0] for mesh in poses[::order])

        assert len(first.sources) == 24
        assert all(other.faces is first.faces and other.sources is first.sources for other in others)


def test_a_small_mesh_owns_its_arrays_and_they_go_with_it():
    meshes = [bare_cube() for _ in range(3)]
    results = shaded(meshes)
    assert all((array if array.base is None else array.base).size == array.size for array in results[1])
    faces = weakref.ref(results[1].faces)

    del results, meshes[1]
    gc.collect()

    assert faces() is None


def test_a_pickled_pose_is_drawn_with_the_same_normals():
    for rest in (primitives.cylinder(), primitives.cylinder().replace(normals=None)):
        bent = rest.replace(points=rest.points + np.sin(3 * rest.points[:, ::-1]))

        np.testing.assert_equal(*shaded([bent, pickle.loads(pickle.dumps(bent))]))


def test_lines_get_the_followed_normals_without_numpy(monkeypatch):
    monkeypatch.setattr("engine3d.scene.mesh.carrier_of", None)
    ball, cube = primitives.sphere(), bare_cube()

    assert_allclose(
        unit(point_normals(ball.replace(points=ball.points[:, [1, 2, 0]]))), ball.normals[:, [1, 2, 0]], atol=1e-5
    )
    assert_array_equal(point_normals(ball), ball.normals)
    assert point_normals(cube.replace(points=cube.points * 2)) is None
