"""glTF 2.0 in its binary container."""

from engine3d import TWorld
from engine3d_formats.gltf.container import pack
from engine3d_formats.gltf.reading import read
from engine3d_formats.gltf.writing import document_of
from engine3d_formats.table import Format
from engine3d_formats.target import Target


def write(world: TWorld, target: Target) -> None:
    """Write a world with its cameras, lights and motion."""
    tree, buffer = document_of(world, target)
    try:
        target.scratch.write_bytes(pack(tree, buffer))
    except OverflowError as error:
        raise target.error(str(error)) from None


FORMAT = Format("GLB", read, write, animated=True)
