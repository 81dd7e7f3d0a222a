"""Surfaces in one plane, lines on faces, and normals against the winding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import Material, Mesh, TCamera, Texture, TWorld, primitives
from support.stage import STAGES, assert_shows_whole, tilted_stage, unlit, views_of

RED, LIME = Material("red"), Material("lime")


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize(("wall_parts", "sign_parts"), [(1, 1), (1, 40), (150, 1), (37, 23)])
@pytest.mark.parametrize("sign_first", [False, True])
def test_a_sign_shows_whole_on_its_wall(scale, offset, wall_parts, sign_parts, sign_first):
    world, group = tilted_stage(scale, offset)
    wall = primitives.plane(12, divisions=wall_parts)
    if not sign_first:
        world.add(wall, material=RED, parent=group)
    sign = world.add(primitives.plane(1.7, divisions=sign_parts), material=LIME, parent=group, rotation=(0, 0, 20))
    if sign_first:
        world.add(wall, material=RED, parent=group)
    assert_shows_whole(world, group, sign, antialias=1 + sign_first)


@pytest.mark.parametrize(
    "fields", [{"opacity": 0.9}, {"texture": Texture(np.eye(4).reshape(2, 2, 4) * (1, 1, 1, 0) + (0, 0, 0, 0.5))}]
)
@pytest.mark.parametrize(("size", "turn"), [(2, 0), (20, 180)])
def test_a_see_through_decal_shows_whatever_its_size_and_its_winding(fields, size, turn):
    world, group = tilted_stage()
    world.add(primitives.plane(10), material=RED, parent=group)
    decal = world.add(primitives.plane(size), material=Material("lime", **fields), parent=group, rotation=(turn, 0, 9))
    assert_shows_whole(world, group, decal)


def test_a_cut_out_shows_on_its_wall_whatever_its_size_and_its_winding():
    world, group = tilted_stage()
    holes = Material(texture=np.dstack([np.zeros((4, 4)), np.ones((4, 4)), np.zeros((4, 4)), np.tri(4)]))
    decal = world.add(primitives.plane(5), material=holes, parent=group, rotation=(180, 0, 9))
    world.add(primitives.plane(3), material=RED, parent=group)
    assert_shows_whole(world, group, decal)


def test_a_sign_shows_on_a_wall_whose_origin_is_far_away():
    world, group = tilted_stage()
    wall = primitives.plane(400, divisions=100)
    world.add(wall, material=RED, parent=group, position=(190.3, -180.7, 0))
    assert_shows_whole(world, group, world.add(primitives.plane(2), material=LIME, parent=group))


def test_within_one_mesh_the_later_faces_show():
    world, group = tilted_stage()
    wall, sign = primitives.plane(6, divisions=30), primitives.plane(1.7, divisions=9)
    colors = [(1, 0, 0)] * len(wall.points) + [(0, 1, 0)] * len(sign.points)
    faces = np.vstack([wall.faces, sign.faces + len(wall.points)])
    world.add(Mesh(np.vstack([wall.points, sign.points]), faces, colors=colors), parent=group)
    for camera in views_of(group):
        x, y, _ = camera.project((group.world_matrix() @ (0, 0, 0, 1))[:3]).astype(int)
        alone = unlit()
        alone.add(sign, parent=group)
        inside = camera.render(alone).alpha > 0
        assert inside[y - 1 : y + 2, x - 1 : x + 2].any()
        assert (camera.render(world).color[inside] == (0, 255, 0)).all()


@pytest.mark.parametrize("opacity", [1, 0.8])
@pytest.mark.parametrize("mirror", [1, -1])
def test_each_side_shows_the_one_of_two_back_to_back_faces_that_faces_it(opacity, mirror):
    world, group = tilted_stage()
    up = Material("lime", opacity=opacity)
    world.add(primitives.plane(3, divisions=5), material=up, parent=group, scale=(mirror, 1, 1))
    world.add(primitives.plane(3), material=up.replace(color="red"), parent=group, rotation=(180, 0, 0))
    for elevation, channel in ((35, 1), (8, 1), (-8, 0), (-70, 0)):
        for camera in views_of(group, [elevation]):
            picture = camera.render(world)
            both = picture.alpha >= 255 * (1 - (1 - opacity) ** 2) - 1
            assert both.sum() > 100
            assert (picture.color[both][:, channel] == round(255 * opacity)).mean() > 0.995  # the outlines may differ


def test_each_side_of_a_card_shows_although_one_is_a_cut_out():
    world, group = tilted_stage()
    image = np.full((8, 8, 4), (0, 255, 0, 255))
    image[0, 0, 3] = 0
    world.add(primitives.plane(3), material=Material(texture=image), parent=group)
    world.add(primitives.plane(3), material=RED, parent=group, rotation=(180, 0, 0))
    assert all(tuple(camera.render(world).color[55, 75]) == (0, 255, 0) for camera in views_of(group, (50, 10)))
    assert not any(camera.render(world).color[..., 1].any() for camera in views_of(group, (-50, -20)))


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("parts", [1, 50])
def test_faces_that_are_apart_by_less_than_snapping_go_by_their_true_depth(opacity, parts):
    world, group = tilted_stage()
    world.add(primitives.plane(6), material=RED, parent=group)
    plate = world.add(primitives.plane(2, divisions=parts), material=Material("lime", opacity=opacity), parent=group)
    plate.position = (0, 0, -5e-5)
    assert not any(camera.render(world).color[..., 1].any() for camera in views_of(group))
    plate.position, plate.rotation = (0, 0, 5e-5), (180, 0, 0)
    assert_shows_whole(world, group, plate)


def test_a_huge_ground_does_not_loosen_the_depth_test_between_other_objects():
    world = unlit()
    world.add(primitives.plane(1e5), material=Material("blue"), position=(4e4, -3e4, -1))
    world.add(primitives.cube(0.5), material=RED)
    world.add(primitives.cube(0.49), material=LIME)
    assert not TCamera((1, -1.5, 0.8), size=(160, 120)).render(world).color[..., 1].any()


def test_panes_in_one_plane_blend_in_one_order_from_any_side():
    world, group = tilted_stage()
    for size, color in ((3, "red"), (1.5, "lime"), (6, "blue")):
        world.add(primitives.plane(size), material=Material(color, opacity=0.6), parent=group, rotation=(0, 0, size))
    for camera in views_of(group):
        color = camera.render(world).color
        assert_allclose(np.unique(color[color[..., 1] > 0], axis=0), [255 * np.array([0.24, 0.6, 0.096])], atol=1)


@pytest.mark.parametrize(("scale", "offset"), STAGES)
def test_a_sign_just_behind_its_wall_stays_hidden(scale, offset):
    world, group = tilted_stage(scale, offset)
    world.add(primitives.plane(12), material=RED, parent=group)
    world.add(primitives.plane(1.7, divisions=20), material=LIME, parent=group, position=(0, 0, -1e-3))
    assert not any(camera.render(world).color[..., 1].any() for camera in views_of(group))


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize(
    "fields", [{}, {"line_width": 5}, {"line_width": 3, "opacity": 0.8}, {"mode": "dots", "line_width": 7}]
)
def test_lines_and_dots_on_a_face_show_whole_from_a_low_angle(scale, offset, fields):
    world, group = tilted_stage(scale, offset)
    zigzag = Mesh([(-1, -1, 0), (1, 0.7, 0), (1, -1, 0)], segments=[(0, 1), (1, 2)])
    lines = world.add(zigzag, material=Material("lime", **fields), parent=group)
    world.add(primitives.plane(9, divisions=7), material=RED, parent=group)
    assert_shows_whole(world, group, lines, elevations=(50, 10, 5, 2))


def test_a_line_under_a_face_stays_hidden_from_a_low_angle():
    world, group = tilted_stage()
    world.add(Mesh([(-1, -1, -0.1), (1, 0.7, -0.1)], segments=[(0, 1)]), material=LIME, parent=group)
    world.add(primitives.plane(9, divisions=7), material=RED, parent=group)
    assert not any(camera.render(world).color[..., 1].any() for camera in views_of(group, (40, 10, 4)))


@pytest.mark.parametrize("mode", ["phong", "gouraud"])
@pytest.mark.parametrize("eye", [(2, -3, 2), (0.1, 0.2, 0.1)], ids=["outside", "inside"])
def test_given_normals_light_a_face_the_same_however_it_is_wound(mode, eye):
    ball, camera = primitives.sphere(segments=12, rings=7), TCamera(eye, (0, 0.5, 0), size=(60, 60))
    turned = np.random.default_rng(0).random((len(ball.faces), 1)) < 0.5
    pictures = []
    for faces in (ball.faces, np.where(turned, ball.faces[:, ::-1], ball.faces)):
        world = TWorld()
        world.add(ball.replace(faces=faces), mode=mode, scale=(1, -1.3, 0.8))
        pictures.append(camera.render(world))
    assert_allclose(pictures[1].color, pictures[0].color, atol=1)
    assert_allclose(pictures[1].normals, pictures[0].normals, atol=1e-3)
