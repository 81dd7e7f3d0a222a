"""Small DXF drawings for the tests, made with ezdxf."""

import ezdxf

from support.exchange import loaded

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


class Sheet:
    """A drawing in the making: `doc`, its model `space`, and `read()` for the world that it loads as."""

    def __init__(self, folder, version="R2010"):
        self.doc, self.path = ezdxf.new(version), folder / "drawing.dxf"
        self.space = self.doc.modelspace()
        self.remarks = ""

    def block(self, name, base=(0, 0, 0), **face):
        """Define a block that holds one triangle with those attributes."""
        block = self.doc.blocks.new(name, base)
        block.add_3dface(CORNERS, dxfattribs=face)
        return block

    def read(self, fmt="asc", **options):
        self.doc.saveas(self.path, fmt=fmt)
        world, self.remarks = loaded(self.path, **options)
        return world


def bare_dxf(*entities):
    """Return a file with no header or tables. Each entity is its codes and values, separated by spaces."""
    return "\n".join(f"0 SECTION 2 ENTITIES {' '.join(entities)} 0 ENDSEC 0 EOF".split()) + "\n"


def square(low, high):
    return [(low, low), (high, low), (high, high), (low, high)]


def fill(space, outline, color=256, **fields):
    """Add a solid hatch."""
    hatch = space.add_hatch(color, dxfattribs=fields)
    hatch.paths.add_polyline_path(outline)
    return hatch
