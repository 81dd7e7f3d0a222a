"""The orrery's textures, all computed."""

import io
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageColor

from engine3d import Texture
from engine3d.maths.arrays import Floats

_GLOBE = (192, 384)
_LATITUDE, _LONGITUDE = np.meshgrid(
    np.linspace(np.pi / 2, -np.pi / 2, _GLOBE[0]), np.linspace(0, 2 * np.pi, _GLOBE[1], endpoint=False), indexing="ij"
)
_GOLD, _INK = (232, 190, 105), (52, 62, 96)


def _on_globe(latitude: Floats, longitude: Floats) -> Floats:
    level = np.cos(latitude)
    return np.stack([level * np.cos(longitude), level * np.sin(longitude), np.sin(latitude)], axis=-1)


def _noise(seed: int, coarsest: float, octaves: int = 6) -> Floats:
    """Return seamless noise over a globe, mostly within ±1: a sum of waves that run through it."""
    random, points = np.random.default_rng(seed), _on_globe(_LATITUDE, _LONGITUDE)
    octave = np.arange(octaves).repeat(8)
    waves = random.normal(size=(3, len(octave))) * coarsest * 1.9**octave
    noise: Floats = np.sin(points @ waves + random.uniform(0, 2 * np.pi, len(octave))) @ 0.58**octave / 5
    return noise


def _ramp(values: Floats, stops: Mapping[float, str]) -> Floats:
    channels = zip(*map(ImageColor.getrgb, stops.values()), strict=True)
    return np.stack([np.interp(values, list(stops), channel) for channel in channels], axis=-1)


def _over(ground: Floats, color: tuple[int, int, int], share: Floats) -> Floats:
    mixed: Floats = ground + (color - ground) * share.clip(0, 1)[..., None]
    return mixed


def _texture(name: str, colors: Floats, shrink: int = 1, quality: int = 78) -> Texture:
    """Return colours from 0 to 255 as a JPEG, which keeps a saved world small."""
    return Texture(_jpeg(colors, shrink, quality), name=f"{name}.jpg")


def _jpeg(colors: Floats, shrink: int, quality: int) -> bytes:
    image = Image.fromarray(colors.astype(np.uint8)).reduce(shrink)
    image.save(file := io.BytesIO(), "JPEG", quality=quality, optimize=True)
    return file.getvalue()


def earth() -> Texture:
    """Seas, land, ice and cloud."""
    stops = {-0.8: "#0d2f78", 0: "#1c6cc0", 0.12: "#43b4d4", 0.15: "#d9cf94", 0.26: "#3f9440", 0.9: "#96784a"}
    ground = _over(_ramp(_noise(5, 1.8), stops), (245, 248, 255), 12 * (abs(_LATITUDE) - 1.25 + _noise(2, 3) / 6))
    return _texture("earth", _over(ground, (255, 255, 255), 1.5 * _noise(3, 3.5) - 0.45))


def rock(name: str, dark: str, light: str) -> Texture:
    """A mottled ball."""
    return _texture(name, _ramp(_noise(len(name), 2.5), {-0.8: dark, 0.7: light}), shrink=3)


def giant(name: str, dark: str, middle: str, light: str) -> Texture:
    """Bands of cloud."""
    drift = _LATITUDE + _noise(len(name), 3) / 22
    return _texture(name, _ramp(np.sin(9 * drift) + np.sin(23 * drift) / 2, {-1.5: dark, 0: middle, 1.3: light}), 2)


def rings() -> Texture:
    """Bands of dust along u, with gaps between them."""
    across = np.linspace(0, 1, 128)[None]
    density = (0.8 + 0.2 * np.sin(47 * across)) * (abs(across - 0.66) > 0.04) * np.minimum(0.3 + 3 * across, 1)
    colors = _ramp(np.sin(17 * across), {-1: "#c9a673", 1: "#fff0cf"})
    return Texture(np.dstack([colors / 255, density]), name="rings.png")


def dial() -> Texture:
    """Ivory, inlaid with orbits and a scale of degrees."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, 1536)] * 2)
    radius, degrees = np.hypot(x, y), np.degrees(np.arctan2(y, x))
    circles = sum(abs(radius - each) < 0.003 for each in (0.3, 0.45, 0.6, 0.75, 0.87, 0.96))
    ticks = sum(
        (abs((degrees + step / 2) % step - step / 2) * radius < 0.16) & (radius > start) & (radius < 0.96)
        for step, start in ((2, 0.93), (10, 0.87), (30, 0.3))
    )
    ivory = _ramp(radius, {0.1: "#ddd3bd", 0.868: "#d3c7ac", 0.87: "#14234f"})
    inlaid = np.array(circles + ticks, float)
    return _texture("dial", _over(_over(ivory, _GOLD, inlaid), _INK, inlaid * (radius < 0.865)), shrink=2)


def wood() -> Texture:
    """Walnut, with the grain along u."""
    grain = np.sin(14 * _LATITUDE + 2.5 * _noise(6, 2)) + _noise(7, 9) / 2
    return _texture("wood", _ramp(grain, {-1.5: "#4d2412", 1.5: "#94562b"}), shrink=2)


def room() -> bytes:
    """A panorama of a warm, dim room with tall windows and a skylight, for metal and glass to mirror."""
    stops = {-1.5: "#4a443a", -0.5: "#5c564c", -0.15: "#33343c", 0: "#0e0f14", 0.1: "#575048", 0.8: "#383431"}
    towards = np.cos(3 * _LONGITUDE - 0.55)  # 1 at the middle of each window
    walls = _ramp(_LATITUDE, stops) * (1 + 0.55 * towards * np.cos(_LATITUDE))[..., None]
    windows = np.minimum(8 * towards - 6, 9 - 30 * abs(_LATITUDE - 0.42))
    return _jpeg(_over(walls, (255, 252, 246), np.maximum(windows, 9 * _LATITUDE - 12.3)), shrink=1, quality=85)


def hammered() -> Texture:
    """A normal map of the shallow dents that a hammer leaves all over a ball."""
    count, east = 260, np.dstack([-np.sin(_LONGITUDE), np.cos(_LONGITUDE), 0 * _LONGITUDE])
    spiral = _on_globe(np.arcsin(np.linspace(-1, 1, count)), np.arange(count) * np.pi * (3 - 5**0.5))
    blows, points = spiral + np.random.default_rng(8).normal(0, 0.03, (count, 3)), _on_globe(_LATITUDE, _LONGITUDE)
    inwards = blows[(points @ blows.T - (blows**2).sum(axis=1) / 2).argmax(axis=2)] - points
    tilts = [0.7 * (inwards * way).sum(axis=2) for way in (east, np.cross(points, east))]
    return _texture("dents", 127.5 * (1 + np.dstack([*tilts, np.ones(_GLOBE)])), quality=92)
