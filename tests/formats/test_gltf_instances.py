"""Instanced nodes, and the names of nodes."""

import numpy as np
import pytest

from engine3d import FormatError
from engine3d_formats import Limits
from engine3d_formats.limits import memory_for
from support.exchange import area, copied
from support.gltf_trees import SQUARE, gltf, read

INSTANCING = "EXT_mesh_gpu_instancing"
STEPS = np.array([(1, 2, 3), (-4, 0, 0.5), (0, 7, 0)], "<f4")


def instanced(node=None, **columns):
    attributes = {name: index for index, name in enumerate(columns, 1)}
    nodes = [{"mesh": 0, "name": "tree", "extensions": {INSTANCING: {"attributes": attributes}}} | (node or {})]
    return gltf(SQUARE, *columns.values(), nodes=nodes, extensionsUsed=[INSTANCING], extensionsRequired=[INSTANCING])


def turned(points, quaternion):
    *axis, w = quaternion
    return points + 2 * np.cross(axis, np.cross(axis, points) + w * points)


@pytest.mark.parametrize("kind", ["<f4", "<i2"])
def test_an_instance_is_placed_and_then_its_node(tmp_path, kind):
    turns = np.random.default_rng(1).normal(size=(4, 4))
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    scales = np.array([(1, 2, 3), (0.01, 5, 1), (-2, -1, 4)], "<f4")
    node = {"translation": [5, 6, -7], "rotation": turns[3].tolist(), "scale": [3, 1, 0.5]}
    stored = (turns[:3] * (1 if kind == "<f4" else 32767)).astype(kind)
    tree = instanced(node, TRANSLATION=STEPS, ROTATION=stored, SCALE=scales)
    tree["accessors"][2]["normalized"] = kind == "<i2"
    world, remarks = read(tmp_path, tree)
    inner = [turned(SQUARE * scale, turn) + step for step, turn, scale in zip(STEPS, turns, scales, strict=False)]
    points = turned(np.array(inner) * node["scale"], turns[3]) + node["translation"]
    expected = points[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)[..., [0, 2, 1]] * (1, -1, 1)
    assert world.triangles() == pytest.approx(expected, abs=2e-3)
    assert copied(world, tmp_path / "copy.glb").triangles() == pytest.approx(expected, abs=2e-3)
    assert not remarks


def test_instances_share_the_mesh_and_materials_of_their_node_but_not_its_children(tmp_path):
    tree = instanced({"mesh": 1, "children": [1]}, TRANSLATION=STEPS)
    tree["meshes"].append({"primitives": [tree["meshes"][0]["primitives"][0] | {"material": 0}]})
    tree["nodes"].append({"mesh": 0, "name": "sign"})
    world, _ = read(tmp_path, tree | {"materials": [{"name": "bark"}]})
    sign, *instances = world.children("tree")
    assert [obj.name for obj in instances] == ["tree.0", "tree.1", "tree.2"]
    assert {(obj.mesh, obj.material.name) for obj in instances} == {(sign.mesh, "bark")}
    assert sign.material.name != "bark"
    assert area(world) == pytest.approx(4)


def test_bad_instances_and_other_attributes_are_counted(tmp_path):
    steps = np.where(STEPS == -4, np.float32("nan"), STEPS)
    world, remarks = read(tmp_path, instanced(TRANSLATION=steps, ROTATION=np.zeros((3, 4), "<f4"), _COLOR_0=STEPS))
    assert world.objects.names() == ["tree", "tree.0", "tree.2"]
    assert all(part in remarks for part in ("instances that are not finite (1)", "length 0", "_COLOR_0 (1)"))


def test_instances_without_places_show_the_mesh_once(tmp_path):
    world, remarks = read(tmp_path, instanced(_ID=STEPS))
    assert area(world) == 1
    assert "_ID (1)" in remarks


def test_attributes_of_different_lengths_are_refused(tmp_path):
    with pytest.raises(FormatError, match=r"nodes\[0\].*attributes differ in length"):
        read(tmp_path, instanced(TRANSLATION=STEPS, SCALE=STEPS[:2]))


@pytest.mark.parametrize(
    ("limit", "most"), [("objects", 2001), ("primitives", 3999), ("memory", memory_for(objects=1500))]
)
def test_all_instances_are_held_to_the_limits_before_any_is_read(tmp_path, limit, most):
    tree = instanced(TRANSLATION=STEPS)
    tree["accessors"][1]["count"] = 1000  # which its view is too short for
    with pytest.raises(FormatError, match=f"{limit} would be"):
        read(tmp_path, tree | {"nodes": tree["nodes"] * 2, "scenes": []}, limits=Limits(**{limit: most}))


def test_a_node_without_a_name_takes_that_of_its_own_mesh(tmp_path):
    tree = gltf(SQUARE, nodes=[{"mesh": 0}, {"mesh": 1}, {"mesh": 1, "name": "own"}, {"mesh": 2}], scenes=[])
    tree["meshes"] = [tree["meshes"][0] | {"name": name} for name in ("door", "lid", "")]
    assert read(tmp_path, tree)[0].objects.names() == ["door", "lid", "own", "object3"]
