import io
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import ExifTags, Image, ImageOps

from engine3d import Material, Mesh, T3DObject, Texture


def arrays():
    return {
        "points": np.eye(3),
        "faces": np.array([(0, 1, 2)], np.int32),
        "segments": np.array([(0, 1)], np.int32),
        "normals": np.eye(3, dtype=np.float32),
        "uvs": np.ones((3, 2), np.float32),
        "colors": np.eye(3, dtype=np.float32),
        "face_materials": np.array([2], np.int32),
        "segment_materials": np.array([1], np.int32),
    }


@pytest.mark.parametrize("name", arrays())
@pytest.mark.parametrize("copied", [lambda mesh: mesh, lambda mesh: pickle.loads(pickle.dumps(mesh, 5))])
def test_a_mesh_cannot_be_changed_by_any_route(name, copied):
    mesh = copied(Mesh(**(given := arrays())))
    given[name][:] = 0

    assert_array_equal(getattr(mesh, name), arrays()[name])
    with pytest.raises(ValueError, match="read-only"):
        getattr(mesh, name)[0] = 0
    with pytest.raises(ValueError, match="WRITEABLE"):
        getattr(mesh, name).flags.writeable = True
    with pytest.raises(AttributeError, match="cannot be changed"):
        setattr(mesh, name, given[name])


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("points", np.ones((3, 2)), r"shape \(n, 3\), not \(3, 2\)"),
        ("points", [(0, 0, 0), (1, 1)], "rows differ"),
        ("points", [(0, 0, 0), (0, np.nan, 0), (1, 1, 1)], r"\[1\].*NaN"),
        ("points", np.eye(3) * 1e200, "finite"),
        ("points", [("a", "b", "c")], "numbers"),
        ("faces", [(0, 1, 3)], "out of range"),
        ("faces", [(0, 1, -1)], "out of range"),
        ("faces", [(0, 1, 2**32)], "out of range"),
        ("faces", [(0, 1, 1.5)], "whole numbers"),
        ("faces", [(0, 1, 2, 0)], "shape"),
        ("segments", [(0, 3)], "out of range"),
        ("normals", np.ones((2, 3)), "shape"),
        ("uvs", np.full((3, 2), np.inf), "finite"),
        ("colors", np.eye(3) * 255, "from 0 to 1"),
        ("face_materials", [0, 0], "shape"),
        ("segment_materials", [-1], "out of range"),
        ("crease_angle", 181, "at most 180"),
    ],
)
def test_a_bad_mesh_is_refused_with_the_fault_named(name, value, complaint):
    with pytest.raises(ValueError, match=f"^{name}.*{complaint}"):
        Mesh(**arrays() | {name: value})


@pytest.mark.parametrize("count", [5, 100_000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_mesh_of_any_size_keeps_its_own_copy(count, dtype):
    given = np.ones((3, count), dtype).T
    mesh = Mesh(given, normals=given)
    given[:] = 0

    for kept in (mesh.points, mesh.normals):
        assert kept.flags.c_contiguous
        assert (kept == 1).all()
        with pytest.raises(ValueError, match="WRITEABLE"):
            kept.flags.writeable = True


@pytest.mark.parametrize("count", [5, 100_000])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_one_bad_number_is_found_in_a_mesh_of_any_size(count, dtype):
    points, faces = np.zeros((count, 3), dtype), np.zeros((count, 3), np.int32)
    points[1] = 1e30, -1e30, 0
    assert Mesh(points, faces).bounds.tolist() == [[0, points[1, 1], 0], [points[1, 0], 0, 0]]

    for bad in (-1, count):
        faces[3, 1] = bad
        with pytest.raises(ValueError, match=r"^faces\[3\].*out of range"):
            Mesh(points, faces)
    for bad in (np.nan, np.inf, -np.inf, 1.1e30, -1.1e30):
        points[1] = 0, 0, bad
        with pytest.raises(ValueError, match=r"^points\[1\]"):
            Mesh(points)


def test_replace_shares_the_arrays_that_stay():
    mesh = Mesh(**arrays())

    assert np.shares_memory(mesh.replace(colors=None).points, mesh.points)


def test_points_keep_their_precision():
    assert Mesh([(5e6 + 1e-3, 0, 0)]).bounds[0, 0] == 5e6 + 1e-3
    assert Mesh(np.eye(3, dtype=np.float32)).points.dtype == np.float32


def test_an_object_needs_one_material_or_one_for_each_that_its_mesh_uses():
    mesh, paint = Mesh(**arrays()), Material()

    assert T3DObject(mesh, material=paint).slot_materials() == (paint,) * 3
    with pytest.raises(ValueError, match="2 materials, but its mesh uses 3"):
        T3DObject(mesh, materials=[paint, paint])


def test_a_texture_is_the_same_from_every_kind_of_source(tmp_path):
    grey = np.array([[0, 51, 255]], np.uint8)
    Image.fromarray(grey).save(file := tmp_path / "grey.png")
    deep = Image.fromarray(grey.astype(np.uint16) * 257)

    for source in (grey, grey / 255, np.dstack([grey] * 3), Image.fromarray(grey), deep, file, file.read_bytes()):
        assert Texture(source).pixels.tolist() == [[[level] * 3 + [255] for level in (0, 51, 255)]]


@pytest.mark.parametrize(
    "data",
    [
        b"P5 3 1 65535\n" + np.array([0, 0x4000, 0xFFFF], ">u2").tobytes(),
        b"P5 3 1 1020\n" + np.array([0, 256, 1020], ">u2").tobytes(),
        b"Pf 3 1 -1\n" + np.array([-1, 0.25, 7], "<f4").tobytes(),
    ],
    ids=["16 bits", "10 bits", "floats"],
)
def test_deep_greys_are_scaled_and_not_clipped(data):
    assert Texture(data).pixels[0, :, 0].tolist() == [0, 64, 255]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_photograph_stands_as_viewers_show_it(kind, orientation):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (3, 5, 3), np.uint8)).save(
        file := io.BytesIO(), kind, exif=exif
    )
    texture, shown = Texture(file.getvalue()), ImageOps.exif_transpose(Image.open(file))

    for each in (texture, pickle.loads(pickle.dumps(texture))):
        assert_array_equal(each.pixels[..., :3], shown)


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "TGA", "BMP", "GIF"])
def test_pillows_limit_neither_refuses_a_large_texture_nor_is_changed(monkeypatch, kind):
    image = Image.linear_gradient("L").resize((1500, 2000))
    image.save(file := io.BytesIO(), kind)
    expected = np.asarray(Image.open(file).convert("RGBA"))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1 << 20)

    assert_array_equal(Texture(file.getvalue()).pixels, expected)
    assert Image.MAX_IMAGE_PIXELS == 1 << 20


def test_a_small_file_that_claims_a_huge_image_is_refused():
    with pytest.raises(ValueError, match="50000 × 50000, too large"):
        Texture(b"P5 50000 50000 255\n")


def test_alpha_or_opacity_makes_a_material_transparent():
    assert not Material(texture=np.ones((2, 2, 4))).transparent
    assert Material(texture=np.full((2, 2, 4), 254)).transparent
    assert Material(opacity=0.9).transparent


def test_formats_that_pillow_hands_to_other_programs_are_refused():
    Image.new("RGB", (2, 2)).save(postscript := io.BytesIO(), "EPS")

    with pytest.raises(ValueError, match="not an image in a known format"):
        Texture(postscript.getvalue())
