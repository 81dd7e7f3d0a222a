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


@pytest.mark.parametrize(
    ("fields", "strength"),
    [({}, 0.5), ({"opacity": 0.8}, 0.8), ({"texture": np.full((1, 1, 4), (255, 255, 255, 51))}, 0.2)],
)
def test_the_transparent_attribute_means_half_strength_unless_there_is_an_alpha_already(fields, strength):
    world, red = unlit(background="blue"), Material("red", **fields)
    world.add(card(0, 0, 1, 1), material=red, attributes=TRANSPARENT)
    assert_allclose(pixel_camera(1, 1).render(world).color[0, 0], (255 * strength, 0, 255 * (1 - strength)), atol=0.5)


def test_the_transparent_attribute_leaves_other_users_of_the_material_solid():
    world, white = unlit(), Material()
    for column, attributes in enumerate((TRANSPARENT, Z_BUFFER)):
        world.add(card(column, 0, column + 1, 1), material=white, attributes=attributes)
    assert pixel_camera(2, 1).render(world).alpha.tolist() == [[128, 255]]


def test_panes_in_the_same_place_that_differ_only_in_finish_do_not_depend_on_their_order():
    pane, camera = primitives.plane(2), TCamera((0.5, -2, 3), size=(30, 30))
    for field, values in (("shininess", (2, 200)), ("texture", (np.eye(50), np.eye(50) * (np.arange(50) != 25)))):
        pictures = []
        for order in (values, values[::-1]):
            world = TWorld()
            for value in order:
                world.add(pane, material=Material("gray", opacity=0.5, specular=1, **{field: value}))
            pictures.append(camera.render(world).color)
        assert_array_equal(*pictures)


@pytest.mark.parametrize("count", [40, 1300])  # the second is more than the A-buffer holds
def test_layers_of_glass_that_cross_blend_in_each_pixels_own_order(count):
    random, opacity = np.random.default_rng(count), 3 / count
    lefts, rights = 10 + np.array([random.permutation(count) for _ in range(2)]) + random.random((2, count))
    widths = random.choice([2, 6], count)
    colors = np.column_stack([lefts / lefts.max(), rights / rights.max(), lefts % 300 > 150])
    world = unlit(background="white")
    for left, right, width, color in zip(lefts, rights, widths, colors, strict=True):
        end = left + (right - left) * width / 6
        world.add(card(0, 0, width, 3, (left, end, end, left)), material=Material(color, opacity=opacity))
    picture = pixel_camera(6, 3).render(world)
    for column in range(6):
        order = np.argsort(lefts + (rights - lefts) * (column + 0.5) / 6)
        order = order[widths[order] > column]
        shares = opacity * (1 - opacity) ** np.arange(len(order))
        assert_allclose(picture.color[:, column], [255 * (shares @ colors[order] + 1 - shares.sum())] * 3, atol=1)
        assert (picture.ids[:, column] == order[0]).all()


def test_a_face_behind_more_holes_than_the_a_buffer_holds_is_found():
    world, veil = unlit(), Material(texture=np.full((1, 1, 4), (0, 0, 0, 1)))
    for depth in range(700):
        world.add(card(0, 0, 1, 1, 1 + depth), material=veil)
    glass = world.add(card(0, 0, 1, 1, 800), material=Material(opacity=0.8))
    picture = pixel_camera(1, 1).render(world)
    assert (picture.ids[0, 0], picture.depth[0, 0]) == (glass.id, 800)
    assert_allclose(picture.color[0, 0], 255 * 0.8 * (254 / 255) ** 700, atol=1)


@pytest.mark.parametrize("mode", ["textmap", "textmap_3d"])
def test_a_thicket_of_cut_outs_is_the_blend_of_its_leaves_drawn_one_by_one(mode):
    random, camera = np.random.default_rng(3), TCamera((1, -4, 2), size=(70, 70))
    image = np.dstack([random.integers(0, 256, (6, 6, 3)), 255 * random.integers(0, 2, (6, 6))])
    world, color, depths = unlit(), [], []
    for _ in range(12):
        place = {"position": random.normal(size=3) * 0.4, "rotation": random.uniform(0, 360, 3), "mode": mode}
        world.add(primitives.plane(2), material=Material(texture=image), **place)
        leaf = (alone := unlit()).add(primitives.plane(2), material=Material(texture=image, opacity=0.9999), **place)
        picture = camera.render(alone)
        color.append(np.dstack([picture.color, picture.alpha]) / 255)
        leaf.mode = "flat"
        depths.append(camera.render(alone).depth)
    layers = np.take_along_axis(np.array(color), np.argsort(depths, axis=0)[..., None], axis=0)
    transmittance = np.cumprod([np.ones((70, 70)), *(1 - layers[:-1, ..., 3])], axis=0)
    assert_allclose(camera.render(world).color, 255 * (layers[..., :3] * transmittance[..., None]).sum(axis=0), atol=3)
