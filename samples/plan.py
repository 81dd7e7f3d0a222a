"""Draft a floor plan with ezdxf, and draw it on paper and on a dark ground."""

import ezdxf
from ezdxf.enums import TextEntityAlignment

import engine3d

drawing = ezdxf.new(setup=["linetypes"], units=ezdxf.units.M)
drawing.layers.add("walls", lineweight=50)
drawing.layers.add("axes", color=1, linetype="CENTER")
for name, color in ("doors", 150), ("floors", 8), ("furniture", 33), ("dimensions", 94), ("names", 7):
    drawing.layers.add(name, color=color)
drawing.header["$LTSCALE"] = 0.25
space = drawing.modelspace()


def box(left, low, right, high):
    return [(left, low), (right, low), (right, high), (left, high)]


rooms = {"Séjour": (0.3, 0.3, 5.4, 5.7), "Küche": (5.6, 2.6, 8.7, 5.7), "Ванная": (5.6, 0.3, 8.7, 2.4)}
walls = space.add_hatch(256, dxfattribs={"layer": "floors"})
walls.set_pattern_fill("ANSI31", color=256, scale=0.025)
for outline in box(0, 0, 9, 6), *(box(*room) for room in rooms.values()):
    walls.paths.add_polyline_path(outline)
    space.add_lwpolyline(outline, close=True, dxfattribs={"layer": "walls"})
tiles = space.add_hatch(dxfattribs={"layer": "floors"})
tiles.set_pattern_fill("NET", color=9, scale=0.1)
tiles.paths.add_polyline_path(box(*rooms["Ванная"]))

door = drawing.blocks.new("door")
door.add_wipeout([(0, -0.35), (0.9, 0.05)])
door.add_line((0, 0), (0, 0.9))
door.add_arc((0, 0), 0.9, 0, 90)
for place, angle in ((0.9, 0.3), 0), ((5.4, 0.9), 90), ((5.4, 3.4), 90):
    space.add_blockref("door", place, dxfattribs={"layer": "doors", "rotation": angle})

space.add_hatch(41, dxfattribs={"layer": "furniture"}).paths.add_edge_path().add_arc((2.2, 4.3), 0.7)
space.add_circle((2.2, 4.3), 0.7, dxfattribs={"layer": "furniture"})
space.add_lwpolyline([(5.7, 5.35), (8.35, 5.35), (8.35, 2.7)], dxfattribs={"layer": "furniture", "const_width": 0.5})
space.add_line((5.5, -0.4), (5.5, 6.5), dxfattribs={"layer": "axes"})

for name, (left, low, right, high) in rooms.items():
    text = rf"{{\H1.5x;{name}}}\P{(right - left) * (high - low):.1f} m²"
    label = space.add_mtext(text, dxfattribs={"layer": "names", "char_height": 0.16})
    label.set_location(((left + right) / 2, (low + high) / 2 - 0.1), attachment_point=5).set_bg_color("canvas")
space.add_text("GROUND FLOOR", height=0.3, dxfattribs={"layer": "names"}).set_placement(
    (0, 6.3), align=TextEntityAlignment.LEFT
)
style = {"dimtxt": 0.18, "dimtsz": 0.07, "dimexe": 0.1, "dimexo": 0.1, "dimgap": 0.06, "dimtad": 1, "dimlfac": 1}
for base, start, end, angle in (
    ((0, -0.7), (0, 0), (5.5, 0), 0),
    ((0, -0.7), (5.5, 0), (9, 0), 0),
    ((9.7, 0), (9, 0), (9, 6), 90),
):
    space.add_linear_dim(base, start, end, angle=angle, override=style, dxfattribs={"layer": "dimensions"}).render()
drawing.saveas("plan.dxf")

engine3d.render("plan.dxf", size=(900, 680)).save("plan.png")
engine3d.render("plan.dxf", size=(900, 680), background="#1e252e").save("plan_dark.png")
