"""The benchmark scenes, drawn by engine3d."""

import numpy as np
import scenes

import engine3d


class Ours:
    """A scene as a world, with the same light and surface as the peers give it."""

    def __init__(self, scene: scenes.Scene) -> None:
        self.scene = scene
        sun = engine3d.DirectionalLight(direction=tuple(-scenes.TO_LIGHT), intensity=scenes.DIFFUSE)
        self.world = engine3d.TWorld(ambient=scenes.AMBIENT, background="black", lights=[sun])
        for part in scene.parts:
            mesh = engine3d.Mesh(part.points, part.faces, normals=part.normals, uvs=part.uvs)
            material = engine3d.Material(
                color=part.color,
                specular=scenes.SPECULAR / scenes.DIFFUSE,
                shininess=scenes.SHININESS,
                texture=part.texture,
                two_sided=False,
            )
            for position in part.positions:
                self.world.add(mesh, material=material, mode=scene.mode, position=tuple(position))

    def camera(self, frame: int) -> engine3d.TCamera:
        scene = self.scene
        return engine3d.TCamera(position=scene.eye(frame), target=scene.target, fov=scenes.FOV, size=scene.size)

    def render(self, frame: int) -> np.ndarray:
        return self.camera(frame).render(self.world, frame).color
