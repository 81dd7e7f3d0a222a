"""Stage 2: clusters of faces are culled, put in order, and listed under the tiles that they may touch."""
