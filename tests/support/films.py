"""Reading films back."""

import av
import numpy as np
from PIL import Image, ImageSequence


def decoded(path):
    """A film's RGBA frames and its length in seconds, by Pillow or PyAV."""
    if path.suffix == ".mp4":
        with av.open(str(path)) as video:
            return [frame.to_ndarray(format="rgba") for frame in video.decode(video=0)], video.duration / 1e6
    with Image.open(path) as image:
        frames = [(np.asarray(each.convert("RGBA")), each.info["duration"]) for each in ImageSequence.Iterator(image)]
    return [colors for colors, _ in frames], sum(duration for _, duration in frames) / 1000


def frames_in(path):
    """The RGBA frames of a file or a folder. FFmpeg reads all that it can, since Pillow wrote them."""
    if path.suffix == ".webp":
        return decoded(path)[0]
    frames = []
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        with av.open(str(file)) as video:
            frames += [frame.to_ndarray(format="rgba") for frame in video.decode(video=0)]
    return frames
