"""The z-buffer, z-sorting and transparency."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import TRANSPARENT, Z_BUFFER, Material, TCamera, Texture, TFixedView, TWorld, primitives
from support.stage import assert_same_picture, card, on_screen, pixel_camera, soup, unlit

RISING, FALLING = card(0, 0, 8, 1, (10, 20, 20, 10)), card(0, 0, 8, 1, (20, 10, 10, 20))


def in_every_order(camera, *objects):
    """Draw (mesh, material) pairs added in every order; check that the pictures are equal, and return one."""
    pictures = []
    for order in itertools.permutations(enumerate(objects)):
        world = unlit()
        for id, (mesh, material) in order:
            world.add(mesh, material=material, id=id)
        pictures.append(camera.render(world))
        assert_same_picture(pictures[-1], pictures[0])
    return pictures[0]


def test_the_z_buffer_gets_crossing_faces_right():
    picture = in_every_order(pixel_camera(8, 1), (RISING, Material("red")), (FALLING, Material("blue")))
    assert picture.ids.tolist() == [[0] * 4 + [1] * 4]


@pytest.mark.parametrize("view", [TCamera, TFixedView])
def test_z_sort_equals_the_z_buffer_where_no_faces_cross(view):
    world, random = TWorld(), np.random.default_rng(1)
    for place in random.permutation(list(itertools.product((-2, 0, 2), repeat=3))):
        # Mean depth can put a back face over its neighbour at an outline, so the balls are one-sided.
        ball = Material(random.random(3), two_sided=False)
        world.add(primitives.sphere(0.6, segments=16, rings=8), position=place, material=ball)
        world.add(primitives.plane(0.8, divisions=2), position=place - (0, 0, 0.9), mode="flat")
    sorted_, buffered = (view((7, -9, 5), size=(150, 130), visibility=each) for each in ("z_sort", "z_buffer"))
    first, second = sorted_.render(world), buffered.render(world)
    assert_array_equal(first.color, second.color)
    assert_array_equal(first.ids, second.ids)
    assert_allclose(first.depth, second.depth, rtol=1e-6)


def test_z_sort_orders_the_faces_of_all_objects_together_by_mean_depth():
    world = unlit()
    steps = soup([on_screen([(x, -9), (x, 9), (x + 4, 0.5)], depth) for x, depth in ((0, 5), (4, 30))])
    both, slope = world.add(steps), world.add(soup(on_screen([(0, -9), (0, 9), (9, 0.5)], (1, 1, 50))))
    assert pixel_camera(8, 1, visibility="z_sort").render(world).ids.tolist() == [[both.id] * 4 + [slope.id] * 4]
    assert pixel_camera(8, 1).render(world).ids[0, [0, 7]].tolist() == [slope.id, both.id]


def test_z_sort_is_stable_so_the_last_of_equal_faces_is_on_top():
    world, triangle = unlit(), on_screen([(-9, -9), (-9, 20), (20, 0)])
    for _ in range(3):
        mesh = soup([triangle] * 200)
        last = world.add(mesh.replace(colors=np.repeat(np.linspace(0, 1, 200), 9).reshape(-1, 3)))
    picture = pixel_camera(1, 1, visibility="z_sort").render(world)
    assert picture.ids[0, 0] == last.id and picture.color[0, 0, 0] == 255


@pytest.mark.parametrize("flagged", [(0,), (1,), (0, 1)])
def test_z_buffer_objects_are_depth_tested_in_a_z_sorted_view(flagged):
    world = unlit()
    objects = [world.add(RISING), world.add(FALLING)]
    for index in flagged:
        objects[index].attributes = Z_BUFFER
    assert pixel_camera(8, 1, visibility="z_sort").render(world).ids.tolist() == [[0] * 4 + [1] * 4]


@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_crossing_glass_blends_in_the_right_order_on_each_side(visibility):
    picture = in_every_order(
        pixel_camera(8, 1, visibility=visibility),
        (RISING, Material("red", opacity=0.6)),
        (FALLING, Material("blue", opacity=0.6)),
        (card(0, 0, 8, 1, 30), Material("lime")),
    )
    assert_allclose(picture.color[0], 255 * np.repeat([(0.6, 0.16, 0.24), (0.24, 0.16, 0.6)], 4, axis=0), atol=1)


def test_glass_inside_glass_shows_all_four_walls():
    picture = in_every_order(
        TCamera(size=(31, 31)),
        (primitives.sphere(1.5), Material("red", opacity=0.5)),
        (primitives.cube(1), Material("blue", opacity=0.5)),
    )
    assert_allclose(picture.color[15, 15], 255 * np.array([1 / 2 + 1 / 16, 0, 1 / 4 + 1 / 8]), atol=1)
    assert picture.alpha[15, 15] == round(255 * 15 / 16)


def test_glass_behind_an_opaque_face_is_hidden_and_a_decal_on_it_shows():
    picture = in_every_order(
        pixel_camera(2, 1),
        (card(0, 0, 2, 1), Material("black")),
        (card(0, 0, 1, 1, 11), Material(opacity=0.4)),
        (card(1, 0, 2, 1), Material(opacity=0.4)),
    )
    assert picture.color[0, :, 0].tolist() == [0, 102]


def test_panes_in_the_same_place_all_count_whatever_their_order():
    panes = [(card(0, 0, 2, 2), Material(color, opacity=0.5)) for color in ("red", "lime", "blue")]
    assert_allclose(sorted(in_every_order(pixel_camera(2, 2), *panes).color[0, 0]), [32, 64, 128], atol=1)


def test_panes_in_the_same_place_that_differ_only_in_point_colours_do_not_depend_on_their_order():
    glass = Material(opacity=0.5)
    panes = [(card(0, 0, 2, 2, colors=[color] * 4), glass) for color in np.eye(3)]
    assert_allclose(sorted(in_every_order(pixel_camera(2, 2), *panes).color[0, 0]), [32, 64, 128], atol=1)


def test_there_is_no_limit_to_the_layers_of_glass():
    world = unlit()
    for depth in np.random.default_rng(0).permutation(300):
        world.add(card(0, 0, 3, 3, 1 + depth), material=Material(opacity=0.005))
    assert_allclose(pixel_camera(3, 3).render(world).color, 255 * (1 - 0.995**300), atol=1)


def test_a_cut_out_has_holes_in_colour_depth_and_ids():
    holes = Texture(np.array([[(255, 0, 0, 255), (0, 0, 0, 0)] * 2]), filter="nearest")
    picture = in_every_order(
        pixel_camera(4, 1),
        (card(0, 0, 4, 1, 10), Material(texture=holes)),
        (card(-1, 0, 3, 1, 20), Material(0.4, texture=holes)),
    )
    assert picture.color[0, :, 0].tolist() == [255, 102, 255, 0]
    assert picture.ids.tolist() == [[0, 1, 0, -1]]
    assert picture.depth.tolist() == [[10, 20, 10, np.inf]]


def test_a_cut_outs_edge_has_no_dark_fringe():
    world = unlit(background="white")
    world.add(card(0, 0, 32, 1), material=Material(texture=np.array([[(255,) * 4, (0,) * 4]])))
    picture = pixel_camera(32, 1).render(world)
    assert len(np.unique(picture.alpha)) > 4
    assert picture.color.min() >= 254


def test_the_transparent_attribute_alone_changes_no_pixel_of_an_opaque_object():
    world, camera = TWorld(), TCamera((2, -3, 2), size=(50, 50))
    ring = world.add(primitives.torus())
    opaque = camera.render(world)
    ring.attributes = TRANSPARENT
    assert_array_equal(camera.render(world).color, opaque.color)
