"""How much a file may ask for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Ceilings that make a damaged or hostile file fail quickly. All lie well above real files; raise any you need."""

    file_bytes: int = 4_000_000_000
    objects: int = 1_000_000
    """With every instance counted."""
    primitives: int = 500_000_000
    """Faces and segments, with every instance counted."""
    nesting: int = 1_000
    """Depth of blocks within blocks, or parents above an object."""
    texture_pixels: int = 300_000_000
    """Of all a file's textures together."""
