"""Which pixels faces, segments and dots cover."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import Material, Mesh, TCamera, primitives
from support.rays import pixel_rays, seen_points
from support.stage import card, on_screen, pixel_camera, soup, still_life, unlit


def covered(mesh, camera, material=None, **fields):
    world = unlit()
    world.add(mesh, material=material, **fields)
    return camera.render(world).alpha // 255


def test_a_pixel_is_covered_if_its_centre_is_and_an_edge_through_it_counts_on_the_top_and_left():
    assert covered(card(0.5, 0.5, 2.5, 1.5), pixel_camera(4, 3)).tolist() == [[1, 1, 0, 0], [0] * 4, [0] * 4]
    assert covered(card(0.51, 0.51, 2.51, 1.51), pixel_camera(4, 3)).tolist() == [[0] * 4, [0, 1, 1, 0], [0] * 4]


def test_corners_snap_to_a_256th_of_a_pixel():
    assert covered(card(0.5 + 0.4 / 256, 0, 1, 1), pixel_camera(1, 1)).all()
    assert not covered(card(0.5 + 0.6 / 256, 0, 1, 1), pixel_camera(1, 1)).any()


@pytest.mark.parametrize("cell", [0.5, 3, 40])
@pytest.mark.parametrize("seed", range(3))
def test_a_sheet_has_no_cracks_and_no_pixel_drawn_twice(seed, cell):
    count = int(140 / cell) + 3
    sheet, random = primitives.plane(count * cell, divisions=count), np.random.default_rng(seed)
    corners = sheet.points[:, :2] + random.uniform(-0.2, 0.2, (len(sheet.points), 2)) * cell + (65, 35)
    corners = corners if cell < 1 else np.rint(corners * 2) / 2  # many edges now run through pixel centres
    world = unlit()
    world.add(Mesh(on_screen(corners), sheet.faces), material=Material(opacity=0.4))
    assert (pixel_camera(130, 70).render(world).color == 102).all()


@pytest.mark.parametrize("near", [None, 0.01])
@pytest.mark.parametrize("seed", range(6))
def test_from_inside_a_closed_model_every_pixel_is_drawn_once(seed, near):
    random, world = np.random.default_rng(seed), unlit()
    mesh = (primitives.cube(), primitives.sphere(1.7, segments=12, rings=7))[seed % 2]
    world.add(mesh, material=Material(opacity=0.4), rotation=random.uniform(0, 360, 3))
    camera = TCamera(random.uniform(-0.5, 0.5, 3), random.normal(size=3), fov=150, near=near, size=(200, 131))
    assert (camera.render(world).color == 102).all()


def test_a_camera_inside_a_room_sees_its_walls_at_their_true_depth():
    world, camera = unlit(), TCamera((0.3, -0.6, 0.95), (1, 1, 0), fov=110, size=(90, 70))
    world.add(primitives.cube())
    assert_allclose(np.abs(seen_points(camera, camera.render(world).depth)).max(axis=-1), 1, atol=1e-3)


@pytest.mark.parametrize("lens", [{}, {"ortho_height": 4}])
def test_the_near_and_far_planes_cut_a_face_where_it_crosses_them(lens):
    camera = TCamera((0, 0, 1), (0, 1, 0), near=1.2, far=2, size=(20, 61), **lens)
    starts, directions = pixel_rays(camera)
    depth = -starts[..., 2] / directions[..., 2]
    assert_array_equal(covered(primitives.plane(100), camera), (depth > 1.2) & (depth < 2))


def test_nothing_is_lost_to_a_far_plane_unless_one_is_set():
    world = unlit()
    near, far = (world.add(primitives.cube(y / 2), position=(x * y, y, 0)) for x, y in ((-0.5, 1e-3), (0.5, 1e12)))
    assert TCamera((0, 0, 0), (0, 1, 0), size=(2, 1)).render(world).ids.tolist() == [[near.id, far.id]]


@pytest.mark.parametrize("size", [(1, 1), (1, 130), (131, 1), (3, 5), (63, 65), (64, 64), (129, 17), (9001, 2)])
@pytest.mark.parametrize("antialias", [1, 2, 8])
def test_any_picture_size_is_filled_to_its_last_pixel(size, antialias):
    world = unlit(background="blue")
    world.add(card(size[0] // 2, 0, *size), material=Material("red"))
    picture = pixel_camera(*size).render(world, antialias=antialias)
    assert picture.size == size
    assert (picture.color[:, : size[0] // 2] == (0, 0, 255)).all()
    assert (picture.color[:, size[0] // 2 :] == (255, 0, 0)).all()


@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_a_one_sided_face_is_invisible_from_behind(visibility):
    front, camera = card(0, 0, 4, 4), pixel_camera(4, 4, visibility=visibility)
    back = front.replace(faces=front.faces[:, ::-1])
    assert covered(front, camera, Material(two_sided=False)).all()
    assert not covered(back, camera, Material(two_sided=False)).any()
    assert covered(back, camera).all()


@pytest.mark.parametrize("scale", list(itertools.product((1, -1), repeat=3)))
@pytest.mark.parametrize("two_sided", [False, True])
def test_a_mirrored_object_is_the_right_way_out(scale, two_sided):
    world, camera = unlit(), TCamera((1, -4, 2), size=(40, 40))
    world.add(primitives.sphere(), scale=scale, material=Material(two_sided=two_sided))
    picture = camera.render(world)
    assert picture.depth[20, 20] == pytest.approx(camera.distance - 1, abs=0.02)
    assert_allclose(picture.normals[picture.ids == 0], seen_points(camera, picture.depth)[picture.ids == 0], atol=0.02)


@pytest.mark.parametrize(("scale", "offset"), [(1e-3, 0), (1e6, 0), (1, 1), (1e-12, 0), (1e12, 0)])
def test_a_model_draws_the_same_at_any_size_and_at_map_coordinates(scale, offset):
    world, camera = still_life()
    other_world, other_camera = still_life(scale, np.multiply((500_000, 5_000_000, 300), offset))
    expected, picture = camera.render(world), other_camera.render(other_world)
    assert (np.abs(picture.color.astype(int) - expected.color).max(axis=-1) > 2).sum() <= 3
    assert (~np.isclose(picture.depth / scale, expected.depth, rtol=1e-4)).sum() <= 3


def test_a_mesh_whose_own_points_are_map_coordinates_keeps_its_millimetres():
    place, ring, pictures = np.array([500_000, 5_000_000, 0]), primitives.torus(0.03), []
    for offset in (0 * place, place):
        world = unlit()
        world.add(ring.replace(points=ring.points + offset.astype(float)))
        pictures.append(TCamera(np.add(offset, (0, -0.1, 0.1)), offset, size=(60, 60)).render(world))
    assert pictures[0].alpha.any()
    assert_allclose(pictures[1].depth, pictures[0].depth, rtol=1e-4)


def test_faces_without_area_draw_nothing():
    flat = on_screen([[(1.5, 1.5)] * 3, [(0.5, 0.5), (2.5, 2.5), (1.5, 1.5)], [(0, 1.5), (4, 1.5), (4, 1.5)]])
    assert not covered(soup(flat), pixel_camera(4, 4)).any()


@pytest.mark.parametrize("width", [1, 3, 5])
def test_segments_and_dots_have_a_width_in_pixels(width):
    wide, camera, expected = Material(line_width=width), pixel_camera(140, 9), np.zeros((9, 140))
    line = Mesh(on_screen([(62.5, 4.5), (130.5, 4.5)]), segments=[(0, 1)])
    rows, reach = slice(4 - width // 2, 5 + width // 2), width // 2
    expected[rows, 62 - reach : 131 + reach] = 1
    assert_array_equal(covered(line, camera, wide), expected)
    expected[:, 63 + reach : 130 - reach] = 0
    assert_array_equal(covered(line, camera, wide, mode="dots"), expected)
    world = unlit()
    world.add(line, material=wide)
    assert camera.render(world, antialias=4).alpha[:, 100].sum() == 255 * width


@pytest.mark.parametrize("x", [0.05, 0.3, 0.95])
def test_a_dot_thinner_than_a_pixel_still_shows(x):
    assert covered(Mesh(on_screen([(x, x)])), pixel_camera(1, 1), Material(line_width=0.1)).all()


@pytest.mark.parametrize("degrees", range(3, 180, 16))
def test_a_thin_segment_has_no_gaps(degrees):
    step = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    drawn = covered(Mesh(on_screen([50 - 500 * step, 50 + 500 * step]), segments=[(0, 1)]), pixel_camera(100, 100))
    assert set(drawn.sum(axis=int(abs(step[1]) > abs(step[0])))) <= {1, 2}


def test_a_segment_is_clipped_at_the_eye_and_has_true_depth():
    world, camera = unlit(), TCamera((0, 0, 0), (0, 1, 0), fov=90, size=(41, 40))
    world.add(Mesh([(0, -50, -1), (0, 4, -1)], segments=[(0, 1)]))
    picture = camera.render(world)
    assert not picture.alpha[:24].any()
    assert_allclose(picture.depth[26:, 20], 20 / (np.arange(26, 40) + 0.5 - 20), rtol=5e-3)


def test_a_wide_segment_ends_at_the_far_plane_and_a_dot_beyond_it_does_not_show():
    line = Mesh(on_screen([(0, 1.5), (100, 1.5)], (1, 11)), segments=[(0, 1)])
    camera, wide = pixel_camera(110, 3, far=6), Material(line_width=3)
    assert covered(line, camera, wide).sum(axis=1).tolist() == [52] * 3  # half of it, and its cap
    assert covered(line, camera, wide, mode="dots").sum(axis=1).tolist() == [2] * 3


def test_a_segment_is_hidden_behind_a_face_and_shows_when_it_lies_on_one():
    world = unlit()
    wall = world.add(card(0, 0, 4, 3, depth=100))
    on, behind = (
        world.add(Mesh(on_screen([(0, y), (8, y)], depth), segments=[(0, 1)])) for y, depth in ((0.5, 100), (2.5, 110))
    )
    ids = pixel_camera(8, 3).render(world).ids
    assert ids[:, [1, 6]].tolist() == [[on.id, on.id], [wall.id, -1], [wall.id, behind.id]]
