"""glTF 2.0 in its binary container."""

from engine3d import TWorld
from engine3d_formats.gltf.container import pack, tree_of, unpack
from engine3d_formats.gltf.reading import world_of
from engine3d_formats.gltf.writing import document_of
from engine3d_formats.guard import refusing
from engine3d_formats.source import Source
from engine3d_formats.table import Format
from engine3d_formats.target import Target


def read(source: Source) -> TWorld:
    """Read a GLB file."""
    data = source.path.read_bytes()
    with refusing(source):
        text, buffer = unpack(data)
    return world_of(tree_of(text, source), buffer, source)


def write(world: TWorld, target: Target) -> None:
    """Write a world with its cameras and motion."""
    tree, buffer = document_of(world, target)
    try:
        target.scratch.write_bytes(pack(tree, buffer))
    except OverflowError as error:
        raise target.error(str(error)) from None


FORMAT = Format("GLB", read, write, animated=True)
