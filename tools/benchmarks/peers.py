"""Draw the same frames with engine3d and a peer, turn about, and print the speed ratio.

Against Mesa the pictures must also agree, so speed cannot come from drawing less.
Exits 1 if a picture differs or a ratio is below the limits given.
"""

from __future__ import annotations

import dataclasses
import sys
import time

import numpy as np
import scenes
from ours import Ours
from timing import exit_code, ratio_options

TOLERANCE = 8  # levels of 255
MOST_DIFFERING = 0.002  # share of the pixels


def compare(scene: scenes.Scene, peer_name: str, frames: int) -> tuple[float, float, float, float]:
    """Return our median seconds, the peer's, the median ratio and the worst share of differing pixels."""
    if peer_name == "mesa":
        from mesa import Mesa

        renderers = [Ours(scene).render, Mesa(scene).render]
    else:
        from panda import Panda

        scene = dataclasses.replace(scene, mode=scene.mode.replace("phong", "gouraud"))
        renderers = [Ours(scene).render, Panda(scene).render]
    seconds, differing = np.empty((frames + 1, 2)), 0.0
    for frame in range(frames + 1):
        pictures = []
        for column, render in enumerate(renderers):
            start = time.perf_counter()
            pictures.append(render(frame))
            seconds[frame, column] = time.perf_counter() - start
        if peer_name == "mesa" and frame in (0, frames):
            error = np.abs(pictures[0].astype(int) - pictures[1]).max(axis=2)
            differing = max(differing, (error > TOLERANCE).mean())
    ours, theirs = seconds[1:].T  # frame 0 pays for compiling
    return np.median(ours), np.median(theirs), np.median(theirs / ours), differing


def main() -> int:
    parser = ratio_options(__doc__, scenes.SCENES)
    parser.add_argument("--peer", choices=["mesa", "panda"], default="mesa")
    parser.add_argument("--frames", type=int, default=15)
    args = parser.parse_args()

    ratios, wrong = {}, []
    for name in args.names:
        ours, theirs, ratios[name], differing = compare(scenes.SCENES[name](), args.peer, args.frames)
        pixels = f"{differing:.3%} of pixels differ" if args.peer == "mesa" else ""
        print(f"{name:6} {ours * 1e3:8.2f} ms  {args.peer} {theirs * 1e3:8.2f} ms  {ratios[name]:5.2f}x  {pixels}")
        if differing > MOST_DIFFERING:
            wrong.append(name)
    return exit_code(ratios, wrong, args.peer, args)


if __name__ == "__main__":
    sys.exit(main())
