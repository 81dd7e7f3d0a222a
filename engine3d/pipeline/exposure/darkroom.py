"""From a film's sums to a picture's images: filtering, developing, and laying the linework on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d.jit.instances import Instance
from engine3d.jit.trace import WIDTH
from engine3d.maths.srgb import linear_from_srgb
from engine3d.pipeline.exposure.linework import Linework
from engine3d.pipeline.kernels import run_tasks
from engine3d.pipeline.layout.film import DEVELOPING_JOB, FARTHEST_TAP, GUIDES, LAYERS
from engine3d.pipeline.render import Images
from engine3d.pipeline.snapshot import Snapshot
from engine3d.scene.environment import Environment

_LIGHTING_STEPS, _COLOR_STEPS = (1, 2, 4, 8), (1, 2)
_FOR_A_PIXEL = 0.02  # microseconds, in each kernel


def develop(
    film: NDArray[Any], samples: int, snapshot: Snapshot, linework: Linework | None, denoise: bool, aperture: float
) -> Images:
    """Return the colour, the alpha, and the linear light, which is never filtered."""
    (height, width), is_transparent = film.shape, snapshot.background is None
    pixels, linear = np.empty((height, width, 4), np.uint8), np.empty((height, width, 3), np.float32)
    job = Instance(DEVELOPING_JOB, film=film, width=width, height=height, samples=samples, tone=snapshot.tone)
    job.fill(is_behind_toned=isinstance(snapshot.background, Environment), transparent=is_transparent)
    job.fill(pixels=pixels.view(np.int32), linear=linear, is_defocused=aperture > 0)
    if denoise:
        _Filter(job, width, height).develop()
    else:
        run_tasks("developing", job, height, film.size * _FOR_A_PIXEL)
    color, alpha = pixels[..., :3], pixels[..., 3]
    if linework is not None:
        ink, through = linework
        color = np.rint(np.minimum(ink * 255 + through * color, 255))
        alpha = np.rint(255 - through.mean(axis=2) * (255 - alpha))
        linear[:] = linear * through + (1 - through) * linear_from_srgb(ink / np.maximum(1 - through, 1e-6))
    if is_transparent:
        color = np.rint(np.minimum(color * (np.float32(255) / np.maximum(alpha, 1))[..., None], 255))
    return {"color": color.astype(np.uint8), "alpha": alpha.astype(np.uint8), "linear": linear}


class _Filter:
    """It smooths the lighting widely, and then the finished colours a little, where albedo or coverage is noisy."""

    def __init__(self, job: Instance, width: int, height: int) -> None:
        def image(planes: int) -> NDArray[np.float32]:
            return np.zeros(planes * height * -(-width // WIDTH) * WIDTH + 2 * FARTHEST_TAP, np.float32)

        self._job, self._width, self._height = job, width, height
        self._old, self._new = ((image(LAYERS), image(1)) for _ in range(2))
        job.fill(guides=image(GUIDES), bounds=image(1))
        self._swap()

    def develop(self) -> None:
        """Fill in the job's pixels and linear light."""
        self._run("film splitting")
        self._smooth(_LIGHTING_STEPS, is_lighting=True)
        self._run("developing")
        self._smooth(_COLOR_STEPS, is_lighting=False)

    def _smooth(self, steps: Sequence[int], is_lighting: bool) -> None:
        self._job.fill(is_lighting=is_lighting)
        self._run("noise measuring")
        self._run("noise pooling")
        for step in steps:
            if not is_lighting and step == steps[-1]:  # this level writes the pixels
                self._job.fill(new_layers=np.empty(0, np.float32))
            self._job.fill(step=step)
            self._run("noise smoothing")
            self._swap()

    def _swap(self) -> None:
        self._old, self._new = self._new, self._old
        self._job.fill(layers=self._old[0], variances=self._old[1], new_layers=self._new[0], new_variances=self._new[1])

    def _run(self, name: str) -> None:
        run_tasks(name, self._job, self._height, self._width * self._height * _FOR_A_PIXEL)
