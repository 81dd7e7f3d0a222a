"""Filming: a world's frames, or any pictures, as GIF, WebP, MP4 or numbered PNGs."""
