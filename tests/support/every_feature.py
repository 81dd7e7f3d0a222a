"""A small world that uses everything that version 1 of 3DT holds, with no field left at its default throughout."""

import io

import numpy as np
from PIL import Image

from engine3d import (
    INVISIBLE,
    TRANSPARENT,
    Z_BUFFER,
    DirectionalLight,
    Gradient,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    TCamera,
    Texture,
    TPath,
    TWorld,
)
from engine3d.animation.track import Track
from engine3d.scene.effect import Effect

TURN = (0.5, 0.5, -0.5, 0.5)  # exact on any machine, as a rotation made from angles would not be


def world_with_every_feature():
    Image.new("L", (8, 8), 128).save(jpeg := io.BytesIO(), "JPEG", optimize=True)
    tiles = Texture(np.arange(0, 240, 10).reshape(2, 3, 4), name="tiles", filter="nearest", wrap="mirror")
    paint = Material(
        (0.9, 0.5, 0.1),
        specular=0.4,
        specular_color=(1, 1, 0.5),
        shininess=12,
        emissive=(0, 0.1, 0),
        opacity=0.75,
        two_sided=False,
        texture=tiles,
        environment=Texture(jpeg.getvalue(), name="sky.jpg"),
        reflectivity=0.25,
        line_width=2.5,
        mode="phong_mapping_3d",
        params={"bands": 4, "ink": (0.1, 0.2, 0.3)},
        name="Färg\n色",
        missing_texture="LOST.GIF",
    )
    sail = Mesh(
        [(-1, 0, -1), (1, 0, -1), (1, 0.1, 1), (-1, 0, 1)],
        [(0, 1, 2), (0, 2, 3)],
        normals=[(0, -1, 0)] * 4,
        uvs=[(0, 0), (2, 0), (2, 2), (0, 2)],
        colors=np.linspace(0.5, 1, 12).reshape(4, 3),
        segments=[(1, 3)],
        face_materials=[0, 1],
        segment_materials=[1],
        crease_angle=25,
        name="sail",
    )
    world = TWorld(
        name="everything",
        ambient=(0.1, 0.2, 0.3),
        background=Gradient((0, 0, 1), (1, 1, 1), middle=(1, 0.5, 0), midpoint=0.3),
        backdrop=_backdrop(Texture(tiles, wrap="clamp")),
        lights=[],
        fps=24,
        frames=(-5, 40),
        unit=0.0254,
    )
    paths = _paths()
    placed = {"position": (0.1, 0.2, 0.3), "rotation": TURN, "scale": (-1, 2, 1), "pivot": (0, 0, -1)}
    first = world.add(sail, name="first", materials=[paint, Material()], attributes=Z_BUFFER | TRANSPARENT, **placed)
    group = first.parent = world.add(name="group", path=paths["object"], id=7)
    world.duplicate_obj(first, name="twin", mode="wire", path=paths["object"], path_offset=2.5, parent=None, id=7)
    world.add(Mesh(np.eye(3, dtype=np.float32), [(0, 1, 2)]), name="", attributes=INVISIBLE, id=9)

    linked = {"parent": group, "path": paths["aimed"], "path_offset": 1}
    lit = linked | {"color": (1, 0.9, 0.8), "intensity": 0.6, "visible": False}
    world.lights = [
        DirectionalLight((1, 2, -3), name="sun", **lit),
        PointLight((1, -2, 3), fade=(2, 9), name="bulb", **lit),
        SpotLight((0, -3, 3), (0, 1, 0), hotspot=20, falloff=50, fade=(1, 8), target_parent=first, name="spot", **lit),
    ]
    lens = {"roll": 5, "fov": 40, "size": (64, 48), "near": 0.1, "far": 99, "shift": (0.1, -0.1), "pixel_aspect": 1.25}
    world.cameras = {
        "main": TCamera((0, -6, 1), (0, 0, 0.5), target_parent=first, name="eye", **linked, **lens),
        "plan": TCamera((0, 0, 9), ortho_height=4, visibility="z_sort"),
    }
    world.add(sail, name="on a camera outside the world", parent=TCamera((0, -1, 0)))
    return world


def _backdrop(texture):
    return Effect(
        "torus",
        radius=200,
        height=150,
        ring_radius=900,
        ripple=0.2,
        ripple_length=500,
        blend_shape="planes",
        blend=0.25,
        texture=texture,
        fog=2000,
        fog_color=(0.2, 0.2, 0.3),
        grid=True,
        position=(0, 1, 0),
        rotation=TURN,
        scale=0.1,
    )


def _paths():
    shapes = [(0.1, -0.2, 0.3, 0.4, 0.5)] * 4
    moves = {
        "position": Track([0, 5, 7.5, 20], np.arange(12).reshape(4, 3) / 8, shapes, [0, 1, 2, 3], loop="cycle"),
        "rotation": Track([0, 10], [(1, 0, 0, 0)] * 2, turns=[(0, 0, 0), (0, 0, 2 * np.pi)], loop="repeat"),
        "scale": Track([0, 8], [(1, 1, 1), (1, 2, 1)], loop="ping_pong"),
        "visible": Track([0, 30], [[1], [0]], interpolations=[2, 2]),
    }
    aimed = TPath().key(0, target=(0, 0, 0), roll=0, fov=30, color=(1, 0, 0), intensity=1, hotspot=10, falloff=20)
    return {"object": TPath.from_tracks(moves), "aimed": aimed.key(12, target=(0, 0, 1), fov=60, visible=True)}
