"""Effects: endless shapes that are found by casting rays, and drawn into each tile before its faces."""
