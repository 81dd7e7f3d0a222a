"""Draco, meshopt and quantised meshes."""

import base64
import json
import subprocess
import sys

import DracoPy
import meshopt
import numpy as np
import pytest

from engine3d import FormatError
from engine3d.maths.srgb import linear_from_srgb
from engine3d_formats import Limits
from engine3d_formats.gltf.draco import declared_counts
from support.exchange import area, area_vectors, loaded
from support.fuzzing import assert_own_words, fuzz, mutate
from support.gltf_packing import DATA, HALVES, MESHOPT, draco_square, unpacked, uri, with_draco, with_meshopt
from support.gltf_trees import SQUARE, gltf, read

SADDLES = [f"saddle-{kind}.glb" for kind in ("draco", "draco-quantised", "meshopt-ext", "meshopt-khr")]
CLOUD = np.random.default_rng(0).uniform(-30, 70, (200, 3)).astype("<f4")


def y_up(points):
    return points[..., [0, 2, 1]] * (1, 1, -1)


@pytest.mark.parametrize("name", SADDLES)
def test_a_saddle_from_other_programs_has_its_shape_and_attributes(name):
    world, remarks = loaded(DATA / name)
    mesh, (x, y, z) = world.objects[0].mesh, y_up(world.triangles()).reshape(-1, 3).T
    corners, ones = mesh.faces.ravel(), np.ones_like(x)
    assert z == pytest.approx(x * y, abs=1e-3)
    assert y_up(area_vectors(world))[:, 2] == pytest.approx([4 / 32] * 32, abs=1e-3)
    normals = np.column_stack([-y, -x, ones]) / np.sqrt(1 + x * x + y * y)[:, None]
    assert y_up(mesh.normals[corners]) == pytest.approx(normals, abs=0.02)
    tangents = np.column_stack([ones, 0 * x, y]) / np.hypot(1, y)[:, None]
    assert y_up(mesh.tangents[corners, :3]) == pytest.approx(tangents, abs=0.02)
    assert mesh.tangents[:, 3] == pytest.approx(-1)
    u, v = (x + 1) / 2, (y + 1) / 2
    assert linear_from_srgb(mesh.colors[corners]) == pytest.approx(np.column_stack([u, 0 * u, ones]), abs=0.01)
    assert mesh.alphas[corners] == pytest.approx(v, abs=0.01)
    span = 1 if "draco" in name else 4095 / 65535  # gltfpack keeps 12 bits, for a texture's transform to stretch
    assert mesh.uvs[corners] == pytest.approx(np.column_stack([u * span, 1 - v * span]), abs=1e-3)
    assert mesh.second_uvs[corners] == pytest.approx(np.column_stack([v * span, 1 - (1 - u) * span]), abs=1e-3)
    assert not remarks


@pytest.mark.parametrize("name", SADDLES)
def test_a_saddle_has_its_joints_and_weights(name):
    obj = loaded(DATA / name)[0].objects[0]
    u, v = (y_up(obj.mesh.points * obj.scale + obj.position)[:, :2].T + 1) / 2
    mean_joints = (obj.mesh.rig.joints * obj.mesh.rig.joint_weights).sum(axis=1)
    assert mean_joints == pytest.approx(4 * u * u + 4 * v * (1 - u), abs=0.03)


def test_signed_numbers_that_the_stream_too_calls_normalised_are_divided_once(tmp_path):
    tree = unpacked("saddle-draco-quantised.glb")
    data = base64.b64decode(tree["buffers"][0]["uri"].partition(",")[2])
    points = bytes([0, 3, 3])  # an attribute's description: its meaning, 16 bits with a sign, its width; then the flag
    assert data.count(points + b"\0") == 1
    tree["buffers"][0]["uri"] = uri(data.replace(points + b"\0", points + b"\1"))
    world, _ = read(tmp_path, tree)
    x, y, z = y_up(world.objects[0].mesh.points).T
    assert z == pytest.approx(x * y, abs=1e-3)
    assert area_vectors(world)[:, 1].sum() == pytest.approx(-4, abs=1e-3)


@pytest.mark.parametrize("options", [{"compression_level": 7, "create_metadata": True}, {"preserve_order": True}])
def test_a_draco_cloud(tmp_path, options):
    tree = with_draco(gltf(CLOUD, primitive={"mode": 0}), DracoPy.encode(CLOUD, quantization_bits=16, **options))
    world, remarks = read(tmp_path, tree)
    assert np.sort(y_up(world.objects[0].mesh.points), axis=0) == pytest.approx(np.sort(CLOUD, axis=0), abs=0.002)
    assert not remarks


@pytest.mark.parametrize("faces", [None, np.arange(150).reshape(50, 3)])
@pytest.mark.parametrize("preserve_order", [False, True])
def test_the_counts_of_a_stream_are_found_behind_its_metadata(faces, preserve_order):
    named = {"heat": CLOUD[:150, :1], "wind": CLOUD[:150]}
    stream = DracoPy.encode(
        CLOUD[:150], faces, create_metadata=True, preserve_order=preserve_order, generic_attributes=named
    )
    assert declared_counts(stream, "") == (150, 0 if faces is None else 50)


def test_primitives_that_share_accessors_keep_their_own_streams(tmp_path):
    tree = draco_square()
    primitives = tree["meshes"][0]["primitives"]
    primitives.append(dict(primitives[0]))
    with_draco(tree, DracoPy.encode(SQUARE * 3, HALVES[:1]), primitive=1)
    assert area(read(tmp_path, tree)[0]) == pytest.approx(1 + 4.5)
    tree["meshes"].append({"primitives": [primitives.pop()]})
    world, remarks = read(tmp_path, tree | {"nodes": [{"mesh": 0}, {"mesh": 1}], "scenes": []})
    assert area(world) == pytest.approx(1 + 4.5)
    assert not remarks


def test_what_is_not_in_the_stream_comes_from_plain_accessors(tmp_path):
    uvs = SQUARE[:, :2] * 0.25
    fields = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 4, "targets": [{"POSITION": 2}]}
    tree = with_draco(
        gltf(SQUARE, uvs, SQUARE + 5, primitive=fields), DracoPy.encode(SQUARE, HALVES, preserve_order=True)
    )
    mesh = read(tmp_path, tree)[0].objects[0].mesh
    assert mesh.uvs == pytest.approx(y_up(mesh.points)[:, :2] * (0.25, -0.25) + (0, 1))
    assert y_up(mesh.rig.morphs[0].points) == pytest.approx(y_up(mesh.points) + 5)


@pytest.mark.parametrize("primitive", [{"mode": 5}, {"indices": None}])
def test_a_draco_stream_holds_triangles_whatever_the_primitive_counts(tmp_path, primitive):
    tree = draco_square(**primitive)
    tree["accessors"][0]["count"] = 6
    world, remarks = read(tmp_path, tree)
    assert y_up(area_vectors(world)) == pytest.approx(np.array([(0, 0, 0.5)] * 2))
    assert not remarks


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (b"PK\3\4", "is not a Draco stream"),
        (b"DRACO\3\0\1\1\0\0", "is Draco 3.0"),
        (b"DRACO\2\2", "cut short or damaged"),
        (DracoPy.encode(SQUARE, HALVES)[:-9], "cut short or damaged"),
        (b"DRACO\2\2\1\1\0\0\0\4\xff\xff\xff\xff\x0f", "primitives would be 4,294,967,295"),
        (b"DRACO\2\3\0\0\0\0\0\0\0\x10", "memory would be"),
    ],
    ids=range(6),
)
def test_a_bad_draco_stream_is_refused_with_its_cause(tmp_path, stream, cause):
    with pytest.raises(FormatError, match=cause):
        read(tmp_path, draco_square(stream))


def test_an_attribute_that_the_stream_lacks_is_refused(tmp_path):
    with pytest.raises(FormatError, match="has no attribute 7"):
        read(tmp_path, with_draco(gltf(SQUARE), DracoPy.encode(SQUARE, HALVES), {"POSITION": 7}))


@pytest.mark.parametrize("accessor", [0, 1, None])
def test_draco_is_held_to_the_limits_before_it_is_decoded(tmp_path, monkeypatch, accessor):
    tree = draco_square(indices=None if accessor is None else 1)
    if accessor is not None:
        tree["accessors"][accessor]["count"] = 10**10
    monkeypatch.setattr(DracoPy, "decode", lambda data: pytest.fail("it was decoded"))
    with pytest.raises(FormatError, match="above the limit"):
        read(tmp_path, tree, limits=Limits(primitives=1 if accessor is None else 2))


@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
@pytest.mark.parametrize("kind", ["<u2", "<u4"])
def test_meshopt_indices_and_interleaved_exponential_vertices(tmp_path, mode, kind):
    indices, rows = HALVES.ravel().astype(kind), np.hstack([SQUARE * 1e-3, SQUARE[:, :2] * 3])
    tree = gltf(rows, indices, primitive={"attributes": {"POSITION": 0, "TEXCOORD_0": 2}, "mode": 4, "indices": 1})
    tree["accessors"][0]["type"], tree["bufferViews"][0]["byteStride"] = "VEC3", 20
    tree["accessors"].append(tree["accessors"][0] | {"type": "VEC2", "byteOffset": 12})
    with_meshopt(tree, 0, meshopt.encode_filter_exp(rows, 20, "Separate"), filter="EXPONENTIAL")
    world, remarks = read(tmp_path, with_meshopt(tree, 1, indices, mode))
    assert y_up(area_vectors(world)) * 1e6 == pytest.approx(np.array([(0, 0, 0.5)] * 2), abs=1e-4)
    assert world.objects[0].mesh.uvs == pytest.approx(SQUARE[:, :2] * (3, -3) + (0, 1))
    assert not remarks


def test_a_meshopt_clip_with_the_quaternion_filter(tmp_path):
    times, axis = np.array([0, 1], "<f4"), np.array([1, 1, 1]) / 3**0.5
    turns = np.array([(0, 0, 0, 1), (*axis * np.sin(np.pi / 3), np.cos(np.pi / 3))])
    channel = {"sampler": 0, "target": {"node": 0, "path": "rotation"}}
    tree = gltf(SQUARE, times, np.zeros((2, 4), "<i2"))
    tree["animations"] = [{"channels": [channel], "samplers": [{"input": 1, "output": 2}]}]
    tree["accessors"][2]["normalized"] = True
    with_meshopt(tree, 1, times)
    world, remarks = read(
        tmp_path, with_meshopt(tree, 2, meshopt.encode_filter_quat(turns, 8, 16), filter="QUATERNION")
    )
    # A third of a turn about the diagonal takes x to y, y to z and z to x.
    assert y_up(world.triangles(30)) == pytest.approx(np.roll(SQUARE[HALVES], 1, axis=2), abs=1e-3)
    assert not remarks


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"count": 10**9}, "above the limit"),
        ({"count": 400}, "cut short, damaged"),
        ({"byteLength": 20}, "cut short, damaged"),
        ({"byteLength": 2000}, "runs past the end"),
        ({"byteStride": 6}, "byteStride cannot be 6"),
        ({"filter": "QUATERNION"}, "byteStride cannot be 12"),
        ({"filter": "FOURIER"}, f"{MESHOPT}.filter must be one of NONE"),
        ({"mode": "MESHLETS"}, "mode must be one of ATTRIBUTES"),
    ],
)
def test_a_bad_meshopt_view_is_refused_with_its_cause(tmp_path, fields, cause):
    tree = with_meshopt(gltf(SQUARE), 0, SQUARE)
    tree["bufferViews"][0]["extensions"][MESHOPT] |= fields
    with pytest.raises(FormatError, match=cause):
        read(tmp_path, tree)


@pytest.mark.parametrize(
    ("kind", "normalized"), [(kind, flag) for kind in ("i1", "u1", "<i2", "<u2") for flag in (0, 1)]
)
def test_quantised_points_and_uvs_at_the_ends_of_their_range(tmp_path, kind, normalized):
    least, most = np.iinfo(kind).min, np.iinfo(kind).max
    rows = np.where(np.pad(SQUARE, ((0, 0), (0, 1))), most, least).astype(kind)
    tree = gltf(rows, rows, primitive={"attributes": {"POSITION": 0, "TEXCOORD_0": 1}})
    for accessor, view, shape in zip(tree["accessors"], tree["bufferViews"], ("VEC3", "VEC2"), strict=True):
        accessor |= {"type": shape, "normalized": bool(normalized)}
        view["byteStride"] = rows[0].nbytes
    expected = np.where(SQUARE, 1, -(least < 0)) if normalized else rows[:, :3].astype(float)
    mesh = read(tmp_path, tree)[0].objects[0].mesh
    assert np.array_equal(y_up(mesh.points), expected)
    assert np.array_equal(mesh.uvs, expected[:, :2] * (1, -1) + (0, 1))


def test_damaged_streams_are_read_or_refused(tmp_path):
    def damage(tree, rng):
        data = mutate(base64.b64decode(tree["buffers"][0]["uri"].partition(",")[2]), rng, keep_length=True)
        return json.dumps(tree | {"buffers": [{"uri": uri(data)}, *tree["buffers"][1:]]}).encode()

    outcomes = fuzz(tmp_path / "a.gltf", list(map(unpacked, SADDLES)), 300, damage=damage, check_error=assert_own_words)
    assert outcomes["read"] and outcomes["refused"]


def test_a_plain_file_imports_no_decoder(tmp_path):
    read(tmp_path, gltf(SQUARE))
    code = "import sys, engine3d; engine3d.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.gltf"], text=True).split()
    assert "engine3d_formats.gltf.reading" in modules
    assert not {"DracoPy", "meshopt", "opengl_basisu"} & set(modules)
