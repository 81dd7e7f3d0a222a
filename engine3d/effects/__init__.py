"""Free-direction effects: endless textured shapes that are found by casting rays, as a world's backdrop."""

from engine3d.effects.classic import classic_flight, grid_picture
from engine3d.effects.pattern import generated_texture
from engine3d.scene.effect import SHAPES, Effect

__all__ = ["SHAPES", "Effect", "classic_flight", "generated_texture", "grid_picture"]
