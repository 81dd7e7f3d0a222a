"""Filming: a world's frames as GIF, WebP, MP4 or numbered PNGs."""

from engine3d.film.film import Film, frames_of, moves

__all__ = ["Film", "frames_of", "moves"]
