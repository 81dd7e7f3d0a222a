"""glTF 2.0 as JSON. What we write is one file, with its data inside."""

import base64

from engine3d import TWorld
from engine3d_formats.gltf.container import json_of
from engine3d_formats.gltf.reading import read
from engine3d_formats.gltf.writing import document_of
from engine3d_formats.table import Format
from engine3d_formats.target import Target


def write(world: TWorld, target: Target) -> None:
    """Write a world with its cameras and motion."""
    tree, buffer = document_of(world, target)
    if buffer:
        tree["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    target.scratch.write_bytes(json_of(tree))


FORMAT = Format("glTF", read, write, animated=True)
