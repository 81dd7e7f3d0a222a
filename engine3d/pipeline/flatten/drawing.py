"""What edges and the mode `hidden_line` make of an object's parts. The object and its materials stay as they are."""

from collections.abc import Iterator
from functools import lru_cache

from engine3d.modes.registry import Mode, find_mode
from engine3d.pipeline.flatten.pieces import INTERSECTIONS, PAPER_FACES, WINGED, Part
from engine3d.scene.edge_style import Edges
from engine3d.scene.ink import INK, PAPER
from engine3d.scene.material import Material

HIDDEN_LINE = "hidden_line"
_PAPER = Material(PAPER, two_sided=True)
_USUAL = Edges()


def with_edges(
    parts: list[tuple[Part, Mode]], material: Material, edges: Edges | None, is_drawing: bool
) -> Iterator[tuple[Part, Material, Mode]]:
    """Yield each part with the material that it is drawn in, and the edges of the faces among them.

    In a drawing, faces are of paper, and segments are in the edges' colour.
    """
    edges = _USUAL if edges is None else edges
    pen = _pen(edges, is_drawing, edges.width or 1.0)
    for part, mode in parts:
        if not is_drawing:
            yield part, material, mode
        elif part.kind != "faces":
            yield part, _pen(edges, is_drawing, max(material.line_width, edges.width), material.draw_order), mode
        elif material.opacity > 0:  # lines are hidden by depth, so the paper must be tested by it too
            yield PAPER_FACES, _PAPER, mode
            if edges:
                yield INTERSECTIONS, pen, mode
        if edges and part.kind == "faces" and material.opacity > 0:
            yield from ((Part(kind, False, edges.angle), pen, find_mode("wire")) for kind in WINGED)


@lru_cache(maxsize=64)
def _pen(edges: Edges, is_drawing: bool, width: float, draw_order: int = 0) -> Material:
    return Material(edges.color or (INK if is_drawing else "black"), line_width=width, draw_order=draw_order)
