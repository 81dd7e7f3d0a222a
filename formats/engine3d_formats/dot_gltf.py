"""glTF 2.0 as JSON. What we write is one file, with its data inside."""

import base64

from engine3d import TWorld
from engine3d_formats.gltf.container import json_of, tree_of
from engine3d_formats.gltf.reading import world_of
from engine3d_formats.gltf.writing import document_of
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.target import Target


def read(source: Source) -> TWorld:
    """Read a glTF file, with the buffers and images that lie beside it."""
    return world_of(tree_of(source.path.read_bytes(), source), None, source)


def write(world: TWorld, target: Target) -> None:
    """Write a world with its cameras and motion."""
    tree, buffer = document_of(world, target)
    if buffer:
        tree["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    target.scratch.write_bytes(json_of(tree))


FORMAT = Format("glTF", read, write, animated=True)
