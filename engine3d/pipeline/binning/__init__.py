"""Stage 2: clusters are culled, sorted, and listed under the tiles that they may touch."""
