import io
import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from engine3d import Environment, FormatError, TWorld, load
from engine3d.scene.panorama import Panorama
from engine3d_formats import Limits
from support.chunks_3dt import LIGHT, joined, split
from support.every_light_feature import RADIANCE
from support.exchange import copied


def photograph(orientation):
    exif = Image.Exif()
    exif[0x013B], exif[0x0112] = "secret", orientation  # Artist, Orientation
    Image.fromarray(np.arange(96, dtype=np.uint8).reshape(4, 8, 3)).save(data := io.BytesIO(), "JPEG", exif=exif)
    return data.getvalue()


SOURCES = {
    "floats": np.random.default_rng(0).random((4, 8, 3)) * 1e4,
    "radiance": RADIANCE.replace(b"FORMAT", b"pfilt /home/secret/sky.hdr\nEXPOSURE=2 secret\nFORMAT"),
    "photograph": photograph(1),
    "turned photograph": photograph(6),
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_panorama_keeps_its_light_and_sharing_but_nothing_private(tmp_path, source):
    sky = Panorama(SOURCES[source], name="/home/secret/sky")
    world = copied(
        TWorld(environment=Environment(sky), background=Environment(sky, blur=1)), file := tmp_path / "a.3dt"
    )

    assert_array_equal(world.environment.panorama.pixels, sky.pixels)
    assert world.environment.panorama is world.background.panorama
    assert world.environment.panorama.name == "sky"
    assert b"secret" not in file.read_bytes()


def test_the_studio_takes_no_room(tmp_path):
    assert copied(TWorld(environment=Environment()), tmp_path / "a.3dt").environment.panorama is None
    assert (tmp_path / "a.3dt").stat().st_size < 300


def with_panorama(file, size, data):
    payload = struct.pack("<I?2II", 0, True, *size, len(data)) + data
    file.write_bytes(joined([(tag, payload if tag == b"PANO" else own) for tag, own in split(LIGHT.read_bytes())]))
    return file


def test_floats_are_laid_out_in_planes_as_specified(tmp_path):
    left, right = struct.pack("<3f", 0.1, 2, 3), struct.pack("<3f", 4, 5, 6e5)
    planes = bytes(byte for pair in zip(left, right, strict=True) for byte in pair)

    world = load(with_panorama(tmp_path / "a.3dt", (2, 1), zlib.compress(planes)))

    assert_array_equal(world.environment.panorama.pixels, np.float32([[(0.1, 2, 3), (4, 5, 6e5)]]))


@pytest.mark.parametrize(
    ("size", "data", "complaint"),
    [
        ((2, 1), b"not zlib", "damaged"),
        ((2, 1), zlib.compress(bytes(12)), "does not have 2 × 1 pixels"),
        ((2, 1), zlib.compress(bytes(1 << 20)), "does not have 2 × 1 pixels"),
        ((0, 1), zlib.compress(b""), "shape"),
        ((1 << 16, 1 << 15), b"", "texture_pixels"),
    ],
    ids=["junk", "too few", "too many", "empty", "huge"],
)
def test_bad_floats_are_refused(tmp_path, size, data, complaint):
    with pytest.raises(FormatError, match=complaint):
        load(with_panorama(tmp_path / "a.3dt", size, data))


def test_a_panorama_file_counts_against_the_limits(tmp_path):
    copied(TWorld(environment=Environment(RADIANCE)), tmp_path / "a.3dt")

    with pytest.raises(FormatError, match="texture_pixels"):
        load(tmp_path / "a.3dt", limits=Limits(texture_pixels=5))
