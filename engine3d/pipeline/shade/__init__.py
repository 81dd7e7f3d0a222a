"""Stage 4: each pixel that is seen gets its colour, once."""
