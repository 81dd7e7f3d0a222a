"""The kinds of file that a film is saved as."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from engine3d.maths.arrays import Bytes
from engine3d.signatures import as_exif
from engine3d.views.picture import Picture

if TYPE_CHECKING:
    from PIL.Image import Image

# Browsers show a frame of 10 ms or less for 100 ms. These are the shortest times above that, in each format's steps.
_SHORTEST_GIF_FRAME, _SHORTEST_WEBP_FRAME = 20, 11


@dataclass(frozen=True)
class Reel:
    """How to write one kind of film."""

    develop: Callable[[Picture], Any]
    """Does what can be done to one frame alone, and so by any worker."""
    write: Callable[[BinaryIO, Iterator[Any], int, float, str], None]
    """Takes the file, the developed frames, their number, how many play in a second, and the signature."""


def is_folder(path: Path) -> bool:
    """Tell whether a path stands for a folder of numbered PNGs."""
    return not path.suffix or (path.is_dir() and path.suffix.lower() not in REELS)


def reel_for(path: Path, transparent: bool = False) -> Reel:
    """Return the reel that a suffix names, if it can be written."""
    suffix = path.suffix.lower()
    if suffix not in REELS:
        raise ValueError(f"{path}: unknown film format {path.suffix!r}; use {', '.join(REELS)} or a folder")
    if suffix == ".mp4" and transparent:
        raise ValueError(f"{path}: MP4 cannot hold a transparent background; use WebP, GIF or a folder")
    if suffix == ".mp4" and find_spec("av") is None:
        raise ImportError("MP4 needs the video extra: pip install 'engine3d[video]'")
    return REELS[suffix]


def _durations(count: int, fps: float, step: int, shortest: int) -> list[int]:
    """Return each frame's milliseconds, rounded so that the errors do not add up. Frames that get 0 are dropped."""
    tick = step if 1000 / fps >= shortest else shortest
    ends = [tick * round(1000 * index / fps / tick) for index in range(count + 1)]
    ends[-1] = max(ends[-1], shortest)
    return [end - start for start, end in itertools.pairwise(ends)]


def _palette_image(picture: Picture) -> "Image":
    from PIL import Image

    image = Image.fromarray(picture.color).quantize(255, Image.Quantize.MEDIANCUT)
    if picture.transparent:  # a GIF's pixel is there or it is not
        image.putpalette([*(image.getpalette() or ()), *[0] * 768][:768])
        image.paste(255, mask=Image.fromarray(picture.alpha < 128))
        image.info["transparency"] = 255
    return image


def _write_gif(file: BinaryIO, frames: Iterator["Image"], count: int, fps: float, signature: str) -> None:
    durations = _durations(count, fps, 10, _SHORTEST_GIF_FRAME)
    shown = itertools.compress(frames, durations)
    first = next(shown)
    disposal = 2 if "transparency" in first.info else 1  # 2 wipes a frame, which else shows through the next
    playing = {"duration": [*filter(None, durations)], "loop": 0, "disposal": disposal}
    first.save(file, "GIF", save_all=True, append_images=shown, comment=signature, **playing)


def _write_webp(file: BinaryIO, frames: Iterator["Image"], count: int, fps: float, signature: str) -> None:
    durations = _durations(count, fps, 1, _SHORTEST_WEBP_FRAME)
    shown, times = itertools.compress(frames, durations), [*filter(None, durations)]
    # Pillow would hold all of `append_images` at once. An image that seeks through the frames is read one at a time.
    image = next(shown)

    def seek(index: int) -> None:
        if index:
            image.paste(next(shown))

    vars(image).update(n_frames=len(times), seek=seek)
    image.save(file, "WEBP", save_all=True, duration=times, loop=0, quality=88, method=2, exif=as_exif(signature))


def _even_sized(picture: Picture) -> Bytes:
    """Return the colours with the last row and column doubled where needed: players take even sizes only."""
    width, height = picture.size
    return np.pad(picture.color, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")


def _write_mp4(file: BinaryIO, frames: Iterator[Bytes], count: int, fps: float, signature: str) -> None:
    import av

    first = next(frames)
    # By name, since PyAV hides the errors of a Python file, such as a full disk, behind one of its own.
    with av.open(file.name, "w", format="mp4", options={"movflags": "faststart"}) as container:
        container.metadata["comment"] = signature
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), {"crf": "18", "preset": "fast"})
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt = *first.shape[:2], "yuv420p"
        # Untagged, a player guesses the colour space from the picture's size.
        codec.colorspace = codec.color_primaries = codec.color_trc = codec.color_range = 1  # BT.709, video range
        for colors in itertools.chain([first], frames):
            frame = av.VideoFrame.from_ndarray(colors, "rgb24").reformat(format="yuv420p", dst_colorspace="ITU709")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


REELS = {
    ".gif": Reel(_palette_image, _write_gif),
    ".webp": Reel(Picture.to_image, _write_webp),
    ".mp4": Reel(_even_sized, _write_mp4),
}
