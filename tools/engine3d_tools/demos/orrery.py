"""The showpiece: a clockwork model of some planets."""

import itertools
from functools import partial

import numpy as np

from engine3d import (
    DirectionalLight,
    Environment,
    Gradient,
    Ground,
    Material,
    Mesh,
    T3DObject,
    TCamera,
    TPath,
    TWorld,
    primitives,
)
from engine3d_tools.demos import paints

_PLINTH = 0.628
_LOOP = 360  # frames; everything turns a whole number of times in it


def orrery() -> TWorld:
    """A clockwork solar system: metal, glass, varnish and relief under a soft light, and a hierarchy of keyframes."""
    world = TWorld(name="orrery", background=Gradient("#27324a", "#8493ab"), frames=(0, _LOOP))
    world.environment, world.ground = Environment(paints.room(), intensity=4.4), Ground(-_PLINTH, opacity=0.5)
    world.lights = [DirectionalLight((0.8, 0.12, -1.25), color="#fff4e4", intensity=0.95, shadows=True, softness=3)]
    works = _Works(world)
    works.stand()
    gold = Material("#ffdc8f", metallic=1, roughness=0.1, maps={"normal": paints.hammered()}, name="sun")
    world.add(works.ball, name="sun", material=gold, position=(0, 0, 3.05), scale=0.92, path=_turning(1))

    glass = Material(roughness=0, transmission=1, thickness=1.2, name="neptune")
    glass.attenuation_color, glass.attenuation_distance = "#b5dcff", 1.4
    clouds = paints.giant("saturn", "#a8683a", "#e0b070", "#fbeecb")
    slow, fast = partial(_turning, 1), partial(_turning, 3)
    saturn = works.planet(
        Material(texture=clouds, roughness=0.6, clearcoat=1, name="saturn"), 0.66, (3.3, 2.85), slow(187)
    )
    works.planet(glass, 0.66, (3.0, 1.5), slow(-102))
    earth = works.planet(Material(texture=paints.earth(), roughness=0.35, name="earth"), 0.6, (1.75, 1.75), fast(22))
    works.planet(_rock("mars", "#8c3016", "#eb9459"), 0.42, (2.5, 2.8), fast(78))

    dust = Material(texture=paints.rings(), roughness=0.8, name="rings")
    world.add(_annulus(0.85, 1.4), name="rings", material=dust, parent=saturn, rotation=(-16, -8, 0))
    month = world.add(name="month", parent=earth, path=_turning(9, -20))
    moon = _rock("moon", "#77767a", "#efece6")
    world.add(works.ball, name="moon", material=moon, parent=month, position=(0.9, 0, 0), scale=0.15)
    world.add(primitives.torus(0.9, 0.014, sides=6), name="moon's track", material=works.brass, parent=earth)

    crane = world.add(name="crane", path=_turning(-1))
    world.cameras["tour"] = TCamera((6.5, -9.3, 5.6), (0, 0, 0.85), fov=37, parent=crane, name="tour")
    return world


class _Works:
    """Makes the mechanism from a few shared meshes."""

    def __init__(self, world: TWorld) -> None:
        self._world = world
        self.ball, self._rod = primitives.sphere(segments=48, rings=24), primitives.cylinder(1, 1, segments=20)
        self._gear = _gear(teeth=24)
        self._tiers = itertools.count()
        self.brass = Material("#f7d184", metallic=1, roughness=0.18, name="brass")
        self._copper = self.brass.replace(color="#e8915c", roughness=0.32, name="copper")

    def stand(self) -> None:
        """Add the base, its dial and the central column."""
        world, disc = self._world, primitives.cylinder(1, 1, segments=96)
        wood = Material(texture=paints.wood(), roughness=0.6, clearcoat=1, name="walnut")
        ivory = Material(texture=paints.dial(), roughness=0.7, clearcoat=0.5, name="ivory")
        world.add(disc, name="base", material=wood, position=(0, 0, -0.27), scale=(3.72, 3.72, 0.5))
        world.add(disc, name="dial", material=ivory, position=(0, 0, 0), scale=(3.55, 3.55, 0.06))
        rim = primitives.torus(3.65, 0.09, segments=96, sides=8)
        world.add(rim, name="rim", material=self.brass)
        world.add(rim, name="foot", material=self.brass, position=(0, 0, -0.52), scale=(1.03, 1.03, 1.2))
        self._part("column", self._rod, None, position=(0, 0, 1.1), scale=(0.1, 0.1, 2.2))
        for place, angle in enumerate(np.radians([20, 140, 260])):
            spot = (1.52 * np.cos(angle), 1.52 * np.sin(angle), 0.11)
            pinion = world.add(self._gear, name=f"pinion {place + 1}", material=self._copper, path=_turning(-2))
            pinion.position, pinion.scale = spot, (0.5, 0.5, 0.12)
        self._part("great wheel", self._gear, None, position=(0, 0, 0.11), scale=(1.08, 1.08, 0.14), path=_turning(1))

    def planet(self, surface: Material, radius: float, place: tuple[float, float], orbit: TPath) -> T3DObject:
        """Add a planet at (distance, height), on an arm above the last, and return the group that it spins in."""
        name, (distance, height), tier = surface.name, place, next(self._tiers)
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
        post = rise - 0.97 * radius  # or it would show inside glass
        self._part(f"{name}'s post", self._rod, arm, position=(distance, 0, post / 2), scale=(0.04, 0.04, post))
        seat = self._world.add(name=f"{name}'s seat", parent=arm, position=(distance, 0, rise))
        self._world.add(
            self.ball,
            name=name,
            material=surface,
            parent=seat,
            scale=radius,
            path=_turning(4),
        )
        return seat

    def _part(self, name: str, mesh: Mesh, parent: T3DObject | None, **fields: object) -> None:
        self._world.add(mesh, name=name, material=self.brass, parent=parent, **fields)


def _rock(name: str, dark: str, light: str) -> Material:
    colors = paints.rock(name, dark, light)
    return Material(texture=colors, roughness=0.75, maps={"bump": colors.replace(strength=3)}, name=name)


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
