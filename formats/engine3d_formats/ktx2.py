"""KTX2 images in the two Basis Universal codecs that glTF allows."""

import struct
from collections.abc import Callable

import numpy as np

from engine3d.maths.arrays import Bytes

KTX2 = b"\xabKTX 20\xbb\r\n\x1a\n"
"""How a file starts."""

_SIZES = struct.Struct("<20xII68xQ")  # the width, the height, and the bytes of the largest level once it is inflated
_BYTES_PER_BLOCK = 16  # of 4 × 4 pixels
_OTHER_KIND = "is a kind of KTX2 that cannot be read: only one flat image in ETC1S or UASTC can"
_DAMAGED = "is a KTX2 file that is cut short or damaged"


def ktx2_pixels(data: bytes, count_pixels: Callable[[int], None]) -> Bytes:
    """Return the (h, w, 4) pixels of the largest level, once `count_pixels` allows them; or raise `ValueError`."""
    try:
        import opengl_basisu as basisu
    except ImportError:
        raise ValueError("is KTX2, which needs the ktx2 extra: pip install 'engine3d[ktx2]'") from None
    if len(data) < _SIZES.size:
        raise ValueError(_DAMAGED)
    width, height, inflated = _SIZES.unpack_from(data)
    count_pixels(width * height)
    try:
        file = basisu.open(data)
        if file.codec not in (basisu.Codec.ETC1S, basisu.Codec.UASTC_LDR_4x4) or file.faces * file.layers > 1:
            raise ValueError(_OTHER_KIND)
        if inflated > -(-width // 4) * -(-height // 4) * _BYTES_PER_BLOCK:  # the decoder would make room for it all
            raise ValueError(_DAMAGED)
        return np.asarray(file.transcode(basisu.Target.RGBA8).data, np.uint8)
    except basisu.BasisuError as error:
        raise ValueError(_OTHER_KIND if isinstance(error, basisu.UnsupportedError) else _DAMAGED) from None
