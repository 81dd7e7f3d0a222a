"""The noise of a traced film."""

import zlib

import numpy as np

from engine3d.views.camera import TCamera


def noise_key(camera: TCamera) -> int:
    """Return a number to mix into the seed, which depends on the view alone.

    Noise that stays while the view moves looks like a dirty window, and noise that changes in a still view flickers.
    """
    lens = camera.projection()
    return zlib.crc32(np.array([*lens.eye, *np.ravel(lens.axes), *lens.focal, *lens.centre], "<f8").tobytes())
