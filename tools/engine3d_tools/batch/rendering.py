"""A picture of a model, with its depth, ids and normals."""

import io
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Picture, TWorld
from engine3d.atomic import replacing
from engine3d.film.fingerprints import own_modes
from engine3d.signatures import STILL, as_exif, signature_of
from engine3d.views.picture import image_format
from engine3d_formats import Report
from engine3d_tools.batch.images import spare_textures
from engine3d_tools.batch.jobs import Job
from engine3d_tools.batch.planning import Task
from engine3d_tools.staging import Look, dress, view_for

PICTURE_FORMATS = ("png", "jpg", "webp")

_ZLIB_LEVEL = 2  # three times as fast as the default, for a tenth to a third more bytes


def _depth_shades(depth: NDArray[Any]) -> Any:
    seen = depth[np.isfinite(depth)]
    near, far = (seen.min(), seen.max()) if seen.size else (0, 0)
    return np.maximum(1 - 0.8 * (depth - near) / (far - near or 1), 0)


def _id_colors(ids: NDArray[Any]) -> Any:
    # Irrational steps keep neighbouring ids far apart in colour.
    return (0.25 + 0.75 * ((ids[..., None] + 1) * np.array([0.8192, 0.6710, 0.5497]) % 1)) * (ids >= 0)[..., None]


def _normal_colors(normals: NDArray[Any]) -> Any:
    return (normals + 1) / 2 * normals.any(axis=-1, keepdims=True)


MEASURES: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "depth": _depth_shades,
    "ids": _id_colors,
    "normals": _normal_colors,
}
"""A `Picture`'s other arrays, each with what turns it into shades from 0 to 1 to look at."""


@dataclass(frozen=True, kw_only=True)
class Rendering(Job):
    """Draws a model. For each of `measures` it also writes the exact array and a PNG to look at."""

    look: Look
    frame: float = 0
    measures: tuple[str, ...] = ()

    def files(self, output: Path) -> list[Path]:
        """Return the files that are written for one output."""
        return [output, *(output.with_suffix(f".{name}.{kind}") for name in self.measures for kind in ("npy", "png"))]

    def settings(self) -> object:
        """Return all the options that bear on the output."""
        return self.look, float(self.frame), self.measures, own_modes()

    def _strangers(self, task: Task) -> list[Path]:
        """Return the images, perhaps other models' textures, that have a name which we chose rather than the user."""
        ours = self.files(task.output)[task.named_by_user :]
        return [file for file in ours if file.suffix != ".npy" and file.exists() and signature_of(file) != STILL]

    def make(self, world: TWorld, task: Task, report: Report) -> None:
        """Write the task's output."""
        kind, files, loaded = image_format(task.output), self.files(task.output), world.replace()
        if strangers := self._strangers(task):
            raise ValueError(f"{strangers[0]} was not drawn by engine3d, and is not overwritten")
        view = view_for(world, self.look, [self.frame], report.note)
        dress(world, view, self.look, [self.frame], task.source)
        spare_textures(files, report, loaded, world)
        picture = view.camera.render(
            world,
            self.frame,
            antialias=self.look.antialias,
            shadows=self.look.all_shadows,
            occlusion=self.look.occludes,
        )
        if not picture.alpha.any():
            report.note(f"nothing is in view at frame {self.frame:g}")
        with ExitStack() as pending:
            color, *others = (pending.enter_context(replacing(file)) for file in files)
            color.write_bytes(picture.encode(kind, compress_level=_ZLIB_LEVEL, exif=as_exif(STILL)))
            for name, exact, shown in zip(self.measures, others[::2], others[1::2], strict=True):
                _write_measure(picture, name, exact, shown)


def _write_measure(picture: Picture, name: str, exact: Path, shown: Path) -> None:
    from PIL import Image

    values = getattr(picture, name)
    np.save(buffer := io.BytesIO(), values)  # given a real file, numpy overlooks a disk that fills at the end
    exact.write_bytes(buffer.getbuffer())
    shades = np.rint(255 * MEASURES[name](values)).astype(np.uint8)
    Image.fromarray(shades).save(shown, "PNG", compress_level=_ZLIB_LEVEL, exif=as_exif(STILL))
