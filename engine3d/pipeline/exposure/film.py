"""A film that gathers a snapshot's samples, and is developed into a picture whenever one is wanted."""

from time import perf_counter

import numpy as np

from engine3d.jit.instances import Instance, aligned_zeros
from engine3d.maths.sobol import sobol_digits
from engine3d.pipeline import threads
from engine3d.pipeline.backdrop.table import form_of
from engine3d.pipeline.exposure.darkroom import develop
from engine3d.pipeline.exposure.instances import Instances
from engine3d.pipeline.exposure.lighting import give_emitters, lamp_fields, sky_fields
from engine3d.pipeline.exposure.linework import linework_of
from engine3d.pipeline.exposure.setting import backdrop_program, background_fields, camera_fields, ink_and_paper
from engine3d.pipeline.kernels import kernel, run_tasks
from engine3d.pipeline.layout.exposure import EXPOSURE
from engine3d.pipeline.layout.film import FILM
from engine3d.pipeline.layout.paths import WAVE, WAVE_SIZE
from engine3d.pipeline.layout.rays import GLOW_VARIES, HAS_ALPHA, IS_GLASS
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.pipeline.steps import Steps
from engine3d.pipeline.timing import Stopwatch

_MOST_IN_A_PASS = 16
_FOR_A_WAVE = 5e-4  # seconds, as a first guess
_UNKNOWN = 1e6  # microseconds. A wave may take any time, so the main thread must stay free for Ctrl-C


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
        self.film = np.zeros(snapshot.lens.size[::-1], FILM)
        instances = Instances(snapshot, owner)
        self._job = Instance(
            EXPOSURE,
            film=self.film,
            seed=np.random.SeedSequence(seed).generate_state(1).view(np.int32)[0],
            bounces=bounces,
            camera=camera_fields(snapshot.lens, aperture, focus) | {"medium": instances.medium_at_eye()},
            scene=instances.scene,
            shaders=instances.shaders,
            media=instances.media,
            ink_and_paper=ink_and_paper(snapshot),
            sky=sky_fields(snapshot),
            background=background_fields(snapshot),
            tone=snapshot.tone,
            stages=_stages(snapshot, instances),
            **lamp_fields(snapshot),
        )
        self._job.hold((snapshot, instances))
        give_emitters(self._job, instances)
        kernel("path")
        watch.lap("bin")
        self._linework = linework_of(snapshot, watch)
        self._waves, self._wave_seconds = np.zeros(0, WAVE), _FOR_A_WAVE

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
                self._waves = aligned_zeros(thread_count, WAVE)
            waves = min(max(int(step_seconds / self._wave_seconds), thread_count), total - done)
            job.fill(first_task=done, waves=self._waves, waves_taken=[0])
            start = perf_counter()
            run_tasks("path", job, waves, _UNKNOWN)
            # The next rows may be far slower than a run of sky, so a step never grows by much.
            self._wave_seconds = max((perf_counter() - start) / waves, self._wave_seconds / 2)
            done += waves
            self.progress = self.samples + count * done / total
            yield
        self.samples += count

    def developed(self, denoise: bool) -> Images:
        """Return the colour, the alpha, and the linear light, which is never filtered."""
        return develop(self.film, self.samples, self._snapshot, self._linework, denoise, self._aperture)


def _stages(snapshot: Snapshot, instances: Instances) -> dict[str, int]:
    """Return the kernels that a picture needs, so that no other is compiled."""
    needs = {"escape": True, "shadow": True, "ground": snapshot.ground is not None}
    flags = {"alpha": HAS_ALPHA, "tint": IS_GLASS, "glow": GLOW_VARIES}
    needs |= {name: bool(instances.flags & flag) for name, flag in flags.items()}
    stages = {name: kernel(f"path {name}") for name, is_needed in needs.items() if is_needed}
    if snapshot.backdrop is not None:
        form = form_of(snapshot.backdrop)
        stages["backdrop"] = backdrop_program(form, "backdrop")
        if instances.surfaces["physical"]["emissive"].any():
            stages["backdrop_shadow"] = backdrop_program(form, "backdrop_shadow")
    return stages
