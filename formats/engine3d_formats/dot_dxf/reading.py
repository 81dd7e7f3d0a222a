"""A DXF file as a world."""

from collections import Counter

from engine3d import TWorld
from engine3d_formats.dot_dxf.blocks import Blocks
from engine3d_formats.dot_dxf.budget import Budget
from engine3d_formats.dot_dxf.bulk_reading import Run
from engine3d_formats.dot_dxf.document import open_drawing
from engine3d_formats.dot_dxf.objects import add_objects
from engine3d_formats.dot_dxf.units import METRES
from engine3d_formats.guard import refusing
from engine3d_formats.source import Source


def read(source: Source) -> TWorld:
    """Read the model space of a DXF file."""
    skipped: Counter[str] = Counter()
    drawing = open_drawing(source, skipped, budget := Budget(source))
    with refusing(source):
        blocks = Blocks(drawing, source, skipped, budget)
        world = TWorld(name=source.path.stem, unit=METRES.get(drawing.header.get("$INSUNITS", 0)))
        add_objects(blocks, world, source)
        on_paper = [entity for sheet in drawing.blocks if sheet.is_any_paperspace for entity in sheet]
        counts = (each.count() if isinstance(each, Run) else each.dxftype() != "VIEWPORT" for each in on_paper)
        skipped["entities in paper space"] += sum(counts)
    skipped = +skipped  # without the counts of 0
    if skipped and not world.objects:
        found = ", ".join(f"{kind} ({count})" for kind, count in skipped.most_common())
        raise source.error(f"holds no faces or lines that can be read, only {found}")
    for kind, count in skipped.most_common():
        source.report.count("skipped", kind, count)
    if not world.objects:
        source.report.note("the model space is empty")
    return world
