"""Between linear light and display values: the sRGB curve, exposure, and Khronos's PBR Neutral tone curve."""

from typing import Any

from engine3d.jit.control import Variable, when
from engine3d.jit.functions import clamp, maximum, minimum, mix, series, sqrt, where
from engine3d.jit.lanes import Lanes, lanes
from engine3d.jit.memory import Struct
from engine3d.jit.vectors import Vector, as_vector, map_parts

# Minimax fits to the curved part of sRGB, good to a tenth of a level.
_DECODING = (0.001046085, 0.02840814, 0.5603476, 0.5265631, -0.1163649)
_ENCODING = (-0.04011068, 1.517962, -1.402777, 2.03165, -1.623735, 0.5173347)  # in the square root

_TOE, _SHOULDER, _DESATURATION = 0.04, 0.76, 0.15
_HEADROOM = 1 - _SHOULDER
_BRIGHTEST = 0.93  # that is undone. Full white would be endless light, which no tinted glass could dim


def linear(color: Any) -> Any:
    """Return a display colour, from 0 to 1, as linear light."""
    return map_parts(lambda part: where(part < 0.04045, part * (1 / 12.92), series(lanes(part), _DECODING)), color)


def to_display(tone: Struct, light: Vector) -> Vector:
    """Return linear light as display values, by a `TONE`."""
    color = Variable(clamp(as_vector(light) * tone.exposure, -1.0, 1e30))
    with when(tone.neutral != 0):
        color.value = _neutral(color.value)
    return encoded(color.value)


def encoded(light: Vector) -> Vector:
    """Return linear light as display values, by the sRGB curve alone."""
    return as_vector(map_parts(_encode, light))


def from_display(tone: Struct, color: Vector) -> Vector:
    """Return the light that `to_display` shows as that colour; or, for the very brightest, as a little darker."""
    light = Variable(linear(color))
    with when(tone.neutral != 0):
        light.value = _inverse_neutral(light.value)
    return as_vector(light.value) * lanes(1 / maximum(tone.exposure, 1e-20))


def _encode(light: Lanes) -> Lanes:
    value: Lanes = where(light < 0.0031308, light * 12.92, series(sqrt(minimum(light, 1.0)), _ENCODING))
    return value


def _neutral(light: Vector) -> Vector:
    """Take off what a dielectric reflects, so that base colours show as they are, and roll highlights off to white."""
    least = clamp(minimum(*light), 0.0, 2 * _TOE)
    light -= least - least * least * (0.25 / _TOE)
    peak = maximum(*light, _SHOULDER)
    color = Variable(light)
    with when((peak > _SHOULDER).any()):
        new_peak = 1 - _HEADROOM**2 / (peak + (_HEADROOM - _SHOULDER))
        compressed = mix(new_peak, light * (new_peak / peak), 1 / (_DESATURATION * (peak - new_peak) + 1))
        color.value = where(peak > _SHOULDER, compressed, light)
    return as_vector(color.value)


def _inverse_neutral(color: Vector) -> Vector:
    color *= lanes(_BRIGHTEST / maximum(*color, _BRIGHTEST))
    new_peak = maximum(*color, _SHOULDER)
    peak = _HEADROOM**2 / (1 - new_peak) - (_HEADROOM - _SHOULDER)
    # The curve pales what is bright, so a bright, pure colour takes less than no light in its other parts.
    light = mix(new_peak, color, _DESATURATION * (peak - new_peak) + 1) * (peak / new_peak)
    least = clamp(minimum(*light), 0.0, _TOE)
    return as_vector(light + (sqrt(least * (4 * _TOE)) - least))
