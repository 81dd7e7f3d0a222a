"""`--section`, and `section=` for `render`."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine3d import Look, Material, Report, Section, TCamera, TWorld, load, primitives, render, save
from engine3d_tools.staging import camera_for, cut_open
from engine3d_tools.viewer.exhibit import exhibit_file
from support.solids import box, tube
from support.stage import soup

ROOT_HALF = 0.5**0.5


@pytest.fixture
def world():
    (world := TWorld()).add(soup(box((2, 4, 10), (1, 2, 5))))
    return world


@pytest.mark.parametrize(
    ("text", "view", "normal", "distance"),
    [
        ("x", {}, (1, 0, 0), 1),
        ("Y", {}, (0, -1, 0), -2),
        ("z = 1.2", {}, (0, 0, 1), 1.2),
        ("y=25%", {}, (0, -1, 0), -1),
        ("+y=25%", {}, (0, 1, 0), 1),
        ("-z=3", {}, (0, 0, -1), -3),
        ("x", {"azimuth": 270}, (-1, 0, 0), -1),
        ("z", {"elevation": -30}, (0, 0, -1), -5),
        ("y", {"camera": TCamera((0, 20, 0), (0, 0, 0))}, (0, 1, 0), 2),
        ("1,1,0", {}, (ROOT_HALF, ROOT_HALF, 0), 3 * ROOT_HALF),
        ("-1,0,0=25%", {}, (-1, 0, 0), -1.5),
        ("0,3,4@1,1,1", {}, (0, 0.6, 0.8), 1.4),
    ],
)
def test_text_places_the_plane(world, text, view, normal, distance):
    look = Look(section=text, **view)
    look.apply(world, print)
    cut_open(world, look, [0], print)
    assert world.section.normal == pytest.approx(normal)
    assert np.dot(world.section.point, normal) == pytest.approx(distance)


@pytest.mark.parametrize("text", ["", "w", "x=", "x=nan", "x=120%", "1,2", "0,0,0", "x@1", "xy", "--x", 3])
def test_other_text_is_refused(text):
    with pytest.raises((TypeError, ValueError), match=r"section.*must be"):
        Look(section=text)


@pytest.mark.parametrize("text", ["x", "-x", "y", "+y", "z=20%", "-z", "-1,2,-1"])
def test_the_view_faces_the_cut_and_frames_what_is_left(world, text):
    picture, look = render(world, section=text, size=(96, 96), classic=True), Look(section=text)
    assert world.section is None
    cut_open(world, look, [0], print)
    assert -picture.camera.axes[2] @ world.section.normal > 0.75
    assert (picture.normals @ world.section.normal > 0.999).mean() > 0.03
    assert 0.8 * 96 < np.ptp(np.nonzero(picture.ids >= 0), axis=1).max() < 95


def test_a_plane_beside_the_model_is_explained(world, tmp_path):
    with pytest.raises(ValueError, match="leaves nothing of the model, which reaches from z=0 to 10"):
        render(world, section="z=-1")
    render(world, section="y=-1", size=(8, 8), report=(report := Report(tmp_path)))
    assert "misses the model, which reaches from y=0 to 4" in "".join(report.lines())


def test_the_commands_cut_and_hatch(engine3d):
    (world := TWorld()).add(soup(tube(0.5, 1)))
    save(world, "tube.3dt")
    assert engine3d("render tube.3dt -o a.png --size 64x48 --section -x --section-hatch").code == 0
    wanted = render("tube.3dt", size=(64, 48), section="-x", section_hatch=True).color
    assert (np.asarray(Image.open("a.png"))[..., :3] == wanted).all()
    assert (wanted != render("tube.3dt", size=(64, 48), section="-x").color).any()

    engine3d("animate tube.3dt -o cut.gif --size 32x24 --fps 1 --section z=20%")
    engine3d("animate tube.3dt -o whole.gif --size 32x24 --fps 1")
    assert Path("cut.gif").read_bytes() != Path("whole.gif").read_bytes()
    assert engine3d("render tube.3dt --section w").code == 2


def test_the_viewer_starts_by_facing_the_cut(world, tmp_path):
    save(world, tmp_path / "a.3dt")
    exhibit = exhibit_file(tmp_path / "a.3dt", Look(section="+y"))
    assert camera_for(exhibit.world, exhibit.look).axes[2][1] < -0.75


def test_the_inside_of_a_one_sided_surface_shows():
    (world := TWorld()).add(primitives.cylinder(caps=False), material=Material(two_sided=False))
    assert (render(world, section="y", size=(32, 32)).ids >= 0).mean() > 0.3


def test_a_section_is_turned_upright_with_its_world(world):
    world.section = Section((0, 1, 0), (0, 1, 0))
    picture = render(world, up="y", azimuth=0, elevation=90, size=(9, 9))
    assert picture.camera.position[2] - picture.depth.min() == pytest.approx(1, abs=1e-4)


def test_3dt_keeps_the_section(world, tmp_path):
    world.section = Section((1, 2, 5), (0, 2, 1), caps=False, material=Material((1, 0, 0)), hatch=0.25)
    save(world, tmp_path / "a.3dt")
    read = load(tmp_path / "a.3dt").section
    assert (read.point, read.normal, read.caps, read.hatch) == ((1, 2, 5), (0, 2, 1), False, 0.25)
    assert read.material.color == (1, 0, 0)


def test_writers_keep_the_whole_model_and_say_so(world, tmp_path):
    world.section = Section((1, 2, 5), (0, 0, 1))
    save(world, tmp_path / "a.stl", report=(report := Report(tmp_path / "a.stl")))
    assert "section" in "".join(report.lines())
    assert load(tmp_path / "a.stl").bounds().tolist() == world.bounds().tolist()
