"""glTF files, made and taken apart without the code under test."""

import base64
import json

import numpy as np

from support.exchange import loaded, saved

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], "<f4")
TYPES = {"f4": 5126, "i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125}


def gltf(*arrays, primitive=None, **parts):
    """Return a tree with a buffer, a view and an accessor for each array, and one node with one primitive."""
    uris = ["data:application/octet-stream;base64," + base64.b64encode(array.tobytes()).decode() for array in arrays]
    return {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri} for uri in uris],
        "bufferViews": [{"buffer": index, "byteLength": array.nbytes} for index, array in enumerate(arrays)],
        "accessors": [
            {
                "bufferView": index,
                "count": len(array),
                "componentType": TYPES[array.dtype.str[1:]],
                "type": f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR",
            }
            for index, array in enumerate(arrays)
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 6} | (primitive or {})]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    } | parts


def read(folder, tree, **options):
    return loaded(folder / "a.gltf", json.dumps(tree), **options)


def written(world, folder):
    saved(world, path := folder / "out.gltf")
    return json.loads(path.read_text())


def stored(tree, accessor):
    fields = tree["accessors"][accessor]
    view, data = tree["bufferViews"][fields["bufferView"]], base64.b64decode(tree["buffers"][0]["uri"].split(",")[1])
    return np.frombuffer(data[view["byteOffset"] :][: view["byteLength"]], "<f4").reshape(fields["count"], -1)
