"""Cameras, fixed views and the pictures that they return."""
