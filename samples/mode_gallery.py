"""All the shading modes on one pair of shapes, labelled and saved as modes.png."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine3d import Material, TCamera, TWorld, primitives
from engine3d.shading import modes

TILE, CAPTION, COLUMNS, GROUND = 170, 26, 7, "#1b1f2a"

squares = np.indices((8, 8)).sum(axis=0).repeat(32, axis=0).repeat(32, axis=1) % 2
checks = np.where(squares[..., None], (1.0, 0.8, 0.45), (0.15, 0.35, 0.75))
plain = Material("#ffc46b", specular=0.8, shininess=40)
checked, chrome = plain.replace(color="white", texture=checks), plain.replace(color="white")
gold = plain.replace(metallic=1, roughness=0.25)
dots, balls = plain.replace(line_width=3), plain.replace(point_size=10)
materials = {"pbr": gold, "dots": dots, "cloud": balls, "environment": chrome, "map": checked, "": plain}

world = TWorld(background=GROUND)
world.add(primitives.cube((2.2, 2.2, 0.4)), position=(0, 0, -1))  # large faces, on which an affine texture warps
world.add(primitives.sphere(0.85, segments=14, rings=8))  # few corners, so that Gouraud differs from Phong
camera = TCamera.framing(world, azimuth=-35, elevation=32, fov=55, size=(TILE, TILE))

names = list(modes())
sheet = Image.new("RGB", (COLUMNS * TILE, -(-len(names) // COLUMNS) * (TILE + CAPTION) + 8), GROUND)
for place, name in enumerate(names):
    material = next(material for word, material in materials.items() if word in name)
    for shape in world.objects:
        shape.mode, shape.material = name, material
    left, top = place % COLUMNS * TILE, place // COLUMNS * (TILE + CAPTION)
    sheet.paste(camera.render(world, antialias=True).to_image(), (left, top))
    ImageDraw.Draw(sheet).text((left + TILE / 2, top + TILE), name, font=ImageFont.load_default(14), anchor="ma")
sheet.save("modes.png", optimize=True)
