"""What edges add to a frame of a million faces at 720p, as the camera orbits. Exits 1 on a missed target."""

import argparse
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from timing import holds, processor_seconds, turn_about

from engine3d import Mesh, TCamera, TWorld, primitives


def frames_of(mesh: Mesh, *, edges: bool, antialias: bool) -> Callable[[int], object]:
    (world := TWorld(edges=edges)).add(mesh)
    camera = TCamera.framing(world, size=(1280, 720))
    return lambda frame: camera.orbit(azimuth=7 * frame, elevation=30).render(world, antialias=antialias)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=15)
    frames, ring, met = parser.parse_args().frames, primitives.torus(segments=1000, sides=500), []
    bumpy = Mesh(ring.points * (1 + 0.02 * np.sin(30 * ring.points[:, :2]).prod(axis=1, keepdims=True)), ring.faces)
    for antialias in (False, True):
        draws = (frames_of(bumpy, edges=each, antialias=antialias) for each in (True, False))
        met.append(holds("antialiased" if antialias else "plain", *turn_about(*draws, frames=frames), most=1.4))
    frames_of(ring, edges=False, antialias=False)(0)
    first = processor_seconds(partial(frames_of(ring, edges=True, antialias=False), 0))
    print(f"  the first frame with edges: {first:.2f} s")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
