import struct

import numpy as np
import pytest
from PIL import Image

from engine3d import FormatError, FormatWarning, load
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for
from support import bytes_3ds as b
from support import fuzz_3ds
from support.exchange import face_colors


@pytest.fixture
def read(tmp_path):
    def read(data, **limits):
        (path := tmp_path / "bad.3ds").write_bytes(data)
        return load(path, limits=Limits(**limits))

    return read


def test_a_file_cut_at_any_chunk_is_refused(read):
    whole = b.every_feature()
    for cut in {place for _, start, end in b.walk(whole) for place in (start, start + 3, end - 1)}:
        with pytest.raises(FormatError, match=r"bad\.3ds.*byte 0.*(cut short|empty|not a 3DS file)"):
            read(whole[:cut])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"solid cube\nendsolid\n", "not a 3DS file"),
        (b"MM\0*\0\0\0\x08" + bytes(40), "cut short"),
        (b.chunk(0x3DAA, b.material("m")), "material library"),
        (b.chunk(0x4D4D), "no scenes"),
        (b.file([struct.pack("<HI", 0x4000, 2)]), "less than its own header"),
        (b.file([struct.pack("<HI", 0x4000, 99)]), "overruns"),
        (b.file([b.chunk(0x4000, b"endless")]), "does not fit"),
        (b.file([b.mesh("m", faces=[(0, 1, 3)])]), "uses point 3, but there are 3"),
        (b.file([b.mesh("m", groups=[("x", [1])])]), "names face 1"),
        (b.file([b.mesh("m", [(0, 0, 1e38)] * 3)]), r"chunk 4100 \(mesh\) at byte \d+: .*must be finite"),
        (b.file([b.mesh("m").replace(b"\x2c\0\0\0\x03\0", b"\x2c\0\0\0\x04\0")]), "does not fit"),
        (b.file([b.mesh("m").replace(b"\x2c\0\0\0\x03\0", b"\x2c\0\0\0\x02\0")]), "more than the 2 rows"),
        (b.file([], [b.node("a", b.chunk(b.POSITION, struct.pack("<H8xI", 0, 2**32 - 1)))]), "keys do not match"),
        (b.file([], [b.node("a", at=(0, np.inf, 0))]), "not a finite number"),
        (b.file([], [b.chunk(b.MESH_NODE)]), "no header"),
        (b.file([], [b.node("a", b.track(b.SCALE, (0, [1e38] * 3)), parent=k + 1) for k in range(9)]), "scaled"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, data, cause):
    with pytest.raises(FormatError, match=cause):
        read(data)


def test_a_point_that_is_not_a_number_costs_only_its_faces(read):
    points, faces = [*b.TRIANGLE, (np.nan, 0, 0)], [(0, 1, 3), (0, 1, 2)]
    mesh = b.mesh("m", points, faces, masks=[1, 1], groups=[("red", [0]), ("blue", [1])])
    with pytest.warns(FormatWarning, match=r"faces whose points are not finite \(1\)"):
        world = read(b.file([b.material("red"), b.material("blue", diffuse=(0, 0, 1)), mesh]))
    assert world.triangles().tolist() == [[list(point) for point in b.TRIANGLE]]
    assert face_colors(world).tolist() == [[0, 0, 1]]


def test_endless_empty_chunks_count_against_the_memory(read):
    with pytest.raises(FormatError, match="memory would be"):
        read(b.file([b.chunk(0x3000)] * 5000), memory=memory_for() + 1_000_000)


def test_limits_count_instances_and_depth_and_can_be_raised(read):
    chain = b.file([b.mesh("m")], [b.node("m", parent=(index - 1) % 0x10000) for index in range(1200)])
    for limits in ({}, {"nesting": 2000, "objects": 1199}, {"nesting": 2000, "primitives": 1199}):
        with pytest.raises(FormatError, match=f"{[*limits, 'nesting'][len(limits) > 0]} would be"):
            read(chain, **limits)
    assert len(read(chain, nesting=2000).triangles()) == 1200


def test_one_image_blended_by_many_materials_counts_each_time(read, tmp_path):
    Image.new("RGB", (10, 10)).save(tmp_path / "a.png")
    data = b.file([b.material(f"m{share}", b.image_map("a.png", b.percent(share))) for share in range(1, 50)])
    with pytest.raises(FormatError, match="texture_pixels"):
        read(data, texture_pixels=1000)


def test_endless_smoothing_masks_at_one_point_are_refused(read):
    with pytest.raises(FormatError, match="smoothing masks"):
        read(b.file([b.mesh("m", faces=[(0, 1, 2)] * 2000, masks=range(1, 2001))]))


def test_endless_smoothing_masks_are_blamed_on_their_own_mesh(read):
    good, bad = b.mesh("a", masks=[1]), b.mesh("m", faces=[(0, 1, 2)] * 2000, masks=range(1, 2001))
    data = b.file([good, bad, good])
    _, start, _ = (start for kind, start, _ in b.walk(data) if kind == 0x4100)
    with pytest.raises(FormatError, match=f"at byte {start}: .*smoothing masks"):
        read(data)


def test_what_may_be_a_damaged_part_of_the_model_is_reported(read):
    with pytest.warns(FormatWarning, match=r"unknown chunks \(1\)"):
        read(b.file([b.mesh("a"), b"\x01\x48" + b.mesh("b")[2:]]))
    with pytest.warns(FormatWarning, match="bytes after the end"):
        read(b.file([b.mesh("a")]) + b.chunk(0xB000, b.node("a")))


def test_a_texture_outside_the_models_folder_is_not_read(tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "secret.png")
    (path := tmp_path / "model" / "m.3ds").parent.mkdir()
    path.write_bytes(b.file([b.material("m", b.image_map("..\\secret.png")), b.mesh("a", groups=[("m", [0])])]))
    with pytest.warns(FormatWarning, match="not found"):
        assert load(path).objects[0].material.texture is None


def test_damaged_files_end_in_a_sound_world_or_a_format_error(tmp_path):
    outcomes = fuzz_3ds.run(tmp_path, 400)
    assert min(outcomes["read"], outcomes["refused"]) > 50
