"""Time reading and prefiltering a panorama. Exits 1 if one of 2K takes over a second, or the studio over 25 ms."""

import argparse
import io
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import OpenEXR

from engine3d import Environment
from engine3d.maths.arrays import Floats
from engine3d.pipeline.flatten.environment import environment_fields

TARGET, STUDIO_TARGET = 1.0, 0.025  # seconds
ROUNDS = 3
PACKET = 16  # bytes. Photographs have about so many in each, and reading takes its time by the packet


def noisy_sky(width: int, seed: int) -> Floats:
    """Return a panorama with a sun. Each seed gives another, since a file that was just read is not read again."""
    light = np.random.default_rng(seed).random((width // 2, width, 3), np.float32)
    light[width // 8, width // 3] = 6e4
    return light


def hdr_file(light: Floats) -> bytes:
    """Return a run-length coded Radiance file, with all its bytes spelled out."""
    height, width = light.shape[:2]
    scanlines = [f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode()]
    for row in light:
        exponents = np.frexp(row.max(axis=1))[1]
        packets = np.vstack([np.ldexp(row.T, 8 - exponents), exponents + 128]).astype(np.uint8).reshape(-1, PACKET)
        scanlines.append(b"\2\2" + width.to_bytes(2) + np.insert(packets, 0, PACKET, axis=1).tobytes())
    return b"".join(scanlines)


def exr_file(light: Floats) -> bytes:
    """Return an OpenEXR file of half floats."""
    header = {"compression": OpenEXR.PIZ_COMPRESSION, "type": OpenEXR.scanlineimage}
    OpenEXR.File(header, {"RGB": light.astype(np.float16)}).write(file := io.BytesIO())
    return file.getvalue()


def seconds_of(work: Callable[[], object]) -> tuple[float, float]:
    """Return the time by the clock, and the processor time of all threads."""
    start, processor_start = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - start, time.process_time() - processor_start


def prefilter(source: Path | Floats | None) -> None:
    """Get an environment ready to light a picture."""
    environment_fields(Environment(source))


def main() -> int:
    """Print the times, and return the exit code."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=2048, help=f"a multiple of {PACKET}")
    width = parser.parse_args().width
    studio = seconds_of(partial(prefilter, None))[1]
    print(f"the studio: {studio * 1e3:.0f} ms of processor time")
    prefilter(noisy_sky(PACKET, 0))  # compiles the kernel
    is_slow = studio > STUDIO_TARGET
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in ((".hdr", hdr_file), (".exr", exr_file)):
            file, rounds = Path(folder, f"sky{suffix}"), []
            for seed in range(ROUNDS):
                file.write_bytes(write(noisy_sky(width, seed)))
                rounds.append(seconds_of(partial(prefilter, file)))
            clock, processor = np.median(rounds, axis=0)
            print(f"{width} × {width // 2} {suffix}: {clock:.2f} s, and {processor:.2f} s of processor time")
            is_slow |= width <= 2048 and clock > TARGET
    return int(is_slow)


if __name__ == "__main__":
    sys.exit(main())
