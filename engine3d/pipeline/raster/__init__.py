"""Stage 3: for each pixel of a tile, find the face that is seen and how near it is."""
