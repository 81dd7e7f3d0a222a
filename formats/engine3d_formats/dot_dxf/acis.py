"""ACIS solids, regions and surfaces whose faces are all flat. Curved ones would need a CAD kernel."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from ezdxf.acis import entities as acis
from ezdxf.acis.const import Tags
from ezdxf.acis.sab import SabDataLoader
from ezdxf.acis.sat import SatDataLoader
from ezdxf.entities.acis import Body
from ezdxf.math import Vec3

from engine3d_formats.dot_dxf.sketch import Pen
from engine3d_formats.polygons import area_vector, ear_clip

# Where faces meet only within a tolerance, these stand in. Each starts with the fields of its plain kind.
_TOLERANT = {"tvertex-vertex": "vertex", "tedge-edge": "edge", "tcoedge-coedge": "coedge"}
_UNSHOWN = {
    "wire": "wires",
    "color-adesk-attrib": "own colours of faces",
    "truecolor-adesk-attrib": "own colours of faces",
}


class _Curved(Exception):
    pass


class _BinaryFields(SabDataLoader):
    def read_transform(self) -> list[float]:
        """Also read a transform as AutoCAD writes it: three axes, an origin and a scale. ezdxf knows only text."""
        if self.data[self.index].tag != Tags.DIRECTION_VEC:
            return super().read_transform()
        return _scaled([part for _ in range(4) for part in self.read_vec3()], self.read_double())


class _TextFields(SatDataLoader):
    def read_int(self, skip_sat: int | None = None) -> int:
        """Also read the integers that later versions put before a vertex's and a coedge's last pointer."""
        return super().read_int(None if isinstance(self.data[self.index], str) else skip_sat)

    def read_transform(self) -> list[float]:
        """Read a transform with its scale, which ezdxf leaves out."""
        return _scaled(super().read_transform(), self.read_double())


def _scaled(rows: list[float], scale: float) -> list[float]:
    """Apply the scale to three axes that are followed by an origin, unless the writer has done so already."""
    if not np.isclose(abs(np.linalg.det(np.reshape(rows[:9], (3, 3)))), 1):
        return rows
    return [part * scale for part in rows[:9]] + rows[9:]


class _TextLoader(acis.SatLoader):
    def make_data_loader(self, data: list[Any]) -> SatDataLoader:
        return _TextFields(data, self.version)


class _BinaryLoader(acis.SabLoader):
    def make_data_loader(self, data: list[Any]) -> SabDataLoader:
        return _BinaryFields(data, self.version)


def draw_body(entity: Body, pen: Pen) -> Iterator[str]:
    """Draw all of a body's faces or none, and yield what to count as skipped."""
    try:
        loader = _BinaryLoader(entity.sab) if entity.has_binary_data else _TextLoader(entity.sat)
        for record in loader.records:
            record.name = _TOLERANT.get(record.name, record.name)
        loader.load_entities()  # type: ignore[no-untyped-call]
        polygons = [polygon for body in loader.bodies() for polygon in _polygons(body)]
    except _Curved:
        yield f"curved {entity.dxftype()}"
        return
    except Exception:  # ezdxf knows only part of ACIS, and fails on the rest in many ways
        polygons = []
    if not polygons:
        yield f"unreadable {entity.dxftype()}"
        return
    for polygon in polygons:
        pen.polygon(polygon)
    kinds = {record.name for record in loader.records}
    yield from dict.fromkeys(f"{what} in {entity.dxftype()}" for kind, what in _UNSHOWN.items() if kind in kinds)


def _polygons(body: acis.Body) -> Iterator[list[Vec3]]:
    for lump in _chain(body.lump, "next_lump"):
        for shell in _chain(lump.shell, "next_shell"):
            if not shell.subshell.is_none:
                raise ValueError("some faces are in a subshell")
            for face in _chain(shell.face, "next_face"):
                if face.surface.type != "plane-surface":
                    raise _Curved
                loops = [_corners(loop, body.transform) for loop in _chain(face.loop, "next_loop")]
                yield from loops if len(loops) == 1 else _around_holes(loops)


def _corners(loop: acis.Loop, transform: acis.Transform) -> list[Vec3]:
    corners = []
    for side in _chain(loop.coedge, "next_coedge"):
        if side.edge.curve.type != "straight-curve":
            raise _Curved
        corners.append((side.edge.end_vertex if side.sense else side.edge.start_vertex).point.location)
    return corners if transform.is_none else list(transform.matrix.transform_vertices(corners))


def _around_holes(loops: list[list[Vec3]]) -> list[list[Vec3]]:
    rings = [np.array([corner.xyz for corner in loop]) for loop in loops]
    rings.sort(key=lambda ring: -float(np.linalg.norm(area_vector(ring))))
    return [Vec3.list(triangle) for triangle in np.concatenate(rings)[ear_clip(rings)].tolist()]


def _chain(item: Any, link: str) -> Iterator[Any]:
    """Walk a linked list, which may be a ring."""
    seen = set()
    while not item.is_none and id(item) not in seen:
        seen.add(id(item))
        yield item
        item = getattr(item, link)
