"""Choosing a clip on the command line, and listing them."""

import json
from pathlib import Path

import numpy as np
import pytest

from engine3d import load
from support.characters import puppet_file
from support.small_models import contents, cube, saved


@pytest.fixture(autouse=True)
def model(tmp_path):
    puppet_file(tmp_path / "puppet.gltf")


@pytest.mark.parametrize(("typed", "index"), [("pace", 0), ("leave", 1), ("1", 1), ("2", 2), ("0", 2)])
def test_a_clip_is_chosen_by_name_and_else_by_index(engine3d, typed, index):
    halfway = 15 * (index + 0.34)
    assert engine3d(f"convert puppet.gltf posed.stl --animation {typed} --frame {halfway}").code == 0
    assert load("posed.stl").bounds()[0, 0] == pytest.approx(10 * (index + 1), abs=1e-3)
    clips = json.loads(engine3d(f"info puppet.gltf --json --animation {typed}").out)["clips"]
    assert [clip["index"] for clip in clips if clip["playing"]] == [index]


@pytest.mark.parametrize(
    "command", ["info", "view --terminal", "render -o x.png", "animate -o x.gif", "convert -o x.stl"]
)
@pytest.mark.parametrize("typed", ["Pace", "3", "-1"])
def test_a_wrong_clip_gets_a_list_of_the_right_ones(engine3d, command, typed):
    code, _, (error,) = engine3d(f"{command} puppet.gltf --animation={typed}")
    assert code == 1 and f"'{typed}'" in error and "0 'pace', 1 'leave', 2 '0'" in error
    assert list(contents(Path())) == ["puppet.gltf"]


def test_in_a_folder_models_without_clips_pass_and_those_with_others_fail(engine3d):
    puppet_file(Path("all/has.gltf"))
    puppet_file(Path("all/lacks.gltf"), ["swim"])
    saved(cube(), Path("all/prop.stl"))
    code, _, errors = engine3d("convert all --to stl -o out --animation leave --frame 20.1 -j 1")
    assert code == 1 and sorted(contents(Path("out"))) == ["has.stl", "prop.stl"]
    assert load("out/has.stl").bounds()[0, 0] == pytest.approx(20, abs=1e-3)
    assert any("lacks.gltf: has no animation 'leave'; its clips are 0 'swim'" in line for line in errors)
    assert any("prop.stl: has no clips" in line for line in errors)
    assert engine3d("convert all/prop.stl alone.stl --animation leave").code == 1


@pytest.mark.parametrize("command", ["render -o x.png --size 32x24", "convert -o x.stl"])
def test_resuming_notices_another_clip(engine3d, command):
    runs = [engine3d(f"{command} puppet.gltf --resume --animation {clip}") for clip in ("pace", "pace", "leave")]
    assert [any("there already" in line for line in run.errors) for run in runs] == [False, True, False]


def test_a_film_is_one_lap_of_its_clip_at_any_rate(engine3d):
    for options, count in [("", 10), ("--fps 12", 4), ("--fps 12 --animation leave", 16), ("--frames 0:10", 11)]:
        assert engine3d(f"animate puppet.gltf -o frames --size 32x24 -j 1 --resume {options}").code == 0
        assert len(contents(Path("frames"))) == count


def test_a_turntable_takes_whole_laps_for_about_four_seconds(engine3d):
    for options, count in [("", 24), ("--frames 0:10", 3)]:
        assert engine3d(f"animate puppet.gltf -o frames --size 32x24 -j 1 --turntable --fps 6 {options}").code == 0
        assert len(contents(Path("frames"))) == count


def test_a_picture_frames_the_posed_mesh(engine3d):
    engine3d("render puppet.gltf -o x.png --size 64x48 --ids --azimuth 0 --elevation 0 --animation leave --frame 20")
    seen = np.load("x.ids.npy") >= 0
    assert seen.mean() > 0.1 and not seen[[0, -1]].any() and not seen[:, [0, -1]].any()


def test_info_lists_clips_skins_and_morphs_as_plain_text(engine3d):
    odd = "[b]\x1b[31m\n{0}"
    puppet_file(Path("odd.gltf"), ["pace", odd], morph=odd)
    facts = json.loads(engine3d("info odd.gltf --json").out)
    length = {"frames": pytest.approx(40.2), "seconds": pytest.approx(1.34)}
    assert facts["clips"][1] == {"index": 1, "name": odd, **length, "playing": False}
    assert facts["skins"] == [{"index": 0, "joints": 1}]
    assert [(obj["skin"], obj["morphs"]) for obj in facts["objects"]] == [(None, []), (0, [odd])]
    lines = [" ".join(line.split()) for line in engine3d("info odd.gltf").out.splitlines()]
    assert {"0 pace 10.2 frames, 0.34 s, playing", "skin 0 joints 1", r"body [b]\x1b[31m\n{0}"} <= set(lines)
    assert not any("\x1b" in line for line in lines)
