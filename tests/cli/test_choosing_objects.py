"""--hide, --only and --show-hidden, and --up."""

import json
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine3d import INVISIBLE, Look, Material, Rig, Skin, TWorld, load, primitives, render
from engine3d_tools.viewer.exhibit import exhibit_file
from support.small_models import cube, pixels, saved

pytestmark = pytest.mark.usefixtures("yard")


@pytest.fixture
def yard(engine3d):
    """Boxes in a row. The wheels and a hidden hull hang from the car, and the roof is hidden."""
    world, box = TWorld(), primitives.cube()
    car = world.add(box, name="Car", material=Material("red"))
    world.add(box, name="wheel[1]", parent=car, position=(3, 0, 0))
    world.add(box, name="wheel[2]", parent=car, position=(6, 0, 0))
    world.add(box, name="hull", parent=car, position=(9, 0, 0), mode="invisible")
    world.add(box, name="roof", position=(12, 0, 0), attributes=INVISIBLE)
    world.add(box, name="shed", position=(15, 0, -20))
    saved(world, Path("yard.3dt"))
    return world


@pytest.mark.parametrize(
    ("flags", "shown", "remark"),
    [
        ("", "Car wheel[1] wheel[2] shed", "2 objects are hidden: 'hull', 'roof'"),
        ("--hide car", "shed", "1 object is hidden: 'roof'"),
        ("--only CAR --hide wheel[1]", "Car wheel[2]", "1 object is hidden: 'hull'"),
        ("--only wh* --only sh?d", "wheel[1] wheel[2] shed", None),
        ("--only roof", "roof", None),
        ("--show-hidden --hide wheel*", "Car hull roof shed", None),
        ("--show-hidden car --hide roof", "Car wheel[1] wheel[2] hull shed", None),
    ],
)
def test_what_is_shown_and_said(engine3d, yard, flags, shown, remark):
    ended = engine3d(f"render yard.3dt -o x.png --size 80x60 --azimuth 0 --ids {flags}")
    assert ended == (0, "", [f"engine3d: yard.3dt: {remark}; see --show-hidden (show_hidden)"] if remark else [])
    assert [yard.objects.by_id(id).name for id in np.unique(np.load("x.ids.npy"))[1:]] == shown.split()


def test_framing_ground_and_light_go_by_what_is_shown(yard):
    alone = render(yard, only="car", hide=["wheel*", "hull"], size=(80, 60))
    assert_array_equal(alone, render(cube(), size=(80, 60)))


def test_a_layer_is_found_in_blocks_too_and_one_that_is_off_can_be_shown():
    drawing = ezdxf.new()
    drawing.layers.add("DOORS").off()
    drawing.blocks.new("leaf").add_line((0, 0), (0, 5))
    drawing.modelspace().add_blockref("leaf", (9, 0), {"layer": "DOORS"})
    drawing.modelspace().add_line((0, 0), (0, 5), {"layer": "DOORS"})
    drawing.modelspace().add_line((0, -3), (9, -3), {"layer": "WALLS"})
    drawing.saveas("plan.dxf")
    for look, ends in ((Look(only="doors"), 4), (Look(show_hidden=True), 6), (Look(show_hidden="leaf"), 4)):
        assert exhibit_file(Path("plan.dxf"), look).world.segments().size == 3 * ends


def test_a_film_and_the_viewer_take_them(engine3d):
    assert engine3d("animate yard.3dt -o frames/ --size 40x30 --fps 0.5 --hide car --show-hidden").code == 0
    assert np.ptp(pixels("frames/0000.png"), axis=2).max() < 40  # the car is the only red thing
    assert "2 objects are hidden" in engine3d("view yard.3dt --ascii").errors[0]
    assert engine3d("view yard.3dt --ascii --show-hidden").errors == []


@pytest.mark.parametrize("command", ["render -o x.png", "animate -o x.gif", "convert -o x.stl", "view --ascii"])
def test_a_name_that_nothing_has_is_an_error_with_near_names(engine3d, command):
    cause = "no object or layer is named 'wheel'; nearest: 'wheel[1]', 'wheel[2]'"
    ended = engine3d(f"{command} yard.3dt --hide wheel")
    assert (ended.code, ended.errors[0].endswith(cause), list(Path().glob("x.*"))) == (1, True, [])


def test_among_many_models_it_is_a_remark_unless_nothing_would_be_left(engine3d):
    saved(cube(), Path("box.3dt"))
    line = "render box.3dt yard.3dt --size 16x12 -j 1"
    ended = engine3d(f"{line} -o hidden --hide shed")
    assert (ended.code, ended.errors[0]) == (0, "engine3d: box.3dt: no object or layer is named 'shed'; it has 'cube'")
    assert engine3d(f"{line} -o either --only shed --only cube").code == 0
    assert engine3d(f"{line} -o only --only shed").code == 1
    assert [file.name for file in Path("only").iterdir()] == ["yard.png"]


def test_a_model_is_not_taken_for_a_name(engine3d):
    Path("models").mkdir()
    saved(load("yard.3dt"), Path("models/yard.3dt"))
    assert engine3d("render yard.3dt --show-hidden -o after.png --size 32x24").errors == []
    assert engine3d("render --show-hidden yard.3dt -o before.png --size 32x24").errors == []
    assert engine3d("render --show-hidden models/ -o many/ --size 32x24").errors == []
    assert pixels("before.png").tolist() == pixels("after.png").tolist() == pixels("many/yard.png").tolist()


def test_a_second_name_without_its_option_is_the_fault_that_is_told(engine3d):
    ended = engine3d("render yard.3dt --hide shed roof -o x.png")
    assert ended.code == 2 and "no file 'roof'" in ended.errors[0]


def test_convert_writes_only_what_is_chosen_where_it_was(engine3d, yard):
    yard.find("Car").position = (0, 50, 0)
    saved(yard, Path("yard.3dt"))
    assert engine3d("convert yard.3dt part.glb --only wheel[2] --only roof").code == 0
    part = load("part.glb")
    assert {obj.name: obj.mesh is not None for obj in part.objects} == {"Car": False, "wheel[2]": True, "roof": True}
    assert_allclose(part.bounds(), [(5, -1, -1), (13, 51, 1)], atol=1e-5)


def test_convert_keeps_the_joints_of_a_chosen_skin(engine3d):
    world, box = TWorld(), primitives.cube()
    joint, count = world.add(name="joint"), len(box.points)
    world.add(box.replace(rig=Rig(np.ones((count, 1)))), name="body", skin=Skin([joint]))
    world.add(box, name="hat", parent=joint)
    joint.position = (5, 0, 0)
    saved(world, Path("man.3dt"))
    assert engine3d("convert man.3dt -o body.3dt --only body").code == 0
    assert load("body.3dt").objects.names() == ["joint", "body"]
    assert_allclose(load("body.3dt").bounds(), [(4, -1, -1), (6, 1, 1)], atol=1e-5)


@pytest.mark.parametrize("command", ["render -o x.png --size 16x12", "convert -o x.stl"])
def test_resuming_notices_them(engine3d, command):
    for flags in ("", "--hide shed", "--only shed", "--show-hidden", "--show-hidden roof", "--up y", "--up -y"):
        runs = [engine3d(f"{command} yard.3dt --resume {flags}").errors for _ in range(2)]
        assert ["engine3d: 1 there already" in errors for errors in runs] == [False, True]


def test_up_stands_a_model_up_in_every_command(engine3d):
    world = TWorld()
    world.add(primitives.cube(), scale=(1, 4, 1), position=(0, 4, 0))
    saved(world, Path("post.stl"))
    assert_allclose(json.loads(engine3d("info post.stl --json --up Y").out)["bounds"], [(-1, -1, 0), (1, 1, 8)])
    assert engine3d("convert post.stl upright.stl --up -y").code == 0
    assert_allclose(load("upright.stl").bounds(), [(-1, -1, -8), (1, 1, 0)])
    for line in ("view {} --ascii", "animate {} -o x.gif --size 16x12 --fps 0.5"):
        turned, upright = (
            (engine3d(line.format(model)).out, Path("x.gif").exists() and pixels("x.gif").tolist())
            for model in ("post.stl --up -y", "upright.stl")
        )
        assert turned == upright
    assert engine3d("info post.stl --up w").code == 2
