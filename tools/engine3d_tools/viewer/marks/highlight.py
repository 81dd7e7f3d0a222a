"""Marking what is selected."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from engine3d import Picture, T3DObject, TCamera, TWorld
from engine3d.views.rendering import depths_and_rows

_COLOR = 255, 140, 0
_TINT, _TINT_BEHIND = 90, 30  # of 255
_OUTLINE = 1 / 320  # of the picture's height


def highlight(picture: Picture, world: TWorld, camera: TCamera, frame: float, objects: Sequence[T3DObject]) -> None:
    """Outline some objects, also where others hide them, and tint them unless they are all that there is."""
    shown = [obj for obj in objects if obj.mesh is not None and not obj.hidden]
    if not shown:
        return
    is_all = world.backdrop is None and len(shown) == sum(
        obj.mesh is not None and not obj.hidden for obj in world.objects
    )
    depth = picture.depth if is_all else depths_and_rows(world, frame, camera.projection(), camera.visibility, shown)[0]
    radius, inside = max(round(_OUTLINE * picture.size[1]), 1), depth < np.inf
    rows, columns = (np.flatnonzero(inside.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return
    box = tuple(slice(max(each[0] - radius, 0), each[-1] + radius + 1) for each in (rows, columns))
    # Just outside a blurred silhouette, a little of it is left: made stronger, that is a smooth outline.
    blurred = Image.fromarray(inside[box]).convert("L").filter(ImageFilter.BoxBlur(radius))
    outline = np.asarray(blurred.point(lambda level: min(5 * level, 255)))
    is_in_front = depth[box] <= picture.depth[box] * np.float32(1 + 1e-6)
    tint = np.where(is_in_front, np.uint8(_TINT), np.uint8(_TINT_BEHIND)) * (not is_all)
    opacity = np.where(inside[box], tint, outline)
    painted = Image.fromarray(picture.color[box])
    painted.paste(_COLOR, mask=Image.fromarray(opacity))
    picture.color[box], picture.alpha[box] = np.asarray(painted), np.maximum(picture.alpha[box], opacity)
