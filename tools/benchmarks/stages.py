"""Where a frame's time goes, by `Picture.timing` on one thread, and what to expect from that on many cores."""

import numpy as np
import scenes
from ours import Ours

import engine3d
from engine3d.pipeline.threads import HANDOVER, worth_waking
from engine3d.pipeline.timing import Timing

CORES = (2, 16, 64)


def median_timing(ours: Ours, antialias: bool, threads: int) -> Timing:
    engine3d.set_threads(threads)
    timings = [ours.camera(frame).render(ours.world, antialias=antialias).timing for frame in range(16)]
    return Timing(*np.median(timings[1:], axis=0))


def expected_speed_up(alone: Timing, cores: int) -> float:
    """Amdahl's law, where no picture is quicker than its longest task, and each thread costs a handover."""
    shared = alone.elapsed - alone.serial
    threads = min(cores, worth_waking(shared * 1e6))
    return alone.elapsed / (alone.serial + max(shared / threads, alone.longest_task) + HANDOVER * 1e-6 * (threads - 1))


def main() -> None:
    cases = [(name, make(), False) for name, make in scenes.SCENES.items()]
    cases += [(f"{name} 4 × 4", scenes.SCENES[name](), True) for name in ("model", "hall")]
    cases.append(("dense 256²", scenes.knot_scene(2500, 200, (256, 256)), False))
    print(f"{'ms':11} flatten     bin  raster   shade resolve  serial longest  on two; expected on {CORES}")
    for name, scene, antialias in cases:
        alone, paired = (median_timing(Ours(scene), antialias, threads) for threads in (1, 2))
        stages = alone.flatten, alone.bin, alone.rasterise, alone.shade, alone.resolve
        print(
            f"{name:11}",
            *(f"{seconds * 1e3:7.2f}" for seconds in stages),
            f"{alone.serial / alone.elapsed:7.1%} {alone.longest_task * 1e3:7.2f}",
            f"{alone.elapsed / paired.elapsed:7.2f};",
            *(f"{expected_speed_up(alone, cores):5.1f}" for cores in CORES),
        )


if __name__ == "__main__":
    main()
