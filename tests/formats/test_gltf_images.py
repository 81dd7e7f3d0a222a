"""KTX2 and WebP textures."""

import io
import json
import pickle
import struct
import sys

import numpy as np
import pytest
from PIL import Image

from engine3d import FormatError
from engine3d_formats import Limits
from support.exchange import area, loaded, saved
from support.fuzzing import fuzz, mutate
from support.gltf_packing import DATA, QUARTERS, add_view, textured
from support.gltf_trees import read
from support.tools import require_module

BASISU, WEBP = "KHR_texture_basisu", "EXT_texture_webp"
PIXELS = QUARTERS.repeat(4, axis=0).repeat(8, axis=1)
KTX2 = {codec: (DATA / f"quarters-{codec}.ktx2").read_bytes() for codec in ("etc1s", "uastc", "uastc-zstd")}


@pytest.fixture
def decoder():
    require_module("opengl_basisu")


def pixels_of(world):
    return next(obj for obj in world.objects if obj.mesh).material.texture.pixels.astype(int)


def encoded(pixels, kind, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def patched(data, at, *numbers):
    return data[:at] + struct.pack(f"<{len(numbers)}I", *numbers) + data[at + 4 * len(numbers) :]


@pytest.mark.parametrize("codec", KTX2)
@pytest.mark.parametrize("where", ["uri", "view", "beside"])
def test_ktx2_gives_its_pixels_with_their_alpha(tmp_path, decoder, codec, where):
    (tmp_path / "my image.ktx2").write_bytes(data := KTX2[codec])
    tree = textured(BASISU, "my%20image.ktx2" if where == "beside" else data)
    if where == "view":
        tree["images"] = [{"bufferView": add_view(tree, data), "mimeType": "image/ktx2"}]
    world, remarks = read(tmp_path, tree)
    assert pixels_of(world) == pytest.approx(PIXELS.astype(int), abs=8 if codec == "etc1s" else 1)
    assert not remarks


@pytest.mark.parametrize("suffix", ["glb", "3dt", "obj", "pickle"])
def test_a_copy_of_a_ktx2_texture_needs_no_decoder(tmp_path, decoder, monkeypatch, suffix):
    world, _ = read(tmp_path, textured(BASISU, KTX2["uastc-zstd"]))
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    if suffix == "pickle":
        copy = pickle.loads(pickle.dumps(world))
    else:
        saved(world, path := tmp_path / f"copy.{suffix}")
        copy, _ = loaded(path)
    assert np.array_equal(pixels_of(copy), pixels_of(world))


def test_without_the_decoder_the_shape_is_read_and_the_install_command_is_given(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    world, remarks = read(tmp_path, textured(BASISU, KTX2["etc1s"]))
    assert area(world) == 1
    assert world.objects[0].material.missing_texture == "image0"
    assert "pip install 'engine3d[ktx2]'" in remarks


@pytest.mark.parametrize("extension", [BASISU, WEBP])
def test_a_fallback_is_used_without_a_remark(tmp_path, monkeypatch, extension):
    monkeypatch.setitem(sys.modules, "opengl_basisu", None)
    world, remarks = read(tmp_path, textured(extension, "absent", encoded(PIXELS, "PNG")))
    assert np.array_equal(pixels_of(world), PIXELS)
    assert not remarks


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (KTX2["etc1s"][:50], "cut short or damaged"),
        (KTX2["uastc"][:-5], "cut short or damaged"),
        (patched(KTX2["uastc-zstd"], 96, 2_000_000_000), "cut short or damaged"),
        (patched(KTX2["uastc"], 12, 43), "only one flat image in ETC1S or UASTC"),
        (patched(KTX2["uastc"], 32, 2), "only one flat image in ETC1S or UASTC"),
    ],
    ids=["header", "level", "inflated length", "plain RGBA", "layers"],
)
def test_a_bad_ktx2_file_is_left_out_before_it_is_decoded(tmp_path, decoder, monkeypatch, data, cause):
    monkeypatch.setattr("opengl_basisu.Texture.transcode", lambda *_: pytest.fail("it was decoded"))
    world, remarks = read(tmp_path, textured(BASISU, data))
    assert world.objects[0].material.texture is None
    assert cause in remarks


@pytest.mark.parametrize("limits", [Limits(texture_pixels=10**8), Limits(memory=10**9)])
def test_the_size_of_a_ktx2_file_is_held_to_the_limits(tmp_path, decoder, limits):
    with pytest.raises(FormatError, match="above the limit"):
        read(tmp_path, textured(BASISU, patched(KTX2["etc1s"], 20, 16000, 16000)), limits=limits)


def test_damaged_ktx2_files_never_spoil_the_model(tmp_path, decoder):
    def damage(data, rng):
        return json.dumps(textured(BASISU, mutate(data, rng))).encode()

    def check_error(error):
        assert "above the limit" in str(error)

    assert fuzz(tmp_path / "a.gltf", list(KTX2.values()), 200, damage=damage, check_error=check_error)["read"] > 150


@pytest.mark.parametrize("options", [{"lossless": True, "exact": True}, {"quality": 100, "exact": True}])
@pytest.mark.parametrize("beside", [False, True])
def test_webp_of_an_odd_size_keeps_its_alpha_through_glb(tmp_path, options, beside):
    pixels = QUARTERS.repeat(17, axis=0).repeat(19, axis=1)[1:, 1:]
    (tmp_path / "image.webp").write_bytes(data := encoded(pixels, "WEBP", **options))
    world, remarks = read(tmp_path, textured(WEBP, "image.webp" if beside else data))
    assert pixels_of(world)[8::17, 9::19] == pytest.approx(QUARTERS.astype(int), abs=4)
    assert not remarks
    saved(world, tmp_path / "copy.glb")
    assert np.array_equal(pixels_of(loaded(tmp_path / "copy.glb")[0]), pixels_of(world))
