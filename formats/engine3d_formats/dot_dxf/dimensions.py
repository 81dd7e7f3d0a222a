"""The lines, arrows and text that a dimension consists of."""

from collections.abc import Iterable, Iterator
from typing import Any

from ezdxf.entities.dimension import Dimension
from ezdxf.entities.dimstyleoverride import DimStyleOverride
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.entities.insert import Insert
from ezdxf.entities.leader import Leader
from ezdxf.math import NULLVEC, Z_AXIS, BoundingBox, Vec3, intersection_line_line_2d

from engine3d_formats.dot_dxf.colors import BY_BLOCK_FIELDS
from engine3d_formats.dot_dxf.planes import plane_of, world_from_plane

_POINTS_IN_THE_WORLD = ("defpoint", "defpoint2", "defpoint3", "defpoint4")  # its others are in its own plane
# Without a style, text and arrows are about 1 unit long. On a longer dimension than this they cannot be seen, and its
# bare lines would pass for a part of what it measures.
_LONGEST_WITHOUT_STYLE = 2000
_NOT_DECIMAL = (1, 3, 4, 5)  # scientific, engineering, architectural and fractional units


def parts_of_dimension(dimension: Dimension) -> Iterable[DXFGraphic | str]:
    """Return what its block holds, or where there is none what ezdxf lays out, and what to count as skipped."""
    fields = dimension.dxf
    fields.extrusion, fields.text_midpoint = plane_of(dimension).uz, fields.get("text_midpoint", NULLVEC)
    if block := dimension.get_geometry_block():
        offset, is_tilted = fields.get("insert", NULLVEC), fields.extrusion != Z_AXIS
        if not (offset or is_tilted):
            return block
        return inserted(block.name, dimension, offset + Z_AXIS * fields.text_midpoint.z * is_tilted, fields.extrusion)
    style, box = settled_style(dimension), BoundingBox(map(fields.get, filter(fields.hasattr, _POINTS_IN_THE_WORLD)))
    if style.get("dimtxt") is style.get("dimscale") is None and box.size.magnitude > _LONGEST_WITHOUT_STYLE:
        return ["DIMENSION with neither a block nor a size for its text"]
    return _laid_out(dimension.copy())


def inserted(
    name: str, owner: DXFEntity, place: Vec3, normal: Vec3, angle: float = 0.0, scale: float = 1.0
) -> list[Insert]:
    """Return an insert of a block for its owner to consist of; or none, if the owner lies in that very block."""
    drawing: Any = owner.doc
    if drawing.blocks[name].block_record_handle == owner.dxf.owner:
        return []
    fields = {"name": name, "insert": place, "extrusion": normal, "rotation": angle}
    return [Insert.new(dxfattribs=fields | BY_BLOCK_FIELDS, doc=drawing).set_scale(scale)]


def settled_style(entity: Dimension | Leader) -> DimStyleOverride:
    """Return an entity's dimension style. One that is missing or sets nothing takes the header's variables."""
    drawing: Any = entity.doc
    if entity.dxf.dimstyle not in drawing.dimstyles:
        entity.dxf.dimstyle = "Standard"
    style = drawing.dimstyles.get(entity.dxf.dimstyle).dxf
    if not any(name.startswith("dim") for name in vars(style)):
        for variable in drawing.header.varnames():
            if variable.startswith("$DIM") and style.is_supported(name := variable[1:].lower()):
                vars(style)[name] = drawing.header[variable]
    return entity.override()


def _laid_out(copy: Dimension) -> Iterator[DXFGraphic | str]:
    """ezdxf lays a dimension out in the XY plane, so it is moved there first."""
    fields, plane, style = copy.dxf, plane_of(copy), copy.override()
    for name in filter(fields.hasattr, _POINTS_IN_THE_WORLD):
        fields.set(name, plane.from_wcs(fields.get(name)))
    world_from_flat = world_from_plane(plane, fields.defpoint.z)
    if copy.dimtype == Dimension.ALIGNED:
        fields.angle = (fields.defpoint3 - fields.defpoint2).angle_deg
    elif copy.dimtype == Dimension.ANGULAR:
        _choose_quadrant(fields)
    elif copy.dimtype == Dimension.ANGULAR_3P:
        _choose_side(fields)
    for name in "oblique_angle", "text_rotation":  # in a file 0 means none, as it does for the rounding
        if not fields.get(name):
            fields.discard(name)
    style["dimrnd"] = style.get("dimrnd") or None
    if (suffix := style.get("dimpost")) and "<>" not in suffix:
        style["dimpost"] = f"<>{suffix}"
    if fields.dimtype & Dimension.USER_LOCATION_OVERRIDE and fields.text_midpoint:
        style.set_location(fields.text_midpoint)
    style.get_renderer().render(block := style.doc.blocks.new_anonymous_block("D"))
    yield from (part.transform(world_from_flat) for part in block)
    is_length = copy.dimtype not in (Dimension.ANGULAR, Dimension.ANGULAR_3P)
    if is_length and style.get("dimlunit") in _NOT_DECIMAL and "<>" in (fields.text or "<>"):
        yield "units of DIMENSION without a block (written as decimals)"


def _choose_side(fields: Any) -> None:
    """An angle is the one that its arc's point lies in. ezdxf goes counter-clockwise from the first leg regardless."""
    first, second, arc = ((fields.get(f"defpoint{end}") - fields.defpoint4).angle_deg for end in ("2", "3", ""))
    if (arc - first) % 360 > (second - first) % 360:
        fields.defpoint2, fields.defpoint3 = fields.defpoint3, fields.defpoint2


def _choose_quadrant(fields: Any) -> None:
    """Likewise for two lines, which make four angles. ezdxf goes from `defpoint` to `defpoint3`."""
    legs = [(fields.defpoint4.vec2, fields.defpoint.vec2), (fields.defpoint2.vec2, fields.defpoint3.vec2)]
    if (centre := intersection_line_line_2d(legs[0], legs[1])) is None:
        return
    arc, rays = fields.defpoint5.vec2 - centre, []
    for (start, end), other in zip(legs, legs[::-1], strict=True):
        along, across = (end - start).normalize(arc.magnitude), other[1] - other[0]
        along = along if across.det(along) * across.det(arc) >= 0 else -along
        near, far = sorted((start, end), key=along.dot)
        rays.append((near, far) if along.dot(far - centre) > 1e-9 * along.dot(along) else (far, centre + along))
    if (rays[0][1] - centre).det(rays[1][1] - centre) < 0:
        rays.reverse()
    (fields.defpoint4, fields.defpoint), (fields.defpoint2, fields.defpoint3) = rays
