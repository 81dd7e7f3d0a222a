"""Parts that hold other parts, each any number of times: measured against the limits, and only then multiplied."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from engine3d import Material, Mesh, T3DObject, TWorld
from engine3d.maths.arrays import Floats
from engine3d.maths.transforms import has_shear
from engine3d_formats.frames import place
from engine3d_formats.limits import memory_for
from engine3d_formats.source import Source


class Part(NamedTuple):
    """What one element of a file puts into the world, each time that it is reached."""

    name: str
    parent_from_part: Floats
    mesh: Mesh | None = None
    materials: Sequence[Material] = ()
    children: Sequence[Element] = ()


def assemble(tops: Sequence[Element], read_part: Callable[[Element], Part], world: TWorld, source: Source) -> None:
    """Add an object for each way down from `tops`. Every element is read once, so instances share their meshes."""
    read_part, plain = cache(read_part), [Material()]
    _measure(tops, read_part, source)
    waiting: list[tuple[Element, T3DObject | None]] = [(top, None) for top in tops]
    for element, parent in waiting:
        part = read_part(element)
        obj = world.add(part.mesh, name=part.name, materials=part.materials or plain, parent=parent)
        if not np.array_equal(part.parent_from_part, np.eye(4)):
            place(obj, part.parent_from_part, world)
        waiting += [(child, obj) for child in part.children]
    world.pose()  # refuses nested scales that multiply to more than a number can hold


def _measure(tops: Sequence[Element], read_part: Callable[[Element], Part], source: Source) -> None:
    whole = Element("")
    sizes: dict[Element, tuple[int, int, int]] = {}
    way_down = {whole: iter(tops)}
    while way_down:  # not recursive, since parts may nest deeper than Python's stack
        source.check_limit("nesting", len(way_down) - 2)
        element = next(reversed(way_down))
        if (child := next(way_down[element], None)) is None:
            del way_down[element]
            part = Part("", np.eye(4), children=tops) if element is whole else read_part(element)
            if not np.isfinite(part.parent_from_part).all():
                raise source.error("has a transform that is not finite", f"part {part.name!r}")
            sizes[element] = objects, primitives, depth = _size(part, [sizes[child] for child in part.children])
            for limit, amount in (("objects", objects - 1), ("primitives", primitives), ("nesting", depth - 1)):
                source.check_limit(limit, amount)
            source.check_limit("memory", memory_for(objects=objects))
        elif child in way_down:
            raise source.error("contains itself", f"part {read_part(child).name!r}")
        elif child not in sizes:
            way_down[child] = iter(read_part(child).children)


def _size(part: Part, inner: list[tuple[int, int, int]]) -> tuple[int, int, int]:
    """Return a part's objects, primitives and depth, given those of its children. A shear takes an object more."""
    own = 0 if part.mesh is None else len(part.mesh.faces) + len(part.mesh.segments)
    objects, primitives, depths = zip((1 + int(has_shear(part.parent_from_part)), own, -1), *inner, strict=True)
    return sum(objects), sum(primitives), max(depths) + 1
