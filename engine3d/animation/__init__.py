"""Keyframes and the curves through them."""
