"""3D Studio's .3ds files: meshes, materials, lights, cameras and the keyframer."""

from typing import TYPE_CHECKING

from engine3d import TWorld
from engine3d_formats.dot_3ds.read_scene import read
from engine3d_formats.table import Format

if TYPE_CHECKING:
    from engine3d_formats.target import Target


def _write(world: TWorld, target: "Target") -> None:
    from engine3d_formats.dot_3ds.write_scene import write  # not at the top, so that loading does not wait for it

    write(world, target)


FORMAT = Format("3DS", read, _write, animated=True, stiff=True)
