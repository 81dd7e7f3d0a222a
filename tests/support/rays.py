"""A camera's rays, worked out from its fields in float64."""

import numpy as np


def pixel_rays(camera):
    """Return the (h, w, 3) starts and directions through the pixels' centres. A step of 1 along one is 1 in depth."""
    (width, height), (right, up, forward) = camera.size, camera.axes
    pixel = (camera.ortho_height or 2 * np.tan(np.radians(camera.fov) / 2)) / height
    x = (np.arange(width) + 0.5 - width * (0.5 + camera.shift[0])) * pixel * camera.pixel_aspect
    y = (np.arange(height) + 0.5 - height * (0.5 + camera.shift[1])) * pixel
    aside = x[None, :, None] * right - y[:, None, None] * up
    if camera.ortho_height:
        return camera.position + aside, forward + 0 * aside
    return camera.position + 0 * aside, forward + aside


def seen_points(camera, depth):
    """Return the world points that lie at each pixel's `depth`."""
    starts, directions = pixel_rays(camera)
    return starts + directions * np.where(np.isfinite(depth), depth, np.nan)[..., None]
