"""The kinds of file that a film is saved as."""

import itertools
import pickle
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, BinaryIO, TypeVar

import numpy as np

from engine3d.atomic import replacing
from engine3d.maths.arrays import Bytes
from engine3d.signatures import as_exif

if TYPE_CHECKING:
    from PIL.Image import Image

Frame = TypeVar("Frame")

# Browsers show a frame of 10 ms or less for 100 ms. These are the shortest times above that, in each format's steps.
_SHORTEST_GIF_FRAME, _SHORTEST_WEBP_FRAME = 20, 11
_NO_ALPHA_IN_MP4 = "MP4 cannot hold a transparent background; use WebP, GIF or a folder"


@dataclass(frozen=True)
class Reel:
    """How to write one kind of film."""

    develop: Callable[[Bytes], Any]
    """Does what can be done to one frame's RGB or RGBA pixels alone, and so by any worker."""
    write: Callable[[BinaryIO, Iterator[Any], int | None, float, str], None]
    """Takes the file, the developed frames, their number if known, how many play in a second, and the signature."""

    def save(self, path: Path, frames: Iterator[Any], count: int | None, fps: float, signature: str) -> None:
        """Write a file that appears whole or not at all."""
        with replacing(path) as scratch, scratch.open("wb") as file:
            self.write(file, frames, count, fps, signature)


def is_folder(path: Path) -> bool:
    """Tell whether a path stands for a folder of numbered PNGs."""
    return not path.suffix or (path.is_dir() and path.suffix.lower() not in REELS)


def reel_for(path: Path, transparent: bool = False) -> Reel:
    """Return the reel that a suffix names, if it can be written."""
    suffix = path.suffix.lower()
    if suffix not in REELS:
        raise ValueError(f"{path}: unknown film format {path.suffix!r}; use {', '.join(REELS)} or a folder")
    if suffix == ".mp4" and transparent:
        raise ValueError(f"{path}: {_NO_ALPHA_IN_MP4}")
    if suffix == ".mp4" and find_spec("av") is None:
        raise ImportError("MP4 needs the video extra: pip install 'engine3d[video]'")
    return REELS[suffix]


def _timed(frames: Iterable[Frame], fps: float, step: int, shortest: int) -> Iterator[tuple[Frame, int]]:
    """Yield each frame with its milliseconds, rounded so that the errors do not add up. Any that gets 0 is dropped."""
    tick, start = step if 1000 / fps >= shortest else shortest, 0
    for count, frame in enumerate(frames, 1):
        if (end := tick * round(1000 * count / fps / tick)) > start:
            yield frame, end - start
            start = end
    if not start:
        yield frame, shortest


def _palette_image(pixels: Bytes) -> "Image":
    from PIL import Image

    image = Image.fromarray(pixels[..., :3]).quantize(255, Image.Quantize.MEDIANCUT)
    if pixels.shape[2] == 4:  # a GIF's pixel is there or it is not
        _add_clear_color(image)
        image.paste(255, mask=Image.fromarray(pixels[..., 3] < 128))
    return image


def _add_clear_color(image: "Image") -> None:
    image.putpalette([*(image.getpalette() or ()), *[0] * 768][:768])
    image.info["transparency"] = 255


def _write_gif(file: BinaryIO, frames: Iterator["Image"], count: int | None, fps: float, signature: str) -> None:
    images, times = map(deque, zip(*_timed(frames, fps, 10, _SHORTEST_GIF_FRAME), strict=True))
    if any("transparency" in image.info for image in images):
        return _write_clear_gif(file, images, times, signature)
    shown = (images.popleft() for _ in times)  # Pillow keeps a copy of each
    playing = {"duration": list(times), "loop": 0, "disposal": 1}
    next(shown).save(file, "GIF", save_all=True, append_images=shown, comment=signature, **playing)


def _write_clear_gif(file: BinaryIO, images: Sequence["Image"], times: Iterable[int], signature: str) -> None:
    """Write whole frames, each wiped before the next. Pillow's `save` crops them, and takes black for clear."""
    from PIL.GifImagePlugin import getdata, getheader

    file.writelines(getheader(images[0].copy(), info={"loop": 0, "comment": signature})[0])
    for image, time in zip(images, times, strict=True):
        _add_clear_color(image)
        file.writelines(getdata(image, duration=time, disposal=2, transparency=255, include_color_table=True))
    file.write(b";")


def _rgba_image(pixels: Bytes) -> "Image":
    from PIL import Image

    return Image.fromarray(pixels).convert("RGBA")


def _write_webp(file: BinaryIO, frames: Iterator["Image"], count: int | None, fps: float, signature: str) -> None:
    if count is None:  # Pillow must be told it first, so the frames wait on disk
        with TemporaryFile(dir=Path(file.name).parent) as spool:
            sizes = [spool.write(zlib.compress(pickle.dumps(frame), 1)) for frame in frames]
            spool.seek(0)
            frames = (pickle.loads(zlib.decompress(spool.read(size))) for size in sizes)
            return _write_webp(file, frames, len(sizes), fps, signature)
    times = [time for _, time in _timed(range(count), fps, 1, _SHORTEST_WEBP_FRAME)]
    shown = (frame for frame, _ in _timed(frames, fps, 1, _SHORTEST_WEBP_FRAME))
    # Pillow would hold all of `append_images` at once. An image that seeks through the frames is read one at a time.
    image = next(shown)

    def seek(index: int) -> None:
        if index:
            image.paste(next(shown))

    vars(image).update(n_frames=len(times), seek=seek)
    image.save(file, "WEBP", save_all=True, duration=times, loop=0, quality=88, method=2, exif=as_exif(signature))
    next(shown, None)  # a simulation must also go through the frames that are dropped at the end


def _even_sized(pixels: Bytes) -> Bytes:
    """Return the colours with the last row and column doubled where needed: players take even sizes only."""
    if (pixels[..., 3:] < 255).any():
        raise ValueError(_NO_ALPHA_IN_MP4)
    height, width, _ = pixels.shape
    return np.pad(pixels[..., :3], ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")


def _write_mp4(file: BinaryIO, frames: Iterator[Bytes], count: int | None, fps: float, signature: str) -> None:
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
    ".webp": Reel(_rgba_image, _write_webp),
    ".mp4": Reel(_even_sized, _write_mp4),
}
