"""glTF's cameras as ours."""

import math

from engine3d import T3DObject, TCamera
from engine3d_formats.gltf.items import Item


def read_camera(item: Item, holder: T3DObject) -> TCamera:
    """Return a camera that rides on its node's object, and looks along what was the node's -Z."""
    camera = TCamera((0, 0, 0), (0, 1, 0), parent=holder, mounted=True)
    if "perspective" in item:
        lens = item.child("perspective")
        camera.fov, aspect = math.degrees(lens.number("yfov")), lens.number("aspectRatio", 0)
    else:
        lens = item.child("orthographic")
        camera.ortho_height = height = 2 * abs(lens.number("ymag"))
        aspect = 2 * lens.number("xmag") / height
    near, far = (lens.number(key, 0) for key in ("znear", "zfar"))
    camera.near, camera.far = near if near > 0 else None, far if far > max(near, 0) else None
    if aspect:
        camera.size = round(camera.size[1] * min(max(abs(aspect), 0.1), 10)), camera.size[1]
    return camera
