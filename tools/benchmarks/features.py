"""What a fixed view saves, and what paths, glass and a user's own mode cost. Exits 1 on a missed target."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import scenes
from ours import Ours
from timing import holds, turn_about

from engine3d import Material, TCamera, TFixedView, TPath, TWorld, primitives
from engine3d.shading import Pixel, Vector, shading_mode


@shading_mode
def own_phong(pixel: Pixel, gain: float = 1.0) -> Vector:
    """Phong, spelled out light by light."""
    light: Vector = pixel.sum_lights(lambda light: pixel.color * light.diffuse + light.highlight)
    return (pixel.color * pixel.ambient + light) * gain


def small_mover() -> bool:
    hall = Ours(scenes.SCENES["hall"]())
    path = TPath().key(0, position=(-1, -11, 2)).key(30, position=(1, -11, 2.5), rotation=(180, 0, 90))
    hall.world.add(primitives.torus(), scale=0.4, material=Material("orange", specular=0.4), path=path)
    camera = hall.camera(0)
    view = TFixedView(camera)
    assert all(np.array_equal(view.render(hall.world, k).color, camera.render(hall.world, k).color) for k in (0, 9))
    times = turn_about(lambda frame: camera.render(hall.world, frame), lambda frame: view.render(hall.world, frame))
    return holds("a small mover in hall, full render against TFixedView", *times, least=5)


def crowd_on_paths() -> bool:
    moving, random = Ours(scenes.crowd()), np.random.default_rng(0)
    for obj in moving.world.objects:
        obj.path = TPath()
        for frame in range(0, 40, 10):
            obj.path.key(
                frame, position=obj.position + random.uniform(-0.2, 0.2, 3), rotation=random.uniform(-30, 30, 3)
            )
    return holds(
        "crowd, on 2,000 paths against still", *turn_about(moving.render, Ours(scenes.crowd()).render), most=1.5
    )


def deep_glass() -> bool:
    def sheets(count: int) -> Callable[[int], object]:
        world, sheet, glass = TWorld(), primitives.plane(30), Material(opacity=0.002)
        for index in range(count):
            world.add(sheet, position=(0, 0, -index / count), material=glass)
        return lambda _: TCamera((0, -2, 5), size=(256, 256)).render(world)

    return holds("300 layers of glass against 30", *turn_about(sheets(300), sheets(30), frames=5), most=13)


def results() -> Iterator[bool]:
    yield small_mover()
    yield crowd_on_paths()
    yield deep_glass()
    for name in ("model", "hall"):
        own, built_in = (Ours(replace(scenes.SCENES[name](), mode=mode)) for mode in ("own_phong", "phong"))
        yield holds(f"{name}, a user's mode against phong", *turn_about(own.render, built_in.render), most=1.5)


if __name__ == "__main__":
    sys.exit(int(not all(list(results()))))
