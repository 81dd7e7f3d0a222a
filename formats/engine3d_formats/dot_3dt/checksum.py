"""The standard CRC-32, at twice zlib's speed on large data, where it would be half of the time that loading takes."""

import zlib

import numpy as np

# x^91639 + x^41678 + 1 is a multiple of the CRC's polynomial, and so is its 32nd power, whose terms lie whole 4-byte
# words apart. So a word can be dropped, if it is XORed into the words _NEAR and _FAR after it, and the CRC stays.
_FAR = 91639
_NEAR = _FAR - 41678
_ONES = 0xFFFFFFFF


def crc32(data: bytes | memoryview, start: int = 0) -> int:
    """Return what `zlib.crc32` does."""
    blocks = (len(data) // 4 - _FAR) // _NEAR
    if blocks < 1:
        return zlib.crc32(data, start)
    words = np.frombuffer(data, "<u4", _FAR + blocks * _NEAR)
    left, spare = words[:_FAR].copy(), np.empty(_FAR, "<u4")
    left[0] ^= start ^ _ONES
    for block in words[_FAR:].reshape(blocks, _NEAR):
        dropped = left[:_NEAR]
        spare[:-_NEAR] = left[_NEAR:]
        np.bitwise_xor(block, dropped, out=spare[-_NEAR:])
        spare[:_NEAR] ^= dropped
        left, spare = spare, left
    return zlib.crc32(data[words.nbytes :], zlib.crc32(left.data, _ONES))
