"""Which of the faces, lines and dots in one plane is on top."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Material, Mesh, TCamera, primitives
from support.stage import STAGES, assert_shows_whole, card, pixel_camera, tilted_stage, unlit, views_of

SIDES = (90, 35, 8, -50)
_STAR = [(np.cos(turn), np.sin(turn), 0) for turn in np.arange(7) * 2.7]
_ON_THE_STAR = np.linspace(_STAR[0], _STAR[1], 9)
THINGS = {
    "face": (primitives.plane(2.5, divisions=7), {}),
    "line": (Mesh(_STAR, segments=[(end, end + 1) for end in range(6)]), {"line_width": 2}),
    "dot": (Mesh(_ON_THE_STAR), {"line_width": 4}),
    "ball": (Mesh(_ON_THE_STAR), {"point_size": 5}),
}


def add(world, group, kind, color, order, **fields):
    mesh, own = THINGS[kind]
    return world.add(mesh, material=Material(color, unlit=True, draw_order=order, **own | fields), parent=group)


@pytest.mark.parametrize(("upper", "lower"), list(itertools.product(THINGS, repeat=2)))
@pytest.mark.parametrize("lower_order", [0, 2])
def test_the_higher_order_shows_whole_from_any_angle_and_either_side(upper, lower, lower_order):
    world, group = tilted_stage()
    thing = add(world, group, upper, "lime", 3)
    add(world, group, lower, "red", lower_order, line_width=6)
    assert_shows_whole(world, group, thing, elevations=SIDES)


@pytest.mark.parametrize(("scale", "offset"), STAGES)
@pytest.mark.parametrize("views", [{"antialias": 4}, {"visibility": "z_sort"}])
def test_a_fill_covers_lines_at_any_scale_and_place(scale, offset, views):
    world, group = tilted_stage(scale, offset)
    fill = add(world, group, "face", "lime", 4000)
    add(world, group, "line", "red", 3999).angles = (0, 0, 30)
    world.add(primitives.plane(0.4), material=Material("red", draw_order=1), parent=group)
    assert_shows_whole(world, group, fill, elevations=SIDES, **views)


def test_at_one_order_a_line_shows_on_a_later_face():
    world, group = tilted_stage()
    line = add(world, group, "line", "lime", 5)
    add(world, group, "face", "red", 5)
    assert_shows_whole(world, group, line, elevations=SIDES)


def test_at_one_order_the_later_face_is_on_top_whatever_its_size_and_side():
    world, group = tilted_stage()
    world.add(primitives.plane(0.5), material=Material("red", draw_order=1), parent=group)
    later = add(world, group, "face", "lime", 1)
    later.angles = (180, 0, 10)
    assert_shows_whole(world, group, later, elevations=SIDES)


def test_at_one_order_the_later_slot_is_on_top():
    world, large, small = unlit(), card(0, 0, 8, 8), card(2, 2, 6, 6)
    mesh = Mesh([*large.points, *small.points], [*large.faces, *small.faces + 4], face_materials=[1, 1, 0, 0])
    world.add(mesh, materials=[Material("red", draw_order=1), Material("lime", draw_order=1)])
    assert (pixel_camera(8, 8).render(world).color == (0, 255, 0)).all()


@pytest.mark.parametrize("kind", ["face", "line"])
def test_nothing_shows_through_what_is_really_in_front(kind):
    world, group = tilted_stage()
    add(world, group, kind, "red", 9)
    cover = add(world, group, "face", "lime", 0)
    cover.position = (0, 0, 0.3)
    assert_shows_whole(world, group, cover, elevations=(90, 35))


def test_a_line_just_above_a_fill_is_not_covered():
    world, group = tilted_stage()
    add(world, group, "face", "red", 9)
    line = add(world, group, "line", "lime", 1)
    line.position = (0, 0, 1e-3)
    assert_shows_whole(world, group, line, elevations=(90, 35))


def test_a_see_through_fill_tints_the_lines_beneath_it_and_not_those_above():
    world, group = tilted_stage()
    add(world, group, "face", "blue", 2, opacity=0.5)
    line = add(world, group, "line", "lime", 1)
    for order, expected in ((1, 128), (3, 255), (1, 128)):
        line.material.draw_order = order
        for camera in views_of(group, (90, 35, -50)):
            greens = camera.render(world).color[..., 1]
            assert_allclose(greens[greens > 0], expected, atol=1)
            assert greens.any()


def test_see_through_fills_blend_in_their_order():
    world, group = tilted_stage()
    add(world, group, "face", "red", 2, opacity=0.5)
    world.add(primitives.plane(1), material=Material("blue", opacity=0.5, draw_order=1), parent=group)
    for camera in views_of(group, SIDES):
        assert_allclose(camera.render(world).color[55, 75], (128, 0, 64), atol=1)


def test_taking_the_order_away_gives_the_usual_picture():
    (world, group), (usual, its_group) = tilted_stage(), tilted_stage()
    fill, _ = add(world, group, "face", "red", 2), add(world, group, "line", "lime", 0)
    add(usual, its_group, "face", "red", 0), add(usual, its_group, "line", "lime", 0)
    camera = TCamera((1, -3, 4), size=(80, 60))
    assert not camera.render(world).color[..., 1].any()
    fill.material.draw_order = 0
    assert_array_equal(camera.render(world).color, camera.render(usual).color)


@pytest.mark.parametrize("order", [-1, 1.5, 10**7])
def test_a_bad_order_is_refused(order):
    with pytest.raises((TypeError, ValueError), match="draw_order must be"):
        Material(draw_order=order)
