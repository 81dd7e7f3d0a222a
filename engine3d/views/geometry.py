"""A picture's depth, ids, normals and instances. What is likely to be read is drawn with its colours, if it can be."""

from collections import deque
from typing import Any

from engine3d.maths.arrays import Ints
from engine3d.pipeline.geometry import draw_geometry, draw_masks
from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Snapshot

_recently_read: deque[set[str]] = deque(maxlen=3)
"""What has been read of each of the last pictures. There are several, since cameras of a rig take turns."""


def expected_geometry(snapshot: Snapshot, samples: int) -> list[str]:
    """Return what to draw along with a picture's colours: what was read of the last few, if it comes out the same.

    It does not with antialiasing, where no sample lies at a pixel's centre, nor over a backdrop's interpolated grid,
    nor through a lens with distortion, nor under edges.
    """
    if not any(_recently_read) or samples > 1 or snapshot.lens.distortion or "edges" in snapshot.draw_list.needs:
        return []
    if snapshot.backdrop is not None and snapshot.backdrop.grid:
        return []
    return _lately_needed()


def _lately_needed() -> list[str]:
    read = set[str]().union(*_recently_read)
    return [name for name in GEOMETRY_OUTPUTS if name in read or (name == "ids" and "instances" in read)]


class Geometry:
    """The `GEOMETRY_OUTPUTS` and "instances", by name. What is not among the images given is drawn when first read."""

    def __init__(self, snapshot: Snapshot, images: Images) -> None:
        self._snapshot, self._read = snapshot, set[str]()
        self._values: dict[str, Any] = images
        self._own_ids: Ints | None = images.get("ids")
        """Ids that nobody can have written to, for the instances."""
        _recently_read.append(self._read)

    def __getitem__(self, name: str) -> Any:
        is_new = name not in self._read
        self._read.add(name)
        if name == "instances" and name not in self._values:
            self._values[name] = self._instances()
        elif name not in self._values:
            self._draw([each for each in GEOMETRY_OUTPUTS if each not in self._values])
        if name == "ids" and is_new:
            will_serve = "instances" not in self._values and "instances" in set[str]().union(*_recently_read)
            self._own_ids = self._values[name].copy() if will_serve else None
        return self._values[name]

    def _draw(self, names: list[str]) -> Images:
        images = draw_geometry(self._snapshot, names)
        self._values, self._own_ids = images | self._values, images.get("ids", self._own_ids)
        return images

    def _instances(self) -> object:
        from engine3d.views.instances import silhouettes_of  # most pictures do without

        if (ids := self._own_ids) is None:
            ids = self._draw([name for name in _lately_needed() if name not in self._values] + ["ids"])["ids"]
        self._own_ids = None
        return silhouettes_of(draw_masks(self._snapshot, ids), self._snapshot.lens.size)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({name: self[name] for name in ("instances", *GEOMETRY_OUTPUTS)},)
