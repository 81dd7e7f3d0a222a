"""A spot's shadows. 3D Studio blurs a shadow map by some of its pixels; that blur, as an angle, is our softness."""

from engine3d import SpotLight
from engine3d_formats.dot_3ds.chunks import Chunk, pack
from engine3d_formats.dot_3ds.layout import Id

_USUAL_SIZE, _USUAL_BLUR, _USUAL_BIAS = 512, 3.0, 1.0
_SMALLEST, _LARGEST = 10, 4096
_SOFTEST = 45.0


def read_shadows(light: SpotLight, holder: Chunk, scene: Chunk) -> None:
    """Give a light the shadows that a chunk asks for. Without settings of its own, it has the scene's."""
    if not holder.has(Id.SHADOWS):
        return
    light.shadows = True
    size, blur = scene.get(Id.SHADOW_MAP_SIZE, _USUAL_SIZE), scene.get(Id.SHADOW_BLUR, _USUAL_BLUR)
    if (own := holder.get(Id.OWN_SHADOW_MAP)) and own.size > 0:
        size, blur = own.size, own.blur
    if size > 0 and (softness := blur * light.falloff / size) > 0 and not holder.has(Id.TRACED_SHADOWS):
        light.softness = min(softness, _SOFTEST)


def shadow_chunks(light: SpotLight) -> list[bytes]:
    """Return a spot's shadows: traced if they are sharp, else from a map whose size makes the usual blur fit."""
    if not light.shadows:
        return []
    if not light.softness or not light.falloff:
        return [pack(Id.SHADOWS), pack(Id.TRACED_SHADOWS)]
    size = round(min(max(_USUAL_BLUR * light.falloff / light.softness, _SMALLEST), _LARGEST))
    settings = {"bias": _USUAL_BIAS, "blur": light.softness * size / light.falloff, "size": size}
    return [pack(Id.SHADOWS), pack(Id.OWN_SHADOW_MAP, settings)]
