"""Pairs of scenes, the first a known number of times the work of the second."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import scenes

_dense, _hall = scenes.SCENES["dense"], scenes.SCENES["hall"]

GROWTH: dict[str, tuple[Callable[[], scenes.Scene], Callable[[], scenes.Scene], float]] = {
    "10M triangles against 1M": (partial(scenes.knot_scene, 8000, 625, (1280, 720)), _dense, 10),
    "20,000 objects against 2,000": (partial(scenes.crowd, 50), scenes.crowd, 10),
    "hall with 4 times the pixels": (lambda: replace(_hall(), size=(3840, 2160)), _hall, 4),
}
