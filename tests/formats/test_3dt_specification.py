"""A second reader, driven by the tables in docs/3dt.md, holds the specification and the writer together."""

import io
import re
import struct
from pathlib import Path

import pytest

from engine3d import save
from engine3d_formats.dot_3dt.records import KINDS
from support.chunks_3dt import LIGHT, RIGS, VERSION_1, joined, split
from support.every_feature import world_with_every_feature

SPECIFICATION = (Path(__file__).parents[2] / "docs/3dt.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"^(\w+)\n((?:  [+\w].*\n)+)", SPECIFICATION, re.MULTILINE))
CODES = {"u8": "B", "bool": "?", "u32": "I", "i32": "i", "ref": "i", "f32": "f", "f64": "d"}


def fields_of(block):
    for line in BLOCKS[block].splitlines():
        name, *columns = re.split(r"  +", line.strip())
        yield from fields_of(name[1:]) if name[0] == "+" else [(name, columns[0], columns[-1].startswith("= "))]


def value(stream, kind):
    head, _, item = kind.partition(" ")
    if head == "maybe":
        return value(stream, item) if value(stream, "bool") else None
    if head == "pair":
        return tuple(value(stream, each) for each in item.split())
    if head in ("blob", "text"):
        return stream.read(value(stream, "u32"))
    if item:
        count = value(stream, "u32")
        stream.read(-stream.tell() % 8 if head == "table" else 0)
        return [
            (value(stream, "text"), value(stream, item)) if head == "map" else value(stream, item) for _ in range(count)
        ]
    number, count = re.match(r"(\w+)(?:\[(\d+)\])?", head).groups("")
    layout = struct.Struct(f"<{count}{CODES[number]}")
    numbers = layout.unpack(stream.read(layout.size))
    return numbers if count else numbers[0]


def record(tag, payload):
    stream, fields = io.BytesIO(payload), {}
    for name, kind, has_default in fields_of(tag.decode()):
        if has_default and stream.tell() == len(payload):
            break
        fields[name] = value(stream, kind.replace("P[", fields.get("point_format", b"").decode() + "["))
    assert not stream.read()
    return fields


@pytest.mark.parametrize("tag", KINDS)
def test_every_field_is_specified_in_its_place(tag):
    assert [name for name, *_ in fields_of(tag.decode())] == [field.name for field in KINDS[tag].layout.subcons]


@pytest.mark.parametrize("stored", [True, False], ids=["stored", "written now"])
def test_the_specification_is_enough_to_read_a_file(tmp_path, stored):
    save(world_with_every_feature(), fresh := tmp_path / "model.3dt")
    data = (VERSION_1 if stored else fresh).read_bytes()

    records = [record(*chunk) for chunk in split(data)]

    first = records[records[-1]["objects"][0]]
    assert joined(split(data)) == data
    assert (first["scale"], records[first["parent"]]["name"]) == ((-1, 2, 1), b"group")
    assert records[first["mesh"]]["points"][2] == (1, 0.1, 1)
    assert records[first["materials"][0]]["params"] == [(b"bands", [4]), (b"ink", [0.1, 0.2, 0.3])]


def test_the_specification_is_enough_to_read_the_fields_that_have_defaults():
    records = [record(*chunk) for chunk in split(LIGHT.read_bytes())]

    world = records[-1]
    caster, spot = records[world["objects"][0]], records[world["lights"][2]]
    lacquer = records[caster["materials"][0]]
    assert (world["tone_curve"], records[world["ground"]]["height"]) == (b"none", -1)
    assert (caster["takes_no_shadow"], spot["softness"], spot["inverse_square"]) == (True, 4, True)
    assert (lacquer["attenuation_distance"], records[lacquer["texture"]]["scale"]) == (4, (2, -3))
    assert records[caster["mesh"]]["tangents"][2] == (0, 0, 1, -1)


def test_the_specification_is_enough_to_read_rigs_and_clips():
    chunks = split(RIGS.read_bytes())
    records = [record(*chunk) for chunk in chunks]

    skin = records[[tag for tag, _ in chunks].index(b"SKIN")]
    arm = records[skin["objects"][0]]
    rig = records[records[arm["mesh"]]["rig"]]
    assert [records[joint]["name"] for joint in skin["joints"]] == [b"shoulder", b"outsider", b"elbow"]
    assert (skin["inverse_binds"][2][:4], arm["weights"]) == ((1, 0, 0, -1), [0.5, 0.25])
    assert (rig["influences"], rig["joints"][4:6], rig["joint_weights"][4:6]) == (2, [0, 2], [0.5, 0.5])
    assert records[rig["morphs"][1]]["normals"][5] == (-1, 0, 0)
    path = dict(dict(records[-1]["clips"])[b"wave"])[skin["objects"][0]]
    flex = records[dict(records[path]["tracks"])[b"weights"]]
    assert (flex["values"][4:], flex["is_rotation"]) == ([1, 2, 0.5, -1], False)
