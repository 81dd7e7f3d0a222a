"""Filming: a world's frames as GIF, WebP, MP4 or numbered PNGs."""
