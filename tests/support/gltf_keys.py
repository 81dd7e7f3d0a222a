"""Keys played by the formulas in appendix C of the glTF 2.0 specification, one moment at a time."""

import numpy as np


def played(interpolation, times, output, time):
    """Return a sampler's value at `time`. For CUBICSPLINE, each of `output` is (in tangent, value, out tangent)."""
    times, output = np.asarray(times, float), np.asarray(output, float)
    values = output[:, 1] if interpolation == "CUBICSPLINE" else output
    k = np.searchsorted(times, time, side="right") - 1
    if k < 0 or k == len(times) - 1 or interpolation == "STEP":
        return values[max(k, 0)]
    duration = times[k + 1] - times[k]
    t, before, after = (time - times[k]) / duration, values[k], values[k + 1]
    if interpolation == "CUBICSPLINE":
        value = (2 * t**3 - 3 * t**2 + 1) * before + duration * (t**3 - 2 * t**2 + t) * output[k, 2]
        value += (-2 * t**3 + 3 * t**2) * after + duration * (t**3 - t**2) * output[k + 1, 0]
        return value / np.linalg.norm(value) if len(value) == 4 else value
    if len(before) < 4:
        return (1 - t) * before + t * after
    angle, sign = np.arccos(min(abs(before @ after), 1)), np.sign(before @ after)
    if not angle:
        return before
    return (np.sin(angle * (1 - t)) * before + sign * np.sin(angle * t) * after) / np.sin(angle)


def random_cubic_keys(count, width, steepness, seed=0):
    """Return (count, 3, width) numbers whose middle rows, if they have four, are rotations of either sign."""
    keys = np.random.default_rng(seed).normal(size=(count, 3, width))
    keys[:, ::2] *= steepness
    if width == 4:
        keys[:, 1] /= np.linalg.norm(keys[:, 1], axis=1, keepdims=True)
    return keys
