"""A small world in which every field that 3DT gives a default has another value."""

import numpy as np

from engine3d import (
    CASTS_NO_SHADOW,
    TAKES_NO_SHADOW,
    DirectionalLight,
    Environment,
    Ground,
    Material,
    Mesh,
    PointLight,
    SpotLight,
    Texture,
    TWorld,
)

# Two pixels, each of three mantissas in 256ths and an exponent above 128.
RADIANCE = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + bytes([128, 64, 32, 129, 128, 128, 128, 136])
_MAPS = [
    *("metallic_roughness", "normal", "bump", "occlusion", "emissive", "reflectance", "reflectance_color"),
    *("clearcoat", "clearcoat_roughness", "clearcoat_normal", "sheen", "sheen_roughness", "transmission", "thickness"),
]


def world_with_every_light_feature():
    lying = {"wrap": ("clamp", "mirror"), "uv_set": 1, "offset": (0.25, -1), "rotation": 30, "scale": (2, -3)}
    tiles = Texture(np.arange(0, 240, 10).reshape(2, 3, 4), name="tiles", **lying)
    lacquer = Material(
        texture=tiles,
        alpha_cutoff=0.4,
        metallic=0.25,
        roughness=0.5,
        maps={name: Texture(tiles, strength=index / 4) for index, name in enumerate(_MAPS)} | {"emissive": tiles},
        unlit=True,
        emissive_strength=3,
        ior=1.33,
        reflectance=0.75,
        reflectance_color=(2, 1, 0.5),
        clearcoat=0.6,
        clearcoat_roughness=0.1,
        sheen=(0.1, 0.2, 0.3),
        sheen_roughness=0.7,
        transmission=0.8,
        thickness=1.5,
        attenuation_color=(0.9, 0.8, 0.7),
        attenuation_distance=4,
    )
    leaf = Mesh(
        np.eye(3),
        [(0, 1, 2)],
        alphas=[0, 0.5, 1],
        second_uvs=[(0, 0), (1, 0), (0, 2)],
        tangents=[(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, -1)],
    )
    world = TWorld(
        environment=Environment(np.arange(24).reshape(2, 4, 3) * 1.1, intensity=2, rotation=90),
        background=Environment(RADIANCE, blur=0.5),
        ground=Ground(-1, opacity=0.25),
        exposure=1.5,
        tone_curve="none",
        lights=[
            DirectionalLight((1, 2, -3), shadows=True, softness=2),
            PointLight((1, -2, 3), shadows=True, softness=3, inverse_square=True),
            SpotLight((0, -3, 3), shadows=True, softness=4, inverse_square=True),
        ],
    )
    world.add(leaf, name="caster", material=lacquer, attributes=TAKES_NO_SHADOW)
    world.add(leaf, name="taker", material=Material(metallic=1), attributes=CASTS_NO_SHADOW)
    return world
