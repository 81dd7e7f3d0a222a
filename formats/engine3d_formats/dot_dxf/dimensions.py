"""The lines, arrows and text that a dimension consists of."""

from collections.abc import Iterable, Iterator
from typing import Any

from ezdxf.entities.dimension import Dimension
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.entities.leader import Leader
from ezdxf.math import NULLVEC, Matrix44

from engine3d_formats.dot_dxf.planes import plane_of, world_from_plane

_POINTS_IN_THE_WORLD = ("defpoint", "defpoint2", "defpoint3", "defpoint4")  # its others are in its own plane


def parts_of_dimension(dimension: Dimension) -> Iterable[DXFGraphic]:
    """Return what its block holds. Where a program stored none, ezdxf lays one out."""
    if dimension.get_geometry_block():
        dimension.dxf.extrusion = plane_of(dimension).uz
        return dimension.virtual_entities()
    return _laid_out(dimension)


def settle_style(entity: Dimension | Leader) -> None:
    """See that an entity's dimension style exists. One that sets nothing takes the variables of the file's header."""
    drawing: Any = entity.doc
    if entity.dxf.dimstyle not in drawing.dimstyles:
        entity.dxf.dimstyle = "Standard"
    style = drawing.dimstyles.get(entity.dxf.dimstyle).dxf
    if not any(name.startswith("dim") for name in vars(style)):
        for variable in drawing.header.varnames():
            if variable.startswith("$DIM") and style.is_supported(name := variable[1:].lower()):
                vars(style)[name] = drawing.header[variable]


def _laid_out(original: Dimension) -> Iterator[DXFGraphic]:
    """ezdxf lays a dimension out in the XY plane, so it is given a copy that lies there."""
    flat, plane = original.copy(), plane_of(original)
    fields = flat.dxf
    for name in filter(fields.hasattr, _POINTS_IN_THE_WORLD):
        fields.set(name, plane.from_wcs(fields.get(name)))
    world_from_flat: Matrix44 = world_from_plane(plane, fields.get("defpoint", NULLVEC).z)
    if flat.dimtype == Dimension.ALIGNED:
        fields.angle = (fields.defpoint3 - fields.defpoint2).angle_deg
    if not fields.get("oblique_angle"):  # in a file, 0 stands for square to the dimension line
        fields.discard("oblique_angle")
    if not fields.get("text_rotation"):
        fields.discard("text_rotation")
    settle_style(flat)
    style = flat.override()
    if fields.dimtype & Dimension.USER_LOCATION_OVERRIDE and fields.hasattr("text_midpoint"):
        style.set_location(fields.text_midpoint)
    style.render()
    return (part.transform(world_from_flat) for part in flat.get_geometry_block() or ())
