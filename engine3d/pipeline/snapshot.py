"""A world at one frame, seen through one lens, as arrays that no later change to the world can reach."""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.maths.arrays import Floats, Vec3
from engine3d.pipeline.draft import Draft
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.lights import Lights, is_lit_by_default, lights_of
from engine3d.pipeline.flatten.objects import Style
from engine3d.scene.background import Background
from engine3d.scene.effect import Effect
from engine3d.scene.environment import Environment
from engine3d.scene.ground import Ground
from engine3d.scene.projection import Projection
from engine3d.scene.world import TWorld

_draw_lists: WeakKeyDictionary[TWorld, dict[tuple[bool, ...], DrawList]] = WeakKeyDictionary()
_STUDIO = Environment()


class Request(NamedTuple):
    """What a view asks for, besides its lens."""

    z_sort: bool
    shadows: bool | None = False
    occlusion: bool = False
    traced: bool = False


@dataclass(eq=False, slots=True)
class Snapshot:
    """All that it takes to draw one picture."""

    draw_list: DrawList
    draws: NDArray[Any]
    """Those of the list that show at this frame."""
    matrices: Floats
    characters: tuple[Any, ...]
    """The shapes of the rigged objects, as they are posed."""
    lens: Projection
    frame: float
    ambient: Vec3
    lights: Lights
    occlusion: bool
    environment: Environment | None
    """What lights physical modes from all round."""
    ambient_surrounds: bool
    """Whether the ambient light does so too."""
    tone: dict[str, float]
    """The fields of a `TONE`."""
    depth_range: tuple[float, float]
    background: Background
    ground: Ground | None
    backdrop: Effect | None
    paper: dict[str, Any] | None = None
    """The fields of a `PAPER`, if any surface needs them."""
    draft: Draft | None = None

    @property
    def places(self) -> tuple[object, ...]:
        """Where the objects are, which are shown, and how they stand. It is equal for as long as nothing moves."""
        return self.matrices.tobytes(), self.draws["object"].tobytes(), *(each.stance for each in self.characters)

    @property
    def has_passes(self) -> bool:
        """Whether other pictures must be drawn first, by which any object may change any pixel."""
        needs = self.draw_list.needs
        shows_shadows = self.draw_list.style.shadowed and ("light" in needs or "shadows" in needs or bool(self.ground))
        return shows_shadows or "refraction" in needs or self.lens.distortion is not None


def take_snapshot(world: TWorld, frame: float, lens: Projection, request: Request) -> Snapshot:
    """Flatten a world. What has not changed since the last time is not done again."""
    pose, lights = world.pose(frame), lights_of(world, frame, lens, request.shadows)
    lists = _draw_lists.get(world) or _draw_lists.setdefault(world, {})
    style = Style(request.z_sort, request.occlusion or bool(lights.casting), world.edges, request.traced)
    kind = style.z_sort, style.shadowed, style.edges is None, style.traced  # so that switching costs nothing
    draw_list = lists[kind] = DrawList.of(pose.hierarchy, style, lists.get(kind))
    draws, background, characters = draw_list.draws, world.background, tuple[Any, ...]()
    if pose.hierarchy.rigging and pose.stances:
        from engine3d.pipeline.flatten.characters import posed_draws  # most pictures do without

        draws, characters = posed_draws(draw_list, pose.hierarchy.rigging, pose.stances)
    if pose.hierarchy.has_paths and not (shown := pose.visible[draw_list.object_rows]).all():
        draws = draws[shown]
    if world.section is not None:
        from engine3d.pipeline.flatten.sections import cut_list  # most pictures do without

        draws = (draw_list := cut_list(draw_list, draws, characters, pose, world.section)).draws
    snapshot = Snapshot(
        draw_list=draw_list,
        draws=draws,
        matrices=pose.world_from_mesh,
        characters=characters,
        lens=lens,
        frame=frame,
        ambient=world.ambient,
        lights=lights,
        occlusion=request.occlusion,
        environment=_environment_of(world),
        ambient_surrounds=world.environment is None,
        tone={"exposure": world.exposure, "neutral": world.tone_curve == "neutral"},
        depth_range=_depth_range(draws, pose.world_from_mesh, lens) if "closeness" in draw_list.needs else (0.0, 1.0),
        background=copy.copy(background) if isinstance(background, Environment) else background,
        ground=world.ground and copy.copy(world.ground),
        backdrop=world.backdrop and copy.copy(world.backdrop),
    )
    if "paper" in draw_list.needs:
        from engine3d.pipeline.flatten.paper import paper_fields  # most pictures do without

        snapshot.paper = paper_fields(snapshot.background, snapshot.backdrop, lens, snapshot.tone)
    return snapshot


def _environment_of(world: TWorld) -> Environment | None:
    if world.environment is not None:
        return copy.copy(world.environment)
    return _STUDIO if is_lit_by_default(world) else None


def _depth_range(draws: NDArray[Any], matrices: Floats, lens: Projection) -> tuple[float, float]:
    """Return the depths of the front and the back of the boxes round all that is drawn, within the lens's range."""
    if np.isfinite(lens.far):
        return lens.near, lens.far
    rows = np.array(lens.axes[2]) @ matrices[draws["object"], :3]
    middle = (
        (rows[:, :3] * (draws["origin"] + draws["centre"])).sum(axis=1) + rows[:, 3] - np.dot(lens.axes[2], lens.eye)
    )
    radius = (np.abs(rows[:, :3]) * draws["half_size"]).sum(axis=1)
    near = max((middle - radius).min(initial=1e30), lens.near)
    return near, max((middle + radius).max(initial=0), near * 1.01)
