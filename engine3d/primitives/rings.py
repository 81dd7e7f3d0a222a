"""Generalised cylinders: a surface through a row of circles."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Bools, Floats, Ints, frozen, unit
from engine3d.primitives.solids import circle, grid_faces
from engine3d.scene import mesh_arrays
from engine3d.scene.mesh import Mesh


class Swept(Mesh):
    """A mesh that was swept along fewer points or vectors, and knows which of them each of its points stands for."""

    sources: Ints
    source_count: int


class Rings(NamedTuple):
    """Circles in space, a row each."""

    centres: Floats
    axes: Floats
    across: Floats
    """A unit vector in each one's plane: where its first point lies."""
    radii: Floats
    tilts: Floats
    """The radians by which the surface's normal leans from the radius towards the axis."""
    joined: Bools
    """Whether the surface runs on to the next."""
    along: Floats
    """The texture's v."""
    sources: Ints

    def picked(self, rows: Any) -> "Rings":
        """Return copies of some of them."""
        return Rings._make(column[rows] for column in self)


def in_a_row(parts: list[Rings]) -> Rings:
    """Return several runs of rings as one."""
    return Rings._make(map(np.concatenate, zip(*parts, strict=True)))


def perpendicular(directions: Floats) -> Floats:
    """Return some unit vector at a right angle to each of (n, 3)."""
    return unit(np.cross(directions, np.eye(3)[np.abs(directions).argmin(axis=1)]))


def swept(name: str, rings: Rings, sides: int, source_count: int, colors: ArrayLike | None) -> Swept:
    """Return the surface through `rings`, given a colour for each source."""
    cos, sin = circle(checks.named("sides", checks.whole(3), sides)).T[..., None]
    outward = rings.across[:, None] * cos + np.cross(rings.axes, rings.across)[:, None] * sin
    points = rings.centres[:, None] + outward * rings.radii[:, None, None]
    normals = outward * np.cos(rings.tilts)[:, None, None] + (rings.axes * np.sin(rings.tilts)[:, None])[:, None]
    uvs = np.stack(np.broadcast_arrays(np.linspace(0, 1, sides + 1), rings.along[:, None]), axis=-1)

    # Of each cell's two faces, the first has a side on the lower ring and the second on the upper.
    bands, cell = np.flatnonzero(rings.joined), grid_faces(2, sides + 1).reshape(sides, 2, 3)
    halves = [(bands[rings.radii[bands + half] > 0] * (sides + 1))[:, None, None] + cell[:, half] for half in (0, 1)]
    sources = rings.sources.repeat(sides + 1)
    if colors is not None:
        colors = mesh_arrays.colors("colors", colors, source_count)[sources]
    faces = np.concatenate(halves).reshape(-1, 3)
    mesh = Swept(points.reshape(-1, 3), faces, normals.reshape(-1, 3), uvs.reshape(-1, 2), colors, name=name)
    vars(mesh).update(sources=frozen(sources, np.int32), source_count=source_count)
    return mesh
