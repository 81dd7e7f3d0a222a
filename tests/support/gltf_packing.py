"""glTF files with compressed parts.

The saddles in tests/formats/data are z = xy on a grid of 5 × 5 points from -1 to 1, as glTF-Transform (Draco) and
gltfpack (meshopt) pack it. With u and v from 0 to 1 along x and y, a point has the UVs (u, v) and (v, 1 - u), the
colour (u, 0, 1, v), the joints (4u, 4v, 0, 0), the weights (u, 1 - u, 0, 0), and a left-handed tangent along x.

The KTX2 files there are from Binomial's encoder: the `QUARTERS` of an image of 16 × 8 pixels, with mipmaps.
"""

import base64
import json
from pathlib import Path

import DracoPy
import meshopt
import numpy as np

from support.gltf_trees import SQUARE, gltf

DATA = Path(__file__).parents[1] / "formats" / "data"
DRACO, MESHOPT = "KHR_draco_mesh_compression", "EXT_meshopt_compression"
HALVES = np.array([(0, 1, 2), (0, 2, 3)], "<u2")
QUARTERS = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 128), (128, 128, 128, 0)]], np.uint8)


def uri(data):
    return "data:;base64," + base64.b64encode(data).decode()


def add_view(tree, data):
    tree["buffers"].append({"uri": uri(data)})
    tree["bufferViews"].append({"buffer": len(tree["buffers"]) - 1, "byteLength": len(data)})
    return len(tree["bufferViews"]) - 1


def unpacked(name):
    """Return the tree of a GLB file in the data folder, with its buffer inside."""
    data = (DATA / name).read_bytes()
    end = 20 + int.from_bytes(data[12:16], "little")
    tree = json.loads(data[20:end])
    tree["buffers"][0]["uri"] = uri(data[end + 8 :])
    return tree


def with_draco(tree, stream, ids=None, primitive=0):
    """Give a primitive a stream, and take the data from the accessors that it stands for."""
    fields, ids = tree["meshes"][0]["primitives"][primitive], ids or {"POSITION": 0}
    fields["extensions"] = {DRACO: {"bufferView": add_view(tree, stream), "attributes": ids}}
    for index in {fields.get("indices"), *(fields["attributes"][name] for name in ids)} - {None}:
        tree["accessors"][index].pop("bufferView", None)
    return tree | {"extensionsUsed": [DRACO], "extensionsRequired": [DRACO]}


def draco_square(stream=None, **primitive):
    fields = {key: value for key, value in ({"mode": 4, "indices": 1} | primitive).items() if value is not None}
    tree = gltf(SQUARE, HALVES.ravel(), primitive=fields)
    return with_draco(tree, DracoPy.encode(SQUARE, HALVES) if stream is None else stream)


def with_meshopt(tree, view, rows, mode="ATTRIBUTES", **fields):
    """Let a view have `rows` in compressed form, and an empty fallback buffer."""
    part = tree["bufferViews"][add_view(tree, meshopt.encode_gltf_buffer(rows, mode))]
    part |= {"count": len(rows), "byteStride": rows[0].nbytes, "mode": mode} | fields
    tree["buffers"][view] = {"byteLength": rows.nbytes, "extensions": {MESHOPT: {"fallback": True}}}
    tree["bufferViews"][view]["extensions"] = {MESHOPT: part}
    return tree | {"extensionsUsed": [MESHOPT], "extensionsRequired": [MESHOPT]}


def textured(extension, *images):
    """Return a square whose texture is the first image, by an extension; a second image is its fallback."""
    return gltf(
        SQUARE,
        SQUARE[:, :2].copy(),
        primitive={"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0},
        materials=[{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "alphaMode": "BLEND"}],
        textures=[{"extensions": {extension: {"source": 0}}} | ({"source": 1} if images[1:] else {})],
        images=[{"uri": image if isinstance(image, str) else uri(image)} for image in images],
        extensionsUsed=[extension],
        extensionsRequired=[] if images[1:] else [extension],
    )
