"""Colours with alpha, and colours by face."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Mesh, Morph, Rig, TCamera, TWorld, primitives
from support.exchange import copied, world_with
from support.stage import card, pixel_camera, unlit

BALL = primitives.sphere(segments=16, rings=8)
COLORS = np.random.default_rng(0).integers(0, 256, (len(BALL.faces), 3)) / 255
CAMERA = TCamera((2, -3, 1), (0, 0, 0), size=(80, 80))


def picture_of(mesh, **fields):
    world = TWorld()
    world.add(mesh, **fields)
    return CAMERA.render(world)


def test_a_fourth_column_of_colours_goes_to_the_alphas():
    mesh = Mesh(np.eye(3), colors=[(1, 0, 0, 1), (0, 1, 0, 0.5), (0, 0, 1, 0)])

    assert (mesh.colors.tolist(), mesh.alphas.tolist()) == (np.eye(3).tolist(), [1, 0.5, 0])
    assert mesh.replace(colors=np.ones((3, 3))).alphas is mesh.alphas
    assert mesh.replace(colors=np.ones((3, 4))).alphas is None
    assert mesh.replace(colors=np.full((3, 4), 0.5), alphas=[1, 1, 0.5]).alphas.tolist() == [0.5, 0.5, 0.25]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"face_colors": np.ones((3, 3))}, r"face_colors must have shape \(1, 3\)"),
        ({"face_colors": [(0, 0, 255, 1)]}, r"face_colors\[0\] is .* from 0 to 1"),
        ({"colors": "red"}, "colors must have shape"),
        ({"sizes": [1, -1, 1]}, r"sizes\[1\] is -1: .* not negative"),
    ],
)
def test_bad_arrays_are_named(fields, words):
    with pytest.raises(ValueError, match=words):
        Mesh(np.eye(3), [(0, 1, 2)], **fields)


def test_each_face_has_its_colour_and_alpha_times_those_of_its_points():
    world = unlit(background="blue")
    world.add(card(0, 0, 20, 20, colors=[(0.5, 1, 1)] * 4, face_colors=[(1, 0, 0, 1), (0, 1, 0, 0.25)]))
    picture = pixel_camera(20, 20).render(world)

    assert_allclose([picture.color[15, 15], picture.color[4, 4]], [(127.5, 0, 0), (0, 63.75, 191.25)], atol=1)


@pytest.mark.parametrize("normals", [None, BALL.normals])
@pytest.mark.parametrize("how", ["still", "new points", "morph"])
def test_face_colours_leave_the_points_and_the_smoothing_alone(normals, how):
    plain, fields = BALL.replace(normals=normals), {}
    if how == "morph":
        plain, fields = plain.replace(rig=Rig(morphs=[Morph(BALL.points * (0, 0, -0.8))])), {"weights": [1]}
    painted = plain.replace(face_colors=COLORS)
    if how == "new points":
        picture_of(painted)
        plain, painted = (each.replace(points=BALL.points * (1, 1, 0.2)) for each in (plain, painted))
    picture = picture_of(pickle.loads(pickle.dumps(painted)) if normals is None else painted, **fields)

    assert_array_equal(painted.points, plain.points)
    assert_allclose(picture.normals, picture_of(plain, **fields).normals, atol=2e-3)
    assert np.ptp(picture.color.astype(int), axis=-1).max() > 100


@pytest.mark.parametrize("suffix", ["3dt", "ply", "obj", "glb"])
def test_face_colours_survive_saving(tmp_path, suffix):
    painted = Mesh(BALL.points, BALL.faces, face_colors=COLORS)
    (obj,) = copied(world_with(painted), tmp_path / f"a.{suffix}").objects

    assert np.abs(picture_of(obj.mesh).color.astype(int) - picture_of(painted).color).mean() < 0.1
