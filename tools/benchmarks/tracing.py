"""The path tracer against Mitsuba 3: the same pictures, and the time to the same noise. It needs `pip install mitsuba`.

Mitsuba takes 64 samples with each of its RGB variants and samplers, and the one with the least time × variance counts.
We then take as many as give no more noise, unfiltered. Noise is the difference between two seeds.
"""

import sys
import time
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import mitsuba as mi
import numpy as np
from timing import holds, ratio_options
from traced_scenes import SCENES, Scene, mitsuba_scene, our_world

VARIANTS, SAMPLERS = ("llvm_ad_rgb", "scalar_rgb"), ("independent", "multijitter", "ldsampler")
SAMPLES, CONVERGED = 64, 1024
MOST_SAMPLES = 256
BLOCK, TOLERANCE = 4, 0.02


class Renderer(NamedTuple):
    load: Callable[[], Any]
    render: Callable[[Any, int, int], np.ndarray]
    """It takes what was loaded, the samples and a seed."""


def ours(scene: Scene) -> Renderer:
    def render(world: Any, samples: int, seed: int) -> np.ndarray:
        options = {"samples": samples, "seed": seed, "bounces": scene.bounces}
        return scene.camera.trace(world, **options, denoise=False, progress=False).linear  # type: ignore[arg-type]

    return Renderer(partial(our_world, scene), render)


def theirs(scene: Scene, variant: str, sampler: str) -> Renderer:
    def load() -> Any:
        mi.set_variant(variant)
        return mitsuba_scene(scene, sampler)

    return Renderer(load, lambda loaded, samples, seed: np.array(mi.render(loaded, spp=samples, seed=seed)))


def timed(renderer: Renderer, samples: int) -> tuple[float, float, list[np.ndarray]]:
    """Return the seconds from arrays to a first picture, and for a second; and both pictures."""
    start, loaded = time.perf_counter(), renderer.load()
    first, between = renderer.render(loaded, samples, 1), time.perf_counter()
    second = renderer.render(loaded, samples, 2)
    return between - start, time.perf_counter() - between, [first, second]


def noise(pictures: list[np.ndarray], converged: np.ndarray) -> float:
    """Return the relative variance."""
    return float(np.mean((pictures[0] - pictures[1]) ** 2 / (converged**2 + 0.01)) / 2)


def in_blocks(picture: np.ndarray) -> np.ndarray:
    return np.asarray(picture.reshape(len(picture) // BLOCK, BLOCK, -1, BLOCK, 3).mean(axis=(1, 3)))


def compare(name: str, least: float) -> bool:
    scene = SCENES[name]()
    us, first = ours(scene), theirs(scene, "llvm_ad_rgb", "independent")  # ldsampler is a little biased
    loaded, world = first.load(), us.load()
    converged = np.mean([first.render(loaded, 256, seed) for seed in range(CONVERGED // 256)], axis=0)
    own = us.render(world, CONVERGED, 0)
    error = np.abs(in_blocks(own) - in_blocks(converged)).mean() / converged.mean()
    print(
        f"{name}: {own.mean() / converged.mean() - 1:+.2%} in all, and {error:.2%} off in blocks of {BLOCK} × {BLOCK}"
    )

    trials = {}
    for choice in product(VARIANTS, SAMPLERS):
        _, seconds, pictures = timed(theirs(scene, *choice), SAMPLES)
        trials[choice] = seconds, noise(pictures, converged)
        print(f"  {' '.join(choice)}: {seconds:.2f} s, variance {trials[choice][1]:.5f}")
    best = min(trials, key=lambda choice: np.prod(trials[choice]))

    def our_noise(samples: int) -> float:
        return noise([us.render(world, samples, seed) for seed in (1, 2)], converged)

    enough = next((count for count in (32, 64, 128) if our_noise(count) <= trials[best][1]), MOST_SAMPLES)
    samples = bisect_left(range(enough), True, lo=1, key=lambda count: our_noise(count) <= trials[best][1])
    print(f"  engine3d: {samples} samples, variance {our_noise(samples):.5f}, against {' '.join(best)}")
    rounds = [(timed(theirs(scene, *best), SAMPLES)[:2], timed(us, samples)[:2]) for _ in range(3)]
    cases = zip(("from arrays", "again"), np.median(rounds, axis=0).T, strict=True)
    return all([error <= TOLERANCE, *(holds(f"  {case}", *seconds, least=least) for case, seconds in cases)])


if __name__ == "__main__":
    parser = ratio_options(__doc__, SCENES)
    parser.set_defaults(each=1.5)
    options = parser.parse_args()
    sys.exit(not all([compare(name, options.each) for name in options.names]))  # noqa: C419
