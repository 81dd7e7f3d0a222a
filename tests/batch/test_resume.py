"""A resumed batch skips what would come out the same, and nothing else."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from engine3d import Section, TCamera
from engine3d_formats import Limits
from engine3d_tools.batch import Batch, Look, receipts
from support.small_models import contents, cube, saved, slider

QUAD = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nusemtl a\nf 1/1 2/1 3/2 4/2\n"
SMALL = Look(size=(32, 24))
LIGHT_FIELDS = [{"environment": "none"}, {"environment_rotation": 9}, {"exposure": 2}, {"classic": True}]
LIGHT_FIELDS += [{switch: False} for switch in ("shadows", "occlusion", "ground")]
LIGHT_FIELDS += [{"section": "x"}, {"section": Section((0.5, 0, 0), (1, 0, 0))}, {"section_hatch": True}]
fresh, resuming = Batch(jobs=1), Batch(jobs=1, resume=True)


def paint(name, color):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (2, 2), color).save(name)


def rewrite(name, old, new):
    """Change a file and keep its size and time, as unpacking another version of an archive can."""
    status = (file := Path(name)).stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paint("in/old/wood.png", "red")
    Path("in/a.obj").write_text(QUAD)
    Path("in/a.mtl").write_text("newmtl a\nKd 1 1 1\nmap_Kd wood.png\n")


WORK = {
    "convert": lambda batch, output, **options: batch.convert("in", output, "glb", **options),
    "render": lambda batch, output, **options: batch.render("in", output, "png", look=SMALL, **options),
    "animate": lambda batch, output, **options: batch.animate("in", output, "gif", look=SMALL, fps=1, **options),
}
CHANGES = {
    "model": lambda: rewrite("in/a.obj", "v 1 1 0", "v 2 1 0"),
    "library": lambda: rewrite("in/a.mtl", "Kd 1 1 1", "Kd 0 1 1"),
    "texture": lambda: paint("in/old/wood.png", "blue"),
    "texture gone": lambda: shutil.rmtree("in/old"),
    "better texture": lambda: paint("in/wood.png", "blue"),
    "texture folder": lambda: paint("maps/wood.png", "blue"),
}


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_any_change_to_what_is_read_is_noticed(work, change):
    work(fresh, "out")
    before = contents(Path("out"))
    assert work(resuming, "out", texture_dirs="maps")[0].resumed
    change()
    assert not work(resuming, "out", texture_dirs="maps")[0].resumed
    work(fresh, "again", texture_dirs="maps")
    assert contents(Path("out")) == contents(Path("again")) != before


@pytest.mark.parametrize(
    ("command", "output", "first", "second"),
    [
        ("convert", "a.stl", {}, {"frame": 5}),
        ("convert", "a.3dt", {}, {"options": {"fixed": "23.9"}}),
        ("render", "a.png", {"look": SMALL}, {"look": Look(size=(32, 24), azimuth=5)}),
        *(("render", "a.png", {"look": SMALL}, {"look": replace(SMALL, **field)}) for field in LIGHT_FIELDS),
        *(("animate", "a.gif", {"look": SMALL}, {"look": replace(SMALL, **field)}) for field in LIGHT_FIELDS),
        *(
            (command, output, *({"look": replace(SMALL, camera=TCamera((x, -20, 0)))} for x in (0, 1)))
            for command, output in (("render", "a.png"), ("animate", "a.gif"))
        ),
        ("animate", "a.gif", {"look": SMALL}, {"look": replace(SMALL, hide="post")}),
        ("animate", "a.gif", {"look": SMALL}, {"look": SMALL, "up": "y"}),
        ("render", "a.png", {"look": SMALL}, {"look": SMALL, "frame": 5}),
        ("render", "a.png", {"look": SMALL}, {"look": SMALL, "measures": "ids"}),
        ("animate", "a.gif", {"look": SMALL}, {"look": SMALL, "frames": (2, 4)}),
        ("animate", "a.gif", {"look": SMALL}, {"look": SMALL, "turntable": True}),
    ],
)
def test_other_options_are_noticed(command, output, first, second):
    model, run = saved(slider(), Path("slider.3dt")), getattr(resuming, command)
    assert [run(model, output, **each)[0].resumed for each in (first, first, second, second)] == [False, True] * 2


@pytest.mark.parametrize("field", ["background", "environment"])
def test_a_changed_image_is_noticed(field):
    for color, same in (("red", False), ("red", True), ("blue", False)):
        paint("sky.png", color)
        assert resuming.render("in/a.obj", "a.png", look=Look(size=(8, 8), **{field: "sky.png"}))[0].resumed == same


@pytest.mark.parametrize("change", [*LIGHT_FIELDS, {"environment": "sky.png"}])
def test_numbered_frames_follow_the_light(change):
    model = saved(slider(2), Path("slider.3dt"))
    paint("sky.png", "red")
    resuming.animate(model, "resumed", look=replace(SMALL, **change) if "sky.png" in change.values() else SMALL)
    paint("sky.png", "blue")
    resuming.animate(model, "resumed", look=replace(SMALL, **change))
    fresh.animate(model, "fresh", look=replace(SMALL, **change))
    assert contents(Path("resumed")) == contents(Path("fresh"))


@pytest.mark.parametrize("name", ["a.obj", "a.mtl", "wood.png"])
def test_a_missing_part_of_an_output_is_written_again(name):
    fresh.convert("in", "out", "obj")
    whole = contents(Path("out"))
    Path("out", name).unlink()
    resuming.convert("in", "out", "obj")
    assert contents(Path("out")) == whole


def test_an_output_of_another_model_or_a_damaged_one_is_not_kept():
    red, blue = (saved(cube(color), Path(color, "a.3ds")) for color in ("red", "blue"))
    assert [resuming.convert(model, "a.3dt")[0].resumed for model in (red, blue, blue)] == [False, False, True]
    Path("a.3dt").write_bytes(Path("a.3dt").read_bytes()[:-8])
    assert not resuming.convert(blue, "a.3dt")[0].resumed


def test_raising_a_limit_keeps_what_is_done_and_lowering_it_does_not():
    fresh.convert("in/a.obj", "a.glb")
    assert resuming.convert("in/a.obj", "a.glb", limits=Limits(objects=10**9))[0].resumed
    assert "above the limit" in resuming.convert("in/a.obj", "a.glb", limits=Limits(texture_pixels=1))[0].error


def test_converting_in_place_can_resume(tmp_path):
    saved(cube(), tmp_path / "here/a.3ds")
    fresh.convert("here", "here", "3dt")
    saved(cube(), tmp_path / "here/b.3ds")
    outcomes = Batch(jobs=2, resume=True).convert("here", "here", "3dt")
    assert [(each.resumed, each.error) for each in outcomes] == [(True, None), (False, None)]


def test_a_damaged_receipt_counts_as_none_and_one_that_cannot_be_kept_is_reported():
    fresh.convert("in/a.obj", "a.glb")
    [receipt] = receipts.folder().iterdir()
    receipt.write_text(receipt.read_text()[:20])
    assert not resuming.convert("in/a.obj", "a.glb")[0].resumed
    shutil.rmtree(receipts.folder())
    receipts.folder().touch()
    [outcome] = resuming.convert("in/a.obj", "a.glb")
    assert outcome.error is None
    assert "cannot be resumed" in outcome.remarks[-1]
