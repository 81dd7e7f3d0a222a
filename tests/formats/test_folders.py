"""Which files a model reaches, and which stand in for a missing image."""

import os
from pathlib import Path

import pytest
from PIL import Image

from engine3d import FormatError
from engine3d_formats import Limits, Report
from engine3d_formats.source import Source


def source_among(folder, *names, texture_dirs=(), **limits):
    """Each of `names` is an image whose red is its place in the list, from 1."""
    for red, name in enumerate(("model/a.3ds", *names)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4), (red, 0, 0)).save(folder / name, "PNG")
    return Source(folder / "model/a.3ds", Report(folder / "a.3ds"), Limits(**limits), texture_dirs)


def in_model(names):
    return [f"model/{name}" for name in names]


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [
        ("WOOD.PNG", ["wood.png"]),
        ("wood.png", ["wood.png", "WOOD.PNG", "maps/wood.png"]),
        (r"OAK\WOOD.PNG", ["oak/wood.png", "wood.png", "ash/wood.png"]),
        (r".\oak\..\..\MODEL\\wood.png", ["wood.png"]),
        ("tr\u00e4 m\u00f6rk.png", ["tra\u0308 mo\u0308rk.png"]),
        ("../images/wood.png", ["../images/wood.png", "other/wood.png"]),
        (r"..\textures\WOOD.png", ["../Textures/wood.png"]),
        ("../materials/textures/wood.png", ["../materials/textures/wood.png"]),
    ],
)
def test_another_letter_case_or_separator_is_the_same_name(tmp_path, written, on_disk):
    source = source_among(tmp_path, *in_model(on_disk))

    assert source.find(written).samefile(tmp_path / "model" / on_disk[0])
    assert source.texture(written).pixels[0, 0, 0] == 1
    assert source.report.lines() == []


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [
        ("wood.png", ["maps/old/Wood.png", "wood.jpg"]),
        (r"C:\Users\me\wood.png", ["wood.png", "backup/wood.png"]),
        (r"\\server\work\oak\wood.png", ["oak/wood.png", "wood.png", "ash/wood.png"]),
        ("GRASS.JPG", ["grass.png", "grass.txt", "old/grass.tga"]),
        ("BRICKWAL.JPE", ["brickwall red.jpeg", "brickwall.png"]),
        ("BRICKW~1.PNG", ["brick wall.png"]),
    ],
)
def test_a_stand_in_is_for_images_alone_and_is_reported(tmp_path, written, on_disk):
    source = source_among(tmp_path, *in_model(on_disk))

    assert source.find(written) is None
    assert source.texture(written, short_names=True).pixels[0, 0, 0] == 1
    assert source.report.lines() == [f"a.3ds: {on_disk[0]!r} stands in for texture {written!r}"]


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [
        ("wood.png", ["oak/wood.png", "ash/old/wood.png"]),
        ("wood.tga", ["wood.png", "wood.jpg"]),
        ("BRICKWAL.PNG", ["brickwall1.png", "brickwall2.png"]),
        ("BRICKWAL.PNG", ["a/brickwall.png", "b/brickwall.png"]),
        ("BRICK.PNG", ["brickwall.png"]),
        ("brick_wall.png", ["brick_wall_normal.png"]),
        ("wood.png", ["../textures/wood.png"]),
        ("../textures/wood.jpg", ["../textures/wood.png"]),
        *((name, ["maps/b.png"]) for name in ("", "..", "a\0.png", "a\0/c", "\ud800.png", "x" * 5000, "maps")),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_doubtful_or_impossible_name_finds_nothing(tmp_path, written, on_disk):
    source = source_among(tmp_path, *in_model(on_disk))

    assert source.find(written) is source.texture(written, short_names=True) is None
    assert "--texture-dir" in source.report.lines()[0]


def test_names_count_as_cut_only_in_formats_that_cut_them(tmp_path):
    assert source_among(tmp_path, "model/brickwall.png").texture("brickwal.png") is None


def test_a_name_is_first_looked_for_beside_the_file_that_holds_it(tmp_path):
    source = source_among(tmp_path, "materials/wood.png", "model/wood.png", "materials/a.mtl", "model/ash.png")
    library = source.find("../materials/a.mtl")

    assert [source.texture(name, beside=library).pixels[0, 0, 0] for name in ("wood.png", "ash.png")] == [1, 4]


def test_nothing_else_is_read_unless_the_user_names_its_folder(tmp_path):
    source, outside = source_among(tmp_path, "other/wood.png"), tmp_path / "other/wood.png"
    (tmp_path / "model/link.png").symlink_to(outside)
    (tmp_path / "model/maps").symlink_to(outside.parent)
    (tmp_path / "images").symlink_to(outside.parent)
    names = ["../other/wood.png", r"..\other\wood.png", str(outside), "link.png", "maps/wood.png", "wood.png"]
    names += ["../images/wood.png", "../textures/../other/wood.png"]

    assert not any(source.find(name) or source.texture(name) for name in names)
    assert all(source_among(tmp_path, texture_dirs=[outside.parent]).find(name).samefile(outside) for name in names)


def test_a_texture_folder_counts_only_right_beside_the_models(tmp_path):
    source = source_among(tmp_path / "deep", "../textures/wood.png", "other/textures/wood.png", "maps")

    assert not any(map(source.find, ["../../textures/wood.png", "../other/textures/wood.png", "../maps"]))


def test_a_path_out_of_reach_is_not_even_looked_at(tmp_path, monkeypatch):
    source, seen, lstat = source_among(tmp_path), [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: seen.append(Path(path)) or lstat(path))

    assert source.find(str(tmp_path / "private/wood.png")) is None
    assert seen == []


def test_textures_are_read_once_and_missing_or_broken_ones_are_named(tmp_path):
    source = source_among(tmp_path, "model/wood.png")
    (tmp_path / "model/bad.png").write_text("no image")

    assert source.texture("wood.png").size == (4, 4)
    assert source.texture("wood.png") is source.texture("wood.png")
    assert [source.texture(name) for name in ("gone.png", "bad.png", "gone.png")] == [None] * 3
    assert source.report.lines() == [
        "a.3ds: texture 'gone.png' was not found; name its folder with --texture-dir (texture_dirs)",
        "a.3ds: texture 'bad.png' was left out: it is not an image in a known format",
    ]


def test_the_texture_limit_counts_all_images_together_and_each_once(tmp_path):
    source = source_among(tmp_path, "model/1.png", "model/2.png", texture_pixels=31)

    assert source.texture("1.png").wrap == "repeat"
    assert source.texture("1.PNG", "clamp").wrap == "clamp"
    with pytest.raises(FormatError, match="texture_pixels would be 32, above the limit of 31"):
        source.texture("2.png")


def test_a_file_with_its_authors_path_is_found_only_in_a_folder_that_the_user_names(tmp_path):
    written = "C:\\Users\\author\\a.mtl"

    assert source_among(tmp_path, "model/a.mtl").find(written) is None
    assert source_among(tmp_path, texture_dirs=[tmp_path / "model"]).find(written) == tmp_path / "model/a.mtl"
