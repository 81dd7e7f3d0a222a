"""Where a viewer is shown. Each screen passes input on to it, and shows its pictures and captions."""
