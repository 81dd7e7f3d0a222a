"""Marking what is selected."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageFilter

from engine3d import Picture, T3DObject, TCamera, TWorld
from engine3d.views.rendering import depths_and_rows
from engine3d_tools.viewer.marks.pens import wash

_COLOR = 1.0, 0.55, 0.0
_TINT, _TINT_BEHIND = 90, 30  # of 255
_OUTLINE = 1 / 320  # of the picture's height


def highlight(picture: Picture, world: TWorld, camera: TCamera, frame: float, objects: Sequence[T3DObject]) -> None:
    """Outline some objects, also where others hide them, and tint them unless they are all that there is."""
    if not (shown := [*filter(_has_a_shape, objects)]):
        return
    lens, tint = camera.projection(), np.zeros_like(picture.alpha)
    is_all = world.backdrop is None and len(shown) == sum(map(_has_a_shape, world.objects))
    if is_all and not picture.transparent:  # which spares a pass
        inside = picture.alpha > 0
    else:
        inside = depths_and_rows(world, frame, lens, camera.visibility, shown)[1] >= 0
    silhouette, radius = Image.fromarray(inside * np.uint8(255)), max(round(_OUTLINE * picture.size[1]), 1)
    if not is_all and (box := silhouette.getbbox()):  # only there must the other objects be drawn again
        left, top, right, bottom = (0, 0, *lens.size) if lens.distortion else box
        window = replace(lens, size=(right - left, bottom - top), centre=(lens.centre[0] - left, lens.centre[1] - top))
        _, rows = depths_and_rows(world, frame, window, camera.visibility)
        is_seen = np.isin(rows, [*map(world.objects.row_of, shown)])
        tint[top:bottom, left:right] = np.where(is_seen, _TINT, _TINT_BEHIND)
    # Just outside a blurred silhouette, a little of it is left: made stronger, that is a smooth outline.
    opacity = silhouette.filter(ImageFilter.BoxBlur(radius)).point(lambda level: min(5 * level, 255))
    opacity.paste(Image.fromarray(tint), mask=silhouette)
    wash(picture, _COLOR, opacity)


def _has_a_shape(obj: T3DObject) -> bool:
    return obj.mesh is not None and not obj.hidden
