"""A block's patches as meshes, one for each layer. Text has millions of faces, so they are not welded again."""

from collections.abc import Iterator

import numpy as np

from engine3d import Mesh
from engine3d.maths.arrays import Ints
from engine3d_formats.dot_dxf.parts import Part, Primitives, slotted
from engine3d_formats.dot_dxf.sketch import Patch, Properties


def diagonals_of(patches: list[Patch]) -> Primitives:
    """Return the diagonal of each one's box, which stands for it in the draw order."""
    pens, turns = np.array([(patch.pen, patch.turn) for patch in patches], int).reshape(-1, 2).T
    return Primitives(
        np.reshape([patch.box for patch in patches], (-1, 2, 3)), pens, turns, np.zeros((len(pens), 0), bool)
    )


def parts_of_patches(name: str, pens: list[Properties], patches: list[Patch], orders: Ints) -> Iterator[Part]:
    """Yield the parts of a block's patches, whose `orders` are by turn."""
    for slots, rows, numbers in slotted(pens, [diagonals_of(patches)], orders) if patches else ():
        own = [patches[row] for row in rows.tolist()]
        starts = np.cumsum([0, *(len(patch.points) for patch in own)]).tolist()
        mesh = Mesh(
            np.concatenate([patch.points for patch in own]),
            np.concatenate([patch.faces + start for patch, start in zip(own, starts, strict=False)]),
            face_materials=None if numbers is None else numbers.repeat([len(patch.faces) for patch in own]),
            name=name or slots[0].properties.layer.name,
        )
        yield Part(mesh, slots, rows[:0])
