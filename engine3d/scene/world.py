"""The world: it owns a scene's objects, lights and cameras, and does all the managing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from engine3d import checks
from engine3d.animation.path import TPath
from engine3d.checks import ColorLike
from engine3d.maths.arrays import Floats, box_around
from engine3d.maths.transforms import mirrors, transform_points
from engine3d.scene.background import BackgroundLike, as_background
from engine3d.scene.clips import checked_clips, chosen, driven, drop_parts, is_played, name_or_index
from engine3d.scene.copying import Twins, copy_clips, copy_under
from engine3d.scene.edge_style import Edges, as_edges
from engine3d.scene.effect import Effect
from engine3d.scene.environment import Environment
from engine3d.scene.ground import Ground
from engine3d.scene.lights import Light
from engine3d.scene.mesh import Mesh
from engine3d.scene.models import FOR_ALL_PARTS, add_model, add_trimesh, warn_of_lost_parts
from engine3d.scene.moving import Moving
from engine3d.scene.node import Node
from engine3d.scene.object_list import TList
from engine3d.scene.objects import T3DObject
from engine3d.scene.portraits import png_of
from engine3d.scene.posing import Pose, RestPose
from engine3d.scene.record import Field, Record
from engine3d.scene.section import Section

if TYPE_CHECKING:
    from trimesh.parent import Geometry

    from engine3d.views.camera import TCamera

TONE_CURVES = ("neutral", "none")
_PLACING = {"position", "rotation", "angles", "scale", "matrix", "parent"}


def _lights(values: Iterable[Light]) -> list[Light]:
    return [checks.instance_of(Light)(light) for light in values]


def _cameras(values: Mapping[str, "TCamera"]) -> dict[str, "TCamera"]:
    for name, camera in dict(values).items():
        if not isinstance(name, str) or not hasattr(camera, "projection"):
            raise TypeError(f"must map names to TCameras, not {name!r} to {camera!r}")
    return dict(values)


def _frames(value: tuple[float, float]) -> tuple[float, float]:
    first, last = checks.numbers_of(value, 2)
    if last < first:
        raise ValueError(f"must be (first, last) in that order, not {value!r}")
    return first, last


class TWorld(Record, Moving):
    """A scene: `objects`, the list `lights`, the dictionary `cameras`, `ambient` light and a `background`.

    A world made without `lights` has `default_lights` set: a rig that follows the camera lights it until it gets a
    light of its own. An `environment` lights the `pbr` mode, whose light is multiplied by `exposure` and then shown by
    the `tone_curve`. The background is a colour, a `Gradient`, an image, an `Environment` or "transparent"; a `ground`
    adds shadows to it, and a `backdrop` is an `Effect` drawn over it, with depth. Time runs at `fps` frames a second;
    `frames` is the (first, last) frame to play, if that is not just the span of the keys. `unit` is the length of one
    unit in metres, if known: a label that never rescales anything. `clips` are motions to `play`, by name: a path
    for each object that they move. `edges` are drawn over all faces, and a `section` cuts pictures open.

    Methods that take an object take its name too.
    """

    name = Field(checks.text)
    ambient = Field(checks.color)
    background = Field(as_background)
    backdrop = Field(checks.optional(checks.instance_of(Effect)))
    ground = Field(checks.optional(checks.instance_of(Ground)))
    edges = Field(as_edges)
    section = Field(checks.optional(checks.instance_of(Section)))
    environment = Field(checks.optional(checks.instance_of(Environment)))
    exposure = Field(checks.not_negative)
    tone_curve = Field(checks.one_of(*TONE_CURVES))
    lights = Field(_lights)
    default_lights = Field(checks.flag)
    cameras = Field(_cameras)
    clips = Field(checked_clips)
    fps = Field(checks.positive)
    frames = Field(checks.optional(_frames))
    unit = Field(checks.optional(checks.positive))
    _borrowed: Sequence[T3DObject] = ()
    """Parents that have come from another world since the last pose."""

    def __init__(
        self,
        *,
        ambient: ColorLike = 0.2,
        background: BackgroundLike = (0.0, 0.0, 0.0),
        backdrop: Effect | None = None,
        ground: Ground | None = None,
        edges: Edges | bool | None = None,
        section: Section | None = None,
        environment: Environment | None = None,
        exposure: float = 1.0,
        tone_curve: str = "neutral",
        lights: Iterable[Light] | None = None,
        cameras: Mapping[str, "TCamera"] | None = None,
        clips: Mapping[str, Mapping[Node, TPath]] | None = None,
        fps: float = 30.0,
        frames: tuple[float, float] | None = None,
        unit: float | None = None,
        name: str = "",
    ) -> None:
        self.name, self.ambient, self.background, self.backdrop = name, ambient, background, backdrop
        self.ground, self.environment, self.exposure, self.tone_curve = ground, environment, exposure, tone_curve
        self.lights, self.default_lights = () if lights is None else lights, lights is None
        self.cameras, self.fps, self.frames, self.unit = cameras or {}, fps, frames, unit
        self.edges, self.section = edges, section
        self.clips, self._objects, self._next_id = clips or {}, TList(), 0
        self._rest: RestPose | None = None

    @property
    def objects(self) -> TList:
        """The objects, by index or by name."""
        return self._objects

    def add(self, item: "Mesh | T3DObject | TWorld | Geometry | None" = None, **fields: Any) -> T3DObject:
        """Add and return an object: the one given, or a new `T3DObject` from a mesh (None for a group) and fields.

        A ready object whose id is in use here, as one from another world may be, gets a new id.

        A world or a trimesh `Scene` is added as a model: a new group, with copies of its objects and their clips under
        it. The copies too get any `id`, materials, `mode`, `attributes` and `hidden`, which a group keeps to itself.
        `size` scales a model or a mesh, inside its group, until it just fits that length or (x, y, z) box. It then
        stands on the group's origin, unless `pivot` names another of its points to put there.
        """
        if not (item is None or isinstance(item, Mesh)):
            if isinstance(item, Node):
                return self._add_ready(item, fields)
            return add_model(self, item, **fields) if isinstance(item, TWorld) else add_trimesh(self, item, fields)
        if "size" in fields:
            (model := TWorld()).add(item)
            return add_model(self, model, **fields)
        if fields.get("id") is None:
            fields["id"] = self._next_id
            if isinstance(name := fields.get("name", ""), str) and not name:
                fields["name"] = f"object{self._next_id}"
        obj = T3DObject(item, **(self._with_parent(fields) if "parent" in fields else fields))
        return self._enter(obj, obj.id)

    def _add_ready(self, obj: Node, fields: dict[str, Any]) -> T3DObject:
        if not isinstance(obj, T3DObject):
            raise TypeError(
                "add takes a mesh or an object; use world.lights.append(light) or world.cameras[name] = camera"
            )
        if fields:
            raise TypeError("fields go with a mesh; set those of a ready T3DObject on the object")
        if obj in self._objects:
            raise ValueError(f"object {obj.name!r} is in this world already; duplicate_obj makes a second")
        if obj.id is None and not obj.name:
            obj.name = f"object{self._next_id}"
        elif obj.id is not None and obj.was_anchor:
            vars(self).setdefault("_borrowed", []).append(obj)
        return self._enter(obj, None if obj.id is None or self._objects.having("id", obj.id) else obj.id)

    def _enter(self, obj: T3DObject, id: int | None) -> T3DObject:
        """Append an object, given its own id if it may keep that."""
        if id is None:
            obj.id = id = self._next_id
        if id >= self._next_id:
            self.__dict__["_next_id"] = id + 1  # skips the check for misspelt fields, which is slow
        self._objects._append(obj)
        return obj

    def _with_parent(self, fields: dict[str, Any]) -> dict[str, Any]:
        parent = fields.get("parent")
        return fields | {"parent": self.find(parent)} if isinstance(parent, str) else fields

    def find(self, item: T3DObject | str, *, under: T3DObject | str | None = None) -> T3DObject:
        """Return the first object of that name, or the first that hangs `under` another; or raise `KeyError`."""
        if isinstance(item, str) and under is not None:
            return TList(self._objects.family(self.find(under))[1:])[item]
        if isinstance(item, str):
            return self._objects[item]
        if item not in self._objects:
            raise KeyError(f"{item!r} is not in this world")
        return item

    def children(self, item: Node | str | None) -> list[T3DObject]:
        """Return the objects whose parent is `item`; for None, those without a parent."""
        parent = self.find(item) if isinstance(item, str) else item
        return self._objects.having("parent", parent)

    def update(self, item: T3DObject | str, **fields: Any) -> None:
        """Set fields of an object. Its parts too get any `id`, materials, `mode`, `attributes` and `hidden`."""
        head, *parts = self._objects.family(self.find(item))
        head.replace(**(fields := self._with_parent(fields)))  # so that a bad value changes nothing
        for field, value in sorted(fields.items(), key=lambda pair: pair[0] != "parent"):  # nor does a cycle
            for obj in (head, *parts) if field in FOR_ALL_PARTS else (head,):
                setattr(obj, field, value)

    def remove(self, item: T3DObject | str) -> None:
        """Remove an object, all the objects that hang from it, and the clips that moved only those."""
        for obj in (family := self._objects.family(self.find(item))):
            self._objects._remove(obj)
        drop_parts(self.clips, family)

    def duplicate_obj(self, item: T3DObject | str, **changes: Any) -> T3DObject:
        """Add and return a copy of an object, and of all that hangs from it, sharing meshes, materials and paths.

        `changes` set fields of the copy. A new `path_offset` delays the children's paths by as much as its own.
        Parts that share the original's id share the copy's.
        """
        original, *descendants = family = self._objects.family(self.find(item))
        joints = () if "skin" in changes else original.used_joints()
        if joints and set(joints).isdisjoint(family) and changes.keys() & _PLACING:
            raise ValueError(
                f"a copy of {original.name!r} would stay where its joints are: "
                "duplicate an object that they hang from too, or add its whole model to a world twice"
            )
        twin = original.replace(**{"id": None, "name": f"{original.name}.{self._next_id}"} | self._with_parent(changes))
        self._enter(twin, twin.id)
        twins: Twins = {original: twin}
        copies = copy_under(twins, descendants, twin.path_offset - original.path_offset)
        for part, obj in zip(descendants, copies, strict=True):
            obj.name = f"{obj.name}.{self._next_id}"
            obj.id = twin.id if part.id == original.id else None
            self._enter(obj, obj.id)
        copy_clips(self.clips, self.clips, twins)
        return twin

    def play(
        self, clip: str | int | None, on: T3DObject | str | None = None, *, loop: str | None = None, delay: float = 0
    ) -> None:
        """Give the whole world, or one object and all that hangs from it, the paths of a clip, by name or index.

        What only other clips move goes back to rest, as all does for None. `loop` is as for a `TPath`, and the clip
        starts `delay` frames late.
        """
        if on is None:  # checking them all for each of a crowd would be slow
            checks.named("clips", checked_clips, self.clips)
        nodes = driven(self.clips, None if on is None else self._objects.family(self.find(on)))
        names = [name for name, paths in self.clips.items() if on is None or any(map(paths.__contains__, nodes))]
        wanted = checks.named("clip", checks.optional(name_or_index), clip)
        subject = "this world" if on is None else repr(self.find(on).name)
        if wanted is not None and self.clips and not names:
            raise ValueError(f"no clip moves {subject} or what hangs from it; a skinned mesh is moved by its joints")
        paths = {} if wanted is None else self.clips[checks.named(subject, partial(chosen, names), wanted)]
        delay = checks.named("delay", checks.number, delay)
        for node, path in [(node, paths[node].played(loop) if node in paths else None) for node in nodes]:
            node.path, node.path_offset = path, delay

    @property
    def playing(self) -> str | None:
        """The name of the clip that the whole world plays, if there is one."""
        nodes = driven(self.clips)
        return next((name for name, paths in self.clips.items() if paths and is_played(paths, nodes)), None)

    def pose(self, frame: float = 0) -> Pose:
        """Return every object's mesh-to-world matrix and visibility at `frame`, in the order of `objects`."""
        if self._borrowed:
            warn_of_lost_parts(self, vars(self).pop("_borrowed", ()))
        self._rest = rest = RestPose.of(self._objects, self._rest)
        return rest.at(checks.named("frame", checks.number, frame))

    def placed(self, frame: float = 0, hidden: bool = False) -> Iterator[tuple[T3DObject, Mesh, Floats]]:
        """Yield (object, posed mesh, mesh-to-world matrix) for those with a mesh; with `hidden`, unseen ones too."""
        pose = self.pose(frame)
        for row, (obj, visible) in enumerate(zip(pose.hierarchy.objects, pose.visible.tolist(), strict=True)):
            if (visible or hidden) and (mesh := pose.mesh(row)) is not None:
                yield obj, mesh, pose.world_from_mesh[row]

    def triangles(self, frame: float = 0, hidden: bool = False) -> Floats:
        """Return all faces as (n, 3, 3) world-space corners, counter-clockwise from the front even if mirrored."""
        placed = list(self.placed(frame, hidden))
        mirrored = mirrors(np.reshape([matrix for _, _, matrix in placed], (-1, 4, 4)))
        parts = [
            transform_points(matrix, mesh.points)[mesh.faces[:, ::-1] if reverse else mesh.faces]
            for (_, mesh, matrix), reverse in zip(placed, mirrored, strict=True)
        ]
        return np.concatenate([np.empty((0, 3, 3)), *parts])

    def segments(self, frame: float = 0, hidden: bool = False) -> Floats:
        """Return all line segments as (n, 2, 3) world-space ends."""
        parts = [transform_points(matrix, mesh.points[mesh.segments]) for _, mesh, matrix in self.placed(frame, hidden)]
        return np.concatenate([np.empty((0, 2, 3)), *parts])

    def bounds(self, frame: float = 0, hidden: bool = False, *, of: T3DObject | str | None = None) -> Floats | None:
        """Return the [lowest, highest] corner in world space of all points, or of those `of` an object and its parts.

        Returns None if there are none.
        """
        pose = self.pose(frame)
        rows = (
            range(len(self._objects)) if of is None else map(self._objects.row_of, self._objects.family(self.find(of)))
        )
        shown = (pose.visible | hidden).tolist()
        boxes = [
            box_around(transform_points(pose.world_from_mesh[row], points))
            for row in rows
            if shown[row] and len(points := pose.points(row))
        ]
        return box_around(np.concatenate(boxes)) if boxes else None

    def frame_range(self) -> tuple[float, float]:
        """Return the first and last frame to play: `frames` if set, else the span of all keys, else (0, 0)."""
        if self.frames is not None:
            return self.frames
        keyed = [
            frame + node.path_offset
            for node in (*self._objects, *self.lights, *self.cameras.values())
            if node.path is not None
            for frame in node.path.frame_range or ()
        ]
        return min(keyed, default=0.0), max(keyed, default=0.0)

    def __copy__(self) -> Self:
        twin = super().__copy__()
        twin.lights, twin.cameras, twin.clips = self.lights, self.cameras, self.clips
        twin._objects = TList(self._objects)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        # Objects go first, so that lights and cameras find their parents already pickled.
        return {"_objects": self._objects} | vars(self) | {"_rest": None}

    def _repr_png_(self) -> bytes | None:
        return png_of(self, self.frame_range()[0])

    def __repr__(self) -> str:
        return f"TWorld({len(self._objects)} objects, {len(self.lights)} lights, {len(self.cameras)} cameras)"
