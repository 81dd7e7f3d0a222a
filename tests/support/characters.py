"""A small rigged model for the tests of films, commands and viewers."""

import base64
import json

import numpy as np

from engine3d import Morph, Rig, Skin, TPath, TWorld, primitives


def there_and_back(length, reach=(4, 0, 0), **options):
    """A path from the origin to `reach` and back, at an even speed."""
    path = TPath(interpolation="linear", **options).key(0, position=(0, 0, 0))
    return path.key(length / 2, position=reach).key(length, position=(0, 0, 0))


def puppet():
    """A cube from -1 to 1 on one joint. It paces along X in 10.25 frames, which it plays; leaves; or dives."""
    world, cube = TWorld(name="puppet"), primitives.cube()
    rig = Rig(np.ones((len(cube.points), 1)), morphs=[Morph(cube.points, name="big")])
    joint = world.add(name="joint")
    world.add(cube.replace(rig=rig), name="body", skin=Skin([joint]))
    world.clips["pace"] = {joint: there_and_back(10.25)}
    world.clips["leave"] = {joint: TPath().key(0, position=(0, 0, 0)).key(6, position=(0, 30, 0.01))}
    world.clips["dive"] = {joint: there_and_back(20, (0, 0, -5))}
    world.play("pace")
    return world


def puppet_file(path, names=("pace", "leave", "0"), morph="big"):
    """A glTF of a skinned triangle from x = 0 to 1. Clip n takes it 10 (n + 1) along X and back, in n + 0.34 s."""
    document = {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}

    def accessor(values, kind, dtype="<f4"):
        data, index = np.array(values, dtype).tobytes(), len(document["buffers"])
        uri = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
        document["buffers"].append({"byteLength": len(data), "uri": uri})
        document["bufferViews"].append({"buffer": index, "byteLength": len(data)})
        component = 5126 if dtype == "<f4" else 5121
        document["accessors"].append({"bufferView": index, "componentType": component, "count": 3, "type": kind})
        return index

    corners = accessor([(0, 0, 0), (1, 0, 0), (0, 1, 1)], "VEC3")
    joints, weights = accessor([(0, 0, 0, 0)] * 3, "VEC4", "u1"), accessor([(1, 0, 0, 0)] * 3, "VEC4")
    attributes = {"POSITION": corners, "JOINTS_0": joints, "WEIGHTS_0": weights}
    primitive = {"attributes": attributes, "targets": [{"POSITION": corners}]}
    document["meshes"] = [{"primitives": [primitive], "extras": {"targetNames": [morph]}}]
    document["nodes"] = [{"name": "joint"}, {"name": "body", "mesh": 0, "skin": 0}]
    document |= {"skins": [{"joints": [0]}], "scenes": [{"nodes": [0, 1]}], "animations": []}
    for index, name in enumerate(names):
        times = accessor(np.linspace(0, index + 0.34, 3), "SCALAR")
        sampler = {"input": times, "output": accessor([(0, 0, 0), (10 * (index + 1), 0, 0), (0, 0, 0)], "VEC3")}
        channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
        document["animations"].append({"name": name, "samplers": [sampler], "channels": [channel]})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path
