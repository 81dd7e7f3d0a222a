"""Drawing what each light sees, and keeping it for as long as the light and the objects stand still."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine3d.jit.addresses import address_of
from engine3d.jit.instances import Instance, table
from engine3d.maths.arrays import Floats, Vec3
from engine3d.pipeline.flatten.draws import DrawList
from engine3d.pipeline.flatten.lights import Source
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.shadows import SHADOW_MAP, SOLIDS_JOB
from engine3d.pipeline.passes.casters import layers_of
from engine3d.pipeline.passes.windows import Window, windows_of
from engine3d.pipeline.render import depth_map
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.timing import Stopwatch

_TEXELS_TO_A_PIXEL, _LEAST_SIDE, _MOST_SIDE = 1.1, 640, 4096
_WORTH_CULLING = 10_000  # faces
_FOR_A_FACE = 0.005  # microseconds


class _Map(NamedTuple):
    window: Window
    depths: Floats
    coverage: float


class _Kept(NamedTuple):
    """Maps, by their light and their side, and where the objects were."""

    places: tuple[object, ...]
    maps: dict[tuple[Source, int], list[_Map]]


_kept: WeakKeyDictionary[DrawList, _Kept] = WeakKeyDictionary()


def shadow_fields(snapshot: Snapshot, watch: Stopwatch) -> tuple[dict[str, Any], object]:
    """Return the fields that shadows change in a `LIGHTING`, and what must live as long as those are used."""
    lights, casting = snapshot.lights.rows, snapshot.lights.casting
    if not casting:
        return {}, None
    side = round(min(max(_TEXELS_TO_A_PIXEL * math.sqrt(math.prod(snapshot.lens.size)), _LEAST_SIDE), _MOST_SIDE))
    places = snapshot.matrices.tobytes(), snapshot.draws["object"].tobytes(), snapshot.ground and snapshot.ground.height
    kept = _kept.get(snapshot.draw_list)
    sources = set(casting.values())
    # A viewer draws at a few sizes by turns, so those of the lights that are still there are kept too.
    maps = {key: each for key, each in kept.maps.items() if key[0] in sources} if kept and kept.places == places else {}
    _kept[snapshot.draw_list] = _Kept(places, maps := dict(list(maps.items())[-3 * len(sources) :]))
    lights, owners = np.frombuffer(bytearray(lights.data), lights.dtype), []
    for row, source in casting.items():
        if (source, side) not in maps:
            maps[source, side] = list(_draw_maps(snapshot, source, side, watch))
        structs = [_struct(each, snapshot.lens.eye) for each in maps[source, side]]
        owners.append((structs, rows := table(SHADOW_MAP, structs)))
        lights["shadow_maps"][row] = address_of(rows)
        edge, kind = "soft" if source.softness else "hard", "directional" if source.position is None else "local"
        lights["shadow_kernel"][row] = kernel(f"{edge} {kind} shadow")
    return {"lights": lights, "has_shadow_maps": True}, owners


def _draw_maps(snapshot: Snapshot, source: Source, side: int, watch: Stopwatch) -> Iterator[_Map]:
    for coverage, draws, boxes in layers_of(snapshot, source):
        draws["shows_backs"], faces = True, draws["face_count"].sum()
        if source.position is None and faces >= _WORTH_CULLING:  # a lamp may be inside a solid, but not the sun
            (job := Instance(SOLIDS_JOB, draws=draws)).hold(snapshot)
            run_tasks("solids", job, len(draws), faces * _FOR_A_FACE)
        for window in windows_of(source, boxes, side):
            yield _Map(window, depth_map(snapshot, draws, window.lens, watch), coverage)


def _struct(shadow_map: _Map, eye: Vec3) -> Instance:
    """The matrix is worked out in float64 from the camera's eye, so map coordinates cost it no digits."""
    window, depths, coverage = shadow_map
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
        texel=1 / lens.focal[0],
        nearest=window.nearest,
        widest=window.widest,
        coverage=coverage,
    )
