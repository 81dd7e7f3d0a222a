"""A shading mode of your own: flat bands of light and an ink outline, saved as toon.png."""

from engine3d import DirectionalLight, Material, TCamera, TWorld, primitives, shading_mode
from engine3d.shading import dot, floor, where


@shading_mode
def toon(pixel, bands=3, outline=0.3, ink="black"):
    """Light in a few flat bands, with ink where the surface turns away."""
    light = pixel.sum_lights(lambda light: floor(light.diffuse * bands + 0.5) / bands)
    return where(dot(pixel.normal, pixel.to_eye) < outline, ink, pixel.color * (pixel.ambient + light))


world = TWorld(background="ivory", ambient=0.4, lights=[DirectionalLight((1, 1, -1), intensity=0.7)])
world.add(primitives.sphere(), mode="toon", material=Material("tomato"), position=(-1.2, 0, 0))
# Parameters belong to the material, and changing them compiles nothing.
finer = Material("deepskyblue", params={"bands": 6, "ink": "navy"})
world.add(primitives.torus(), mode="toon", material=finer, position=(1.2, 0, 0), rotation=(65, 0, 0))

TCamera.framing(world, azimuth=0, elevation=10, size=(800, 400)).render(world, antialias=True).save("toon.png")
