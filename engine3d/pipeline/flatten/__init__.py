"""Stage 1: a world becomes flat arrays, which are kept for as long as it stays the same."""
