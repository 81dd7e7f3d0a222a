"""Meshes that are given by their sizes, and centred on the origin."""

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.maths.arrays import Floats, Ints, Vector, unit
from engine3d.scene.mesh import Mesh

_AROUND = checks.whole(3)
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
# For each side of a cube, the directions to the right and up as seen from outside.
_CUBE_SIDES = np.array(
    [
        [(1, 0, 0), (0, 0, 1)],
        [(0, 1, 0), (0, 0, 1)],
        [(-1, 0, 0), (0, 0, 1)],
        [(0, -1, 0), (0, 0, 1)],
        [(1, 0, 0), (0, 1, 0)],
        [(1, 0, 0), (0, -1, 0)],
    ]
)


def cube(size: float | Vector = 2.0) -> Mesh:
    """A box with edges of length `size`: one number, or (x, y, z). Each side shows the whole texture, upright."""
    normals = np.cross(_CUBE_SIDES[:, 0], _CUBE_SIDES[:, 1])
    corners = (_SQUARE - 0.5) @ _CUBE_SIDES + normals[:, None] / 2
    faces = np.arange(0, 24, 4)[:, None] + (0, 1, 2, 0, 2, 3)
    points = corners.reshape(-1, 3) * _sizes(size, 3)
    return Mesh(points, faces.reshape(-1, 3), normals.repeat(4, axis=0), np.tile(_SQUARE, (6, 1)), name="cube")


def plane(size: float | Vector = 2.0, *, divisions: int = 1) -> Mesh:
    """A rectangle at z = 0 that faces up, of `size` (one number, or (x, y)), in `divisions` squares along each side."""
    side = checks.named("divisions", checks.whole(1), divisions) + 1
    return surface(np.zeros((side, side)), size).replace(name="plane")


def grid(size: float | Vector = 2.0, *, divisions: int | tuple[int, int] = 10) -> Mesh:
    """Lines at z = 0 that cut a rectangle of `size` into `divisions` cells along each side. Either may be (x, y)."""
    counts = divisions if isinstance(divisions, tuple | list) and len(divisions) == 2 else (divisions, divisions)
    x, y = (
        np.linspace(-side / 2, side / 2, checks.named("divisions", checks.whole(1), count) + 1)
        for side, count in zip(_sizes(size, 2), counts, strict=True)
    )
    points = np.concatenate([_rows(x[:, None], y[[0, -1]], 0), _rows(x[[0, -1]], y[:, None], 0)])
    return Mesh(points, segments=np.arange(len(points)).reshape(-1, 2), name="grid")


def surface(heights: ArrayLike, size: float | Vector | None = None) -> Mesh:
    """A smooth sheet with z = `heights[row, column]`, laid out like a map or an image: row 0 is at the +Y edge.

    `size` is its extent: (x, y), or one number for both. By default, neighbouring points are 1 apart.
    """
    z = np.asarray(heights)
    if z.ndim != 2 or min(z.shape) < 2 or z.dtype.kind not in "buif":
        raise ValueError(f"heights must be numbers in at least 2 rows and 2 columns, not {z.dtype} {z.shape}")
    if np.ma.is_masked(heights):  # as a map with holes is; the values under the mask mean nothing
        raise ValueError("heights has masked values: give them a height with its method filled")
    if len(bad := np.argwhere(~np.isfinite(z))):
        raise ValueError(f"heights{bad[0].tolist()} is {z[tuple(bad[0])]}: values must be finite")
    z = z[::-1].astype(np.float64)
    rows, columns = z.shape
    width, depth = (columns - 1, rows - 1) if size is None else _sizes(size, 2)
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    slope_y, slope_x = np.gradient(z, depth / (rows - 1), width / (columns - 1))
    points, normals = _rows((u - 0.5) * width, (v - 0.5) * depth, z), unit(_rows(-slope_x, -slope_y, 1))
    return Mesh(points, grid_faces(rows, columns), normals, _rows(u, v), name="surface")


def sphere(radius: float = 1.0, *, segments: int = 48, rings: int = 24) -> Mesh:
    """A ball of `segments` slices and `rings` bands from pole to pole. A map of the globe wraps it."""
    radius, rings = checks.named("radius", checks.positive, radius), checks.named("rings", checks.whole(2), rings)
    down, out = circle(2 * rings)[: rings + 1].T
    normals = _rows(out, -down)
    return _lathe("sphere", radius * normals, normals, segments)


def cylinder(radius: float = 1.0, height: float = 2.0, *, segments: int = 48, caps: bool = True) -> Mesh:
    """A cylinder round the Z axis. The texture wraps its side once, and lies flat on each cap."""
    radius, top = checks.named("radius", checks.positive, radius), checks.named("height", checks.positive, height) / 2
    side = _lathe("cylinder", np.array([(radius, -top), (radius, top)]), np.array([(1.0, 0.0)] * 2), segments)
    return _capped(side, radius, (-top, top), segments) if checks.named("caps", checks.flag, caps) else side


def cone(radius: float = 1.0, height: float = 2.0, *, segments: int = 48, rings: int = 12, caps: bool = True) -> Mesh:
    """A cone round the Z axis with its tip up, in `rings` bands that keep light and texture even towards the tip."""
    radius, top = checks.named("radius", checks.positive, radius), checks.named("height", checks.positive, height) / 2
    outline = np.linspace((radius, -top), (0, top), checks.named("rings", checks.whole(1), rings) + 1)
    side = _lathe("cone", outline, unit([(2 * top, radius)] * len(outline)), segments)
    return _capped(side, radius, (-top,), segments) if checks.named("caps", checks.flag, caps) else side


def torus(radius: float = 0.75, tube: float | None = None, *, segments: int = 48, sides: int = 24) -> Mesh:
    """A ring round the Z axis, of `radius` to the middle of its tube. The tube's own radius is a third of that."""
    radius = checks.named("radius", checks.positive, radius)
    tube = radius / 3 if tube is None else checks.named("tube", checks.between(0, radius, ends=False), tube)
    normals = -circle(checks.named("sides", _AROUND, sides))
    return _lathe("torus", tube * normals + (radius, 0), normals, segments)


def _sizes(size: float | Vector, count: int) -> tuple[float, ...]:
    def check(value: float | Vector) -> tuple[float, ...]:
        return tuple(map(checks.positive, checks.one_or_each(value, count)))

    return checks.named("size", check, size)


def _rows(*columns: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=-1).reshape(-1, len(columns))


def circle(steps: int) -> Floats:
    """Return (cos, sin) at `steps` + 1 angles round a circle. Rounding makes seams and poles close exactly."""
    angles = np.linspace(0, 2 * np.pi, steps + 1)
    return _rows(np.cos(angles), np.sin(angles)).round(15)


def grid_faces(rows: int, columns: int) -> Ints:
    """Return two faces for each cell of a grid of points, its front seen with columns rightwards and rows upwards."""
    lower_left = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
    cells: Ints = np.add.outer(lower_left, [0, 1, columns + 1, 0, columns + 1, columns])
    return cells.reshape(-1, 3)


def _lathe(name: str, outline: Floats, normals: Floats, segments: int) -> Mesh:
    """Turn an outline of (distance from the axis, z) round Z. The seam is at +Y, behind a default camera's view."""
    segments = checks.named("segments", _AROUND, segments)
    on_axis = outline[:, :1] == 0
    faces = grid_faces(len(outline), segments + 1)
    faces = faces[on_axis[faces // (segments + 1), 0].sum(axis=1) < 2]
    cos, sin = circle(segments).T
    points = _rows(-outline[:, :1] * sin, outline[:, :1] * cos, outline[:, 1:])
    # Each point of a pole or tip serves one face, so it takes the normal and the u of that face's middle.
    u = (np.arange(segments + 1) + on_axis * np.sign(outline[:, 1:]) * -0.5).clip(0, segments) / segments
    turned = _rows(-normals[:, :1] * np.sin(2 * np.pi * u), normals[:, :1] * np.cos(2 * np.pi * u), normals[:, 1:])
    return Mesh(points, faces, turned, _rows(u, np.linspace(0, 1, len(outline))[:, None]), name=name)


def _capped(side: Mesh, radius: float, levels: tuple[float, ...], segments: int) -> Mesh:
    """Close a lathed mesh with a disc at each of `levels`, facing away from z = 0."""
    cos, sin = np.concatenate([circle(segments)[:-1], [(0, 0)]]).T
    fan = np.column_stack([np.full(segments, segments), np.arange(segments), np.arange(1, segments + 1) % segments])
    parts: list[tuple[ArrayLike | None, ...]] = [(side.points, side.faces, side.normals, side.uvs)]
    for count, z in enumerate(levels):
        up, first = 1 if z > 0 else -1, len(side.points) + count * len(cos)
        points, normals = _rows(-radius * sin, radius * cos, z), np.tile((0, 0, up), (len(cos), 1))
        parts.append((points, first + fan[:, ::up], normals, _rows(1 - sin, 1 + up * cos) / 2))
    return Mesh(*map(np.concatenate, zip(*parts, strict=True)), name=side.name)
