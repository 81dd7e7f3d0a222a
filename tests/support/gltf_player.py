"""A glTF tree posed by the specification's formulas, without the code under test."""

import base64

import numpy as np
from trimesh.transformations import quaternion_matrix

from support.gltf_keys import played

_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def values(tree, accessor):
    """Return the rows of an accessor, sparse or not, of a tree whose one buffer is a data URI."""
    fields, data = tree["accessors"][accessor], base64.b64decode(tree["buffers"][0]["uri"].split(",")[1])

    def read(holder, count, width):
        start = tree["bufferViews"][holder["bufferView"]]["byteOffset"]
        return np.frombuffer(data, _TYPES[(fields | holder)["componentType"]], count * width, start).reshape(count, -1)

    shape = fields["count"], _WIDTHS[fields["type"]]
    rows = read(fields, *shape).copy() if "bufferView" in fields else np.zeros(shape)
    if sparse := fields.get("sparse"):
        rows[read(sparse["indices"], sparse["count"], 1)[:, 0]] = read(sparse["values"], sparse["count"], shape[1])
    return rows


def _animated_nodes(tree, animation, seconds):
    nodes = [dict(node) for node in tree["nodes"]]
    for channel in tree["animations"][animation]["channels"] if animation is not None else ():
        sampler = tree["animations"][animation]["samplers"][channel["sampler"]]
        kind, times, path = sampler["interpolation"], values(tree, sampler["input"])[:, 0], channel["target"]["path"]
        keys = values(tree, sampler["output"]).reshape(len(times), *((3, -1) if kind == "CUBICSPLINE" else (-1,)))
        if path == "weights":  # one at a time, as four would be taken for a rotation
            value = [played(kind, times, keys[..., [morph]], seconds)[0] for morph in range(keys.shape[-1])]
        else:
            value = played(kind, times, keys, seconds)
        nodes[channel["target"]["node"]][path] = value
    return nodes


def _global_matrices(tree, nodes):
    matrices, waiting = {}, [(root, np.eye(4)) for root in tree["scenes"][0]["nodes"]]
    for index, above in waiting:
        node = nodes[index]
        local = quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1)) * [*node.get("scale", (1, 1, 1)), 1]
        local[:3, 3] = node.get("translation", 0)
        matrices[index] = above @ local
        waiting += [(child, matrices[index]) for child in node.get("children", ())]
    return matrices


def _morphed(tree, node, primitive, name):
    rows, targets = values(tree, primitive["attributes"][name]).astype(float), primitive.get("targets", ())
    for weight, target in zip(node.get("weights", [0] * len(targets)), targets, strict=True):
        rows += weight * values(tree, target[name])
    return rows


def _skin_matrices(tree, skin, attributes, matrices):
    binds = values(tree, skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    palette = np.array([matrices[joint] for joint in skin["joints"]]) @ binds
    joints, weights = (
        np.hstack([values(tree, attributes[name]) for name in sorted(attributes) if name.startswith(kind)])
        for kind in ("JOINTS", "WEIGHTS")
    )
    return np.einsum("nk,nkij->nij", weights, palette[joints])


def posed_corners(tree, animation=None, seconds=0, attribute="POSITION"):
    """Return (n, 3, 3) positions or normals at the corners of all faces, counter-clockwise and with Z up."""
    nodes, parts = _animated_nodes(tree, animation, seconds), []
    for index, matrix in (matrices := _global_matrices(tree, nodes)).items():
        for primitive in tree["meshes"][nodes[index]["mesh"]]["primitives"] if "mesh" in nodes[index] else ():
            if primitive["mode"] != 4:
                continue
            rows, each = _morphed(tree, nodes[index], primitive, attribute), matrix[None]
            if "skin" in nodes[index]:
                each = _skin_matrices(tree, tree["skins"][nodes[index]["skin"]], primitive["attributes"], matrices)
            x, y, z, _ = (each @ np.insert(rows, 3, attribute == "POSITION", axis=1)[..., None])[..., 0].T
            faces = values(tree, primitive["indices"]).reshape(-1, 3)
            parts.append(np.column_stack([x, -z, y])[faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces])
    return np.concatenate(parts)
