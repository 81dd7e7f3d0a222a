"""Round points whose size is given. What each pixel should show is worked out by meeting its ray with spheres."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import (
    DirectionalLight,
    Material,
    Mesh,
    Morph,
    Rig,
    TCamera,
    Texture,
    TFixedView,
    TWorld,
    primitives,
    shading_mode,
)
from support.stage import assert_same_picture, card, on_screen, pixel_camera, unit, unlit


def world_of(mesh, material=None, **fields):
    world = unlit()
    world.add(mesh, material=material or Material(), **fields)
    return world


def traced(camera, centres, radii):
    """Return the depth, the number and the normal of the nearest sphere at each pixel, and where that is plain."""
    y, x = np.indices(camera.size[::-1]) + 0.5
    near, far = (camera.unproject(x, y, np.full(x.shape, depth)) for depth in (1000 * radii.max(), 2000 * radii.max()))
    step = (far - near) / (1000 * radii.max())
    start = near - step * 1000 * radii.max()
    to_centres, length = centres - start[:, :, None], np.linalg.norm(step, axis=-1, keepdims=True)
    along = np.einsum("yxnk,yxk->yxn", to_centres, unit(step))
    inside = radii**2 - (to_centres**2).sum(axis=-1) + along**2
    depths = np.where(inside > 0, (along - np.sqrt(np.abs(inside))) / length, np.inf)
    depths[depths < (camera.near or 0)] = np.inf
    depth, number = depths.min(axis=-1), depths.argmin(axis=-1)
    normal = unit(start + step * np.nan_to_num(depth, posinf=0)[..., None] - centres[number])
    return depth, number, normal, (np.abs(inside) > 0.01 * radii**2).all(axis=-1)


@pytest.mark.parametrize("lens", [{"fov": 110}, {"fov": 50, "shift": (0.3, -0.2), "pixel_aspect": 2}, {}])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (30, 6e6)])
def test_balls_in_world_units_are_true_spheres_across_tiles_and_from_beyond_the_picture(lens, scale, offset):
    random = np.random.default_rng(1)
    points, sizes = random.uniform((-9, -1, -3), (9, 3, 3), (150, 3)), random.uniform(0.8, 1.1, 150)
    sizes[::40] = 3
    world = world_of(
        Mesh(points, sizes=sizes, colors=np.arange(150).repeat(3).reshape(-1, 3) / 255), mode="unlit_cloud"
    )
    world.objects[0].scale, world.objects[0].position = scale, (offset,) * 3
    eye = np.multiply((0.5, -4, 1), scale) + offset
    camera = TCamera(eye, (offset,) * 3, size=(150, 100), **lens or {"ortho_height": 5 * scale})
    depth, number, normal, is_plain = traced(camera, points * scale + offset, sizes * scale / 2)
    picture, seen = camera.render(world), is_plain & np.isfinite(depth)

    assert seen.mean() > 0.1
    assert_array_equal(picture.ids[is_plain] >= 0, np.isfinite(depth[is_plain]))
    assert_allclose(picture.depth[seen], depth[seen], rtol=1e-3)
    same = seen & (picture.color[..., 0] == number)
    assert same.sum() > 0.998 * seen.sum()  # the rest lie where two spheres meet
    assert_allclose(picture.normals[same], normal[same], atol=0.02)


@pytest.mark.parametrize("diameter", [3, 20, 150])
@pytest.mark.parametrize("antialias", [1, 4])
def test_a_ball_in_pixels_is_a_circle_wherever_it_is(diameter, antialias):
    camera = TCamera((1, -3, 2), (0, 0, 0), fov=120, size=(300, 200))
    world = world_of(Mesh([camera.unproject(63.3, 129.7, 7)], sizes=[0.5]), Material(point_size=2 * diameter))
    world.background = None
    y, x = (np.indices((200 * antialias, 300 * antialias)) + 0.5) / antialias
    covered = (np.hypot(x - 63.3, y - 129.7) < diameter / 2).reshape(200, antialias, 300, antialias).mean(axis=(1, 3))

    assert np.abs(camera.render(world, antialias=antialias).alpha / 255 - covered).sum() < 0.005 * covered.sum() + 0.05
    assert camera.pick(world, 63 + 0.3 * diameter, 129) is world.objects[0]
    assert camera.pick(world, 64 + 0.45 * diameter, 130 + 0.45 * diameter) is None


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("size", [1e-9, 1, 1.3])
def test_no_point_falls_between_the_pixels_but_one_of_no_size_is_hidden(size, opacity):
    places = np.indices((20, 20)).reshape(2, -1).T * 5 + np.random.default_rng(0).uniform(1.01, 1.99, (400, 2))
    sizes = np.arange(400) % 2 * size
    picture = pixel_camera(100, 100).render(world_of(Mesh(on_screen(places), sizes=sizes), Material(opacity=opacity)))

    assert_array_equal(picture.ids[1::5, 1::5].T.ravel() >= 0, sizes > 0)
    assert size > 1 or (picture.ids >= 0).sum() == 200


def test_the_near_plane_cuts_a_ball_and_one_behind_the_eye_is_not_seen():
    camera = TCamera((0, -3, 0), (0, 0, 0), near=2.2, size=(80, 80))
    picture = camera.render(world_of(Mesh([(0, 0, 0), (0, -9, 0)], sizes=[2, 2])))
    depth, _, _, is_plain = traced(camera, np.zeros((1, 3)), np.ones(1))

    assert picture.ids[40, 40] < 0 < np.isfinite(depth).sum()
    assert_array_equal(picture.ids[is_plain] >= 0, np.isfinite(depth[is_plain]))


@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_a_face_cuts_through_a_ball(visibility):
    world = world_of(Mesh(on_screen([(50, 50)], 100), sizes=[100]), id=7)
    world.add(card(0, 0, 100, 100, depth=70))

    assert (pixel_camera(100, 100, visibility=visibility).render(world).ids == 7).sum() == pytest.approx(
        np.pi * 40**2, 0.01
    )


@pytest.mark.parametrize("sizes", [None, [0.1, 0.2, 0.3]])
def test_a_relative_size_multiplies_the_one_that_points_would_have(sizes):
    cloud, camera = Mesh([(-1, 0, 0), (1, 1, 0.5), (0, 0, -1)], sizes=sizes), TCamera((2, -4, 1), size=(600, 600))
    materials = Material(), Material(point_size=2.5, point_unit="relative")
    own, larger = (camera.render(world_of(cloud, each), antialias=True).alpha.sum() for each in materials)
    assert larger / own == pytest.approx(2.5**2, rel=0.03)


def test_alphas_blend_in_depth_order():
    colors = [(0, 0, 1, 1), (1, 0, 0, 0.5), (0, 1, 0, 0.5), (1, 1, 1, 0)]
    cloud = Mesh(on_screen([(64, 20)] * 4, [400, 200, 300, 100]), colors=colors)
    picture = pixel_camera(100, 40).render(world_of(cloud, Material(point_size=30, opacity=0.8)))

    assert_allclose(picture.color[20, 54:74], [255 * np.array([0.4, 0.6 * 0.4, 0.36 * 0.8])] * 20, atol=1)
    assert picture.depth[20, 64] == pytest.approx(185, abs=0.1)


@pytest.mark.parametrize("fields", [{"unlit": True}, {"mode": "unlit_cloud"}])
def test_unlit_points_have_exactly_the_colour_at_their_uv(fields):
    table = np.random.default_rng(0).integers(0, 256, (1, 64, 3), np.uint8)
    uvs = np.column_stack([(np.arange(64) + 0.5) / 64, np.full(64, 0.5)])
    world = TWorld()
    cloud = Mesh(on_screen([(4 * each + 2, 2) for each in range(64)]), uvs=uvs)
    world.add(cloud, material=Material(texture=Texture(table), point_size=4, **fields))

    assert_array_equal(pixel_camera(256, 4).render(world, antialias=True).color[1:2, 1::4], table)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_normal_is_lit_on_the_side_that_is_seen(sign):
    world = TWorld(ambient=0, lights=[DirectionalLight((0, 0, -1))])
    world.add(Mesh(on_screen([(10, 10)], 50), normals=[(0, -4 * sign, 3 * sign)]), material=Material(point_size=12))
    picture = pixel_camera(20, 20).render(world)

    assert_allclose(picture.color[picture.ids >= 0], 0.6 * 255, atol=1)
    assert_allclose(picture.normals[10, 10], (0, -0.8, 0.6), atol=1e-3)


@pytest.mark.parametrize(
    ("fields", "alpha", "area"),
    [({}, 1, np.pi), ({}, 0.2, 0), ({"point_size": 5}, 1, 0)],
    ids=["world", "faint", "pixels"],
)
def test_a_ball_casts_a_round_shadow(fields, alpha, area):
    world = TWorld(ambient=0, lights=[DirectionalLight((1, 0, -1), shadows=True)])
    floor = world.add(primitives.plane(20))
    world.add(Mesh([(-9, 0, 9)], sizes=[2], alphas=[alpha]), material=Material(**fields))
    picture = TCamera((0, 0, 20), (0, 0, 0), ortho_height=5, size=(100, 100)).render(world)

    assert (picture.ids == floor.id).all()
    assert (picture.color[..., 0] < 90).mean() * 25 == pytest.approx(area * 2**0.5, rel=0.04)


def test_a_cloud_takes_a_shadow_and_a_closed_one_does_not_shadow_itself():
    x, y = np.indices((120, 120)).reshape(2, -1) / 20 - 3
    world = TWorld(ambient=0, lights=[DirectionalLight((3, 0, -4), shadows=True)])
    world.add(Mesh(np.column_stack([x, y, 0 * x])))
    world.add(primitives.plane(2), position=(-6, 0, 8))
    tones = TCamera((0, 0, 20), (0, 0, 0), ortho_height=5, size=(100, 100)).render(world).color[..., 0]

    assert tones[35:65, 35:65].max() == 0
    assert_allclose([tones[:25], tones[75:]], 0.8 * 255, atol=3)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("fields", [{"point_size": 60}, {"point_size": 5, "point_unit": "world"}])
@pytest.mark.parametrize("points", [[(1, 2, 3)], np.eye(3)])
def test_framing_leaves_room_for_large_points(points, fields, orthographic):
    world = world_of(Mesh(points), Material(**fields), scale=(3, 2, 40))
    seen = TCamera.framing(world, size=(160, 120), orthographic=orthographic).render(world).ids >= 0

    assert seen.sum() == seen[1:-1, 1:-1].sum() > 1000


def test_a_fixed_view_follows_a_large_ball():
    world = world_of(primitives.torus())
    ball = world.add(Mesh([(0, 0, 0)], sizes=[1.5]))
    view = TFixedView((3, -4, 2), (0, 0, 0), size=(300, 200))
    for x in (0, 1, -1.5):
        ball.position = x, 0, 0
        assert_same_picture(view.render(world), view.camera.render(world))


def test_a_morph_moves_balls_with_their_sizes():
    points, sizes, camera = np.eye(3), [0.2, 0.5, 1], TCamera((3, -4, 2), (0, 0, 0), size=(90, 60))
    morphed = world_of(Mesh(points, sizes=sizes, rig=Rig(morphs=[Morph(-2 * points)])), weights=[1])

    assert_allclose(camera.render(morphed).depth, camera.render(world_of(Mesh(-points, sizes=sizes))).depth, rtol=1e-4)


def test_a_line_width_alone_still_gives_square_dots_and_a_mode_for_faces_gives_balls():
    cloud, camera = Mesh(on_screen([(10, 10)], 50)), pixel_camera(20, 20)

    assert (camera.render(world_of(cloud, Material(line_width=10))).ids >= 0).sum() == 100
    assert (camera.render(world_of(cloud, Material(point_size=10), mode="phong")).ids >= 0).sum() == 80


def test_a_mode_of_ones_own_shades_balls():
    shading_mode(name="facing", draws="balls")(lambda pixel: -pixel.normal.y)
    picture = pixel_camera(21, 21).render(world_of(Mesh(on_screen([(10.5, 10.5)], 50), sizes=[20]), mode="facing"))

    assert_allclose(picture.color[10, [10, 16, 18], 0], [255, 0.8 * 255, 0.6 * 255], atol=1)


@pytest.mark.parametrize("size", [1e-30, 1e29])
@pytest.mark.parametrize("unit", ["pixels", "world"])
@pytest.mark.parametrize("scale", [1e-20, 1e20, (1, 0, 0)])
def test_extreme_sizes_show_nothing_but_the_cloud(size, unit, scale):
    random = np.random.default_rng(0)
    cloud = Mesh(random.normal(size=(70, 3)), sizes=10 ** random.uniform(-30, 29, 70))
    world = world_of(cloud, Material(point_size=size, point_unit=unit), scale=scale, id=3)
    picture = TCamera((0, -1, 0.2), (0, 0, 0), size=(70, 70)).render(world, antialias=2)

    assert set(picture.ids.flat) <= {-1, 3}
    assert not np.isnan(picture.normals).any()
