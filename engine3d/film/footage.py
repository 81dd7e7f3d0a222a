"""A film from any pictures."""

import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from engine3d import checks
from engine3d.film import numbered, reels
from engine3d.maths.arrays import Bytes
from engine3d.scene.texture import TextureLike, as_texture
from engine3d.signatures import UNKNOWN, film_signature
from engine3d.views.picture import Picture


def save_film(pictures: Iterable[Picture | TextureLike], path: str | os.PathLike[str], fps: float = 30) -> None:
    """Write `pictures` of one size as a .gif, .webp or .mp4 file or, to a folder, as numbered PNGs.

    Each is a `Picture`, a Pillow image, an image file or an array: (h, w), (h, w, 3) or (h, w, 4), of whole numbers to
    255 or floats to 1. They are taken one at a time, and nothing is replaced until the last has come. In a folder, an
    older film's frames are replaced or deleted, but no other picture is.
    """
    output, fps = Path(path), checks.named("fps", checks.positive, fps)
    reel = None if reels.is_folder(output) else reels.reel_for(output)
    frames = _frames_in(pictures)
    if (first := next(frames, None)) is None:
        raise ValueError("a film needs at least one picture")
    frames = itertools.chain([first], frames)
    if reel is None:
        numbered.save_all(output, frames)
    else:
        reel.save(output, map(reel.develop, frames), None, fps, film_signature(UNKNOWN))


def pixels_in(picture: Picture | TextureLike) -> Bytes:
    """Return a picture's (h, w, 3) colours or, if it is transparent, (h, w, 4)."""
    if isinstance(picture, Picture):
        return np.asarray(picture)
    texture = as_texture(picture)
    return texture.pixels if texture.has_alpha else texture.pixels[..., :3]


def _frames_in(pictures: Iterable[Picture | TextureLike]) -> Iterator[Bytes]:
    # One picture in colour would pass for many grey ones, each three or four pixels wide.
    one_array = isinstance(pictures, np.ndarray) and pictures.shape[2:] in ((), (3,), (4,))
    if one_array or isinstance(pictures, str | bytes) or not isinstance(pictures, Iterable):
        raise TypeError(f"pictures must be a list or another iterable of pictures, not one {type(pictures).__name__}")
    first_size = ""
    for index, picture in enumerate(pictures):
        pixels = checks.named(f"picture {index}", pixels_in, picture)
        size = f"{pixels.shape[1]} × {pixels.shape[0]}"
        if size != (first_size := first_size or size):
            raise ValueError(f"picture {index} is {size}, but those before it are {first_size}")
        yield pixels
