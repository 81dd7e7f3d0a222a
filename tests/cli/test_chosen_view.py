"""The view that is chosen when none is asked for."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine3d import DirectionalLight, Material, Mesh, Report, TCamera, TPath, TWorld, primitives, render
from engine3d_tools.viewer import Viewer
from engine3d_tools.viewer.exhibit import exhibit_file
from support import sets
from support.sets import red_share
from support.small_models import pixels, saved

SCENES = [sets.dome, sets.dome_with_sun_and_ground, sets.dome_over_hills, sets.sky_box, sets.room_of_slabs]
GOOD = TCamera((2.5, 2, 1.7), (-1, 0, 0.6), fov=60)
AT_A_WALL, OUTSIDE = TCamera((2, 0, 1.5), (3, 0, 1.5)), TCamera((12, -12, 8), (0, 0, 0))


def shown(thing, **options):
    """Return the picture or pictures, and the remarks."""
    report = Report(Path("model"))
    return render(thing, size=(96, 72), antialias=1, report=report, **options), " ".join(report.lines())


def with_cameras(world, **cameras):
    world.cameras.update({name: camera.replace() for name, camera in cameras.items()})
    return world


def film_of(engine3d, world, options=""):
    saved(world, Path("model.3dt"))
    ended = engine3d(f"animate model.3dt -o film/ --size 64x48 --antialias 1 {options}")
    return [pixels(file) for file in sorted(Path("film").glob("*.png"))], " ".join(ended.errors)


@pytest.mark.parametrize("suffix", ["3ds", "glb", "obj"])
@pytest.mark.parametrize("scene", SCENES)
def test_a_scene_is_shown_from_within_and_well_lit(tmp_path, scene, suffix):
    picture, remarks = shown(saved(scene(), tmp_path / f"scene.{suffix}"))
    assert red_share(picture.color) > 0.04
    assert picture.alpha.all() and np.median(picture.color.max(axis=2)) > 90
    assert "from within" in remarks and "--azimuth" in remarks


@pytest.mark.parametrize("scale", [1e-4, 1, 300])
def test_a_room_is_found_on_the_slant_and_at_map_coordinates(scale):
    world = TWorld()
    world.add(sets.room_of_slabs(), rotation=(0, 0, 27), scale=scale, position=(5e5, 4e6, 100))
    assert red_share(shown(world)[0].color) > 0.04


@pytest.mark.parametrize("scene", [sets.dome, sets.room_of_slabs, sets.huge_ground])
def test_a_setting_is_found_in_the_same_mesh_as_its_subject(scene):
    world = sets.as_one_mesh(scene())
    picture, _ = shown(world)
    assert red_share(picture.color) > 0.04 and picture.ids.max() == 0 and len(world.objects) == 1


@pytest.mark.parametrize("scene", [sets.huge_ground, sets.wall_in_the_way])
def test_a_small_subject_is_shown_close_up_and_whole(scene):
    picture, remarks = shown(scene())
    hero = picture.ids == 1
    assert hero.mean() > 0.15 and not (hero[[0, -1]].any() or hero[:, [0, -1]].any())
    assert "close up" in remarks


@pytest.mark.parametrize(
    "model",
    [sets.car, sets.head, sets.machine, sets.house, sets.glass_case, sets.on_a_mat, sets.on_a_mat_that_faces_down],
)
def test_an_ordinary_model_keeps_the_usual_view(model):
    picture, remarks = shown(model())
    assert_array_equal(picture.color, shown(model(), azimuth=35, elevation=25)[0].color)
    assert not remarks


@pytest.mark.parametrize("model", [sets.cupboard, sets.pen, sets.door])
def test_a_small_fitting_is_not_taken_for_the_subject(model):
    assert not shown(model())[1]


def test_blender_s_own_camera_does_not_take_the_view_inside_a_large_model():
    world = TWorld()
    world.add(primitives.torus(10, 9), material=Material(two_sided=True))
    assert not shown(with_cameras(world, Camera=TCamera((7.358891, -6.925791, 4.958309), (0, 0, 0))))[1]


def test_a_camera_close_to_a_model_does_not_take_the_view():
    assert not shown(with_cameras(sets.house(), detail=TCamera((0.5, -3.6, 1), (0, 0, 1))))[1]


def test_a_camera_in_a_car_does_not_take_the_view_inside():
    picture, remarks = shown(with_cameras(sets.car(), driver=TCamera((-1.8, 0, 1.3), (2, 0, 1.3))))
    assert not remarks and red_share(picture.color) == 0


def test_the_first_camera_that_shows_the_scene_is_taken():
    picture, remarks = shown(with_cameras(sets.room_of_slabs(), wall=AT_A_WALL, out=OUTSIDE, good=GOOD, same=GOOD))
    assert picture.camera.position == GOOD.position and "'good'" in remarks


@pytest.mark.parametrize("camera", [AT_A_WALL, OUTSIDE, TCamera((20, 0, 0), (30, 0, 0)), TCamera((1, 1, 1), (1, 1, 1))])
def test_a_camera_that_misses_the_scene_is_passed_over(camera):
    picture, remarks = shown(with_cameras(sets.room_of_slabs(), bad=camera))
    assert red_share(picture.color) > 0.04 and "'bad'" not in remarks


@pytest.mark.parametrize("world", [sets.tunnel(), with_cameras(sets.house(), inside=GOOD)])
def test_a_camera_that_is_shut_in_is_taken_where_there_is_no_plain_room(world):
    picture, remarks = shown(world)
    assert red_share(picture.color) > 0.02 and "'inside'" in remarks


@pytest.mark.parametrize(
    ("world", "eye"),
    [
        (sets.ring_of_panels(8, 9, 40), (1, -6, 2)),
        (sets.ring_of_panels(8, 3, 40, two_sided=True), (1, -6, 1)),
        (sets.hills(), (0, -7, 2)),
        (sets.pipe_of_rings(), (0, -6, 1)),
        (sets.pipe_of_rings(), (0, -11, 1)),
    ],
    ids=["no roof", "low walls", "landscape", "tunnel", "before its mouth"],
)
def test_a_camera_that_stands_in_a_scene_is_taken_whatever_the_walls(tmp_path, world, eye):
    camera = TCamera(eye, (0, 0, 1), fov=45)
    picture, remarks = shown(saved(with_cameras(world, own=camera), tmp_path / "scene.3ds"))
    assert red_share(picture.color) > 0.02 and "'own'" in remarks


def test_a_camera_that_sees_only_sky_over_a_landscape_is_passed_over():
    assert not shown(with_cameras(sets.hills(), up=TCamera((0, -7, 2), (0, -6, 30))))[1]


def test_a_camera_that_is_blank_at_first_is_taken_farther_along_its_flight():
    flight = TPath(interpolation="linear").key(0, position=(0, -40, 1), target=(0, -50, 1))
    flight.key(5, position=(0, -7, 1), target=(0, 0, 1)).key(60, position=(0, -4, 1), target=(0, 0, 1))
    picture, remarks = shown(with_cameras(sets.pipe_of_rings(), flying=TCamera(path=flight)))
    assert red_share(picture.color) > 0.02 and "'flying' as it is at frame 10" in remarks


@pytest.mark.parametrize("options", [{}, {"camera": "through"}])
def test_a_camera_may_fly_through_its_target(options):
    flight = TPath(interpolation="linear").key(0, position=(0, -6, 3), target=(0, 0, 3)).key(6, position=(0, 6, 3))
    world = with_cameras(sets.hills(), through=TCamera(path=flight))
    assert shown(world, frame=3, **options)[0].alpha.any()


def test_a_sun_that_the_roof_shuts_out_gives_way_to_the_studio():
    world = with_cameras(sets.room_of_slabs(), good=GOOD)
    world.lights, world.default_lights = [DirectionalLight((1, 1, -2), shadows=True)], False
    assert np.median(shown(world)[0].color.max(axis=2)) > 90


@pytest.mark.parametrize("options", [{}, {"camera": "good"}])
def test_the_roof_casts_no_shadow(options):
    world = with_cameras(sets.room_of_slabs(), good=GOOD)
    with_shadows, without = (shown(world, shadows=shadows, **options)[0].color for shadows in (None, False))
    assert np.mean(with_shadows < 0.97 * without) < 0.2


@pytest.mark.parametrize("options", [{"azimuth": 35}, {"elevation": 25}, {"orthographic": True}, {"camera": "out"}])
def test_a_view_that_is_asked_for_is_given(options):
    picture, remarks = shown(with_cameras(sets.room_of_slabs(), out=OUTSIDE, good=GOOD), **options)
    assert red_share(picture.color) == 0 and not remarks


def test_a_lens_that_is_asked_for_is_used_inside():
    picture, _ = shown(sets.dome(), fov=20, roll=10)
    assert red_share(picture.color) > 0.1 and (picture.camera.fov, picture.camera.roll) == pytest.approx((20, 10))


@pytest.mark.parametrize("scene", [sets.dome, sets.room_of_slabs, sets.huge_ground])
def test_a_turntable_stays_inside(engine3d, scene):
    frames, _ = film_of(engine3d, scene(), "--fps 3")
    assert len(frames) == 12 and min(map(red_share, frames)) > 0.03


def test_views_round_a_room_are_from_within():
    assert all(red_share(view.color) > 0.03 for view in shown(sets.room_of_slabs(), views=5)[0])


def test_views_turn_on_the_spot_in_a_tunnel():
    views, _ = shown(sets.tunnel(), views=4)
    assert red_share(views[0].color) > 0.02 and all(view.alpha.all() for view in views)


@pytest.mark.parametrize("scene", [sets.on_a_mat, sets.dome])
def test_a_film_passes_over_a_camera_that_misses_the_model(engine3d, scene):
    world = with_cameras(scene(), away=TCamera((0, -9, 2), (0, -20, 9)), near=TCamera((0, -6, 2), (0, 0, 1)))
    world.objects["hero"].path = TPath().key(0, position=(0, 0, 1)).key(2, position=(1, 0, 1))
    frames, remarks = film_of(engine3d, world)
    assert min(map(red_share, frames)) > 0.04 and "'away'" in remarks and "'near'" in remarks


def test_a_subject_that_its_parent_moves_is_kept_in_view(engine3d):
    world = sets.dome()
    world.objects["hero"].parent = world.add(None, path=TPath().key(0, position=(9, 0, 0)).key(4, position=(9, 5, 0)))
    frames, _ = film_of(engine3d, world)
    assert len(frames) == 5 and min(map(red_share, frames)) > 0.02


def test_the_viewer_starts_inside(tmp_path):
    exhibit = exhibit_file(saved(sets.dome(), tmp_path / "dome.glb"))
    camera = Viewer(exhibit).camera.replace(size=(64, 48))
    assert red_share(camera.render(exhibit.world).color) > 0.1 and "from within" in exhibit.notes[0]


def sheet(mesh, rotation):
    world = TWorld()
    world.add(mesh, rotation=rotation, material=sets.paint("red"))
    return world


RELIEF = primitives.surface(0.1 * np.sin(np.add.outer(np.arange(12), np.arange(12))), 2)


@pytest.mark.parametrize("mesh", [primitives.plane(), RELIEF])
@pytest.mark.parametrize("rotation", [(180, 0, 0), (-90, 0, 0), (0, -90, 0), (-120, 0, 20), (170, 10, 0)])
def test_a_one_sided_sheet_is_shown_from_its_front(mesh, rotation):
    picture, remarks = shown(world := sheet(mesh, rotation))
    front = world.objects[0].matrix[:3, 2]
    assert picture.camera.axes[2] @ front < -0.5 and np.mean(picture.ids >= 0) > 0.15
    assert "another side" in remarks


def test_a_one_sided_sheet_never_vanishes_on_a_turntable():
    views, remarks = shown(sheet(primitives.plane(), (-90, 0, 0)), views=2)
    assert all(np.mean(view.ids >= 0) > 0.15 for view in views) and "from behind" in remarks


def test_a_scanned_shell_is_shown_from_its_front_though_both_sides_are_drawn():
    x, y = np.mgrid[-1:1:60j, -1:1:60j]
    mask, world = primitives.surface(0.8 * np.exp(-2 * (x * x + y * y)), 2), TWorld()
    world.add(Mesh(mask.points, mask.faces), rotation=(-90, 0, 0), material=Material(two_sided=True))
    assert shown(world)[0].camera.position[1] > 1


def test_a_room_and_its_contents_in_one_mesh_keep_their_face_colours():
    room, box = primitives.cube((10, 10, 4)), primitives.cube(1)
    points = np.vstack([np.add(room.points, (0, 0, 2)), np.add(box.points, (0, 0, 0.5))])
    faces, colors = np.vstack([room.faces[:, ::-1], box.faces + 24]), [(0, 0, 1)] * 12 + [(1, 0, 0)] * 12
    picture, remarks = shown(Mesh(points, faces, face_colors=colors))
    red, _, blue = picture.color.astype(int).T
    assert "from within" in remarks and (red > blue + 60).mean() > 0.05 and (blue > red + 60).mean() > 0.3
