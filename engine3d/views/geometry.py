"""A picture's depth, ids and normals: drawn with its colours if they are likely to be read, and otherwise on demand."""

from collections import deque
from typing import Any

from numpy.typing import NDArray

from engine3d.pipeline.layout.outputs import GEOMETRY_OUTPUTS
from engine3d.pipeline.render import Images, Render, blank_images
from engine3d.pipeline.snapshot import Snapshot

_recently_read: deque[set[str]] = deque(maxlen=3)
"""What has been read of each of the last pictures. There are several, since cameras of a rig take turns."""


def expected_geometry(snapshot: Snapshot, samples: int) -> list[str]:
    """Return what to draw along with a picture's colours: what was read of the last few, if it comes out the same.

    It does not with antialiasing, where no sample lies at a pixel's centre, nor over a backdrop's interpolated grid.
    """
    if not any(_recently_read) or samples > 1 or (snapshot.backdrop is not None and snapshot.backdrop.grid):
        return []
    read = set[str]().union(*_recently_read)
    return [name for name in GEOMETRY_OUTPUTS if name in read]


class Geometry:
    """The `GEOMETRY_OUTPUTS` by name. Those that are not among the images given cost a second pass, when first read."""

    def __init__(self, snapshot: Snapshot, images: Images) -> None:
        self._snapshot, self._images, self._read = snapshot, images, set[str]()
        _recently_read.append(self._read)

    def __getitem__(self, name: str) -> NDArray[Any]:
        self._read.add(name)
        if name not in self._images:
            missing = [each for each in GEOMETRY_OUTPUTS if each not in self._images]
            self._images = Render(self._snapshot, 1).draw(blank_images(self._snapshot.lens, missing)) | self._images
        return self._images[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({name: self[name] for name in GEOMETRY_OUTPUTS},)
