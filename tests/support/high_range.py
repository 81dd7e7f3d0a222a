"""Radiance and OpenEXR files, for tests to read."""

import io
from itertools import groupby

import numpy as np
import OpenEXR


def exr_file(channels, **header):
    header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage} | header
    OpenEXR.File(header, {name: np.array(values) for name, values in channels.items()}).write(file := io.BytesIO())
    return file.getvalue()


def hdr_file(light, *, run_length=True, axes=("-Y", "+X"), header="#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n"):
    """As Ward's "Real Pixels" (Graphics Gems II) describes it."""
    exponents = np.frexp(light.max(axis=-1, keepdims=True))[1]
    rgbe = np.dstack([np.ldexp(light, 8 - exponents), (exponents + 128) * light.any(axis=-1, keepdims=True)])
    rows = rgbe.astype(np.uint8)
    start = f"{header}\n{axes[0]} {len(rows)} {axes[1]} {rows.shape[1]}\n".encode()
    if not run_length:
        return start + rows.tobytes()
    return start + b"".join(b"\2\2" + len(row).to_bytes(2) + b"".join(map(_packets, row.T.tolist())) for row in rows)


def _packets(values):
    packets = bytearray()
    runs = [(value, len(list(run))) for value, run in groupby(values)]
    for repeats, group in groupby(runs, key=lambda run: run[1] > 2):
        if repeats:
            for value, count in group:
                packets += b"".join(bytes([128 + min(left, 127), value]) for left in range(count, 0, -127))
        else:
            plain = b"".join(bytes([value]) * count for value, count in group)
            packets += b"".join(bytes([len(part := plain[at : at + 128])]) + part for at in range(0, len(plain), 128))
    return packets
