"""What a render returns, and how cameras and pixels agree."""

import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import Gradient, Material, Mesh, TCamera, TFixedView, TPath, TWorld, primitives
from support.stage import assert_same_picture, card, pixel_camera, still_life, unlit


def test_an_empty_world_is_all_background():
    picture = TCamera(size=(5, 3)).render(TWorld(background="#102030"))
    for name, dtype, value in (
        ("color", np.uint8, [[(16, 32, 48)] * 5] * 3),
        ("alpha", np.uint8, np.zeros((3, 5))),
        ("depth", np.float32, np.full((3, 5), np.inf)),
        ("ids", np.int32, np.full((3, 5), -1)),
        ("normals", np.float32, np.zeros((3, 5, 3))),
    ):
        assert_array_equal(getattr(picture, name), np.array(value, dtype), strict=True)


@pytest.mark.parametrize("lens", [{"fov": 100}, {"ortho_height": 3}])
def test_depth_is_along_the_axis_in_world_units_and_normals_are_in_world_space(lens):
    world = unlit()
    world.add(primitives.plane(99), position=(0, 0, 2), id=2**31 - 1)
    picture = TCamera((1, 1, 9.5), (1, 1, 0), size=(70, 70), **lens).render(world)
    assert_allclose(picture.depth, 7.5, rtol=1e-6)
    assert_allclose(picture.normals, np.full((70, 70, 3), (0, 0, 1)), atol=2e-5)
    assert (picture.ids == 2**31 - 1).all()


def test_looking_straight_down_puts_north_at_the_top_and_east_on_the_right():
    world = unlit()
    north, east = (world.add(primitives.cube(0.5), position=place) for place in ((0, 1, 0), (1, 0, 0)))
    ids = TCamera((0, 0, 5), ortho_height=3, size=(3, 3)).render(world).ids
    assert ids.tolist() == [[-1, north.id, -1], [-1, -1, east.id], [-1, -1, -1]]


def test_what_opencv_projects_to_a_whole_position_is_at_that_pixels_centre():
    intrinsics, shift = np.array([[210, 0, 41.3], [0, 190, 27.9], [0, 0, 1]]), np.array([0.3, -0.2, 5])
    turn = np.array([[0.36, 0.48, -0.8], [-0.8, 0.6, 0], [0.48, 0.64, 0.6]])
    world, pixels = unlit(), [(0, 0), (99, 59), (40, 13), (64, 32)]
    for u, v in pixels:  # a speck a fiftieth of a pixel wide
        speck = np.array([(u - 0.01, v - 0.01, 1), (u + 0.01, v - 0.01, 1), (u, v + 0.01, 1)])
        world.add(Mesh((4 * speck @ np.linalg.inv(intrinsics).T - shift) @ turn, [(0, 1, 2)]))
    picture = TCamera.from_opencv(intrinsics, turn, shift, size=(100, 60)).render(world)
    assert [picture.ids[v, u] for u, v in pixels] == [0, 1, 2, 3]
    assert np.count_nonzero(picture.alpha) == 4
    assert_allclose(picture.depth[picture.ids >= 0], 4, rtol=1e-5)


@pytest.mark.parametrize("view", [TCamera, TFixedView])
def test_picking_finds_the_nearest_object_under_a_pixel_at_a_frame(view):
    world, view = unlit(), view(size=(80, 60))
    back = world.add(primitives.cube(), position=(0, 3, 0))
    front = world.add(primitives.cube(0.5), path=TPath().key(0, position=(0, 0, 0)).key(9, position=(2, 0, 0)))
    assert view.pick(world, 40, 30) is front
    assert view.pick(world, 40, 30, frame=9) is back
    assert view.pick(world, *view.project((2, 0, 0))[:2], frame=9) is front
    assert [view.pick(world, x, y) for x, y in ((0, 0), (-1, 30), (80, 30), (40, 60))] == [None] * 4


def test_unprojecting_the_depth_gives_points_on_the_surface():
    world, camera = unlit(), TCamera((3, -4, 2), shift=(0.1, 0), size=(60, 50))
    world.add(primitives.cube())
    depth = camera.render(world).depth
    rows, columns = np.nonzero(np.isfinite(depth))
    assert_allclose(np.abs(camera.unproject(columns + 0.5, rows + 0.5, depth[rows, columns])).max(axis=1), 1, atol=1e-3)


@pytest.mark.parametrize("antialias", [2, True, 8])
def test_antialiasing_shades_by_area_and_never_blends_depth_ids_or_normals(antialias):
    world = unlit()
    world.add(card(0.5, 0, 2, 1.5))
    assert pixel_camera(3, 2).render(world, antialias=antialias).color[..., 0].tolist() == [[128, 255, 0], [64, 128, 0]]
    world, camera = still_life()
    plain, smooth = camera.render(world), camera.render(world, antialias=antialias)
    for name in ("depth", "ids", "normals"):
        assert_array_equal(getattr(smooth, name), getattr(plain, name))


@pytest.mark.parametrize("antialias", [3, -1, 16, "yes", None])
def test_an_impossible_antialias_is_refused(antialias):
    with pytest.raises(ValueError, match="antialias must be"):
        TCamera().render(TWorld(), antialias=antialias)


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_transparent_background_has_clean_edges(opacity):
    world = unlit(background="transparent")
    world.add(primitives.sphere(), material=Material((1, 0.6, 0.2), opacity=opacity))
    picture = TCamera(size=(60, 60)).render(world, antialias=True)
    assert len(np.unique(picture.alpha)) > 8
    assert np.abs(picture.color[picture.alpha > 30].astype(int) - (255, 153, 51)).max() <= 4
    assert picture.to_image().mode == "RGBA"


@pytest.mark.parametrize("antialias", [1, 4])
def test_a_gradient_runs_down_the_picture_and_an_image_is_stretched_over_it(antialias):
    camera, image = TCamera(size=(70, 100)), np.random.default_rng(0).integers(0, 256, (100, 70, 3))
    gradient = camera.render(TWorld(background=Gradient("white", "black")), antialias=antialias)
    assert_allclose(gradient.color[:, 69, 0], 255 * (99.5 - np.arange(100)) / 100, atol=0.51)
    assert_array_equal(camera.render(TWorld(background=image), antialias=antialias).color, image)


@pytest.mark.parametrize("view", [lambda camera: camera, TFixedView])
def test_a_picture_is_not_touched_by_later_changes_or_renders(view):
    world, camera = still_life()
    expected, view = pickle.loads(pickle.dumps(camera.render(world))), view(camera)
    view.render(world).color[:] = 7
    picture = view.render(world)  # its depth is not read until all has changed
    world.find("ring").position, world.find("glass").material.opacity = (0, 0, 1), 0
    world.remove("box")
    view.render(world)
    assert_same_picture(picture, expected)


def test_rendering_changes_neither_the_world_nor_the_view():
    world, camera = still_life()
    before = pickle.dumps((camera, [(obj.position, obj.rotation, obj.mode) for obj in world.objects], world.lights))
    camera.render(world, 5)
    assert (
        pickle.dumps((camera, [(obj.position, obj.rotation, obj.mode) for obj in world.objects], world.lights))
        == before
    )


def test_a_picture_is_saved_by_its_suffix_and_shows_itself_in_a_notebook(tmp_path):
    world, camera = still_life()
    picture = camera.render(world)
    picture.save(tmp_path / "a.PNG")
    picture.save(tmp_path / "a.jpg")
    for source, kind in (
        (tmp_path / "a.PNG", "PNG"),
        (io.BytesIO(picture._repr_png_()), "PNG"),
        (tmp_path / "a.jpg", "JPEG"),
    ):
        with Image.open(source) as image:
            assert image.format == kind
            assert np.abs(np.asarray(image, int) - picture.color).mean() <= (0 if kind == "PNG" else 5)


@pytest.mark.parametrize(("name", "complaint"), [("a.jpg", "cannot hold a transparent"), ("a.txt", "unknown image")])
def test_a_picture_that_cannot_be_saved_leaves_the_file_as_it_was(tmp_path, name, complaint):
    (tmp_path / name).write_text("mine")
    with pytest.raises(ValueError, match=complaint):
        TCamera(size=(2, 2)).render(TWorld(background=None)).save(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_pick_tells_apart_objects_that_share_an_id():
    world, camera = TWorld(), TCamera((0.5, -9, 2), size=(200, 130))
    boxes = [world.add(primitives.cube(1), position=(x, 0, -x / 3), id=7) for x in (-4, 0, 4)]
    assert [camera.pick(world, *camera.project(box.position)[:2]) for box in boxes] == boxes
