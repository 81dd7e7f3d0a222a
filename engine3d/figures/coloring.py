"""Values on a mesh, as colours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine3d import checks
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Floats, ranges
from engine3d.primitives.rings import Swept
from engine3d.scene.color_map import SMOOTH, ColorMap, as_values
from engine3d.scene.material import Material
from engine3d.scene.mesh import Mesh
from engine3d.scene.objects import TAKES_NO_SHADOW
from engine3d.scene.overlays import ColorBar
from engine3d.scene.texture import Texture
from engine3d.scene.world import TWorld

_PLACES = checks.one_of("point", "face", "segment")
_TEXELS, _BEYOND = 1024, 128  # for the bands and for each end: enough for a program that filters the texture
_SLACK = 0.05  # of a texel. It keeps a value on a band's border, or at a limit, on one side of it despite rounding
_FURTHEST = 100.0  # in ranges beyond the limits: float32 must still tell the bands apart beside such a value
_MOST_CUTS = 32  # in a line that crosses the whole range


def colored(
    mesh: Mesh,
    values: ArrayLike,
    color_map: ColorMap | str | Sequence[ColorLike] = "viridis",
    *,
    per: str = "point",
    title: str | None = "",
    **material: Any,
) -> TWorld:
    """Return a model of `mesh`, coloured by a value `per` "point", "face" or "segment", with a colour bar.

    Between points the values are interpolated, and not their colours. A tube takes a value for each point of its line,
    and arrows one each. `title` is the bar's; with None there is no bar. `material` has fields of a `Material`, such as
    `line_width`, or `unlit=True` for exactly the bar's colours.
    """
    checks.named("mesh", checks.instance_of(Mesh), mesh)
    numbers = _one_for_each(mesh, as_values(values).ravel(), checks.named("per", _PLACES, per))
    color_map = (color_map if isinstance(color_map, ColorMap) else ColorMap(color_map)).fitted(numbers)
    shares, model, name = color_map.shares(numbers), TWorld(name=mesh.name), mesh.name or "values"
    paint = Material(**material)
    # In these modes white light only dims a colour. The reflections and the tone curve of `pbr` would change it.
    if paint.mode is None and (paint.unlit or not paint.is_physical) and len(mesh.faces):
        paint.mode = "textmap_3d" if paint.unlit else "phong_mapping_3d"

    if len(mesh.faces):
        surface = mesh.replace(segments=(), segment_materials=None, face_materials=None, colors=None, face_colors=None)
        if per == "point":
            _add_textured(model, surface, shares, color_map, paint, name)
        else:
            colors = color_map.at(shares if per == "face" else np.full(len(mesh.faces), np.nan))
            model.add(surface.replace(face_colors=colors), material=paint, name=name)
    if len(mesh.segments):
        unknown = np.full(len(mesh.segments), np.nan)
        ends = shares[mesh.segments] if per == "point" else np.tile(unknown if per == "face" else shares, (2, 1)).T
        model.add(_lines(mesh, ends, color_map), material=paint.replace(unlit=True, mode=None), name=name)
    if not len(model.objects):
        model.add(mesh.replace(colors=color_map.at(shares)), material=paint, name=name)
    for obj in model.objects:  # a shadow would pass for another value
        obj.attributes = TAKES_NO_SHADOW
    if title is not None:
        model.add(ColorBar(color_map, title, parent=model.objects[0], name="color bar"))
    return model


def _one_for_each(mesh: Mesh, values: Floats, per: str) -> Floats:
    counts = {"point": len(mesh.points), "face": len(mesh.faces), "segment": len(mesh.segments)}
    if isinstance(mesh, Swept) and per == "point" and len(values) != counts[per]:
        if len(values) != mesh.source_count:
            raise ValueError(
                f"there are {len(values)} values, but {mesh.name} was made from {mesh.source_count} points"
            )
        return values[mesh.sources]
    if len(values) != counts[per] or (per != "point" and not len(values)):
        fitting = "".join(f'; give per="{each}"?' for each, count in counts.items() if count == len(values) > 0)
        raise ValueError(f"there are {len(values)} values for {counts[per]} {per}s{fitting}")
    return values


def _add_textured(model: TWorld, mesh: Mesh, shares: Floats, color_map: ColorMap, paint: Material, name: str) -> None:
    """The values become u in an unfiltered texture of the map, whose ends are for what is beyond the limits."""
    under, *bands, over, missing = color_map.palette
    texels = np.repeat(bands, -(-_TEXELS // len(bands)), axis=0)
    row = np.vstack([[under] * _BEYOND, texels, [over] * _BEYOND])
    texture = Texture(row[None], filter="nearest", wrap="clamp", name="color map")
    places = np.nan_to_num(shares).clip(-_FURTHEST, 1 + _FURTHEST) * len(texels)
    inside = np.minimum(places + _SLACK, len(texels) - _SLACK)
    places = np.select([shares < 0, shares > 1], [places - _SLACK, places + _SLACK], inside)
    uvs = np.column_stack([(_BEYOND + places) / len(row), np.full(len(places), 0.5)])
    materials, slots = [paint.replace(texture=texture)], None
    if (is_missing := np.isnan(shares)[mesh.faces].any(axis=1)).any():
        materials, slots = [*materials, paint.replace(color=missing)], is_missing.astype(np.int32)
    model.add(mesh.replace(uvs=uvs, tangents=None, face_materials=slots), materials=materials, name=name)


def _lines(mesh: Mesh, ends: Floats, color_map: ColorMap) -> Mesh:
    """Lines show no texture, so they are cut where the (s, 2) shares at their ends cross a band's border.

    A smooth map is cut in fewer places, and its colours are blended between those.
    """
    ends = np.where(np.isnan(ends).any(axis=1, keepdims=True), np.nan, ends.clip(-_FURTHEST, 1 + _FURTHEST))
    is_falling = ends[:, :1] > ends[:, 1:]
    segments, (low, high) = np.where(is_falling, mesh.segments[:, ::-1], mesh.segments), np.sort(ends).T
    steps = len(color_map.colors)
    borders = np.linspace(0, 1, 1 + (steps if steps < SMOOTH else _MOST_CUTS))
    first = np.searchsorted(borders, low, "right")
    cuts = (np.searchsorted(borders, high) - first).clip(0) * (mesh.rig is None)  # a rig has no rows for new points

    rows = np.arange(len(segments)).repeat(cuts + 1)
    pieces = ranges(0, cuts + 1)
    between = borders[(first[rows, None] + pieces[:, None] + (-1, 0)).clip(0, len(borders) - 1)]
    is_end = np.column_stack([pieces == 0, pieces == cuts[rows]])
    shares = np.where(is_end, np.column_stack([low, high])[rows], between)
    along = np.where(is_end, (0, 1), (shares - low[rows, None]) / np.where(high > low, high - low, 1)[rows, None])
    start, end = (mesh.points[corner[rows], None] for corner in segments.T)
    just_inside = shares + (shares[:, ::-1] - shares) * 1e-4
    return Mesh(
        (start + (end - start) * along[..., None]).reshape(-1, 3),
        colors=color_map.at(just_inside.ravel()),
        segments=np.arange(2 * len(rows)).reshape(-1, 2),
        rig=mesh.rig and mesh.rig.picked(segments.ravel()),
        name=mesh.name,
    )
