"""The `pbr` mode with five maps, an environment and a sun, against Mesa's llvmpipe running the same shading.

We filter maps with up to 8 taps. Mesa can do that in two ways, by its own anisotropy or by taps in the shader, and the
target is held against the quicker on each case. Its time with plain trilinear filtering, which blurs what is seen at a
slant, is printed too. Exits 1 if the pictures differ or a ratio is below the limits given.
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pbr_assets
import scenes
from mesa_pbr import FILTERS, MesaPbr
from ours import Ours
from PIL import Image
from timing import exit_code, ratio_options, turn_about

from engine3d import DirectionalLight, Environment, Material, Mesh

Draw = Callable[[int], np.ndarray]

TOLERANCE = 16  # levels of 255: no two anisotropic filters agree on the edges in a map
MOST_DIFFERING = 0.01  # share of the pixels that show something
MOST_MEAN_ERROR = 4  # levels, over the same pixels. Most of it is llvmpipe's quick filter for bytes rounding down


def model() -> scenes.Scene:
    """The knot is nine times as long as it is round. So its maps repeat, and texels are square, as on a real model."""
    scene = scenes.SCENES["model"]()
    return replace(scene, parts=[replace(part, uvs=part.uvs * np.array([9, 1], "f4")) for part in scene.parts])


CASES = {"model": (model, False), "hall": (scenes.SCENES["hall"], False), "smooth-model": (model, True)}


def our_side(scene: scenes.Scene, maps: list[dict[str, np.ndarray]], panorama: np.ndarray, antialias: bool) -> Draw:
    ours = Ours(scene)
    world, objects = ours.world, iter(ours.world.objects)
    world.ambient, world.environment = 0, Environment(panorama)
    world.lights = [DirectionalLight(tuple(-scenes.TO_LIGHT), intensity=pbr_assets.SUN_RADIANCE)]
    for part, images in zip(scene.parts, maps, strict=True):
        mesh = Mesh(part.points, part.faces, normals=part.normals, uvs=part.uvs, tangents=pbr_assets.tangents(part))
        others = {name: image for name, image in images.items() if name != "color"}
        material = Material(
            part.color, texture=images["color"], maps=others, metallic=1, roughness=1, emissive="white", two_sided=False
        )
        for _ in part.positions:
            obj = next(objects)
            obj.mesh, obj.material, obj.mode = mesh, material, "pbr"
    return lambda frame: ours.camera(frame).render(world, antialias=antialias).color


def sides(scene: scenes.Scene, antialias: bool) -> dict[str, Draw]:
    """Return ours, and Mesa's with each filter."""
    maps, panorama = [pbr_assets.material_maps(seed) for seed in range(len(scene.parts))], pbr_assets.panorama()
    peers = {filter: MesaPbr(scene, maps, panorama, filter, antialias).render for filter in FILTERS}
    return {"ours": our_side(scene, maps, panorama, antialias), **peers}


def difference(ours: np.ndarray, theirs: np.ndarray) -> tuple[float, float]:
    """Return the share of differing pixels and the mean error, leaving out the black background."""
    errors = np.abs(ours.astype(int) - theirs).max(axis=2)[(ours | theirs).any(axis=2)]
    return float((errors > TOLERANCE).mean()), float(errors.mean())


def options() -> argparse.Namespace:
    parser = ratio_options(__doc__, CASES)
    parser.set_defaults(mean=4)
    parser.add_argument("--frames", type=int, default=9)
    parser.add_argument("--pictures", type=Path, help="a folder to save each side's last frame in")
    return parser.parse_args()


def main() -> int:
    args = options()
    ratios: dict[str, dict[str, float]] = {filter: {} for filter in FILTERS}
    wrong = []
    for name in args.names:
        scene, antialias = CASES[name]
        draws = sides(scene(), antialias)
        seconds = dict(zip(draws, turn_about(*draws.values(), frames=args.frames), strict=True))
        pictures = {side: draw(args.frames).copy() for side, draw in draws.items()}
        print(f"{name:13} {seconds['ours'] * 1e3:8.1f} ms")
        for side, by_case in ratios.items():
            by_case[name] = seconds[side] / seconds["ours"]
            share, mean = difference(pictures["ours"], pictures[side])
            agreement = f"{share:.2%} of pixels differ; the mean error is {mean:.2f} levels"
            print(f"  {side:11} {seconds[side] * 1e3:8.1f} ms  {by_case[name]:5.2f}x  {agreement}")
            if side != "trilinear" and (share > MOST_DIFFERING or mean > MOST_MEAN_ERROR):
                wrong.append(f"{name} ({side})")
        if args.pictures:
            args.pictures.mkdir(parents=True, exist_ok=True)
            for side, picture in pictures.items():
                Image.fromarray(picture).save(args.pictures / f"{name}-{side}.png")
    exit_code(ratios["trilinear"], [], "mesa with trilinear filtering, which has no target", args)
    least = {name: min(ratios["anisotropic"][name], ratios["own-taps"][name]) for name in args.names}
    return exit_code(least, wrong, "mesa with its quicker way to 8 taps", args)


if __name__ == "__main__":
    sys.exit(main())
