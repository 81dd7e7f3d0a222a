"""A film that gathers a snapshot's samples, and is developed into a picture whenever one is wanted."""

from time import perf_counter

import numpy as np

from engine3d.jit.instances import Instance
from engine3d.maths.sobol import sobol_digits
from engine3d.pipeline import threads
from engine3d.pipeline.backdrop.table import form_of
from engine3d.pipeline.exposure.darkroom import develop
from engine3d.pipeline.exposure.instances import Instances
from engine3d.pipeline.exposure.lighting import give_emitters, lamp_fields, sky_fields
from engine3d.pipeline.exposure.linework import linework_of
from engine3d.pipeline.exposure.setting import backdrop_program, background_fields, camera_fields, ground_colors
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.paths import EXPOSURE, FILM, WAVE, WAVE_SIZE
from engine3d.pipeline.layout.rays import GLOW_VARIES, HAS_ALPHA, IS_GLASS
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.steps import Steps
from engine3d.pipeline.timing import Stopwatch

_MOST_IN_A_PASS = 16
_FOR_A_WAVE = 500.0  # microseconds


class Exposure:
    """Its pixels depend on the seed and on the number of samples, but not on how those were split into passes."""

    def __init__(
        self,
        snapshot: Snapshot,
        owner: object,
        watch: Stopwatch,
        *,
        seed: int,
        bounces: int,
        aperture: float,
        focus: float,
    ) -> None:
        """The snapshot must be `traced`. Its trees are kept with `owner`."""
        self._snapshot, self._aperture, self.samples = snapshot, aperture, 0
        self.progress = 0.0
        """The samples so far, with a share for a pass that is under way."""
        instances, (width, height) = Instances(snapshot, owner), snapshot.lens.size
        self.film = np.zeros((height, width), FILM)
        needed = {"ground": snapshot.ground is not None, "alpha": instances.flags & HAS_ALPHA}
        needed |= {"tint": instances.flags & IS_GLASS, "glow": instances.flags & GLOW_VARIES}
        stages = {name: kernel(f"path {name}") for name in ("escape", "shadow", *filter(needed.get, needed))}
        if snapshot.backdrop is not None:
            stages["backdrop"] = backdrop_program(form_of(snapshot.backdrop))
        self._job = job = Instance(EXPOSURE, scene=instances.scene, surfaces=instances.shaders, stages=stages)
        job.fill(**lamp_fields(snapshot), film=self.film)
        job.fill(camera=camera_fields(snapshot.lens, aperture, focus), background=background_fields(snapshot))
        job.fill(sky=sky_fields(snapshot), tone=snapshot.tone, ground_colors=ground_colors(snapshot))
        job.fill(seed=np.random.SeedSequence(seed).generate_state(1).view(np.int32)[0], bounces=bounces)
        job.fill(has_alpha="alpha" in stages)
        job.hold((snapshot, instances))
        give_emitters(job, instances)
        kernel("path")
        watch.lap("bin")
        self._linework = linework_of(snapshot, watch)
        self._waves, self._wave_seconds = np.zeros(0, WAVE), _FOR_A_WAVE * 1e-6

    def add(self, count: int, step_seconds: float = 0.25) -> Steps[None]:
        """Give each pixel `count` more samples, and yield after each step of about so long.

        Until all steps are taken, the film cannot be developed.
        """
        end = self.samples + count
        while left := end - self.samples:
            yield from self._pass(min(1 << left.bit_length() - 1, _MOST_IN_A_PASS), step_seconds)

    def _pass(self, count: int, step_seconds: float) -> Steps[None]:
        job, done, total = self._job, 0, -(-self.film.size * count // WAVE_SIZE)
        job.fill(first_sample=self.samples, sample_bits=count.bit_length() - 1)
        job.fill(strata=sobol_digits(np.arange(count) + self.samples))
        while done < total:
            if len(self._waves) < (thread_count := threads.thread_count()):
                self._waves = np.zeros(thread_count, WAVE)
            waves, start = min(max(int(step_seconds / self._wave_seconds), thread_count), total - done), perf_counter()
            job.fill(first_task=done, waves=self._waves, waves_taken=[0])
            run_tasks("path", job, waves, waves * max(self._wave_seconds * 1e6, _FOR_A_WAVE))
            # The next rows may be far slower than a run of sky, so a step never grows by much.
            self._wave_seconds, done = max((perf_counter() - start) / waves, self._wave_seconds / 2), done + waves
            self.progress = self.samples + count * done / total
            yield
        self.samples += count

    def developed(self, denoise: bool) -> Images:
        """Return the colour, the alpha, and the linear light, which is never filtered."""
        return develop(self.film, self.samples, self._snapshot, self._linework, denoise, self._aperture)
