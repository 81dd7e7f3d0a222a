import json
import re
from pathlib import Path

import ezdxf
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from engine3d import Material, Mesh, PointLight, TCamera, TWorld, load
from engine3d_formats import suffixes
from support.chunks_3dt import LIGHT
from support.high_range import exr_file
from support.small_models import contents, cube, pixels, saved, slider


def test_convert_takes_in_and_out_and_says_what_is_lost(engine3d, tmp_path):
    saved(slider(), tmp_path / "a.3dt")
    code, _, errors = engine3d("convert a.3dt b.stl --frame 9")
    assert code == 0
    assert_allclose(load("b.stl").bounds(), [(3, -1, -1), (10, 5, 1)])
    assert any("the motion was left out" in line for line in errors)
    assert any("not kept: " in line and "colours (2)" in line for line in errors)


def test_one_bad_file_does_not_stop_the_rest_and_sets_the_exit_code(engine3d, tmp_path):
    for name in "ac":
        saved(cube(), tmp_path / f"{name}.3ds")
    Path("b.3ds").write_bytes(Path("a.3ds").read_bytes()[:99])
    code, _, errors = engine3d("convert a.3ds b.3ds c.3ds --to 3dt -o out -j 2")
    assert code == 1
    assert errors[0].startswith("engine3d: b.3ds: ")
    assert errors[1:] == ["engine3d: 2 written, 1 failed"]
    assert sorted(contents(tmp_path / "out")) == ["a.3dt", "c.3dt"]
    assert engine3d("convert a.3ds c.3ds --to 3dt -o out --resume") == (0, "", ["engine3d: 2 there already"])


def test_a_wildcard_that_matches_two_models_overwrites_neither(engine3d, tmp_path):
    saved(cube(), tmp_path / "a.3ds"), saved(slider(), tmp_path / "b.3ds")
    before = contents(tmp_path)
    assert engine3d("convert a.3ds b.3ds").code == 1
    assert contents(tmp_path) == before


def test_wildcards_are_filled_in_where_the_shell_leaves_them(engine3d, tmp_path):
    for name in ("a.3ds", "b.3ds", "[c].3dt", "c.3dt"):
        saved(cube(), tmp_path / "in [1]" / name)
    assert engine3d("convert 'in [1]/*.3ds' 'in [1]/[c].3d?' --to 3dt -o out").code == 0
    assert sorted(contents(tmp_path / "out")) == ["[c].3dt", "a.3dt", "b.3dt"]
    assert engine3d("render 'out/?.3dt' -o pictures --size 8x8").errors == ["engine3d: 2 written"]
    assert engine3d("info out/a*").code == engine3d("convert out/a* a.3ds").code == 0
    assert engine3d("info out/*").code == engine3d("convert out/* a.3ds").code == 2
    assert engine3d("info *.max").errors == ["engine3d: *.max: No such file or directory"]


def test_a_conversion_that_keeps_nothing_fails_and_writes_nothing(engine3d, tmp_path):
    (lines := TWorld()).add(Mesh(np.eye(3), segments=[(0, 1), (1, 2)]))
    saved(lines, tmp_path / "in/plan.dxf"), saved(TWorld(), tmp_path / "in/void.3dt"), Path("in/a.fbx").touch()
    code, _, errors = engine3d("convert in --to 3ds -o out -j 1")
    assert (code, contents(tmp_path / "out")) == (1, {})
    assert errors == [
        "engine3d: in: skipped, in formats that are not known: .fbx (1)",
        "engine3d: in/plan.dxf: out/plan.3ds: not written, since 3DS would keep nothing of line segments (2)",
        "engine3d: in/void.3dt: holds nothing to convert",
        "engine3d: 2 failed",
    ]


def test_help_says_which_formats_are_read_and_which_written(engine3d):
    read, written = engine3d("convert --help").out.split("Models read:")[1].split("Written:")
    assert re.findall(r"\w+", read) == suffixes()
    assert re.findall(r"\w+", written) == ["3ds", "3dt", "dxf", "glb", "gltf", "obj", "ply", "stl"]


def test_a_formats_own_options_reach_it(engine3d, tmp_path):
    world = cube()
    world.objects[0].mesh = world.objects[0].mesh.replace(points=world.objects[0].mesh.points * 0.3)
    saved(world, tmp_path / "a.3dt")
    assert engine3d("convert a.3dt a.dxf -O entity=polyface -O version=R12 -O binary").code == 0
    drawing = ezdxf.readfile("a.dxf")
    assert Path("a.dxf").read_bytes().startswith(b"AutoCAD Binary DXF")
    assert (drawing.acad_release, [each.dxftype() for each in drawing.modelspace()]) == ("R12", ["POLYLINE"])
    assert engine3d("convert a.3dt -o fixed.3dt -O fixed=23.9").code == 0
    assert load("fixed.3dt").bounds()[1, 0] == 154 / 512


def test_textures_are_found_in_the_folders_named(engine3d, tmp_path):
    world = cube()
    world.objects[0].material = Material(texture=np.full((4, 4, 3), 99))
    saved(world, tmp_path / "maps" / "a.3ds").rename(saved(cube(), tmp_path / "models" / "a.3ds"))
    assert "was not found" in engine3d("convert models/a.3ds a.3dt").errors[0]
    assert engine3d("convert models/a.3ds a.3dt --texture-dir maps") == (0, "", [])
    assert load("a.3dt").objects[0].material.texture.size == (4, 4)


def test_limits_can_be_changed(engine3d, tmp_path):
    saved(slider(), tmp_path / "a.3dt")
    code, _, [error] = engine3d("info a.3dt --limit objects=1")
    assert code == 1
    assert "--limit" in error
    assert engine3d("info a.3dt --limit objects=2e6").code == 0


@pytest.fixture
def scene(tmp_path):
    world = slider()
    world.add(world.objects[0].mesh, name="wheel", parent="cube", material=world.objects[0].material, scale=0.5)
    world.cameras["eye"] = TCamera((4, -20, 0), (4, 0, 0), size=(48, 36))
    world.lights.append(PointLight((4, -20, 9), name="lamp"))
    saved(world, tmp_path / "scene.3dt")
    return world


def test_info_gives_the_facts_as_json(engine3d, scene):
    facts = json.loads(engine3d("info scene.3dt --json").out)
    assert [facts["counts"][what] for what in ("objects", "faces", "materials", "lights")] == [3, 36, 2, 1]
    assert (facts["bounds"], facts["frames"]) == ([[-1, -1, -1], [5, 5, 1]], [0, 9])
    assert [(obj["name"], obj["parent"]) for obj in facts["objects"]] == [("cube", None), ("wheel", 0), ("post", None)]
    assert [material["color"] for material in facts["materials"]] == [[1, 0, 0], [0, 0, 1]]
    assert facts["cameras"][0]["position"] == [4, -20, 0]


def test_info_shows_the_tree(engine3d, scene):
    out = engine3d("info scene.3dt").out
    assert out.index("\n  cube") < out.index("\n    wheel") < out.index("\n  post")
    assert all(fact in out for fact in ("faces 36", "(-1, -1, -1) to (5, 5, 1)", "0 to 9", "#0000ff", "lamp", "eye"))


def test_info_shows_physical_materials_and_light(engine3d):
    out = engine3d(f"info {LIGHT}").out
    facts = ("metallic 0.25, roughness 0.5", "maps metallic_roughness + normal", "shadows 4° soft", "ground at -1")
    assert all(fact in out for fact in facts)
    assert json.loads(engine3d(f"info {LIGHT} --json").out)["environment"]["rotation"] == 90


def test_modes_lists_the_registry(engine3d):
    names = [line.split()[0] for line in engine3d("modes").out.splitlines()]
    assert len(names) >= 17
    assert {"wire", "z_gouraud_mapping_3d", "environment_mapping"} <= set(names)


def test_animate_looks_through_the_files_camera(engine3d, scene):
    assert engine3d("animate scene.3dt -o frames --frames 2:4 --background black") == (0, "", [])
    assert sorted(contents(Path("frames"))) == ["0000.png", "0001.png", "0002.png"]
    assert (pixels("frames/0002.png") == scene.cameras["eye"].render(scene, 4, antialias=True).color).all()
    Image.new("RGB", (4, 4)).save("frames/0007.png")
    assert "1 numbered PNGs" in engine3d("animate scene.3dt -o frames --frames 0:0").errors[0]
    assert sorted(contents(Path("frames"))) == ["0000.png", "0007.png"]


def test_a_lower_frame_rate_keeps_the_speed(engine3d, scene):
    assert engine3d("animate scene.3dt -o x.gif --fps 10").code == 0
    with Image.open("x.gif") as film:
        assert (film.n_frames, film.info["duration"]) == (4, 100)


@pytest.mark.parametrize("lens", ["--perspective", "--orthographic"])
@pytest.mark.parametrize(("look", "room_for_shadow"), [("--classic", 1), ("", 1.15)])
def test_a_turntable_keeps_a_long_model_in_view_and_large(engine3d, tmp_path, lens, look, room_for_shadow):
    world = cube("white")
    world.objects[0].scale, world.objects[0].position = (9, 1, 2), (500_000, 5_000_000, 0)
    saved(world, tmp_path / "long.3dt")
    options = f"--turntable --fps 6 --size 80x60 --background black {lens} {look}"
    assert engine3d(f"animate long.3dt -o out {options}").code == 0
    swept = np.any([pixels(file).any(axis=2) for file in Path("out").iterdir()], axis=0)
    assert not (swept[[0, -1]].any() or swept[:, [0, -1]].any())
    assert swept.any(axis=0).sum() > 64 / room_for_shadow


def test_a_damaged_exr_map_does_not_spoil_the_json(engine3d, tmp_path):
    whole = exr_file({"Y": np.random.default_rng(0).random((64, 64), np.float32)})
    (tmp_path / "cut.exr").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "a.mtl").write_text("newmtl paint\nbump cut.exr\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n")
    assert "damaged" in json.loads(engine3d("info a.obj --json").out)["remarks"][0]
