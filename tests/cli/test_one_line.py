"""`engine3d.render` gives the command's picture, of whatever it is given, and leaves that as it was."""

import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from engine3d import (
    INVISIBLE,
    DirectionalLight,
    FormatWarning,
    Look,
    Material,
    Mesh,
    Picture,
    PointLight,
    Report,
    Rig,
    Skin,
    TCamera,
    TPath,
    TWorld,
    primitives,
    render,
    save,
)
from engine3d.film.fingerprints import fingerprint
from engine3d_tools.cli.render import render as command
from support.small_models import cube, pixels, saved, slider

MODELS = Path(__file__).parents[2] / "samples" / "models"
SMALL = {"size": (80, 60)}


def workshop():
    """A world with all that staging would change: plain materials, white lines, glaring lights, and no ground."""
    world = slider()
    world.add(Mesh([(0, 0, 2), (9, 0, 2)], segments=[(0, 1)]), name="wire", material=Material("white"), id=0)
    world.lights += [DirectionalLight((1, 1, -1), intensity=30), PointLight((0, 0, 3), parent=world.find("cube"))]
    world.cameras["own"] = TCamera((0, -9, 3), parent=world.find("cube"), target_parent=world.find("cube"))
    world.clips["lift"] = {world.find("post"): TPath().key(0, position=(4, 4, 0)).key(9, position=(4, 4, 9))}
    return world


@pytest.mark.parametrize(
    ("model", "flags", "options"),
    [
        ("windmill.3ds", "", {}),
        ("windmill.3ds", "--camera front --frame 12.5 --classic", {"camera": "front", "frame": 12.5, "classic": True}),
        ("temple.dxf", "--up y --azimuth 70 --no-ground", {"up": "y", "azimuth": 70, "ground": False}),
        ("showpiece.3dt", "--background transparent", {"background": "transparent"}),
    ],
)
def test_a_file_gives_the_commands_picture(engine3d, model, flags, options):
    assert engine3d(f"render -o x.png --size 80x60 --depth {flags}", str(MODELS / model)).code == 0
    picture = render(MODELS / model, **SMALL, **options)
    assert isinstance(picture, Picture)
    assert_array_equal(picture, Image.open("x.png"))
    assert_array_equal(picture.depth, np.load("x.depth.npy"))


def test_every_field_of_a_look_is_an_option_of_the_command():
    assert {field.name for field in fields(Look)} <= {parameter.name for parameter in command.params}


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--camera own --frame 4 --shadows", {"camera": "own", "frame": 4, "shadows": True}),
        ("--lights studio --exposure 2 --hide post", {"lights": "studio", "exposure": 2, "hide": "post"}),
        ("--mode flat --animation lift --frame 5", {"mode": "flat", "animation": "lift", "frame": 5}),
    ],
)
def test_a_world_is_drawn_as_its_3dt_file_is_and_is_not_changed(engine3d, flags, options):
    save(world := workshop(), "model.3dt")
    before = fingerprint(world)
    assert engine3d(f"render model.3dt -o x.png --size 80x60 --ids {flags}").code == 0
    picture = render(world, **SMALL, **options)
    assert_array_equal(picture.color, pixels("x.png"))
    assert_array_equal(picture.ids, np.load("x.ids.npy"))
    assert fingerprint(world) == before


def test_a_clip_bends_the_copy_of_a_skin():
    world, box = TWorld(), primitives.cube()
    joint, count = world.add(name="joint"), len(box.points)
    world.add(box.replace(rig=Rig(np.ones((count, 1)))), skin=Skin([joint]))
    world.clips["away"] = {joint: TPath().key(0, position=(50, 0, 0))}
    assert_allclose(render(world, animation="away", **SMALL).camera.target, (50, 0, 0), atol=1)
    assert joint.path is None


def test_a_worlds_own_light_and_background_are_kept():
    world = cube("white", background="teal", lights=[DirectionalLight((0, 1, 0), color="yellow")], ambient=0)
    picture = render(world, azimuth=0, elevation=0, **SMALL)
    assert_allclose([picture.color[0, 0], picture.color[30, 40]], [(0, 128, 128), (255, 255, 0)], atol=1)


def test_a_mesh_an_object_and_a_trimesh_are_drawn_where_they_are():
    world, far = TWorld(), (500_000, 4_000_000, 30)
    box = world.add(primitives.cube(), parent=world.add(position=far), id=7, material=Material("red"))
    for thing, middle in ((box.mesh, (0, 0, 0)), (box, far), (trimesh.creation.box((2, 2, 2)), (0, 0, 0))):
        picture = render(thing, **SMALL)
        rows, columns = np.nonzero(picture.ids >= 0)
        points = picture.camera.unproject(columns + 0.5, rows + 0.5, picture.depth[rows, columns])
        assert_allclose(np.abs(points - middle).max(axis=1), 1, atol=0.01)
    assert render(box, **SMALL).ids.max() == 7
    assert box.material.mode is None


@pytest.mark.parametrize("thing", [trimesh.creation.box((1, 4, 1)), primitives.cube()], ids=["trimesh", "mesh"])
def test_what_is_in_memory_can_be_stood_up(thing):
    thing = thing.replace(points=thing.points * (1, 4, 1)) if isinstance(thing, Mesh) else thing
    rows, columns = np.nonzero(render(thing, up="y", azimuth=0, elevation=0, orthographic=True, **SMALL).ids >= 0)
    assert np.ptp(rows) == pytest.approx(4 * np.ptp(columns), abs=5)


def test_a_camera_may_be_given_and_comes_back_as_it_was_at_that_frame():
    camera = TCamera((0, -9, 0), size=(40, 30), path=TPath().key(5, position=(9, -9, 0), target=(9, 0, 0)))
    picture = render(world := slider(5), camera=camera, frame=5)
    assert (picture.size, picture.ids[15, 20], picture.depth[15, 20]) == ((40, 30), 0, pytest.approx(8))
    assert pickle.loads(pickle.dumps(picture)).camera.position == (9, -9, 0)
    assert world.cameras == {}


def test_remarks_are_warnings_or_go_in_a_report(tmp_path):
    world = slider()
    world.find("post").attributes = INVISIBLE
    model = saved(world, tmp_path / "a.3dt")
    with pytest.warns(FormatWarning, match="a.3dt: 1 object is hidden") as caught:
        render(model, **SMALL)
    assert caught[0].filename == __file__
    render(model, report=(report := Report(model)), **SMALL)
    assert report.lines() == [str(caught[0].message)]


@pytest.mark.parametrize(
    ("thing", "options", "error", "cause"),
    [
        ("a.glb", {"azimut": 3}, TypeError, "no option 'azimut'; did you mean 'azimuth'"),
        ("a.glb", {"width": 3}, TypeError, "no option 'width'; it has .*size"),
        ("a.glb", {"camera": 0}, TypeError, "camera must be a TCamera"),
        ("a.glb", {"hide": 3}, TypeError, "hide must be a name"),
        ("a.glb", {"views": 2.5}, TypeError, "views must be a count"),
        ("a.glb", {"views": []}, ValueError, "number of views"),
        ([1, 2], {}, TypeError, "expected a path"),
        (TWorld().add(name="rig"), {}, ValueError, "only='rig'"),
        (cube(), {"texture_dirs": "maps"}, TypeError, "texture_dirs is an option for reading a file"),
    ],
)
def test_mistakes_are_named(thing, options, error, cause):
    with pytest.raises(error, match=cause):
        render(thing, **options)
