"""The showpiece: a clockwork model of some planets."""

import itertools
from functools import partial
from pathlib import Path

import numpy as np

from engine3d import Gradient, Material, Mesh, T3DObject, TCamera, Texture, TPath, TWorld, primitives
from engine3d_tools.demos import paints

_LOOP = 360  # frames; everything turns a whole number of times in it


def orrery() -> TWorld:
    """A clockwork solar system: textures, mirrors, transparency and a hierarchy of keyframes."""
    world = TWorld(name="orrery", ambient=0.34, background=Gradient("#232c48", "#090b12"), frames=(0, _LOOP))
    works = _Works(world)
    works.stand()
    sun = Material(texture=paints.sun(), emissive=(0.06, 0.04, 0), mode="textmap_3d", name="sun")
    world.add(works.ball, name="sun", material=sun, position=(0, 0, 3.05), scale=0.92, path=_turning(1))

    slow, fast = partial(_turning, 1), partial(_turning, 3)
    saturn = works.planet(paints.giant("saturn", "#a8683a", "#e0b070", "#fbeecb"), 0.66, (3.3, 2.9), slow(40))
    works.planet(paints.giant("neptune", "#2450c8", "#3f8be8", "#a5dcff"), 0.52, (3.3, 2.3), slow(190))
    earth = works.planet(paints.earth(), 0.6, (1.95, 1.55), fast(-104))
    works.planet(paints.rock("mars", "#8c3016", "#eb9459"), 0.36, (1.7, 1.6), fast(12))

    dust = Material(texture=paints.rings(), emissive=0.12, name="rings")
    world.add(_annulus(0.85, 1.4), name="rings", material=dust, parent=saturn, rotation=(14, 16, 0))
    month = world.add(name="month", parent=earth, path=_turning(9, 60))
    moon = Material(texture=paints.rock("moon", "#77767a", "#efece6"), name="moon")
    world.add(works.ball, name="moon", material=moon, parent=month, position=(0.9, 0, 0), scale=0.15)
    world.add(primitives.torus(0.9, 0.014, sides=6), name="moon's track", material=works.brass, parent=earth)

    crane = world.add(name="crane", path=_turning(-1))
    world.cameras["tour"] = TCamera((6.5, -9.3, 5.6), (0, 0, 1.15), fov=36, parent=crane, name="tour")
    return world


class _Works:
    """Makes the mechanism from a few shared meshes."""

    def __init__(self, world: TWorld) -> None:
        self._world = world
        self.ball, self._rod = primitives.sphere(segments=36, rings=18), primitives.cylinder(1, 1, segments=20)
        self._gear = _gear(teeth=24)
        self._tiers = itertools.count()
        self.brass = Material(
            "#f5c15d", specular=0.7, shininess=50, environment=paints.room(), reflectivity=0.6, name="brass"
        )
        self._copper = self.brass.replace(color="#cf7340", name="copper")

    def stand(self) -> None:
        """Add the base, its dial and the central column."""
        world, disc = self._world, primitives.cylinder(1, 1, segments=96)
        wood = Material(texture=paints.wood(), specular=0.35, shininess=40, name="walnut")
        enamel = Material(texture=paints.dial(), specular=0.25, shininess=60, name="enamel")
        world.add(disc, name="base", material=wood, position=(0, 0, -0.27), scale=(3.72, 3.72, 0.5))
        world.add(disc, name="dial", material=enamel, position=(0, 0, 0), scale=(3.55, 3.55, 0.06))
        rim = primitives.torus(3.65, 0.09, segments=96, sides=8)
        world.add(rim, name="rim", material=self.brass)
        world.add(rim, name="foot", material=self.brass, position=(0, 0, -0.52), scale=(1.03, 1.03, 1.2))
        self._part("column", self._rod, None, position=(0, 0, 1.1), scale=(0.1, 0.1, 2.2))
        for place, angle in enumerate(np.radians([20, 140, 260])):
            spot = (1.52 * np.cos(angle), 1.52 * np.sin(angle), 0.11)
            pinion = world.add(self._gear, name=f"pinion {place + 1}", material=self._copper, path=_turning(-2))
            pinion.position, pinion.scale = spot, (0.5, 0.5, 0.12)
        self._part("great wheel", self._gear, None, position=(0, 0, 0.11), scale=(1.08, 1.08, 0.14), path=_turning(1))

    def planet(self, surface: Texture, radius: float, place: tuple[float, float], orbit: TPath) -> T3DObject:
        """Add a planet at (distance, height), on an arm above the last, and return the group that it spins in."""
        name, (distance, height), tier = Path(surface.name).stem, place, next(self._tiers)
        level, wheel = 0.3 + 0.2 * tier, 0.85 - 0.15 * tier
        arm = self._world.add(name=f"{name}'s orbit", position=(0, 0, level), path=orbit)
        metal = self.brass if tier % 2 else self._copper
        self._world.add(self._gear, name=f"{name}'s wheel", material=metal, parent=arm, scale=(wheel, wheel, 0.11))
        self._part(
            f"{name}'s arm",
            self._rod,
            arm,
            position=(distance / 2, 0, 0),
            rotation=(0, 90, 0),
            scale=(0.045, 0.045, distance),
        )
        self._part(f"{name}'s joint", self.ball, arm, position=(distance, 0, 0), scale=0.1)
        rise = height - level
        self._part(f"{name}'s post", self._rod, arm, position=(distance, 0, rise / 2), scale=(0.04, 0.04, rise))
        seat = self._world.add(name=f"{name}'s seat", parent=arm, position=(distance, 0, rise))
        self._world.add(
            self.ball,
            name=name,
            material=Material(texture=surface, specular=0.12, name=name),
            parent=seat,
            scale=radius,
            path=_turning(4),
        )
        return seat

    def _part(self, name: str, mesh: Mesh, parent: T3DObject | None, **fields: object) -> None:
        self._world.add(mesh, name=name, material=self.brass, parent=parent, **fields)


def _turning(turns: int, start: float = 0) -> TPath:
    path = TPath(interpolation="linear")
    return path.key(0, rotation=(0, 0, start)).key(_LOOP, rotation=(0, 0, start + 360 * turns))


def _gear(teeth: int) -> Mesh:
    """Return a cylinder of radius and height 1, with every other pair of its corners pulled in."""
    blank = primitives.cylinder(1, 1, segments=4 * teeth)
    corner = np.rint(np.arctan2(blank.points[:, 1], blank.points[:, 0]) / (2 * np.pi) * 4 * teeth)
    inward = np.where(corner % 4 < 2, 1.0, 0.88)
    points = blank.points * np.column_stack([inward, inward, np.ones_like(inward)])
    return Mesh(points.astype(np.float32), blank.faces, crease_angle=20, name="gear")


def _annulus(inner: float, outer: float) -> Mesh:
    """Return a flat ring, with u running from its inner edge to its outer."""
    tube = primitives.cylinder(1, 1, segments=64, caps=False)
    across = tube.points[:, 2:] + 0.5
    return Mesh(
        tube.points * (1, 1, 0) * (inner + (outer - inner) * across), tube.faces, uvs=(0.01 + 0.98 * across) * (1, 0)
    )
