"""The view that never moves."""

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from engine3d.scene.record import Immutable
from engine3d.scene.world import TWorld
from engine3d.views.camera import TCamera
from engine3d.views.picture import Picture

if TYPE_CHECKING:
    from engine3d.pipeline.scenery import SceneryCache

_SHARED_WITH_CAMERA = {
    *("position", "target", "roll", "fov", "ortho_height", "size", "near", "far", "visibility"),
    *("shift", "pixel_aspect", "skew", "distortion"),
    *("name", "axes", "azimuth", "elevation", "distance", "projection", "project", "unproject", "pick", "to_opencv"),
    "trace",
}


class TFixedView(Immutable):
    """A view that never moves. It takes a `TCamera`, or the arguments for one, and has its fields, read-only.

    It keeps a picture of each world's still scenery, so that a frame costs only the tiles where something moves, by a
    path or by hand. The picture always equals a full render: scenery that has changed is drawn again.
    """

    _camera: TCamera
    _scenery: "WeakKeyDictionary[TWorld, SceneryCache]"

    def __init__(self, *arguments: Any, **fields: Any) -> None:
        if len(arguments) == 1 and isinstance(arguments[0], TCamera):
            camera = arguments[0].replace(**fields)
        else:
            camera = TCamera(*arguments, **fields)
        if camera.path or camera.anchors():
            raise ValueError("a TFixedView never moves, so it has no path or parent: give it camera.at(frame)")
        camera.projection()  # refuses a view that looks nowhere, now rather than later
        vars(self).update(_camera=camera, _scenery=WeakKeyDictionary())

    @property
    def camera(self) -> TCamera:
        """A `TCamera` with the same view, which is yours to move."""
        return self._camera.replace()

    def render(
        self,
        world: TWorld,
        frame: float = 0,
        *,
        antialias: bool | int = False,
        shadows: bool | None = None,
        occlusion: bool = False,
    ) -> Picture:
        """Draw `world` at `frame`, as `TCamera.render` does."""
        from engine3d.pipeline.scenery import SceneryCache
        from engine3d.views.rendering import take_picture

        camera, cache = self._camera, self._scenery.get(world) or self._scenery.setdefault(world, SceneryCache())
        return take_picture(
            world, frame, camera.projection(), camera.visibility, antialias, shadows, occlusion, cache.draw
        )

    def __getattr__(self, name: str) -> Any:
        if name not in _SHARED_WITH_CAMERA:
            raise AttributeError(f"a TFixedView has no {name!r}")
        return getattr(self._camera, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return TFixedView, (self._camera,)

    def __repr__(self) -> str:
        return f"TFixedView({self._camera!r})"
