"""Buffer views that meshoptimizer has compressed."""

from collections.abc import Callable

import numpy as np

from engine3d.maths.arrays import Bytes
from engine3d_formats.gltf.items import Item, among, whole

MESHOPT = ("KHR_meshopt_compression", "EXT_meshopt_compression")

_INDEX_STRIDES, _VERTEX_STRIDES = (2, 4), range(4, 257, 4)
_FILTER_STRIDES = {
    "NONE": _VERTEX_STRIDES,
    "EXPONENTIAL": _VERTEX_STRIDES,
    "OCTAHEDRAL": (4, 8),
    "COLOR": (4, 8),
    "QUATERNION": (8,),
}
_mode = among({mode: mode for mode in ("ATTRIBUTES", "TRIANGLES", "INDICES")})
_filter = among({name: name for name in _FILTER_STRIDES})


def compression_of(view: Item) -> Item | None:
    """Return the part of a view that says where its compressed bytes are, as a view does; or None if it is plain."""
    if "extensions" not in view:
        return None
    return next((view.extension(name) for name in MESHOPT if name in view.child("extensions")), None)


def decompressed(part: Item, data: Bytes, spend: Callable[[int], None]) -> Bytes:
    """Return the bytes that `data` stands for, after `spend` has allowed their number."""
    import meshopt

    count, stride = part.get("count", whole), part.get("byteStride", whole)
    mode, filter = part.get("mode", _mode), part.get("filter", _filter, "NONE")
    if stride not in (_FILTER_STRIDES[filter] if mode == "ATTRIBUTES" else _INDEX_STRIDES):
        raise ValueError(f"{part.place}.byteStride cannot be {stride} for {mode} with the filter {filter}")
    spend(count * stride)
    try:
        return np.asarray(meshopt.decode_gltf_buffer(data, count, stride, mode, filter)).ravel().view(np.uint8)
    except (RuntimeError, ValueError):
        raise ValueError(f"the stream of {part.place} is cut short, damaged or of a later version") from None
