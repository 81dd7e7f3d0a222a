"""Rigged objects are drawn as their posed meshes are. test_bounds_checks.py runs these with checks on."""

import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine3d import (
    DirectionalLight,
    Ground,
    Material,
    Mesh,
    Morph,
    Rig,
    Skin,
    TCamera,
    Texture,
    TFixedView,
    TPath,
    TWorld,
    primitives,
    set_threads,
)
from engine3d.pipeline.flatten import characters
from support.reference import faults
from support.rigs import baked, bar, random_character
from support.stage import assert_same_picture

TORUS = primitives.torus()
EDGES = TORUS.faces[::5, :2]
ALONG = np.column_stack([np.cross((0, 0, 1), TORUS.points), np.ones(len(TORUS.points))])
MESHES = {
    "normals": TORUS,
    "smooth": TORUS.replace(normals=None),
    "flat": TORUS.replace(normals=None, crease_angle=0),
    "creased": primitives.cylinder().replace(normals=None),
    "tangents": TORUS.replace(tangents=ALONG),
    "two materials and lines": TORUS.replace(face_materials=np.arange(len(TORUS.faces)) % 2, segments=EDGES),
    "lines": Mesh(TORUS.points, segments=EDGES),
    "cloud": Mesh(TORUS.points, normals=TORUS.normals, colors=np.abs(TORUS.normals), sizes=TORUS.uvs[:, 0] / 20),
    "large": primitives.sphere(segments=200, rings=100).replace(normals=None),
}
TILTED = Texture(np.full((2, 2, 3), (200, 128, 230), np.uint8))
CHECKS = np.indices((8, 8)).sum(axis=0) % 2 * 200 + 55


def assert_drawn_as_baked(world, frame, camera=None, **options):
    camera = camera or TCamera.framing(world, frames=[frame], size=(96, 80), azimuth=50, elevation=35)
    ours, plain = camera.render(world, frame, **options), camera.render(baked(world, frame), frame, **options)
    assert (plain.ids >= 0).sum() > 100
    unlike = np.abs(ours.color.astype(int) - plain.color).max(axis=2) > 2
    unlike |= (ours.ids != plain.ids) | (np.abs(ours.normals - plain.normals).max(axis=2) > 0.01)
    assert unlike.sum() <= 8  # snapping may move an edge


@pytest.mark.parametrize("name", MESHES)
@pytest.mark.parametrize("skinned", [True, False])
def test_every_kind_of_mesh(name, skinned):
    materials = [Material(texture=CHECKS, roughness=0.4, maps={"normal": TILTED}), Material("red")]
    world, obj = random_character(np.random.default_rng(0), MESHES[name], 9, materials=materials, rotation=(9, 20, 30))
    obj.skin = obj.skin if skinned else None
    for frame in (7, 2.5):
        assert_drawn_as_baked(world, frame)


@pytest.mark.parametrize(
    ("size", "centre"), [(1e-15, (0, 0, 0)), (1e15, (0, 0, 0)), (-1, (0, 0, 0)), (2, (5e5, 5e6, 0))]
)
def test_odd_sizes_and_places(size, centre):
    world, _ = random_character(
        np.random.default_rng(1), size=abs(size), centre=centre, material=Material(two_sided=False)
    )
    world.find("root").scale = size
    assert_drawn_as_baked(world, 8)


@pytest.mark.parametrize("mode", ["wire", "dots", "flat", "gouraud"])
@pytest.mark.parametrize("visibility", ["z_buffer", "z_sort"])
def test_modes_and_z_sorting(mode, visibility):
    world, _ = random_character(
        np.random.default_rng(2), primitives.sphere(segments=16, rings=10).replace(normals=None), mode=mode
    )
    assert_drawn_as_baked(world, 6, TCamera.framing(world, frames=[6], size=(96, 80), visibility=visibility))


@pytest.mark.parametrize("mode", ["wire", "dots"])
@pytest.mark.parametrize("skinned", [True, False])
def test_points_that_only_meet_at_rest_keep_their_own_dots_and_edges(mode, skinned):
    ball, world = primitives.sphere(segments=16, rings=10), TWorld()
    joints, second = [world.add(), world.add()], np.repeat([0, 1], len(ball.points))
    rig = Rig(np.eye(2)[second]) if skinned else Rig(morphs=[Morph(np.outer(second, (3, 0, 0)))])
    pair = Mesh(np.tile(ball.points, (2, 1)), np.vstack([ball.faces, ball.faces + len(ball.points)]), rig=rig)
    world.add(pair, mode=mode, **{"skin": Skin(joints)} if skinned else {"weights": 1})
    joints[1].position = (3, 0, 0)
    assert_drawn_as_baked(world, 0)


def test_a_ray_caster_finds_the_same_faces_and_depths_and_so_does_pick():
    world, obj = random_character(np.random.default_rng(3), primitives.sphere(segments=8, rings=6))
    for each in world.objects:
        each.path_offset = -7
    camera = TCamera.framing(world, size=(48, 40), azimuth=100)
    picture = camera.render(world)
    row, column = np.argwhere(picture.ids == obj.id)[0]

    assert not faults(world, camera, picture).any()
    assert (camera.pick(world, column, row), camera.pick(world, 0, 0)) == (obj, None)


def test_a_crowd_in_several_batches_among_other_objects(monkeypatch):
    monkeypatch.setattr(characters, "_POINTS_IN_A_BATCH", 2 * len(TORUS.points))
    random, world = np.random.default_rng(4), TWorld()
    models = [
        random_character(random, MESHES[name], 2 + n, n)[0] for n, name in enumerate(("flat", "tangents", "lines"))
    ]
    for number in range(12):
        world.add(models[number % 3], position=(3 * (number % 4), 3 * (number // 4), 0), path_offset=number / 2)
        world.add(primitives.cube(0.5), position=(3 * (number % 4), 3 * (number // 4), 1))
    bodies = world.objects.having("name", "body")
    bodies[0].mode = bodies[1].mode = bodies[4].mode = "invisible"
    bodies[5].path = TPath().key(0, visible=False)
    world.add(Mesh(np.empty((0, 3)), rig=Rig(morphs=[Morph(np.empty((0, 3)))])), weights=1)
    assert_drawn_as_baked(world, 8)

    world.remove(world.children(None)[4])
    bodies[3].material.color = "red"
    assert_drawn_as_baked(world, 9)


@pytest.mark.parametrize("shadows", [False, True])
def test_a_fixed_view_and_kept_shadows_see_a_change_of_weights_alone(shadows):
    world, obj = random_character(np.random.default_rng(5))
    for each in world.objects:
        each.path = None
    world.lights, world.ground, world.background = [DirectionalLight((1, 1, -2))], Ground(-1), "white"
    view, seen = TFixedView((0, -5, 4), size=(150, 130)), []
    for obj.weights in ((0, 0), (3, -2), (0, 0)):
        seen.append(view.render(world, shadows=shadows))
        fresh = world.replace()
        assert_same_picture(seen[-1], view.camera.render(fresh, shadows=shadows))
    assert (seen[0].color != seen[1].color).any()


def test_a_shadow_falls_below_the_bent_end():
    world = bar(lights=[DirectionalLight((0, 0, -1), shadows=True)], ground=Ground(-1), background="white")
    world.find("elbow").position = (4, 0, 0)
    camera = TCamera((2.5, -6, 0.5), (2.5, 0.5, -1), size=(200, 100))
    x, y, _ = camera.project([(4.5, 0.5, -1), (5.4, 0.5, -1)]).T.astype(int)
    dark, light = camera.render(world).color[y, x, 0]

    assert dark < 200 < light


def test_a_picture_keeps_its_own_pose_for_the_depths_that_are_read_later():
    world, _ = random_character(np.random.default_rng(6))
    camera = TCamera.framing(world, size=(64, 48))
    early = camera.render(world, 2, antialias=True)
    for frame in range(3, 9):
        camera.render(world, frame)
    assert_allclose(early.depth, camera.render(world, 2).depth)


def test_threads_do_not_change_the_pixels():
    world, _ = random_character(np.random.default_rng(7), MESHES["large"])
    camera, pictures = TCamera.framing(world, size=(64, 48)), []
    try:
        for count in (1, 5):
            set_threads(count)
            pictures.append(camera.render(world.replace(), 5))
    finally:
        set_threads(None)
    assert_same_picture(*pictures)


@pytest.mark.parametrize("name", ["tangents", "smooth"])
@pytest.mark.parametrize("extreme", [0, 1e-90, 1e25, -1e60])
def test_extreme_weights_and_joints_draw_something_or_nothing(name, extreme):
    world, obj = random_character(np.random.default_rng(8), MESHES[name], material=Material(roughness=0.3))
    obj.path, obj.weights, joint = None, (extreme, -extreme, 1), obj.skin.joints[2]
    joint.path, joint.scale, joint.position = None, extreme, (extreme, 0, 0)

    assert np.isfinite(world.triangles(5)).all()
    assert not np.isnan(TCamera(size=(40, 30)).render(world, 5, shadows=True).depth).any()


def test_a_character_is_let_go_with_its_world():
    world, obj = random_character(np.random.default_rng(9))
    TCamera(size=(40, 30)).render(world, 5)
    gone = weakref.ref(obj.mesh)
    del world, obj
    gc.collect()
    assert gone() is None
