"""The plainer entities that leaders, tables, multilines and other programs' own entities consist of."""

from collections.abc import Iterable, Iterator
from typing import Any

from ezdxf.entities.acad_table import AcadTableBlockContent
from ezdxf.entities.dxfentity import DXFEntity
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.entities.leader import Leader
from ezdxf.entities.mleader import MultiLeader
from ezdxf.entities.mline import MLine
from ezdxf.lldxf.const import BYBLOCK, MTEXT_TEXT_FRAME
from ezdxf.math import OCS, Z_AXIS, Vec3
from ezdxf.proxygraphic import ProxyGraphic, ProxyGraphicError
from ezdxf.render.mleader import RenderEngine

from engine3d_formats.dot_dxf.dimensions import inserted, settled_style
from engine3d_formats.dot_dxf.planes import world_from_plane


def parts_of_leader(leader: Leader) -> Iterator[DXFGraphic]:
    """Yield its lines and its arrow. ezdxf draws arrows in the XY plane, so it is given a copy that lies there."""
    flat, plane = leader.copy(), OCS(leader.dxf.normal_vector or Z_AXIS)
    corners = list(plane.points_from_wcs(Vec3.generate(leader.vertices)))
    flat.vertices = [corner - Z_AXIS * corners[0].z for corner in corners]
    flat.dxf.horizontal_direction = plane.from_wcs(leader.dxf.horizontal_direction)
    flat.dxf.block_color = BYBLOCK
    style, arrows = settled_style(flat), []
    color = style.get("dimclrd", BYBLOCK)
    if flat.dxf.has_arrowhead and (name := style.get("dimldrblk")) and name in style.doc.blocks:
        flat.dxf.has_arrowhead = 0  # ezdxf would copy all that the block holds
        size, angle = style.get("dimasz", 2.5) * (style.get("dimscale") or 1.0), (corners[0] - corners[1]).angle_deg
        arrows = inserted(name, leader, corners[0], plane.uz, angle, size)
    for part in flat.virtual_entities():
        if part.dxftype() == "SPLINE":  # which ezdxf leaves without a look
            part.update_dxf_attribs(leader.graphic_properties() | {"color": color})
        yield part.transform(world_from_plane(plane, corners[0].z))
    yield from arrows


def parts_of_multileader(leader: MultiLeader) -> Iterable[DXFGraphic]:
    """Return the picture that its program stored with it; or if there is none, what ezdxf lays out."""
    try:
        stored = list(parts_of_proxy(leader))
    except ProxyGraphicError:
        stored = []
    return stored or _MultiLeaderLayout(leader, leader.doc).run()  # type: ignore[arg-type]


class _MultiLeaderLayout(RenderEngine):
    def add_mtext_content(self) -> None:
        """ezdxf leaves out the frame, which lies at the landing's gap from the text."""
        super().add_mtext_content()
        if self.style.get("has_text_frame") and self.dxf_mtext_entity is not None:
            fields = self.dxf_mtext_entity.dxf
            fields.bg_fill = fields.get("bg_fill", 0) | MTEXT_TEXT_FRAME
            fields.box_fill_scale = 1 + self.context.landing_gap_size / fields.char_height

    @property
    def mtext_extents(self) -> tuple[float, float]:
        """An underline is as long as the text in our fonts, not in the system's. No use is made of the height."""
        from engine3d_formats.dot_dxf.lettering.mtext import width_of

        return 0.0 if self.dxf_mtext_entity is None else width_of(self.dxf_mtext_entity), 0.0


def parts_of_table(table: AcadTableBlockContent) -> Iterable[DXFGraphic]:
    """Return an insert of its block; or else its stored picture."""
    drawing: Any = table.doc
    if not (block := drawing.blocks.get(table.get_block_name())):
        return parts_of_proxy(table)
    plane = OCS(table.xtags.get_subclass("AcDbBlockReference").get_first_value(210, Z_AXIS))
    angle = plane.from_wcs(table.dxf.get("horizontal_direction", plane.ux)).angle_deg
    return inserted(block.name, table, table.get_insert_location(), plane.uz, angle)


def parts_of_multiline(multiline: MLine) -> Iterable[DXFGraphic]:
    """Return its lines, caps and fill."""
    return multiline.virtual_entities()


def parts_of_proxy(entity: DXFEntity) -> Iterable[DXFGraphic]:
    """Return the picture that is stored with an entity, for programs that do not know its kind."""
    return ProxyGraphic(entity.proxy_graphic, entity.doc).virtual_entities() if entity.proxy_graphic else ()
