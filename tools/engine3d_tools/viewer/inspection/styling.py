"""The switches for how a world is drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from engine3d import DirectionalLight, Edges, Environment, Material, T3DObject
from engine3d.maths.transforms import plane_turn
from engine3d.modes.registry import find_mode
from engine3d.scene.balls import cloud_mode
from engine3d_tools.viewer.exhibit import Exhibit
from engine3d_tools.viewer.inspection.overrides import Overrides

_POINT_STEP, _MOST_POINT_STEPS = 2 ** (1 / 3), 12
_WIDEST_DOT = 1000.0  # pixels


@dataclass
class Switches:
    """What the user has set, which goes on from one file to the next. None leaves a thing as the exhibit has it."""

    gizmo: bool = False
    grid: bool = False
    edges: bool | None = None
    shadows: bool | None = None
    point_steps: int = 0
    light_turn: float = 0.0
    up: str = "z"


class Styling:
    """Carries switches out. Each method that sets one returns what to tell the user."""

    def __init__(self, exhibit: Exhibit, overrides: Overrides, switches: Switches) -> None:
        self._exhibit, self._world, self._overrides, self._switches = exhibit, exhibit.world, overrides, switches
        self._shows_backs = False
        self._set_edges()
        self._set_light()
        self.repaint()

    @property
    def shadows(self) -> bool | None:
        """A picture's `shadows`. If the exhibit has lights that cast, switching on leaves the others as they are."""
        own, wish = self._exhibit.look.all_shadows, self._switches.shadows
        return own if wish is None else (own if self._casts(own) else True) if wish else False

    @property
    def occludes(self) -> bool:
        """Whether pictures have occlusion, which goes with the shadows."""
        return self._exhibit.look.occludes and self._switches.shadows is not False

    def toggle_shadows(self) -> str:
        """Switch the shadows on or off."""
        self._switches.shadows = not self._casts(self.shadows)
        return f"shadows {'on' if self._switches.shadows else 'off'}"

    def toggle_edges(self) -> str:
        """Switch the edges on or off."""
        world = self._world
        self._switches.edges = not (world.edges or any(obj.edges for obj in world.objects))
        self._set_edges()
        return f"edges {'on' if self._switches.edges else 'off'}"

    def resize_points(self, steps: int) -> str:
        """Make the points larger."""
        if not any(map(_kind_of_points, self._world.objects)):
            return "there are no points to size"
        self._switches.point_steps = min(max(self._switches.point_steps + steps, -_MOST_POINT_STEPS), _MOST_POINT_STEPS)
        self.repaint()
        return f"point size {_POINT_STEP**self._switches.point_steps:.0%}"

    def turn_light(self, degrees: float) -> str:
        """Turn the environment, and the distant lights with it."""
        if self._world.environment is None and not self._distant_lights():
            return "there is no environment or sun to turn"
        self._switches.light_turn = (self._switches.light_turn + degrees) % 360
        self._set_light()
        return f"light turned by {self._switches.light_turn:.0f} degrees"

    def show_backs(self, shows: bool) -> None:
        """Draw all faces from both sides, for a section that lays them bare; or stop that."""
        if shows != self._shows_backs:
            self._shows_backs = shows
            self.repaint()

    def repaint(self) -> None:
        """Give the objects the materials that the switches ask for, in the modes that they have now."""
        scale = _POINT_STEP**self._switches.point_steps
        two_sided, resized = cache(_two_sided), cache(_resized)
        self._overrides.lift("materials")
        for obj in self._world.objects:
            if self._shows_backs and obj.mesh is not None and len(obj.mesh.faces):
                self._paint(obj, two_sided)
            if scale != 1 and (kind := _kind_of_points(obj)):
                self._paint(obj, lambda material: resized(material, scale, kind))

    def _paint(self, obj: T3DObject, changed: Callable[[Material], Material]) -> None:
        self._overrides.lay(obj, "materials", [*map(changed, obj.materials)])

    def _casts(self, shadows: bool | None) -> bool:
        return any(light.shadows for light in self._world.lights) if shadows is None else shadows

    def _set_edges(self) -> None:
        world, overrides, wish = self._world, self._overrides, self._switches.edges
        overrides.lift("edges")
        if wish and not world.edges:
            overrides.lay(world, "edges", Edges())
        elif wish is False:
            for record in (world, *world.objects):
                if record.edges:
                    overrides.lay(record, "edges", None)

    def _distant_lights(self) -> list[DirectionalLight]:
        lights = dict.fromkeys([*self._world.lights, *self._exhibit.fills])
        return [light for light in lights if isinstance(light, DirectionalLight) and light.parent is None]

    def _set_light(self) -> None:
        world, overrides = self._world, self._overrides
        overrides.lift("environment", "background", "direction")
        if not (degrees := self._switches.light_turn):
            return
        for field in ("environment", "background"):
            if isinstance(own := getattr(world, field), Environment):
                overrides.lay(world, field, own.replace(rotation=own.rotation + degrees))
        for light in self._distant_lights():
            *level, height = light.direction
            overrides.lay(light, "direction", (*plane_turn(degrees) @ level, height))


def _kind_of_points(obj: T3DObject) -> str:
    """Return "balls" or "points" if an object's mode draws those, and else nothing."""
    if obj.mesh is None:
        return ""
    mode = obj.mode or obj.material.mode or (obj.mesh.is_cloud and cloud_mode(obj.mesh, obj.material))
    return draws if mode and (draws := find_mode(mode).draws) in ("balls", "points") else ""


def _two_sided(material: Material) -> Material:
    return material.replace(two_sided=True)


def _resized(material: Material, scale: float, kind: str) -> Material:
    if kind == "points":
        return material.replace(line_width=min(material.line_width * scale, _WIDEST_DOT))
    if material.point_size is None:
        return material.replace(point_size=scale, point_unit="relative")
    return material.replace(point_size=material.point_size * scale)
