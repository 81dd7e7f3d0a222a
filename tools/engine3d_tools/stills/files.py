"""The files for the pictures of one model: colours, depth, ids, normals and cameras."""

import io
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine3d import Picture, checks
from engine3d.atomic import replacing
from engine3d.signatures import STILL, as_exif, signature_of
from engine3d.views.picture import LINEAR_FORMATS, image_format
from engine3d_tools.staging.view import Note
from engine3d_tools.stills.calibration import cameras_json, is_cameras_json
from engine3d_tools.stills.pictures import Still, cell_corners, sheet_of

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


def measures_of(names: str | Iterable[str]) -> tuple[str, ...]:
    """Check a choice of `MEASURES`."""
    distinct = dict.fromkeys([names] if isinstance(names, str) else names)
    return tuple(checks.named("each measure", checks.one_of(*MEASURES), name) for name in distinct)


@dataclass(frozen=True)
class Album:
    """Which files an output stands for: itself or, for `views`, numbered pictures or a `sheet`, and their cameras.

    Beside each picture go the exact array and a PNG to look at, for each of `measures`.
    """

    measures: tuple[str, ...] = ()
    views: int = 0
    sheet: bool = False

    def __post_init__(self) -> None:
        if checks.named("sheet", checks.flag, self.sheet) and not self.views:
            raise ValueError("a sheet needs views to show")

    def files(self, output: Path) -> list[Path]:
        """Return all the files that are written."""
        cameras = [_cameras_file(output)] if self.views else []
        return [file for image in self._images(output) for file in self._with_measures(image)] + cameras

    def spare_strangers(self, output: Path, named_by_user: bool) -> None:
        """Raise `ValueError` if a name that we chose is that of a file which is not ours, such as a texture."""
        for file in self.files(output):
            if file.suffix == ".npy" or (named_by_user and file == output) or not file.exists():
                continue
            if not (is_cameras_json(file) if file.suffix == ".json" else signature_of(file) == STILL):
                raise ValueError(f"{file} was not drawn by engine3d, and is not overwritten")

    def write(self, output: Path, stills: Iterable[Still], note: Note) -> None:
        """Write all the files or none. But for a sheet, only one picture is held at a time."""
        with ExitStack() as pending:
            images, cameras = self._images(output), []
            if self.sheet:
                stills = list(stills)
                self._write_picture(sheet_of(stills), output, pending)
                corners = cell_corners(len(stills), stills[0].size)
                cameras = [(still.camera, output, corner) for still, corner in zip(stills, corners, strict=True)]
            else:
                for still, image in zip(stills, images, strict=True):
                    self._write_picture(still, image, pending)
                    cameras.append((still.camera, image, (0, 0)))
            if self.views:
                pending.enter_context(replacing(_cameras_file(output))).write_bytes(cameras_json(cameras).encode())
        if self.views and not self.sheet and (older := _numbered(output, self.views)).exists():
            note(f"{older} and any after it are not among these {self.views} views")

    def _images(self, output: Path) -> list[Path]:
        return [_numbered(output, index) for index in range(self.views)] if self.views and not self.sheet else [output]

    def _with_measures(self, image: Path) -> list[Path]:
        return [image, *(image.with_suffix(f".{name}.{kind}") for name in self.measures for kind in ("npy", "png"))]

    def _write_picture(self, picture: Picture, image: Path, pending: ExitStack) -> None:
        color, *others = (pending.enter_context(replacing(file)) for file in self._with_measures(image))
        if image.suffix.lower() in LINEAR_FORMATS:
            color.write_bytes(picture.encode(image_format(image), software=STILL))
        else:
            color.write_bytes(picture.encode(image_format(image), compress_level=_ZLIB_LEVEL, exif=as_exif(STILL)))
        for name, exact, shown in zip(self.measures, others[::2], others[1::2], strict=True):
            _write_measure(picture, name, exact, shown)


def _numbered(output: Path, index: int) -> Path:
    return output.with_suffix(f".{index:03}{output.suffix}")


def _cameras_file(output: Path) -> Path:
    return output.with_suffix(".cameras.json")


def _write_measure(picture: Picture, name: str, exact: Path, shown: Path) -> None:
    from PIL import Image

    values = getattr(picture, name)
    np.save(buffer := io.BytesIO(), values)  # given a real file, numpy overlooks a disk that fills at the end
    exact.write_bytes(buffer.getbuffer())
    shades = np.rint(255 * MEASURES[name](values)).astype(np.uint8)
    Image.fromarray(shades).save(shown, "PNG", compress_level=_ZLIB_LEVEL, exif=as_exif(STILL))
