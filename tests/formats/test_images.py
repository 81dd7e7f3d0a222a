"""Images and their names in written files: the same pixels, and nothing private."""

import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image, PngImagePlugin

from engine3d import Material, Texture, load
from engine3d_formats import Report, written_suffixes
from engine3d_formats.dot_3dt import writing
from engine3d_formats.images import image_file
from support.small_models import contents, cube, saved

NOISE = Image.fromarray(np.random.default_rng(2).integers(0, 256, (24, 40, 3), np.uint8))
SECRET = b"private"


def encoded(kind, mode="RGB", **options):
    NOISE.convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def photograph(kind="JPEG", mode="RGB", orientation=1, **options):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({ExifTags.Base.Artist: SECRET.decode(), ExifTags.Base.Orientation: orientation})
    text.add_text("Author", SECRET.decode())
    private = {"exif": exif, "comment": SECRET, "xmp": SECRET, "icc_profile": SECRET, "pnginfo": text}
    return encoded(kind, mode, **private, **options) + SECRET


def textured(**fields):
    world = cube()
    world.objects[0].material = Material(**fields)
    return world


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {}),
        ("JPEG", "L", {}),
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "RGB", {"restart_marker_blocks": 1}),
        ("JPEG", "RGB", {"keep_rgb": True}),
        ("PNG", "RGBA", {}),
        ("PNG", "P", {"transparency": 0}),
    ],
)
def test_a_photograph_is_written_as_if_it_had_been_saved_without_metadata(kind, mode, options):
    assert image_file(Texture(photograph(kind, mode, **options)))[0] == encoded(kind, mode, **options)


def test_a_comment_between_scans_and_a_second_picture_are_dropped():
    plain = encoded("JPEG", progressive=True)
    last_scan = plain.rindex(b"\xff\xda")
    stuffed = plain[:last_scan] + b"\xff\xfe\0\x09" + SECRET + plain[last_scan:] + photograph()

    assert image_file(Texture(stuffed)) == (plain, ".jpg")


def test_a_png_that_has_lost_its_last_bytes_is_written_whole():
    assert_array_equal(Image.open(io.BytesIO(image_file(Texture(encoded("PNG")[:-18]))[0])), NOISE)


@pytest.mark.parametrize("options", [{"orientation": 6}, {"mode": "CMYK"}, {"kind": "WEBP"}, {"kind": "TIFF"}], ids=str)
def test_what_other_programs_would_misread_becomes_a_png_of_the_same_pixels(options):
    texture = Texture(photograph(**options))
    data, suffix = image_file(texture)

    assert (suffix, SECRET in data) == (".png", False)
    assert_array_equal(Image.open(io.BytesIO(data)), texture.pixels[..., :3])


@pytest.mark.parametrize("suffix", [suffix for suffix in written_suffixes() if suffix != "gltf"])
@pytest.mark.parametrize("path", [r"C:\Users\private\a.jpg", "/home/private/a.jpg", "../../private/a.jpg"])
def test_no_format_hands_on_metadata_or_an_authors_folders(tmp_path, suffix, path):
    for name, fields in enumerate([{"texture": Texture(photograph(), name=path)}, {"missing_texture": path}]):
        saved(textured(**fields), tmp_path / f"{name}.{suffix}")

    assert not [name for name, data in contents(tmp_path).items() if SECRET in data + name.encode()]


def test_a_missing_texture_keeps_its_place_within_the_models_folder(tmp_path):
    file = saved(textured(missing_texture="maps/a.jpg"), tmp_path / "a.3dt")

    assert load(file).objects[0].material.missing_texture == "maps/a.jpg"


def test_a_models_photograph_lies_on_its_uvs_as_it_is_stored(tmp_path, monkeypatch):
    turned = photograph(orientation=6)
    with monkeypatch.context() as patch:  # version 0.1 wrote the file into 3DT as it came
        patch.setattr(writing, "image_file", lambda _: (turned, ".jpg"))
        old = saved(textured(texture=NOISE), tmp_path / "old.3dt")
    world = load(old)
    copies = [
        load(file, report=Report(file)) for file in (saved(world, tmp_path / name) for name in ("a.3dt", "a.glb"))
    ]

    for each in (world, pickle.loads(pickle.dumps(world)), *copies):
        texture = next(obj.material.texture for obj in each.objects if obj.mesh)
        assert_array_equal(texture.pixels[..., :3], Image.open(io.BytesIO(turned)))
    assert encoded("JPEG") in (tmp_path / "a.glb").read_bytes()
