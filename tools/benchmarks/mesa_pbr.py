"""The `pbr` mode's shading in GLSL, for Mesa's llvmpipe, with the advantages that `mesa.py` gives it.

Every texture is RGBA bytes, and colours are decoded in the shader: llvmpipe is no quicker with sRGB or floats.
"""

from pathlib import Path

import mesa_environment
import moderngl
import numpy as np
import pbr_assets
import scenes
from mesa import Mesa, view_projection

from engine3d.maths.srgb import linear_from_srgb

FILTERS = ("anisotropic", "own-taps", "trilinear")
"""llvmpipe's own anisotropy of 8; up to 8 trilinear taps taken by the shader; and one such tap."""


class MesaPbr(Mesa):
    """`maps` has each part's. With `antialias` it takes four samples, the most that llvmpipe has."""

    def __init__(
        self, scene: scenes.Scene, maps: list[dict[str, np.ndarray]], panorama: np.ndarray, filter: str, antialias: bool
    ) -> None:
        super().__init__(scene)
        self.canvas = self.gl.simple_framebuffer(scene.size, samples=4) if antialias else self.target
        self.environment, constants = mesa_environment.prepared(self.gl, panorama)
        head = (
            f"#version 330\n#define OWN_TAPS {int(filter == 'own-taps')}\n{constants}"
            f"const float SUN_RADIANCE = {pbr_assets.SUN_RADIANCE}, MAP_SIZE = {pbr_assets.MAP_SIZE}.0;\n"
            f"const vec3 TO_LIGHT = vec3({', '.join(map(str, scenes.TO_LIGHT))});\n"
        )
        vertex, fragment = (head + Path(__file__).with_name(name).read_text() for name in ("pbr.vert", "pbr.frag"))
        self.program = self.gl.program(vertex_shader=vertex, fragment_shader=fragment)
        for unit, sampler in enumerate(["environment", *(f"{name}_map" for name in maps[0])]):
            self.program[sampler].value = unit
        self.environment.use(0)
        self.arrays = [self._array_with_tangents(part) for part in scene.parts]
        self.textures = [[self._mipmapped(image, filter) for image in each.values()] for each in maps]

    def _array_with_tangents(self, part: scenes.Part) -> moderngl.VertexArray:
        vertices = self.gl.buffer(np.hstack([part.points, part.normals, pbr_assets.tangents(part), part.uvs]))
        inputs = [
            (vertices, "3f 3f 4f 2f", "point", "normal", "tangent", "uv"),
            (self.gl.buffer(part.positions.astype("f4")), "3f/i", "position"),
        ]
        return self.gl.vertex_array(self.program, inputs, self.gl.buffer(part.faces))

    def _mipmapped(self, image: np.ndarray, filter: str) -> moderngl.Texture:
        opaque = np.dstack([image[::-1], np.full(image.shape[:2], 255, "u1")])
        texture = self.gl.texture(image.shape[1::-1], 4, opaque.tobytes())
        texture.build_mipmaps()
        texture.anisotropy = 8 if filter == "anisotropic" else 1
        return texture

    def render(self, frame: int) -> np.ndarray:
        with self.gl:  # several contexts take turns
            return super().render(frame)

    def draw(self, frame: int) -> None:
        self.canvas.use()
        self.canvas.clear(0, 0, 0, 1)
        self.program["camera"].write(view_projection(self.scene, frame).T.astype("f4").tobytes())
        self.program["eye"].value = self.scene.eye(frame)
        # The last parts are the nearest, and what they hide is then not shaded.
        for part, array, textures in reversed(list(zip(self.scene.parts, self.arrays, self.textures, strict=True))):
            self.program["color"].value = tuple(linear_from_srgb(part.color))
            for unit, texture in enumerate(textures, start=1):
                texture.use(unit)
            array.render(instances=len(part.positions))
        if self.canvas is not self.target:
            self.gl.copy_framebuffer(self.target, self.canvas)
