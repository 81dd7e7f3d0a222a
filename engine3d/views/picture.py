"""What a view returns."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from engine3d.atomic import replacing
from engine3d.maths.arrays import Bytes, Floats, Ints

if TYPE_CHECKING:
    from PIL import Image

    from engine3d.pipeline.timing import Stopwatch, Timing
    from engine3d.views.geometry import Geometry
    from engine3d.views.instances import Silhouette

_NO_ALPHA = ("JPEG", "PPM", "PCX", "BMP", "HDR")
LINEAR_FORMATS = {".hdr": "HDR", ".exr": "EXR"}
"""Those that hold a traced picture's light, and not its colours."""


class Picture:
    """One render. Row 0 is the top, and the arrays are yours: no later render touches them.

    Depth, ids, normals and instances show the world as it was at the render, and cost nothing in a program that reads
    none. They are taken at each pixel's centre, so antialiasing never blends them.
    """

    def __init__(
        self,
        color: Bytes,
        alpha: Bytes,
        transparent: bool,
        geometry: "Geometry",
        watch: "Stopwatch",
        linear: Floats | None = None,
        samples: int | None = None,
    ) -> None:
        self.color = color
        """(h, w, 3) uint8. On a transparent background it is not multiplied by alpha."""
        self.alpha = alpha
        """(h, w) uint8: how much of each pixel is covered, from 0 where only background shows to 255."""
        self.transparent = transparent
        """Whether the background is transparent, so that images get the alpha."""
        self.samples = samples
        """How many paths each pixel has, if it was traced."""
        self._geometry, self._watch, self._linear = geometry, watch, linear

    @property
    def linear(self) -> Floats:
        """(h, w, 3) float32: a traced picture's light, before the filter, the exposure and the tone curve."""
        if self._linear is None:
            raise AttributeError("only a picture from `camera.trace` has linear light")
        return self._linear

    @property
    def depth(self) -> Floats:
        """(h, w) float32: the distance along the view's axis in world units, `inf` where empty."""
        depth: Floats = self._geometry["depth"]
        return depth

    @property
    def ids(self) -> Ints:
        """(h, w) int32: the `id` of the object seen, -1 where there is none."""
        ids: Ints = self._geometry["ids"]
        return ids

    @property
    def normals(self) -> Floats:
        """(h, w, 3) float32: the unit normal in world space, on the side that is seen; 0 where empty."""
        normals: Floats = self._geometry["normals"]
        return normals

    @property
    def instances(self) -> "dict[int, Silhouette]":
        """By id, in rising order: the boxes and masks of all that lies in the picture, be it seen or hidden."""
        instances: dict[int, Silhouette] = self._geometry["instances"]
        return instances

    @property
    def timing(self) -> "Timing":
        """How long the render took, stage by stage."""
        return self._watch.timing()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self.color.shape[1], self.color.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """Return the pixels as `plt.imshow` and the like take them: RGBA if the background is transparent, else RGB."""
        if self.transparent and copy is False:
            raise ValueError("a transparent picture's colour and alpha are two arrays, so joining them copies")
        return np.array(np.dstack([self.color, self.alpha]) if self.transparent else self.color, dtype, copy=copy)

    def to_image(self) -> "Image.Image":
        """Return a Pillow image: RGBA if the background is transparent, else RGB."""
        from PIL import Image

        return Image.fromarray(np.asarray(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an image file, in the format that the suffix names. If that fails, an existing file stays as it was.

        An .hdr or .exr file gets `linear`.
        """
        # Not through Pillow's own file: when a disk fills in its last write, it leaves a cut JPEG and says nothing.
        data = self.encode(image_format(Path(path)))
        with replacing(path) as scratch:
            scratch.write_bytes(data)

    def encode(self, kind: str = "PNG", **options: Any) -> bytes:
        """Return the bytes of an image file. `kind` is "HDR", "EXR" or Pillow's name, and `options` go to Pillow."""
        check_format(kind, self.transparent, is_traced=self._linear is not None)
        if kind.upper() in LINEAR_FORMATS.values():
            return self._encode_light(kind.upper(), **options)
        self.to_image().save(buffer := io.BytesIO(), kind, **{"quality": 92} | options)
        return buffer.getvalue()

    def _encode_light(self, kind: str, software: str = "") -> bytes:
        from engine3d.scene import exr, rgbe

        # Light that is averaged over a pixel is already multiplied by its alpha, as OpenEXR wants it.
        light = np.dstack([self.linear, self.alpha / np.float32(255)]) if self.transparent else self.linear
        return (exr.written if kind == "EXR" else rgbe.written)(light, software)

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __repr__(self) -> str:
        return f"Picture({self.size[0]} × {self.size[1]})"


def check_format(kind: str, transparent: bool, is_traced: bool) -> None:
    """Raise `ValueError` if a format cannot hold such a picture."""
    is_linear = kind.upper() in LINEAR_FORMATS.values()
    if is_linear and not is_traced:
        raise ValueError(f"{kind} holds linear light, which only a traced picture has; trace it, or use PNG")
    if transparent and kind.upper() in _NO_ALPHA:
        raise ValueError(f"{kind} cannot hold a transparent background; use {'EXR' if is_linear else 'PNG or WebP'}")


def image_format(path: Path) -> str:
    """Return the name that `encode` has for the format that a suffix stands for, or raise `ValueError`."""
    from PIL import Image

    if linear := LINEAR_FORMATS.get(path.suffix.lower()):
        return linear
    Image.preinit()  # the common formats, without importing all the others
    kind = Image.EXTENSION.get(path.suffix.lower()) or Image.registered_extensions().get(path.suffix.lower())
    if kind is None or kind not in Image.SAVE:
        raise ValueError(f"{path}: unknown image format {path.suffix!r}; use .png, .jpg or .webp")
    return kind
