"""A block's entities, each handed to what draws it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from ezdxf.entities.acis import Body
from ezdxf.entities.dxfentity import DXFEntity, DXFTagStorage
from ezdxf.entities.insert import Insert
from ezdxf.entities.polyline import Polyline
from ezdxf.xclip import XClip

from engine3d import FormatError
from engine3d_formats.dot_dxf import composites, curves, dimensions, hatches, lettering, points, surfaces
from engine3d_formats.dot_dxf.acis import draw_body
from engine3d_formats.dot_dxf.bulk_reading import Run
from engine3d_formats.dot_dxf.clipping import window_of
from engine3d_formats.dot_dxf.colors import BY_BLOCK, BY_LAYER, Paint
from engine3d_formats.dot_dxf.layers import Layers
from engine3d_formats.dot_dxf.placements import Placement, attributes_as_insert
from engine3d_formats.dot_dxf.sketch import Pen, Properties, Sketch

_Skipped = str | Iterable[str] | None
# Each draws with the pen, and returns what it skipped, if anything.
_GEOMETRY: dict[str, Callable[[Any, Pen], _Skipped]] = {
    "3DFACE": surfaces.draw_3dface,
    "MESH": surfaces.draw_mesh,
    "SOLID": surfaces.draw_solid,
    "TRACE": surfaces.draw_solid,
    "LINE": curves.draw_line,
    "LWPOLYLINE": curves.draw_lwpolyline,
    "ARC": curves.draw_arc,
    "CIRCLE": curves.draw_circle,
    "ELLIPSE": curves.draw_ellipse,
    "SPLINE": curves.draw_spline,
    "HELIX": curves.draw_spline,
}
_ANNOTATIONS: dict[str, Callable[[Any, Pen], _Skipped]] = {
    "HATCH": hatches.draw_hatch,
    "MPOLYGON": hatches.draw_mpolygon,
    "WIPEOUT": hatches.draw_wipeout,
    "POINT": points.draw_point,
    **dict.fromkeys(lettering.KINDS, lettering.draw),
}
# Each returns the entities that one consists of, and what it skipped. Any other kind may have a stored picture.
_COMPOSITES: dict[str, Callable[[Any], Iterable[DXFEntity | str]]] = {
    "DIMENSION": dimensions.parts_of_dimension,
    "ARC_DIMENSION": dimensions.parts_of_dimension,
    "LARGE_RADIAL_DIMENSION": dimensions.parts_of_dimension,
    "LEADER": composites.parts_of_leader,
    "MLEADER": composites.parts_of_multileader,
    "MULTILEADER": composites.parts_of_multileader,
    "ACAD_TABLE": composites.parts_of_table,
    "MLINE": composites.parts_of_multiline,
}
_PEN_FIELDS = ("layer", "invisible", "color", "true_color", "transparency", "lineweight", "linetype", "ltscale")
_LEFT_TO_THE_LAYER, _LEFT_TO_THE_BLOCK = (Paint._make([by] * len(Paint._fields)) for by in (BY_LAYER, BY_BLOCK))


class Drafter:
    """Draws entities into a sketch, and gathers their inserts. What it cannot draw is counted in `skipped`."""

    def __init__(self, sketch: Sketch, layers: Layers, skipped: Counter[str]) -> None:
        self._sketch, self._layers, self._skipped = sketch, layers, skipped
        self.placements: list[Placement] = []
        self._pens: dict[tuple[Any, ...], Pen] = {}
        self._open_kinds: set[str] = set()

    def draw(self, entities: Iterable[DXFEntity], owner: Pen | None = None) -> None:
        """Draw entities. With an `owner`, they are the annotations that another entity consists of."""
        for entity in entities:
            try:
                left_out = self._draw(entity, owner) or ()
                self._skipped.update([left_out] if isinstance(left_out, str) else left_out)
                if vars(entity.dxf).get("material_handle", "0") != "0":
                    self._skipped["materials"] += 1
            except FormatError:
                raise
            except Exception:  # ezdxf loads values unchecked, so a bad one fails only when used
                self._skipped[f"damaged {entity.dxftype()[:60]}"] += 1

    def _draw(self, entity: DXFEntity, owner: Pen | None) -> _Skipped:
        if isinstance(entity, Run):
            return self._run(entity, owner)
        if not (self._sketch.annotates or entity.DXFTYPE in _GEOMETRY or isinstance(entity, Body | Insert | Polyline)):
            return entity.dxftype()[:60]
        pen = self.pen(vars(entity.dxf), owner)
        if draw := _GEOMETRY.get(entity.DXFTYPE):
            return draw(entity, pen)
        if isinstance(entity, Body):
            return draw_body(entity, pen)
        if isinstance(entity, Insert):
            return self._insert(entity, pen)
        if isinstance(entity, Polyline):
            return self._polyline(entity, pen, owner)
        if draw := _ANNOTATIONS.get(entity.DXFTYPE):
            return draw(entity, pen.but(annotation=True))
        if isinstance(entity, DXFTagStorage):  # ezdxf leaves even its layer and colour unread
            pen = self.pen(entity.graphic_properties(), owner)
        return self._composite(entity, pen)

    def _composite(self, entity: DXFEntity, pen: Pen) -> _Skipped:
        if (kind := entity.dxftype()[:60]) in self._open_kinds:  # as when a dimension is in its own block
            return f"{kind} within another"
        left_out: str | None = kind
        self._open_kinds.add(kind)
        try:
            for part in _COMPOSITES.get(kind, composites.parts_of_proxy)(entity):
                if isinstance(part, str):
                    self._skipped[part] += 1
                else:
                    pen.budget.take(records=1)  # any number of entities may name one large block
                    self.draw([part], pen)
                left_out = None
        finally:
            self._open_kinds.remove(kind)
        return left_out

    def _polyline(self, polyline: Polyline, pen: Pen, owner: Pen | None) -> _Skipped:
        if polyline.is_poly_face_mesh:
            return surfaces.draw_polyface(polyline, lambda face: self._pen_of_face(vars(polyline.dxf), face, owner))
        if polyline.is_polygon_mesh:
            surfaces.draw_polygon_mesh(polyline, pen)
            return None
        return curves.draw_polyline(polyline, pen)

    def _pen_of_face(self, own: dict[str, Any], face: dict[str, Any], owner: Pen | None) -> Pen:
        """A polyface on a frozen layer hides its faces on other layers too."""
        hiding = {"invisible": 1} if self.pen(own, owner).properties.layer.frozen else {}
        return self.pen(surfaces.look_of_face(own, face) | hiding, owner)

    def _run(self, run: Run, owner: Pen | None) -> _Skipped:
        looks, place = run.looks()
        pens = [self.pen(own, owner) if face is None else self._pen_of_face(own, face, owner) for own, face in looks]
        corners, sizes, hidden_sides, _ = run.shapes
        self._sketch.extend(corners, sizes, hidden_sides, np.array([pen.number for pen in pens])[place])
        has_material = np.array([face is None and own.get("material_handle", "0") != "0" for own, face in looks])
        return ["materials"] * int(has_material[place].sum())

    def _insert(self, insert: Insert, pen: Pen) -> Iterator[str]:
        block = insert.block() if insert.dxf.name else None
        if block is None:
            yield "INSERT of an undefined block"
        elif block.block is not None and block.block.is_xref and not len(block):
            yield "INSERT of another file"
        else:
            window = window_of(insert, pen)
            self.placements.append(Placement(insert, block, pen, window if self._sketch.annotates else None))
            if window and not self._sketch.annotates:
                yield "clipping of INSERT"
            elif window and _has_clipping_planes(insert):
                yield "front and back clipping planes of INSERT"
        if insert.attribs and insert.mcount > 1 and self._sketch.annotates:
            self.draw([attributes_as_insert(insert)], pen)
        else:
            self.draw(insert.attribs, pen)

    def pen(self, fields: dict[str, Any], owner: Pen | None = None) -> Pen:
        """Return the pen for an entity's fields."""
        key = (owner and owner.number, *map(fields.get, _PEN_FIELDS))
        if key not in self._pens:
            layer, scale = self._layers[fields.get("layer", "0")], fields.get("ltscale", 1.0)
            own = Properties(layer, self._layers.paint_of(fields), scale, bool(fields.get("invisible")))
            self._pens[key] = self._sketch.pen(_inherited(own, owner.properties) if owner else own)
        return self._pens[key]


def _has_clipping_planes(insert: Insert) -> bool:
    clip = XClip(insert).get_spatial_filter()
    return clip is not None and bool(clip.dxf.has_front_clipping_plane or clip.dxf.has_back_clipping_plane)


def _inherited(own: Properties, owner: Properties) -> Properties:
    """An owner is to its parts as an insert is to its block. On layer 0, it does not know its own layer yet."""
    of_owner = owner.paint if owner.layer.name == "0" else owner.paint.resolved(owner.layer.paint, _LEFT_TO_THE_BLOCK)
    return own._replace(
        layer=owner.layer if own.layer.name == "0" else own.layer,
        paint=own.paint.resolved(_LEFT_TO_THE_LAYER, of_owner),
        invisible=own.invisible or owner.invisible or owner.layer.frozen,
        annotation=True,
    )
