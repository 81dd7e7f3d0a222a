"""Keeping a model's images from being overwritten by pictures of it."""

from collections.abc import Iterable
from pathlib import Path

from engine3d import Texture, TWorld
from engine3d_formats import Report
from engine3d_tools.batch.planning import identities


def spare_textures(files: Iterable[Path], report: Report, *worlds: TWorld) -> None:
    """Raise `ValueError` if one of `files` was read with the model, or is an image that one of `worlds` holds."""
    read = {identity for found in report.lookups.values() for file in found.files for identity in identities(file)}
    images = [world.background for world in worlds] + [
        texture
        for world in worlds
        for material in {material for obj in world.objects for material in obj.materials}
        for texture in (material.texture, material.environment)
    ]
    held = {image.encoded for image in images if isinstance(image, Texture) and image.encoded}
    lengths = set(map(len, held))
    for file in filter(Path.is_file, files):
        if identities(file) & read or (file.stat().st_size in lengths and file.read_bytes() in held):
            raise ValueError(f"{file} is one of its textures, and is not overwritten")
