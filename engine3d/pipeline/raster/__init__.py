"""Stage 3: fill a tile's visibility buffer, in which each sample has the id and inverse depth of the face it shows."""
