"""How a frame's time falls with 1, 2, 4 and more threads, up to the machine's cores. It has no target."""

import scenes
from ours import Ours
from scaling import with_threads
from timing import turn_about

from engine3d.pipeline.cores import usable_cores

if __name__ == "__main__":
    counts = [1 << power for power in range(usable_cores().bit_length())]
    for name, scene in scenes.SCENES.items():
        ours = Ours(scene())
        times = [turn_about(with_threads(ours, count))[0] for count in counts]
        gains = ", ".join(f"{times[0] / time:.1f} on {count}" for count, time in zip(counts, times, strict=True))
        print(f"{name}: {times[0] * 1e3:.1f} ms on one thread; times as fast: {gains}")
