"""Drawing what each light sees, and keeping it for as long as the light and the objects stand still."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.addresses import address_of
from engine3d.jit.instances import Instance, copied, table
from engine3d.maths.arrays import Floats, Vec3
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.lights import Source
from engine3d.pipeline.kernels import kernel
from engine3d.pipeline.layout.shadows import SHADOW_MAP
from engine3d.pipeline.passes.backs import hide_backs
from engine3d.pipeline.passes.casters import Boxes, layers_of, without_slabs
from engine3d.pipeline.passes.close_ups import cascades, patches_seen, texels_at, too_coarse
from engine3d.pipeline.passes.depths import depth_map
from engine3d.pipeline.passes.windows import Window, faces_of, finest_first
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch

_LEAST_SIDE, _MOST_SIDE = 640, 4096  # between them, a map has about as many texels as the picture has pixels


class _Layer:
    """The casters that stop one share of a light, and the maps of them."""

    def __init__(
        self, snapshot: Snapshot, source: Source, side: int, coverage: float, draws: NDArray[Any], boxes: Boxes
    ) -> None:
        draws["shows_backs"] = 1
        if source.position is None:  # a lamp may be inside a solid, but not the sun
            hide_backs(snapshot, draws)
        self._coverage, self._draws, self._faces = coverage, draws, faces_of(source, boxes, side)
        self._windows = finest_first(window for face in self._faces for window in face.windows)
        self._fine_casters = without_slabs(draws, boxes)
        self._texels = texels_at(self._windows, self._fine_casters.centres)
        self._depths: dict[Window, Floats] = {}

    def maps(self, snapshot: Snapshot, patches: Callable[[], tuple[Boxes, Floats]], watch: Stopwatch) -> list[Instance]:
        """Return a `SHADOW_MAP` for each window that a picture needs. Only those that the last lacked are drawn."""
        windows, kept = self._windows, self._depths
        if snapshot.draft is not None:
            windows = list(kept) or windows
        elif len((coarse := too_coarse(self._fine_casters, self._texels, snapshot.lens)).centres):
            close = [window for face in self._faces for window in cascades(face, windows, coarse, *patches())]
            windows = finest_first([*windows, *close])
        self._depths = maps = {
            window: kept[window] if window in kept else depth_map(snapshot, self._draws, window.lens, watch)
            for window in windows
        }
        return [_struct(window, depths, self._coverage, snapshot.lens.eye) for window, depths in maps.items()]


class _Kept(NamedTuple):
    """Layers, by their light and their side, and where the objects were."""

    places: tuple[object, ...]
    layers: dict[tuple[Source, int], list[_Layer]]


_kept: WeakKeyDictionary[DrawList, _Kept] = WeakKeyDictionary()


def shadow_fields(snapshot: Snapshot, watch: Stopwatch) -> tuple[dict[str, Any], object]:
    """Return the fields that shadows change in a `LIGHTING`, and what must live as long as those are used."""
    lights, casting = snapshot.lights.rows, snapshot.lights.casting
    if not casting:
        return {}, None
    side = round(min(max(math.sqrt(math.prod(snapshot.lens.size)), _LEAST_SIDE), _MOST_SIDE))
    places = snapshot.places, snapshot.ground and snapshot.ground.height
    kept = _kept.get(snapshot.draw_list)
    sources = set(casting.values())
    # A viewer draws at a few sizes by turns, so those of the lights that are still there are kept too.
    old = kept.layers if kept and kept.places == places else {}
    layers = dict([(key, each) for key, each in old.items() if key[0] in sources][-3 * len(sources) :])
    _kept[snapshot.draw_list] = _Kept(places, layers)
    faces_take_shadows = snapshot.draft is None or not snapshot.draft.rough
    lights, owners = copied(lights), []
    patches = cache(partial(patches_seen, snapshot, watch))
    for row, source in casting.items():
        if snapshot.draft is not None:  # any size will do
            side = max((size for lamp, size in layers if lamp == source), default=side)
        if (source, side) not in layers:
            if not faces_take_shadows:
                continue
            layers[source, side] = [
                _Layer(snapshot, source, side, *layer) for layer in layers_of(snapshot, source) if len(layer[1])
            ]
        structs = [each for layer in layers[source, side] for each in layer.maps(snapshot, patches, watch)]
        owners.append((structs, rows := table(SHADOW_MAP, structs)))
        lights["shadow_maps"][row] = address_of(rows)
        edge, kind = "soft" if source.softness else "hard", "directional" if source.position is None else "local"
        lights["shadow_kernel"][row] = kernel(f"{edge} {kind} shadow")
    return {"lights": lights, "has_shadow_maps": faces_take_shadows}, owners


def _struct(window: Window, depths: Floats, coverage: float, eye: Vec3) -> Instance:
    """The matrix is worked out in float64 from the camera's eye, so map coordinates cost it no digits."""
    lens = window.lens
    axes, one = np.array(lens.axes), np.array([0, 0, 0, 1.0])
    right, down, depth = np.column_stack([axes, axes @ np.subtract(eye, lens.eye)])
    w, z = (one, -depth) if lens.orthographic else (depth, one)
    x, y = (
        row * focal + w * (centre - 0.5)
        for row, focal, centre in zip((right, down), lens.focal, lens.centre, strict=True)
    )
    return Instance(
        SHADOW_MAP,
        depths=depths,
        width=lens.size[0],
        height=lens.size[1],
        map_from_eye=np.concatenate([x, y, w, z]),
        right=axes[0],
        down=axes[1],
        texel=window.texel,
        nearest=window.nearest,
        widest=window.widest,
        fading=1 / max(window.fade, 1e-6),
        coverage=coverage,
    )
